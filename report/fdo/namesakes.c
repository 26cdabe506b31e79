#include "fdo/namesakes.h"

#include "fdo/spelling.h"
#include "symbol/demangle.h"
#include "symbol/intern.h"

#include <string.h>

/* The others will be optimized by its counts, which must not cost more than it gains. */
#define DOMINANT_SHARE 0.8
#define NOTABLE_SHARE 0.005

/* Clones of a function, and copies of one from a header, have the same file. */
struct namesake {
    const struct hotline_counted_function *function;
    const char *name, *file; /* interned */
    double run;
};

/* The name is NULL if the function has no symbol or no lines. */
static struct namesake identify(struct hotline_symbolizer *symbolizer,
                                const struct hotline_counted_function *function)
{
    struct namesake one = {function, .run = hotline_instructions_run(function)};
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
    return one;
}

static void warn_of_loss(const struct namesake *busiest, const struct namesake *other,
                         bool keeps_busiest, double share, GPtrArray *warnings)
{
    g_autofree char *name = hotline_demangle(busiest->name);
    g_ptr_array_add(warnings,
                    g_strdup_printf("%s and %s both have a function %s, and a profile knows only "
                                    "its name, so %s (%.1f%% of all counts); rename one",
                                    busiest->file, other->file, name,
                                    keeps_busiest ? "the second gets the counts of the first"
                                                  : "both are left out",
                                    100 * share));
}

static void choose(const GArray *group, double all, GHashTable *dropped, GPtrArray *warnings)
{
    const struct namesake *members = (const void *)group->data, *busiest = members, *other = NULL;
    for (guint i = 0; i < group->len; i++)
        busiest = members[i].run > busiest->run ? &members[i] : busiest;
    double own = 0, others = 0;
    for (guint i = 0; i < group->len; i++) {
        const bool is_own = members[i].file == busiest->file;
        *(is_own ? &own : &others) += members[i].run;
        if (!is_own && (!other || members[i].run > other->run))
            other = &members[i];
    }
    const bool keeps_busiest = own >= DOMINANT_SHARE * (own + others);
    for (guint i = 0; i < group->len; i++)
        if (!keeps_busiest || members[i].file != busiest->file)
            g_hash_table_add(dropped, (void *)members[i].function);
    const double lost = keeps_busiest ? others : own + others;
    if (other && lost > NOTABLE_SHARE * all)
        warn_of_loss(busiest, other, keeps_busiest, lost / all, warnings);
}

GPtrArray *hotline_functions_without_namesakes(struct hotline_symbolizer *symbolizer,
                                               const struct hotline_counts *counts,
                                               GPtrArray *warnings)
{
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) by_name = g_hash_table_new(NULL, NULL);
    double all = 0;
    for (guint i = 0; i < counts->functions->len; i++) {
        const struct namesake one = identify(symbolizer, counts->functions->pdata[i]);
        all += one.run;
        if (!one.name)
            continue;
        GArray *group = g_hash_table_lookup(by_name, one.name);
        if (!group) {
            group = g_array_new(FALSE, FALSE, sizeof one);
            g_ptr_array_add(groups, group);
            g_hash_table_insert(by_name, (char *)one.name, group);
        }
        g_array_append_val(group, one);
    }
    g_autoptr(GHashTable) dropped = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < groups->len; i++)
        choose(groups->pdata[i], all, dropped, warnings);
    GPtrArray *kept = g_ptr_array_new();
    for (guint i = 0; i < counts->functions->len; i++)
        if (!g_hash_table_contains(dropped, counts->functions->pdata[i]))
            g_ptr_array_add(kept, counts->functions->pdata[i]);
    return kept;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the inlining, which the readers bound */
bool hotline_has_unique_names(const struct hotline_source_body *body)
{
    HOTLINE_TREE_EACH (node, body->inlined)
        if (hotline_has_unique_names(g_tree_node_value(node)))
            return true;
    return strstr(body->name, HOTLINE_UNIQUE_SUFFIX) != NULL;
}
