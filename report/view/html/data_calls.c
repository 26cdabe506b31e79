/* The call tree and its samples, in columns, which a browser parses far faster than objects. */
#include "query/grouper.h"
#include "query/idle.h"
#include "query/regions.h"
#include "query/wait_credit.h"
#include "view/html/data.h"

static void append(json_t *column, int64_t number)
{
    json_array_append_new(column, json_integer(number));
}

static json_t *add_table(json_t *data, const char *name)
{
    json_t *table = json_object();
    json_object_set_new(data, name, table);
    return table;
}

/* That of a frame which names a state, or what was waited for. */
static enum hotline_state state_of(const struct hotline_call_function *function)
{
    if (!function->module || !function->module->state_names)
        return HOTLINE_STATE_UNKNOWN;
    return g_str_has_prefix(function->name, "[runnable") ? HOTLINE_STATE_RUNNABLE
                                                         : HOTLINE_STATE_BLOCKED;
}

static json_t *function_json(const struct hotline_call_function *function)
{
    const char *module = function->module ? function->module->path : "";
    g_autofree char *base = g_path_get_basename(module);
    g_autofree char *name =
        function->name ? g_strdup(function->name) : g_strdup_printf("[unknown in %s]", base);
    const bool is_unplaced = hotline_call_function_is_unplaced(function) || state_of(function);
    return json_pack("{so so sb si}", "name", hotline_html_text(name), "module",
                     hotline_html_text(is_unplaced ? "" : module), "isInlined",
                     function->is_inlined, "state", state_of(function));
}

/* Each site's row in the report's table by function, as the index of the function that names it,
 * and in the table by line. The page only adds up, so its numbers are the report's. */
static void add_rows(json_t *sites, const struct hotline_calls *calls)
{
    json_t *function_row = hotline_html_add_array(sites, "functionRow");
    json_t *line_row = hotline_html_add_array(sites, "lineRow");
    struct hotline_grouper functions, lines;
    hotline_grouper_init(&functions, calls, HOTLINE_BY_FUNCTION);
    hotline_grouper_init(&lines, calls, HOTLINE_BY_LINE);
    size_t *named = g_new0(size_t, calls->functions->len + 1); /* by row */
    for (guint i = 0; i < calls->sites->len; i++) {
        const struct hotline_call_site *site = hotline_calls_site(calls, i);
        const guint known = functions.rows->len;
        const uint32_t row = hotline_grouper_flat_row(&functions, site, NULL)->index;
        if (row == known)
            named[row] = site->function->index;
        append(function_row, (int64_t)named[row]);
        append(line_row, hotline_grouper_flat_row(&lines, site, NULL)->group->index);
    }
    g_free(named);
    hotline_grouper_fini(&functions);
    hotline_grouper_fini(&lines);
}

static void add_code(json_t *data, const struct hotline_calls *calls,
                     struct hotline_sources *sources)
{
    json_t *functions = hotline_html_add_array(data, "functions");
    for (guint i = 0; i < calls->functions->len; i++)
        json_array_append_new(functions, function_json(calls->functions->pdata[i]));
    hotline_html_add_name_forms(functions);
    json_t *sites = add_table(data, "sites");
    json_object_set_new(sites, "file", hotline_html_add_files(data, calls, sources));
    json_t *function = hotline_html_add_array(sites, "func");
    json_t *line = hotline_html_add_array(sites, "line");
    for (guint i = 0; i < calls->sites->len; i++) {
        const struct hotline_call_site *site = hotline_calls_site(calls, i);
        append(function, (int64_t)site->function->index);
        append(line, site->line);
    }
    add_rows(sites, calls);
}

static void write_number(FILE *stream, uint32_t number)
{
    char digits[sizeof "4294967295"], *first = digits + sizeof digits;
    do
        *--first = (char)('0' + number % 10);
    while (number /= 10);
    fwrite_unlocked(first, 1, (size_t)(digits + sizeof digits - first), stream);
}

