/* GCC 16 matches each inlined call in the profile with a call in the source, and inlines the hot
 * ones again. It merges the others into the callee's own profile, and that merge keeps only the
 * inlined calls that both sides have: one cold copy of a function can wipe out the counts within
 * its hot one. So each call that GCC would refuse is merged here, where nothing is lost. GCC's word
 * for that is offlining. */
#include "fdo/gcc_call_sites.h"

#include "symbol/demangle.h"
#include "symbol/intern.h"

struct call_site_pass {
    struct hotline_source_body *root;
    double hot_count;
    GPtrArray *callers;  /* the names on the way to the body at hand */
    GPtrArray *offlined; /* bodies that have left their callers, and have yet to be merged */
};

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the inlining, which the DWARF reader bounds */
static double total_count(const struct hotline_source_body *body)
{
    double total = 0;
    HOTLINE_TREE_EACH (node, body->lines)
        total += ((const struct hotline_counted_line *)g_tree_node_value(node))->count;
    HOTLINE_TREE_EACH (node, body->inlined)
        total += total_count(g_tree_node_value(node));
    return total;
}

/* That of its first line or call. GCC marks the entry of an inlined call with the function's own.
 */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as the inlining, which the DWARF reader bounds */
static double entry_count(const struct hotline_source_body *body)
{
    GTreeNode *first_line = g_tree_node_first(body->lines);
    GTreeNode *first_call = g_tree_node_first(body->inlined);
    const struct hotline_counted_line *line = first_line ? g_tree_node_value(first_line) : NULL;
    const struct hotline_source_body *call = first_call ? g_tree_node_value(first_call) : NULL;
    if (call && (!line || call->location < line->location))
        return entry_count(call);
    return line ? line->count : 0;
}

static bool has_targets(const struct hotline_source_body *body, uint32_t location)
{
    const struct hotline_counted_line key = {.location = location};
    const struct hotline_counted_line *line = g_tree_lookup(body->lines, &key);
    return line && line->calls_indirectly;
}

static bool is_at(GTreeNode *node, uint32_t location)
{
    return node &&
           ((const struct hotline_source_body *)g_tree_node_value(node))->location == location;
}

/* GCC matches the call under the name of variant 2, but looks for its lines under that of 4. */
static bool is_constructor_or_destructor(const char *name)
{
    g_autofree char *symbol = g_strdup(name);
    return hotline_symbol_variant(symbol);
}

static bool must_offline(const struct call_site_pass *pass,
                         const struct hotline_source_body *caller, GTreeNode *node)
{
    const struct hotline_source_body *call = g_tree_node_value(node);
    const struct hotline_source_body own = {.name = call->name};
    /* A location has one inlined call, or else targets. */
    if (is_at(g_tree_node_previous(node), call->location) ||
        is_at(g_tree_node_next(node), call->location) || has_targets(caller, call->location))
        return true;
    if (is_constructor_or_destructor(call->name) ||
        g_ptr_array_find(pass->callers, call->name, NULL))
        return true;
    return g_tree_lookup(pass->root->inlined, &own) && total_count(call) < pass->hot_count;
}

