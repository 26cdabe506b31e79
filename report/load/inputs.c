#include "load/inputs.h"

#include "base/quantity.h"
#include "cmdline/status_line.h"
#include "load/profile_file.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#define MOST_SENTENCES 4
#define SKIMMED_TYPES                                                                      \
    (1U << HOTLINE_RECORD_RUN | 1U << HOTLINE_RECORD_INPUT | 1U << HOTLINE_RECORD_THREAD | \
     1U << HOTLINE_RECORD_END)

struct file_reading {
    struct hotline_inputs *inputs;
    hotline_record_taker *take;
    void *context;
    GStringChunk *strings;
    struct hotline_input_record own; /* the file itself */
    bool is_merged;
    /* Sets of IDs. */
    GHashTable *defined; /* inputs */
    GHashTable *repeated_inputs;
    GHashTable *repeated_events;
};

static const struct hotline_run_record unknown_run = {
    .command = "",
    .source = "",
    .host = "",
    .machine = "",
    .job = "",
    .kernel_release = "",
    .hotline_version = "",
};

void hotline_inputs_init(struct hotline_inputs *inputs)
{
    *inputs = (struct hotline_inputs){
        .paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .repeats = g_ptr_array_new_with_free_func(g_free),
        .gaps = g_ptr_array_new_with_free_func(g_free),
    };
}

void hotline_inputs_fini(struct hotline_inputs *inputs)
{
    g_hash_table_unref(inputs->paths);
    g_ptr_array_unref(inputs->repeats);
    g_ptr_array_unref(inputs->gaps);
}

char *hotline_input_gap(const char *path, uint64_t damaged_bytes, bool has_end)
{
    char count[HOTLINE_QUANTITY_TEXT_BYTES];
    if (damaged_bytes)
        return g_strdup_printf("%s is damaged or cut short: %s bytes could not be read, and the "
                               "report covers the rest",
                               path, hotline_count_text(damaged_bytes, count));
    return has_end ? NULL
                   : g_strdup_printf("%s has no end record: the recorder is still running or was "
                                     "killed, so the last samples are missing",
                                     path);
}

char *hotline_part_identity(const struct hotline_run_record *run)
{
    if (run->recording)
        return g_strdup_printf("%" PRIx64 "/%u", run->recording, run->part);
    return run->start_unix_ns ? g_strdup_printf("%" PRIu64 " %u %s\n%s", run->start_unix_ns,
                                                run->rank, run->host, run->command)
                              : NULL;
}

static void add_some(GPtrArray *to, const GPtrArray *sentences, const char *rest)
{
    const guint listed = sentences->len > MOST_SENTENCES ? MOST_SENTENCES - 1 : sentences->len;
    for (guint i = 0; i < listed; i++)
        g_ptr_array_add(to, g_strdup(sentences->pdata[i]));
    if (listed < sentences->len)
        g_ptr_array_add(to, g_strdup_printf("%u more files %s", sentences->len - listed, rest));
}

void hotline_inputs_warn(const struct hotline_inputs *inputs, const GPtrArray *input_gaps,
                         GPtrArray *warnings)
{
    add_some(warnings, inputs->repeats, "are repeats, and are counted once");
    add_some(warnings, inputs->gaps, "were merged and are damaged");
    add_some(warnings, input_gaps, "are damaged or have no end record");
}

bool hotline_fail_no_recording(struct hotline_error *error, const char *path)
{
    return hotline_fail(error, HOTLINE_ERROR_FORMAT,
                        "%s holds no recording: it was cut short or damaged before its first event",
                        path);
}