void hotline_html_write_nodes(const struct hotline_calls *calls, FILE *stream)
{
    for (int is_site = 0; is_site < 2; is_site++) {
        fputs(is_site ? "],\"site\":[" : "\"nodes\":{\"parent\":[", stream);
        for (guint i = 0; i < calls->nodes->len; i++) {
            const struct hotline_call_node node = hotline_calls_node(calls, i);
            if (i)
                putc_unlocked(',', stream);
            if (!is_site && node.parent == HOTLINE_NO_NODE)
                fputs("-1", stream);
            else
                write_number(stream, is_site ? node.site : node.parent);
        }
    }
    fputs("]}", stream);
}

/* Returns each entry's index among the threads, or -1 if its thread is not known. */
static json_t *add_threads(json_t *data, const struct hotline_calls *calls)
{
    json_t *threads = hotline_html_add_array(data, "threads"), *column = json_array();
    g_autoptr(GHashTable) indexes = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < calls->profile->threads->len; i++) {
        struct hotline_profile_thread *thread = calls->profile->threads->pdata[i];
        g_hash_table_insert(indexes, thread, GUINT_TO_POINTER(i));
        json_array_append_new(
            threads, json_pack("{so so sI sI}", "name", hotline_html_text(thread->name), "process",
                               hotline_html_text(thread->process->name), "pid",
                               (json_int_t)thread->process->pid, "tid", (json_int_t)thread->tid));
    }
    for (struct hotline_call_entry entry = {0}; hotline_calls_next(calls, &entry);) {
        append(column, hotline_thread_is_all(entry.columns->thread)
                           ? -1
                           : (int64_t)GPOINTER_TO_UINT(
                                 g_hash_table_lookup(indexes, entry.columns->thread)));
    }
    return column;
}

/* Returns the column of each entry's region, which is empty if the profile has none. */
static json_t *add_regions(json_t *data, const struct hotline_calls *calls)
{
    json_t *regions = hotline_html_add_array(data, "regions"), *column = json_array();
    if (!hotline_profile_has_regions(calls->profile))
        return column;
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL); /* from 1 */
    for (struct hotline_call_entry entry = {0}; hotline_calls_next(calls, &entry);) {
        const char *own = entry.columns->region;
        for (const char *region = own;
             hotline_region_is_named(region) && !g_hash_table_contains(numbers, region);
             region = hotline_region_parent(region)) {
            json_array_append_new(regions, hotline_html_text(region));
            g_hash_table_insert(numbers, (char *)region,
                                GSIZE_TO_POINTER(json_array_size(regions)));
        }
        append(column, (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(numbers, own)) - 1);
    }
    return column;
}

static void add_waits(json_t *entries, const struct hotline_calls *calls)
{
    json_t *credited = hotline_html_add_array(entries, "credited");
    json_t *is_idle = hotline_html_add_array(entries, "isIdle");
    g_autofree uint32_t *credits = hotline_wait_credits_create(calls);
    struct hotline_idle idle;
    hotline_idle_init(&idle, calls->profile);
    for (struct hotline_call_entry entry = {0}; credits && hotline_calls_next(calls, &entry);) {
        append(credited, hotline_credited_node(calls, credits, &entry));
        append(is_idle, hotline_idle_holds(&idle, entry.columns, entry.at.row.frame));
    }
    hotline_idle_fini(&idle);
}

static void add_entries(json_t *data, const struct hotline_calls *calls)
{
    json_t *entries = add_table(data, "entries");
    json_object_set_new(entries, "thread", add_threads(data, calls));
    json_object_set_new(entries, "region", add_regions(data, calls));
    json_t *node = hotline_html_add_array(entries, "node");
    json_t *event = hotline_html_add_array(entries, "event");
    json_t *state = hotline_html_add_array(entries, "state");
    json_t *samples = hotline_html_add_array(entries, "samples");
    json_t *value = hotline_html_add_array(entries, "value");
    json_object_set_new(entries, "slice", hotline_html_add_slices(data, calls));
    for (struct hotline_call_entry entry = {0}; hotline_calls_next(calls, &entry);) {
        append(node, entry.node);
        append(event, (int64_t)entry.column);
        append(state, entry.columns->state);
        append(samples, (int64_t)entry.tally.samples);
        append(value, (int64_t)entry.tally.value);
    }
    add_waits(entries, calls);
}

void hotline_html_add_calls(json_t *data, const struct hotline_calls *calls,
                            struct hotline_sources *sources)
{
    add_code(data, calls, sources);
    add_entries(data, calls);
}
