/* A file states its recording's ID and its own offset in it. Old files have neither, and all that
 * ties one to the file before is that it starts when that one ends. Either way the other files must
 * be known before the first sample is read, since a time range counts from the earliest of them. */
#include "load/parts.h"

#include "base/array.h"
#include "base/map.h"
#include "base/quantity.h"
#include "load/inputs.h"
#include "symbol/intern.h"

#include <string.h>

/* A start is in calendar time, which the recorder read a moment after the clock for durations.
 * If it was interrupted in between, it takes a process in both files to tell. */
#define SEAMLESS_NS 50000
#define NEAR_NS (100 * HOTLINE_NS_PER_MS)
/* How many recordings may start while one file is being written, without MPI ranks. */
#define MOST_CONCURRENT 1024

struct part_scan {
    GPtrArray *parts;
    size_t file;
    GHashTable *by_input;
    bool wants_ends; /* even of files that have an ID */
};

static void free_part(void *item)
{
    struct hotline_part *part = item;
    g_hash_table_unref(part->pids);
    g_free(part);
}

GPtrArray *hotline_parts_create(void)
{
    return g_ptr_array_new_with_free_func(free_part);
}

static struct hotline_part *find_part(struct part_scan *scan, uint32_t input)
{
    struct hotline_part *part = g_hash_table_lookup(scan->by_input, GUINT_TO_POINTER(input));
    if (part)
        return part;
    const char *none = hotline_intern("");
    part = g_new(struct hotline_part, 1);
    *part = (struct hotline_part){.file = scan->file,
                                  .is_merged = input != 0,
                                  .run = {.command = none, .host = none, .job = none},
                                  .pids = g_hash_table_new(NULL, NULL)};
    g_hash_table_insert(scan->by_input, GUINT_TO_POINTER(input), part);
    g_ptr_array_add(scan->parts, part);
    return part;
}

static bool take_record(void *context, const struct hotline_record *record)
{
    struct part_scan *scan = context;
    if (record->type == HOTLINE_RECORD_THREAD) {
        g_hash_table_add(find_part(scan, record->thread.input)->pids,
                         GUINT_TO_POINTER(record->thread.pid));
        return true;
    }
    const struct hotline_input_record *input = &record->input;
    struct hotline_part *part = find_part(scan, input->id);
    part->run = (struct hotline_run_record){.command = hotline_intern(input->run.command),
                                            .host = hotline_intern(input->run.host),
                                            .job = hotline_intern(input->run.job),
                                            .start_unix_ns = input->run.start_unix_ns,
                                            .rank = input->run.start_unix_ns ? input->run.rank : 0,
                                            .recording = input->run.recording};
    part->recording = input->run.recording;
    part->offset_ns = input->run.offset_ns;
    part->has_end = input->has_end;
    part->duration_ns = input->end.duration_ns;
    return scan->wants_ends || part->is_merged || !part->recording;
}

/* Whatever fails here is reported by the next reader. */
static void scan_file(GPtrArray *parts, const char *path, size_t file, bool wants_ends)
{
    g_autoptr(GHashTable) by_input = g_hash_table_new(NULL, NULL);
    struct part_scan scan = {parts, file, by_input, wants_ends};
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        hotline_inputs_skim(path, take_record, &scan);
    if (!g_hash_table_size(by_input))
        find_part(&scan, 0);
}

void hotline_parts_scan(GPtrArray *parts, const char *path, size_t file)
{
    scan_file(parts, path, file, true);
}

bool hotline_parts_share_a_process(const struct hotline_part *a, const struct hotline_part *b)
{
    GHashTableIter pids;
    g_hash_table_iter_init(&pids, a->pids);
    for (void *pid; g_hash_table_iter_next(&pids, &pid, NULL);)
        if (g_hash_table_contains(b->pids, pid))
            return true;
    return false;
}

static bool follows(const struct hotline_part *part, const struct hotline_part *before)
{
    const uint64_t apart_ns = part->run.start_unix_ns - before->run.start_unix_ns;
    if (before->run.recording || !before->recording || !before->has_end || !apart_ns)
        return false;
    const uint64_t gap_ns = MAX(apart_ns, before->duration_ns) - MIN(apart_ns, before->duration_ns);
    return gap_ns <= SEAMLESS_NS ||
           (gap_ns <= NEAR_NS && hotline_parts_share_a_process(before, part));
}

