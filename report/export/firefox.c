/* The Firefox Profiler's processed format, version 56, which it upgrades as it loads. The types are
 * in src/types/profile.ts of firefox-devtools/profiler. */
#include "export/caveats.h"
#include "export/firefox_thread.h"
#include "export/formats.h"
#include "view/text.h"

#define PROCESSED_VERSION 56
#define GECKO_VERSION 31
#define GUID_BYTES 16

/* A category's index is its state. One must be grey. */
static json_t *categories(void)
{
    static const char *const names[HOTLINE_STATES] = {"Other", "User", "Kernel", "Runnable",
                                                      "Blocked"};
    static const char *const colors[HOTLINE_STATES] = {"grey", "yellow", "orange", "red",
                                                       "lightblue"};
    json_t *list = json_array();
    for (size_t state = 0; state < HOTLINE_STATES; state++)
        json_array_append_new(list, json_pack("{ss ss s[s]}", "name", names[state], "color",
                                              colors[state], "subcategories", "Other"));
    return list;
}

/* The start of the build ID, read as a little-endian GUID, and an age of 0. */
static char *breakpad_id(const struct hotline_build_id *build_id)
{
    static const uint8_t order[GUID_BYTES] = {3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15};
    GString *id = g_string_new("");
    for (size_t i = 0; i < GUID_BYTES; i++)
        g_string_append_printf(id, "%02X",
                               order[i] < build_id->size ? build_id->bytes[order[i]] : 0);
    return g_string_free(g_string_append_c(id, '0'), FALSE);
}

static json_t *libraries(const struct hotline_profile *profile)
{
    json_t *list = json_array();
    for (guint i = 0; i < profile->modules->len; i++) {
        const struct hotline_profile_module *module = profile->modules->pdata[i];
        g_autofree char *path = hotline_text_printable(module->path);
        g_autofree char *name = g_path_get_basename(path), *id = breakpad_id(&module->build_id);
        char code_id[HOTLINE_BUILD_ID_TEXT_BYTES];
        hotline_build_id_text(&module->build_id, code_id);
        json_array_append_new(list,
                              json_pack("{ss ss ss ss ss ss ss?}", "arch", "", "name", name, "path",
                                        path, "debugName", name, "debugPath", path, "breakpadId",
                                        id, "codeId", module->build_id.size ? code_id : NULL));
    }
    return list;
}

static void add_entry(json_t *entries, const char *label, const char *text)
{
    json_array_append_new(
        entries, json_pack("{ss ss ss}", "label", label, "format", "string", "value", text));
}

static json_t *meta(const struct hotline_export *export)
{
    const struct hotline_profile_event *event = export->events->pdata[0];
    const struct hotline_profile_run *run = export->profile->runs->pdata[0];
    const bool is_time = event->record.unit == HOTLINE_UNIT_NS;
    g_autofree char *name = hotline_export_event_name(event);
    /* The viewer has no other word for a count. */
    g_autofree char *title = g_strdup_printf("%s: %s%s", export->command, name,
                                             is_time ? "" : ", each shown as a sample");
    json_t *entries = json_array();
    add_entry(entries, "Event", name);
    add_entry(entries, "Order", "times are known to a slice of 20 ms to 1 s, and not within it");
    for (guint i = 0; i < export->comments->len; i++)
        add_entry(entries, "Note", export->comments->pdata[i]);
    const double weight_ms = is_time ? hotline_event_sample_weight(event) / 1e6 : 0;
    return json_pack("{si si ss sf sf si si sb sb sb sb so s[] s{ss ss ss} s[{ss so}]}", "version",
                     GECKO_VERSION, "preprocessedProfileVersion", PROCESSED_VERSION, "product",
                     title, "interval", weight_ms > 0 ? weight_ms : 1, "startTime",
                     (double)run->start_unix_ns / 1e6, "processType", 0, "stackwalk",
                     event->has_stacks, "symbolicated", true, "symbolicationNotSupported", true,
                     "usesOnlyOneStackType", true, "sourceCodeIsNotOnSearchfox", true, "categories",
                     categories(), "markerSchema", "sampleUnits", "time", "ms", "eventDelay", "ms",
                     "threadCPUDelta", "ns", "extra", "label", "Hotline " PACKAGE_VERSION,
                     "entries", entries);
}

static void put(json_t *value, FILE *stream)
{
    json_dumpf(value, stream, JSON_COMPACT | JSON_REAL_PRECISION(15));
    json_decref(value);
}

/* One thread at a time, which bounds the memory. */
static void put_threads(struct hotline_firefox_shared *shared, FILE *stream)
{
    const struct hotline_profile *profile = shared->export->profile;
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    g_autoptr(GHashTable) rows_of =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    for (struct hotline_call_entry entry = {0};
         hotline_calls_next(shared->export->calls, &entry);) {
        const struct hotline_columns *at = entry.columns;
        GArray *rows = g_hash_table_lookup(rows_of, at->thread);
        if (!rows) {
            rows = g_array_new(false, false, sizeof(struct hotline_firefox_row));
            g_hash_table_insert(rows_of, (void *)at->thread, rows);
            g_ptr_array_add(threads, (void *)at->thread);
        }
        const uint64_t end_ns =
            hotline_thread_is_all(at->thread) ? profile->cover.whole_ns : at->end_ns;
        const struct hotline_firefox_row row = {at->start_ns, MAX(at->start_ns, end_ns),
                                                entry.tally.value, entry.node, at->state};
        g_array_append_val(rows, row);
    }
    for (guint i = 0; i < threads->len; i++) {
        fputs(i ? "," : "", stream);
        put(hotline_firefox_thread(shared, threads->pdata[i],
                                   g_hash_table_lookup(rows_of, threads->pdata[i])),
            stream);
    }
}

void hotline_firefox_write(const struct hotline_export *export, FILE *stream)
{
    g_autoptr(GHashTable) string_indexes = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) id_owners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct hotline_firefox_shared shared = {export, json_array(), string_indexes, id_owners};
    fputs("{\"meta\":", stream);
    put(meta(export), stream);
    fputs(",\"libs\":", stream);
    put(libraries(export->profile), stream);
    fputs(",\"threads\":[", stream);
    put_threads(&shared, stream);
    fputs("],\"shared\":", stream);
    put(json_pack("{so}", "stringArray", shared.strings), stream);
    fputs("}\n", stream);
}