static char *identify(const struct hotline_input_record *input)
{
    struct stat status;
    char *identity = hotline_part_identity(&input->run);
    if (identity || input->id || stat(input->path, &status) != 0)
        return identity;
    return g_strdup_printf("file %ju %ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
}

static bool is_repeat(struct file_reading *reading, const struct hotline_input_record *input)
{
    g_autofree char *identity = identify(input);
    if (!identity)
        return false;
    g_autofree char *name = input->id ? g_strconcat(input->path, " in ", reading->own.path, NULL)
                                      : g_strdup(input->path);
    const char *first = g_hash_table_lookup(reading->inputs->paths, identity);
    if (!first)
        g_hash_table_insert(reading->inputs->paths, g_steal_pointer(&identity),
                            g_steal_pointer(&name));
    else
        g_ptr_array_add(reading->inputs->repeats,
                        g_str_equal(name, first)
                            ? g_strdup_printf("%s is there twice, and is counted once", name)
                            : g_strdup_printf("%s is the same recording as %s, and is counted once",
                                              name, first));
    return first != NULL;
}

static bool holds(GHashTable *ids, uint32_t id)
{
    return g_hash_table_contains(ids, GUINT_TO_POINTER(id));
}

static bool pass_input(struct file_reading *reading, const struct hotline_input_record *input)
{
    if (g_hash_table_add(reading->defined, GUINT_TO_POINTER(input->id)) &&
        is_repeat(reading, input))
        g_hash_table_add(reading->repeated_inputs, GUINT_TO_POINTER(input->id));
    return holds(reading->repeated_inputs, input->id) ||
           reading->take(reading->context,
                         &(struct hotline_record){HOTLINE_RECORD_INPUT, .input = *input});
}

/* For an event or thread. Damage may have taken its input, which then gets a stand-in. */
static bool pass_definition(struct file_reading *reading, const struct hotline_record *record,
                            uint32_t input)
{
    const struct hotline_input_record stand_in = {input, reading->own.path, .run = unknown_run};
    if (!holds(reading->defined, input) && !pass_input(reading, &stand_in))
        return false;
    if (!holds(reading->repeated_inputs, input))
        return reading->take(reading->context, record);
    if (record->type == HOTLINE_RECORD_EVENT)
        g_hash_table_add(reading->repeated_events, GUINT_TO_POINTER(record->event.id));
    return true;
}

static bool pass_counts(struct file_reading *reading, const struct hotline_record *record,
                        uint32_t event)
{
    return holds(reading->repeated_events, event) || reading->take(reading->context, record);
}

static bool pass_run(struct file_reading *reading, const struct hotline_run_record *record)
{
    struct hotline_run_record *run = &reading->own.run;
    *run = *record;
    const char **const texts[] = {&run->command, &run->source,         &run->host,
                                  &run->machine, &run->kernel_release, &run->hotline_version,
                                  &run->job};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = g_string_chunk_insert(reading->strings, *texts[i]);
    reading->is_merged |= strcmp(run->source, HOTLINE_MERGED_SOURCE) == 0;
    return reading->is_merged || pass_input(reading, &reading->own);
}

static bool pass(struct file_reading *reading, const struct hotline_record *record)
{
    switch (record->type) {
    case HOTLINE_RECORD_RUN:
        return pass_run(reading, &record->run);
    case HOTLINE_RECORD_END:
        reading->own.has_end = true;
        reading->own.end = record->end;
        return true;
    case HOTLINE_RECORD_INPUT:
        reading->is_merged = true;
        return pass_input(reading, &record->input);
    case HOTLINE_RECORD_EVENT:
        return pass_definition(reading, record, record->event.input);
    case HOTLINE_RECORD_THREAD:
        return pass_definition(reading, record, record->thread.input);
    case HOTLINE_RECORD_SAMPLES:
    case HOTLINE_RECORD_SHARING:
        return pass_counts(reading, record, record->samples.event);
    case HOTLINE_RECORD_BRANCHES:
        return pass_counts(reading, record, record->branches.event);
    case HOTLINE_RECORD_TOTALS:
        return pass_counts(reading, record, record->totals.event);
    default:
        return reading->take(reading->context, record);
    }
}

static bool pass_all(struct file_reading *reading, struct hotline_reader *reader,
                     struct hotline_error *error)
{
    struct hotline_record record;
    enum hotline_read_result result;
    while ((result = hotline_reader_next(reader, &record, error)) == HOTLINE_READ_RECORD) {
        if (!pass(reading, &record))
            return false;
        if (!reading->is_merged && g_hash_table_size(reading->repeated_inputs))
            return true;
    }
    if (result == HOTLINE_READ_FAILED)
        return false;
    struct hotline_input_record *own = &reading->own;
    own->damaged_bytes = hotline_reader_damaged_bytes(reader) + own->run.damaged_bytes;
    if (!reading->is_merged)
        return pass_input(reading, own);
    if (own->damaged_bytes || !own->has_end)
        g_ptr_array_add(reading->inputs->gaps,
                        g_strdup_printf("the merged file %s is damaged or cut short, so samples or "
                                        "whole ranks may be missing",
                                        own->path));
    return true;
}

static bool read_file(struct hotline_inputs *inputs, const char *path, uint32_t types,
                      hotline_record_taker *take, void *context, struct hotline_error *error)
{
    hotline_step_set("reading", path);
    struct hotline_reader *reader = hotline_profile_file_read(path, error);
    if (!reader)
        return false;
    hotline_reader_keep_only(reader, types);
    g_autoptr(GStringChunk) strings = g_string_chunk_new(256);
    g_autoptr(GHashTable) defined = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) repeated_inputs = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) repeated_events = g_hash_table_new(NULL, NULL);
    struct file_reading reading = {.inputs = inputs,
                                   .take = take,
                                   .context = context,
                                   .strings = strings,
                                   .own = {.path = path, .run = unknown_run},
                                   .defined = defined,
                                   .repeated_inputs = repeated_inputs,
                                   .repeated_events = repeated_events};
    const bool passed = pass_all(&reading, reader, error);
    hotline_step_set("adding up", "the samples");
    hotline_reader_destroy(reader);
    return passed;
}