static void offline(const struct call_site_pass *pass, struct hotline_source_body *caller,
                    struct hotline_source_body *call)
{
    call->entry_count = entry_count(call);
    struct hotline_counted_line *line = hotline_source_body_line(caller, call->location);
    if (line->calls_indirectly)
        hotline_counted_line_add_target(line, call->name, call->entry_count);
    if (line->count == 0)
        line->count = call->entry_count;
    g_tree_steal(caller->inlined, call);
    g_ptr_array_add(pass->offlined, call);
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the inlining, which the DWARF reader bounds */
static void offline_within(const struct call_site_pass *pass, struct hotline_source_body *body)
{
    g_autoptr(GPtrArray) leaving = g_ptr_array_new();
    g_ptr_array_add(pass->callers, (char *)body->name);
    HOTLINE_TREE_EACH (node, body->inlined) {
        if (must_offline(pass, body, node))
            g_ptr_array_add(leaving, g_tree_node_value(node));
        else
            offline_within(pass, g_tree_node_value(node));
    }
    g_ptr_array_set_size(pass->callers, (gint)pass->callers->len - 1);
    for (guint i = 0; i < leaving->len; i++)
        offline(pass, body, leaving->pdata[i]);
}

static void merge_offlined(const struct call_site_pass *pass)
{
    for (guint i = 0; i < pass->offlined->len; i++) {
        struct hotline_source_body *call = pass->offlined->pdata[i];
        if (total_count(call) > 0) {
            struct hotline_source_body *own =
                hotline_source_body_inlined(pass->root, 0, call->name);
            hotline_source_body_add(own, call, 1);
            own->entry_count += call->entry_count;
        }
        hotline_source_body_destroy(call);
    }
    g_ptr_array_set_size(pass->offlined, 0);
}

void hotline_gcc_arrange_call_sites(struct hotline_source_body *root, double hot_count)
{
    g_autoptr(GPtrArray) callers = g_ptr_array_new();
    g_autoptr(GPtrArray) offlined = g_ptr_array_new();
    const struct call_site_pass pass = {root, hot_count, callers, offlined};
    /* A merge can bring new clashes, but each leaves fewer inlined calls. */
    do {
        merge_offlined(&pass);
        HOTLINE_TREE_EACH (node, root->inlined)
            offline_within(&pass, g_tree_node_value(node));
    } while (offlined->len);
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the inlining, which the DWARF reader bounds */
static void find_calls(const struct hotline_source_body *root,
                       const struct hotline_source_body *body, GHashTable *names, GPtrArray *calls)
{
    HOTLINE_TREE_EACH (node, body->inlined) {
        struct hotline_source_body *call = g_tree_node_value(node);
        const struct hotline_source_body own = {.name = call->name};
        if (g_hash_table_contains(names, call->name) && !g_tree_lookup(root->inlined, &own) &&
            total_count(call) > 0)
            g_ptr_array_add(calls, call);
        find_calls(root, call, names, calls);
    }
}

void hotline_gcc_add_local_functions(struct hotline_source_body *root, GHashTable *names)
{
    g_autoptr(GPtrArray) calls = g_ptr_array_new();
    find_calls(root, root, names, calls);
    for (guint i = 0; i < calls->len; i++) {
        const struct hotline_source_body *call = calls->pdata[i];
        struct hotline_source_body *own = hotline_source_body_inlined(root, 0, call->name);
        hotline_source_body_add(own, call, 1);
        own->entry_count += entry_count(call);
    }
}

/* The same call site, under another variant's name. */
static struct hotline_source_body *variant_of(struct hotline_source_body *caller, uint32_t location,
                                              const char *name, char digit)
{
    g_autofree char *renamed = g_strdup(name);
    *hotline_symbol_variant(renamed) = digit;
    return hotline_source_body_inlined(caller, location, hotline_intern(renamed));
}

/* GCC looks for the lines of an inlined constructor or destructor under the name of variant 4. But
 * it inlines the call in time only if it finds a count under the name that the caller uses, which
 * is that of variant 1 or 2 where DWARF says 2. */
static void rename_variant(struct hotline_source_body *caller, struct hotline_source_body *call)
{
    g_autofree char *symbol = g_strdup(call->name);
    const char *variant = hotline_symbol_variant(symbol);
    if (!variant)
        return;
    const char *name = call->name;
    const uint32_t location = call->location;
    const double count = hotline_source_body_largest_count(call);
    hotline_source_body_add(variant_of(caller, location, name, '4'), call, 1);
    g_tree_remove(caller->inlined, call);
    if (count == 0)
        return;
    hotline_source_body_line(variant_of(caller, location, name, *variant), 0)->count = count;
    if (*variant == '2')
        hotline_source_body_line(variant_of(caller, location, name, '1'), 0)->count = count;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the inlining, which the DWARF reader bounds */
static void rename_variants(struct hotline_source_body *body)
{
    g_autoptr(GPtrArray) calls = g_ptr_array_new();
    HOTLINE_TREE_EACH (node, body->inlined)
        g_ptr_array_add(calls, g_tree_node_value(node));
    for (guint i = 0; i < calls->len; i++) {
        rename_variants(calls->pdata[i]);
        rename_variant(body, calls->pdata[i]);
    }
}

void hotline_gcc_rename_variants(struct hotline_source_body *root)
{
    HOTLINE_TREE_EACH (node, root->inlined)
        rename_variants(g_tree_node_value(node));
}
