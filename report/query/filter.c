#include "query/filter.h"

#include "query/regions.h"
#include "symbol/function_name.h"

#include <string.h>

void hotline_filter_add(struct hotline_filter *filter, enum hotline_filter_kind kind,
                        const char *pattern)
{
    if (!filter->patterns[kind])
        filter->patterns[kind] = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(filter->patterns[kind], g_strstrip(g_strdup(pattern)));
}

struct hotline_filter hotline_filter_copy(const struct hotline_filter *filter)
{
    struct hotline_filter copy = {0};
    for (enum hotline_filter_kind kind = 0; kind < HOTLINE_FILTER_KINDS; kind++)
        for (guint i = 0; filter->patterns[kind] && i < filter->patterns[kind]->len; i++)
            hotline_filter_add(&copy, kind, filter->patterns[kind]->pdata[i]);
    return copy;
}

void hotline_filter_fini(struct hotline_filter *filter)
{
    for (size_t kind = 0; kind < HOTLINE_FILTER_KINDS; kind++)
        g_clear_pointer(&filter->patterns[kind], g_ptr_array_unref);
}

bool hotline_filter_is_within(const struct hotline_filter *narrow,
                              const struct hotline_filter *wide)
{
    for (size_t kind = 0; kind < HOTLINE_FILTER_KINDS; kind++) {
        GPtrArray *ours = narrow->patterns[kind], *theirs = wide->patterns[kind];
        if (theirs && !ours)
            return false;
        for (guint i = 0; theirs && i < ours->len; i++)
            if (!g_ptr_array_find_with_equal_func(theirs, ours->pdata[i], g_str_equal, NULL))
                return false;
    }
    return true;
}

/* Whether a pattern matches all of the text, or all that follows one of the separators in it. */
static bool matches_tail(const GPtrArray *patterns, const char *text, const char *separators)
{
    while (text) {
        for (guint i = 0; i < patterns->len; i++)
            if (g_pattern_match_simple(patterns->pdata[i], text))
                return true;
        text = strpbrk(text, separators);
        text = text ? text + 1 : NULL;
    }
    return false;
}

/* Whether a table may have shortened the name to this, with … or .. for what it left out. */
static bool is_shortened_to(const char *name, const char *shown)
{
    if (!strpbrk(shown, "<#") && !strstr(shown, "…") && !strstr(shown, ".."))
        return false;
    if (strstr(shown, " #")) {
        g_autofree char *tag = hotline_function_name_tag(name);
        return g_str_has_suffix(shown, tag);
    }
    g_autoptr(GString) pattern = g_string_new(shown);
    g_string_replace(pattern, "…", "*", 0);
    g_string_replace(pattern, "...", "*", 0);
    g_string_replace(pattern, "..", "*", 0);
    g_autofree char *folded = hotline_function_name_fold(name, 1, "*");
    g_autofree char *bare = hotline_function_name_bare(name);
    return g_pattern_match_simple(pattern->str, name) ||
           g_pattern_match_simple(pattern->str, folded) ||
           g_pattern_match_simple(pattern->str, bare);
}

/* People leave out a C++ function's scope, template arguments and parameters. */
bool hotline_filter_passes_function(const struct hotline_filter *filter, const char *name)
{
    const GPtrArray *patterns = filter->patterns[HOTLINE_FILTER_FUNCTION];
    if (!patterns || !name)
        return !patterns;
    g_auto(GStrv) folded = hotline_function_name_split(name);
    for (char **one = folded; *one; one++) {
        g_autofree char *bare = hotline_function_name_bare(*one);
        if (matches_tail(patterns, *one, "") || matches_tail(patterns, bare, ": "))
            return true;
    }
    for (guint i = 0; i < patterns->len; i++)
        if (is_shortened_to(name, patterns->pdata[i]))
            return true;
    return matches_tail(patterns, name, "");
}

/* A path typed from the current folder, such as ./demo, names the same file as the full one. */
static bool matches_path(const GPtrArray *patterns, const char *path)
{
    if (!path || matches_tail(patterns, path, "/"))
        return path != NULL;
    for (guint i = 0; i < patterns->len; i++) {
        if (*(const char *)patterns->pdata[i] != '.')
            continue;
        g_autofree char *full = g_canonicalize_filename(patterns->pdata[i], NULL);
        if (g_pattern_match_simple(full, path))
            return true;
    }
    return false;
}

static bool matches_task(const GPtrArray *patterns, const char *name, uint32_t id)
{
    char number[sizeof "4294967295"];
    g_snprintf(number, sizeof number, "%u", id);
    return matches_tail(patterns, name, "") || matches_tail(patterns, number, "");
}

bool hotline_filter_passes_module(const struct hotline_filter *filter,
                                  const struct hotline_profile_module *module)
{
    const GPtrArray *patterns = filter->patterns[HOTLINE_FILTER_MODULE];
    return !patterns || matches_path(patterns, module->path);
}

bool hotline_filter_passes_file(const struct hotline_filter *filter, const char *path)
{
    const GPtrArray *patterns = filter->patterns[HOTLINE_FILTER_FILE];
    return !patterns || matches_path(patterns, path);
}

static bool matches_rank(const GPtrArray *patterns, const struct hotline_rank *rank)
{
    return rank->has_number ? matches_task(patterns, NULL, rank->number)
                            : matches_path(patterns, rank->first_run->path);
}