static int by_origin(const struct hotline_run_record *a, const struct hotline_run_record *b)
{
    int order = HOTLINE_COMPARE(a->rank, b->rank);
    order = order ?: HOTLINE_COMPARE((uintptr_t)a->host, (uintptr_t)b->host);
    return order ?: HOTLINE_COMPARE((uintptr_t)a->command, (uintptr_t)b->command);
}

static int by_origin_and_start(const void *left, const void *right)
{
    const struct hotline_run_record *a = &(*(struct hotline_part *const *)left)->run;
    const struct hotline_run_record *b = &(*(struct hotline_part *const *)right)->run;
    return by_origin(a, b) ?: HOTLINE_COMPARE(a->start_unix_ns, b->start_unix_ns);
}

static void guess_recording(const GPtrArray *sorted, guint position)
{
    struct hotline_part *part = sorted->pdata[position];
    for (guint back = 1; back <= MIN(position, MOST_CONCURRENT); back++) {
        const struct hotline_part *before = sorted->pdata[position - back];
        if (by_origin(&part->run, &before->run))
            break;
        if (follows(part, before)) {
            part->recording = before->recording;
            part->offset_ns = before->offset_ns + before->duration_ns;
            return;
        }
    }
    g_autofree char *identity = hotline_part_identity(&part->run);
    part->recording = identity ? hotline_hash_bytes(0, identity, strlen(identity)) : 0;
}

void hotline_parts_link(GPtrArray *parts)
{
    g_ptr_array_sort(parts, by_origin_and_start);
    for (guint i = 0; i < parts->len; i++)
        if (!((const struct hotline_part *)parts->pdata[i])->recording)
            guess_recording(parts, i);
}

void hotline_rotation_init(struct hotline_rotation *rotation, const char *const *paths,
                           size_t path_count)
{
    *rotation = (struct hotline_rotation){
        .is_one_file = path_count == 1,
        .guessed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .origins = g_hash_table_new(g_int64_hash, g_int64_equal),
        .parts = hotline_parts_create()};
    bool has_pipe = false;
    for (size_t i = 0; i < path_count; i++) {
        if (!g_file_test(paths[i], G_FILE_TEST_IS_REGULAR))
            has_pipe = true;
        else if (path_count > 1 || hotline_is_merged(paths[i], NULL))
            scan_file(rotation->parts, paths[i], i, false);
    }
    hotline_parts_link(rotation->parts);
    for (guint i = 0; i < rotation->parts->len; i++) {
        struct hotline_part *part = rotation->parts->pdata[i];
        const struct hotline_part *origin =
            g_hash_table_lookup(rotation->origins, &part->recording);
        if (part->recording && !part->run.recording)
            g_hash_table_insert(rotation->guessed, hotline_part_identity(&part->run), part);
        /* A pipe may bring any part, so times then count from the start of the recording. */
        else if (!has_pipe && (!origin || part->offset_ns < origin->offset_ns))
            g_hash_table_insert(rotation->origins, &part->recording, part);
    }
}

void hotline_rotation_fini(struct hotline_rotation *rotation)
{
    g_hash_table_unref(rotation->guessed);
    g_hash_table_unref(rotation->origins);
    g_ptr_array_unref(rotation->parts);
}

void hotline_rotation_place(const struct hotline_rotation *rotation,
                            struct hotline_input_record *input)
{
    struct hotline_run_record *run = &input->run;
    const struct hotline_part *origin = g_hash_table_lookup(rotation->origins, &run->recording);
    g_autofree char *identity = hotline_part_identity(run);
    const struct hotline_part *guess =
        identity ? g_hash_table_lookup(rotation->guessed, identity) : NULL;
    if (guess) {
        run->recording = guess->recording;
        run->offset_ns = guess->offset_ns;
    } else if (rotation->is_one_file && !input->id) {
        run->offset_ns = 0;
    } else if (origin) {
        run->offset_ns -= MIN(run->offset_ns, origin->offset_ns);
    }
}
