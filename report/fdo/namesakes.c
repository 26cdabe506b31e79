#include "fdo/namesakes.h"

#include "fdo/spelling.h"
#include "symbol/demangle.h"
#include "symbol/intern.h"

#include <string.h>

/* The others will be optimized by its counts, which must not cost more than it gains. */
#define DOMINANT_SHARE 0.8
#define NOTABLE_SHARE 0.005

struct namesake {
    const struct hotline_fdo_module *module;
    const struct hotline_counted_function *function;
    const char *name, *file; /* interned */
    uint32_t first_line;
    double run;
};

/* The name is NULL if the function has no symbol or no lines. */
static struct namesake identify(const struct hotline_fdo_module *module,
                                const struct hotline_counted_function *function)
{
    struct hotline_symbolizer *symbolizer = module->symbolizer;
    struct namesake one = {module, function, .run = hotline_instructions_run(function)};
    const char *symbol = hotline_symbolizer_link_name(symbolizer, function->entry);
    const struct hotline_frame *frames;
    const size_t depth = hotline_symbolizer_frames(symbolizer, function->entry, &frames);
    if (!symbol || !frames[depth - 1].file)
        return one;
    g_autofree char *name = hotline_spell_for_clang(symbol);
    /* LLVM's LTO numbers the symbols that clash. */
    char *dot = strrchr(name, '.');
    if (dot && g_ascii_isdigit(dot[1]) && !strstr(name, HOTLINE_UNIQUE_SUFFIX) &&
        !dot[1 + strspn(dot + 1, "0123456789")])
        *dot = '\0';
    one.name = hotline_intern(name);
    g_autofree char *file = g_canonicalize_filename(frames[depth - 1].file, "/");
    one.file = hotline_intern(file);
    const struct hotline_origin *origins;
    const size_t origin_count = hotline_symbolizer_origins(symbolizer, function->entry, &origins);
    one.first_line = origin_count ? origins[origin_count - 1].decl_line : 0;
    return one;
}

/* Clones of a function, and copies of one from a header, have the same file. Two binaries may be
 * from two checkouts, or be earlier builds whose lines have yet to be carried over. */
static bool have_one_source(const struct namesake *one, const struct namesake *other)
{
    if (one->file == other->file || one->module == other->module)
        return one->file == other->file;
    return strcmp(strrchr(one->file, '/'), strrchr(other->file, '/')) == 0 &&
           (one->first_line == other->first_line || one->module->later || other->module->later);
}

static void warn_of_loss(const struct namesake *busiest, const struct namesake *other,
                         bool keeps_busiest, double share, GPtrArray *warnings)
{
    g_autofree char *name = hotline_demangle(busiest->name);
    g_ptr_array_add(warnings,
                    g_strdup_printf("%s and %s both have a function %s, and a profile knows only "
                                    "its name, so %s (%.1f%% of all counts); %s",
                                    busiest->file, other->file, name,
                                    keeps_busiest ? "the second gets the counts of the first"
                                                  : "both are left out",
                                    100 * share,
                                    busiest->module == other->module
                                        ? "rename one"
                                        : "rename one, or give each binary a profile of its own"));
}

static void choose(const GArray *group, double all, GHashTable *dropped, GPtrArray *warnings)
{
    const struct namesake *members = (const void *)group->data, *busiest = members, *other = NULL;
    for (guint i = 0; i < group->len; i++)
        busiest = members[i].run > busiest->run ? &members[i] : busiest;
    double own = 0, others = 0;
    for (guint i = 0; i < group->len; i++) {
        const bool is_own = have_one_source(&members[i], busiest);
        *(is_own ? &own : &others) += members[i].run;
        if (!is_own && (!other || members[i].run > other->run))
            other = &members[i];
    }
    if (!other)
        return;
    const bool keeps_busiest = own >= DOMINANT_SHARE * (own + others);
    for (guint i = 0; i < group->len; i++)
        if (!keeps_busiest || !have_one_source(&members[i], busiest))
            g_hash_table_add(dropped, (void *)members[i].function);
    const double lost = keeps_busiest ? others : own + others;
    if (lost > NOTABLE_SHARE * all)
        warn_of_loss(busiest, other, keeps_busiest, lost / all, warnings);
}

static void add_to_group(GPtrArray *groups, GHashTable *by_name, struct namesake one)
{
    GArray *group = g_hash_table_lookup(by_name, one.name);
    if (!group) {
        group = g_array_new(FALSE, FALSE, sizeof one);
        g_ptr_array_add(groups, group);
        g_hash_table_insert(by_name, (char *)one.name, group);
    }
    g_array_append_val(group, one);
}

GHashTable *hotline_namesakes_to_drop(const GPtrArray *modules, GPtrArray *warnings)
{
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) by_name = g_hash_table_new(NULL, NULL);
    double all = 0;
    for (guint i = 0; i < modules->len; i++) {
        const struct hotline_fdo_module *module = modules->pdata[i];
        for (guint k = 0; k < module->counts->functions->len; k++) {
            const struct namesake one = identify(module, module->counts->functions->pdata[k]);
            all += one.run;
            if (one.name)
                add_to_group(groups, by_name, one);
        }
    }
    GHashTable *dropped = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < groups->len; i++)
        choose(groups->pdata[i], all, dropped, warnings);
    return dropped;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the inlining, which the readers bound */
bool hotline_has_unique_names(const struct hotline_source_body *body)
{
    HOTLINE_TREE_EACH (node, body->inlined)
        if (hotline_has_unique_names(g_tree_node_value(node)))
            return true;
    return strstr(body->name, HOTLINE_UNIQUE_SUFFIX) != NULL;
}