bool hotline_inputs_read(struct hotline_inputs *inputs, const char *path,
                         hotline_record_taker *take, void *context, struct hotline_error *error)
{
    return read_file(inputs, path, UINT32_MAX, take, context, error);
}

bool hotline_inputs_skim(const char *path, hotline_record_taker *take, void *context)
{
    struct hotline_inputs inputs;
    hotline_inputs_init(&inputs);
    const bool is_whole =
        read_file(&inputs, path, SKIMMED_TYPES, take, context, NULL) && !inputs.gaps->len;
    hotline_inputs_fini(&inputs);
    return is_whole;
}

bool hotline_is_merged(const char *path, char **identity)
{
    if (!identity && hotline_is_perf_data(path))
        return false;
    struct hotline_reader *reader = hotline_profile_file_read(path, NULL);
    struct hotline_record first;
    const bool has_run = reader &&
                         hotline_reader_next(reader, &first, NULL) == HOTLINE_READ_RECORD &&
                         first.type == HOTLINE_RECORD_RUN;
    const bool is_merged = has_run && strcmp(first.run.source, HOTLINE_MERGED_SOURCE) == 0;
    if (identity && !is_merged)
        *identity = has_run ? hotline_part_identity(&first.run) : NULL;
    hotline_reader_destroy(reader);
    return is_merged;
}

static bool is_within(void *identities, const struct hotline_record *record)
{
    if (record->type != HOTLINE_RECORD_INPUT)
        return true;
    g_autofree char *identity = hotline_part_identity(&record->input.run);
    return identity && g_hash_table_contains(identities, identity);
}

bool hotline_merged_is_within(const char *path, GHashTable *identities)
{
    return hotline_inputs_skim(path, is_within, identities);
}

static bool note_record(void *has_any, const struct hotline_record *record G_GNUC_UNUSED)
{
    return *(bool *)has_any = true;
}

bool hotline_inputs_find_repeats(struct hotline_inputs *inputs, const char *path, bool *has_new)
{
    const guint earlier = inputs->repeats->len;
    *has_new = false;
    read_file(inputs, path, SKIMMED_TYPES, note_record, has_new, NULL);
    return inputs->repeats->len > earlier;
}

bool hotline_merged_is_cut(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) && hotline_is_merged(path, NULL) &&
           !hotline_inputs_skim(path, note_record, &(bool){false});
}