bool hotline_filter_passes_rank(const struct hotline_filter *filter,
                                const struct hotline_rank *rank)
{
    const GPtrArray *patterns = filter->patterns[HOTLINE_FILTER_RANK];
    return !patterns || matches_rank(patterns, rank);
}

static bool is_in_rank(const GPtrArray *patterns, const struct hotline_columns *columns,
                       const struct hotline_datum *datum G_GNUC_UNUSED)
{
    return matches_rank(patterns, columns->thread->process->rank);
}

static bool is_in_thread(const GPtrArray *patterns, const struct hotline_columns *columns,
                         const struct hotline_datum *datum G_GNUC_UNUSED)
{
    const struct hotline_profile_thread *thread = columns->thread;
    return !hotline_thread_is_all(thread) && matches_task(patterns, thread->name, thread->tid);
}

static bool is_in_process(const GPtrArray *patterns, const struct hotline_columns *columns,
                          const struct hotline_datum *datum G_GNUC_UNUSED)
{
    const struct hotline_profile_process *process = columns->thread->process;
    return !hotline_thread_is_all(columns->thread) &&
           matches_task(patterns, process->name, process->pid);
}

static bool is_in_state(const GPtrArray *patterns, const struct hotline_columns *columns,
                        const struct hotline_datum *datum G_GNUC_UNUSED)
{
    return matches_tail(patterns, hotline_state_name(columns->state), "");
}

/* A region holds those nested in it. No wildcard stands for what is outside them all. */
static bool is_in_region(const GPtrArray *patterns, const struct hotline_columns *columns,
                         const struct hotline_datum *datum G_GNUC_UNUSED)
{
    if (!hotline_region_is_named(columns->region))
        return g_ptr_array_find_with_equal_func(
            (GPtrArray *)patterns, columns->region ?: HOTLINE_NO_REGION, g_str_equal, NULL);
    for (const char *region = columns->region; region; region = hotline_region_parent(region))
        if (matches_tail(patterns, region, "/"))
            return true;
    return false;
}

/* A pattern matches the name, or the kind of memory. */
static bool is_on_data(const GPtrArray *patterns,
                       const struct hotline_columns *columns G_GNUC_UNUSED,
                       const struct hotline_datum *datum)
{
    if (matches_tail(patterns, hotline_data_kind_name(datum->kind), ""))
        return true;
    /* Allocators take large blocks, and the arenas of threads, from anonymous memory. */
    if (datum->kind == HOTLINE_DATA_ANONYMOUS && matches_tail(patterns, "heap", ""))
        return true;
    if (datum->kind == HOTLINE_DATA_FILE)
        return matches_path(patterns, datum->name);
    return matches_tail(patterns, datum->name, datum->size_bytes ? ":" : "") ||
           matches_tail(patterns, datum->region->name, "");
}

static const struct {
    const char *name;
    struct hotline_needs needs;
    /* NULL for the filters on code. */
    bool (*matches)(const GPtrArray *patterns, const struct hotline_columns *columns,
                    const struct hotline_datum *datum);
} kinds[HOTLINE_FILTER_KINDS] = {
    [HOTLINE_FILTER_FUNCTION] = {"function", {.depth = HOTLINE_DEPTH_FUNCTION}, NULL},
    [HOTLINE_FILTER_FILE] = {"file", {.depth = HOTLINE_DEPTH_LINE}, NULL},
    [HOTLINE_FILTER_MODULE] = {"module", {0}, NULL},
    [HOTLINE_FILTER_THREAD] = {"thread", {.threads = true}, is_in_thread},
    [HOTLINE_FILTER_PROCESS] = {"process", {.threads = true}, is_in_process},
    [HOTLINE_FILTER_DATA] = {"data", {.data = true}, is_on_data},
    [HOTLINE_FILTER_RANK] = {"rank", {.ranks = true}, is_in_rank},
    [HOTLINE_FILTER_STATE] = {"state", {0}, is_in_state},
    [HOTLINE_FILTER_REGION] = {"region", {0}, is_in_region},
};

bool hotline_filter_passes_series(const struct hotline_filter *filter,
                                  const struct hotline_columns *columns,
                                  const struct hotline_datum *datum)
{
    for (size_t kind = 0; kind < HOTLINE_FILTER_KINDS; kind++)
        if (filter->patterns[kind] && kinds[kind].matches &&
            !kinds[kind].matches(filter->patterns[kind], columns, datum))
            return false;
    return true;
}

struct hotline_needs hotline_filter_needs(const struct hotline_filter *filter,
                                          struct hotline_needs needs)
{
    for (size_t kind = 0; kind < HOTLINE_FILTER_KINDS; kind++) {
        if (!filter->patterns[kind])
            continue;
        needs.depth = MAX(needs.depth, kinds[kind].needs.depth);
        needs.threads |= kinds[kind].needs.threads;
        needs.ranks |= kinds[kind].needs.ranks;
        needs.data |= kinds[kind].needs.data;
    }
    return needs;
}

char *hotline_filter_describe(const struct hotline_filter *filter)
{
    GString *text = g_string_new("");
    for (size_t kind = 0; kind < HOTLINE_FILTER_KINDS; kind++) {
        const GPtrArray *patterns = filter->patterns[kind];
        for (guint i = 0; patterns && i < patterns->len; i++)
            g_string_append_printf(text, "%s%s '%s'", !i && text->len ? " and " : "",
                                   i ? " or" : kinds[kind].name, (const char *)patterns->pdata[i]);
    }
    return g_string_free(text, !text->len);
}
