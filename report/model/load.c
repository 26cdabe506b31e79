/* Reads files into a profile, turning each file's own IDs into the shared objects. */
#include "model/profile.h"

#include "base/map.h"
#include "model/access.h"
#include "model/branches.h"
#include "model/inputs.h"
#include "model/runs.h"
#include "model/stacks.h"
#include "symbol/bundle.h"

#include <inttypes.h>
#include <string.h>

/* Bounds the width of a row. Far more than any machine can count at once. */
#define MOST_EVENTS 256

struct series_key {
    const struct hotline_profile_module *module;
    const struct hotline_profile_thread *thread;
    const struct hotline_profile_event *event;
};

struct file_event {
    struct hotline_profile_event *event;
    const struct hotline_profile_run *run;
    struct hotline_totals_record totals;
    uint64_t samples_read;
    struct hotline_tally data_read;
};

/* The tables are keyed by the IDs in the file. */
struct file {
    const char *path;
    GHashTable *runs;
    GHashTable *events;
    GHashTable *modules;
    GHashTable *processes;
    GHashTable *threads;
    uint32_t lowest_event_id;
    bool has_orphans; /* samples of an event whose record is missing */
};

struct loader {
    struct hotline_profile *profile;
    struct hotline_detail detail;
    GHashTable *modules_by_identity;
    GHashTable *series;
    GHashTable *notes;
    GHashTable *ranks;
    GHashTable *rotated_tasks; /* processes and threads, by names that outlast a file */
    const struct hotline_turn *turns;
    size_t turn_count;
    bool logs; /* whether series may use their logs */
    struct hotline_inputs inputs;
    struct file file;
    struct hotline_error *error;
    struct hotline_tally branches_read;
};

static guint hash_series_key(const void *item)
{
    const struct series_key *key = item;
    return (guint)hotline_hash(hotline_hash((uintptr_t)key->module) + (uintptr_t)key->thread * 31 +
                               (uintptr_t)key->event);
}

static gboolean series_keys_equal(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct series_key)) == 0;
}

static GHashTable *id_table_create(GDestroyNotify free_value)
{
    return g_hash_table_new_full(g_int_hash, g_int_equal, g_free, free_value);
}

static void define(GHashTable *table, uint32_t id, void *value)
{
    g_hash_table_insert(table, g_memdup2(&id, sizeof id), value);
}

static const char *keep(struct loader *loader, const char *text)
{
    return text ? g_string_chunk_insert_const(loader->profile->strings, text) : NULL;
}

static bool add_checked(struct loader *loader, uint64_t *sum, uint64_t addend)
{
    if (addend > INT64_MAX - *sum)
        return hotline_fail(loader->error, HOTLINE_ERROR_FORMAT,
                            "%s holds counts that add up to more than 2^63", loader->file.path);
    *sum += addend;
    return true;
}

static void take_input(struct loader *loader, const struct hotline_input_record *record)
{
    struct hotline_profile_run *run = g_hash_table_lookup(loader->file.runs, &record->id);
    const size_t index = loader->profile->runs->len;
    const struct hotline_turn turn =
        index < loader->turn_count ? loader->turns[index] : (struct hotline_turn){0};
    if (run)
        hotline_profile_update_run(loader->profile, run, record);
    else
        define(loader->file.runs, record->id,
               hotline_profile_add_run(loader->profile, loader->ranks, record, turn));
}

static bool take_event(struct loader *loader, const struct hotline_event_record *record)
{
    struct file *file = &loader->file;
    GPtrArray *events = loader->profile->events;
    if (g_hash_table_contains(file->events, &record->id))
        return true;
    struct file_event *entry = g_new0(struct file_event, 1);
    entry->event = hotline_profile_add_event(loader->profile, record);
    entry->run = g_hash_table_lookup(file->runs, &record->input);
    define(file->events, record->id, entry);
    if (!g_ptr_array_find(entry->run->rank->events, entry->event, NULL))
        g_ptr_array_add(entry->run->rank->events, entry->event);
    guint position;
    if (entry->run == loader->profile->runs->pdata[0] && record->id < file->lowest_event_id &&
        g_ptr_array_find(events, entry->event, &position)) {
        file->lowest_event_id = record->id;
        g_ptr_array_insert(events, 0, g_ptr_array_steal_index(events, position));
    }
    return events->len <= MOST_EVENTS ||
           hotline_fail(loader->error, HOTLINE_ERROR_UNSUPPORTED,
                        "%s takes the report past its limit of %d events", file->path, MOST_EVENTS);
}

static struct hotline_profile_module *take_module(struct loader *loader,
                                                  const struct hotline_module_record *record)
{
    struct hotline_profile_module *module =
        hotline_profile_add_module(loader->profile, loader->modules_by_identity, record);
    define(loader->file.modules, record->id, module);
    return module;
}

/* Finds a process or thread, or makes room for it. `name`, unless NULL, finds one that an earlier
 * file of the recording had. */
static void *find_task(struct loader *loader, GHashTable *by_id, uint32_t id, const char *name,
                       GPtrArray *all, size_t size_bytes)
{
    void *task = g_hash_table_lookup(by_id, &id);
    if (!task && name)
        task = g_hash_table_lookup(loader->rotated_tasks, name);
    if (!task) {
        task = g_malloc(size_bytes);
        g_ptr_array_add(all, task);
    }
    define(by_id, id, task);
    if (name)
        g_hash_table_insert(loader->rotated_tasks, g_strdup(name), task);
    return task;
}

static void take_thread(struct loader *loader, const struct hotline_thread_record *record)
{
    struct file *file = &loader->file;
    const struct hotline_profile_run *run = g_hash_table_lookup(file->runs, &record->input);
    g_hash_table_add(run->pids, GUINT_TO_POINTER(record->pid));
    g_autofree char *process_name =
        run->first_start_unix_ns
            ? g_strdup_printf("%zu %" PRIu64 " %u %s", run->rank->index, run->first_start_unix_ns,
                              record->pid, record->process_name)
            : NULL;
    struct hotline_profile_process *process =
        find_task(loader, file->processes, record->process, process_name,
                  loader->profile->processes, sizeof *process);
    *process = (struct hotline_profile_process){record->pid, keep(loader, record->process_name),
                                                run->rank};
    g_autofree char *name =
        process_name ? g_strdup_printf("%u of %p", record->tid, (void *)process) : NULL;
    struct hotline_profile_thread *thread = find_task(loader, file->threads, record->id, name,
                                                      loader->profile->threads, sizeof *thread);
    *thread = (struct hotline_profile_thread){process, record->tid, keep(loader, record->name)};
}

/* Damage may have taken a definition. The samples still count, under a stand-in. */
static struct hotline_profile_module *find_module(struct loader *loader, uint32_t id)
{
    struct hotline_profile_module *module = g_hash_table_lookup(loader->file.modules, &id);
    const struct hotline_module_record stand_in = {.id = id, .path = HOTLINE_LOST_MODULE};
    return module ? module : take_module(loader, &stand_in);
}

/* As far as it is kept apart from others. */
static const struct hotline_profile_thread *
find_thread(struct loader *loader, uint32_t id, const struct file_event *entry, bool keeps_rank)
{
    const struct hotline_rank *rank = entry->run->rank;
    if (!loader->detail.threads)
        return keeps_rank ? &rank->all_threads : NULL;
    struct hotline_profile_thread *thread = g_hash_table_lookup(loader->file.threads, &id);
    if (!thread) {
        thread = find_task(loader, loader->file.threads, id, NULL, loader->profile->threads,
                           sizeof *thread);
        *thread = rank->all_threads;
    }
    return thread;
}

static struct hotline_series *find_series(struct loader *loader, uint32_t module, uint32_t thread,
                                          const struct file_event *entry)
{
    const struct hotline_profile_event *event = entry->event;
    const struct series_key key = {find_module(loader, module),
                                   find_thread(loader, thread, entry, loader->detail.ranks), event};
    struct hotline_series *series = g_hash_table_lookup(loader->series, &key);
    if (!series) {
        series = g_new(struct hotline_series, 1);
        *series = (struct hotline_series){.thread = key.thread,
                                          .event = event,
                                          .accesses = g_ptr_array_new_with_free_func(g_free)};
        hotline_histogram_init(&series->histogram, 0, HOTLINE_SCALE_BYTE);
        g_ptr_array_add(key.module->series, series);
        g_hash_table_insert(loader->series, g_memdup2(&key, sizeof key), series);
    }
    return series;
}

static bool is_in_time(const struct loader *loader, const struct file_event *entry,
                       uint64_t start_ns)
{
    return hotline_time_range_holds(loader->detail.time, entry->run->offset_ns + start_ns);
}

static struct hotline_stack slice_of(struct loader *loader, uint32_t thread,
                                     const struct file_event *entry, uint64_t start_ns,
                                     uint64_t end_ns)
{
    return (struct hotline_stack){
        .thread = find_thread(loader, thread, entry, loader->detail.ranks_of_stacks),
        .event = entry->event,
        .start_ns = loader->detail.slices ? entry->run->offset_ns + start_ns : 0,
        .end_ns = loader->detail.slices ? entry->run->offset_ns + end_ns : 0,
    };
}

static bool take_frame(struct loader *loader, const struct hotline_frame_record *record)
{
    return !loader->detail.stacks ||
           hotline_stacks_define_frame(loader->profile->stacks, record,
                                       find_module(loader, record->module)) ||
           hotline_fail(loader->error, HOTLINE_ERROR_FORMAT,
                        "%s holds a stack deeper than the limit of %d frames", loader->file.path,
                        HOTLINE_DEEPEST_STACK);
}

static void take_stacks(struct loader *loader, const struct hotline_stacks_record *record)
{
    const struct file_event *entry = g_hash_table_lookup(loader->file.events, &record->event);
    if (!entry)
        return;
    entry->event->has_stacks = true;
    if (!is_in_time(loader, entry, record->start_ns))
        return;
    const struct hotline_stack slice =
        slice_of(loader, record->thread, entry, record->start_ns, record->end_ns);
    for (size_t i = 0; loader->detail.stacks && i < record->buckets.count; i++)
        hotline_stacks_add_stack(loader->profile->stacks, slice, &record->buckets.items[i]);
}

/* A table is faster, and costs too much only if there is one for each thread or rank. */
static bool uses_log(const struct loader *loader, const struct file_event *entry)
{
    return loader->logs &&
           (loader->detail.threads || (loader->detail.ranks && entry->run->rank->index));
}

static bool add_to_series(struct loader *loader, const struct hotline_histogram_record *record,
                          const struct file_event *entry)
{
    struct hotline_series *series = find_series(loader, record->module, record->thread, entry);
    const struct hotline_profile_module *module = find_module(loader, record->module);
    const struct hotline_stack slice =
        slice_of(loader, record->thread, entry, record->start_ns, record->end_ns);
    const bool logs = uses_log(loader, entry);
    for (size_t i = 0; i < record->buckets.count; i++) {
        struct hotline_bucket bucket = record->buckets.items[i];
        if (!bucket.samples)
            continue;
        hotline_tally_add(&entry->event->total,
                          (struct hotline_tally){bucket.samples, bucket.value});
        if (loader->detail.stacks && loader->detail.slices)
            hotline_stacks_add_sample(loader->profile->stacks, slice, module, &bucket);
        if (!loader->detail.addresses)
            bucket.index = 0;
        if (logs)
            hotline_bucket_log_add(&series->log, &bucket);
        else if (!hotline_histogram_merge(&series->histogram, &bucket))
            return hotline_fail_memory(loader->error);
    }
    return true;
}

static bool take_histogram(struct loader *loader, const struct hotline_histogram_record *record)
{
    struct file_event *entry = g_hash_table_lookup(loader->file.events, &record->event);
    if (!entry) {
        loader->file.has_orphans = true;
        return true;
    }
    struct hotline_tally *whole = &entry->event->whole;
    for (size_t i = 0; i < record->buckets.count; i++) {
        const struct hotline_bucket *bucket = &record->buckets.items[i];
        if (bucket->samples && (!add_checked(loader, &whole->samples, bucket->samples) ||
                                !add_checked(loader, &whole->value, bucket->value)))
            return false;
        entry->samples_read += bucket->samples;
    }
    const uint64_t offset_ns = entry->run->offset_ns;
    hotline_time_cover_add(&loader->profile->cover, loader->detail.time,
                           offset_ns + record->start_ns, offset_ns + record->end_ns);
    return !is_in_time(loader, entry, record->start_ns) || add_to_series(loader, record, entry);
}

static struct hotline_data_address
data_address(struct loader *loader, const struct hotline_data_record *record, uint64_t index)
{
    if (!loader->detail.data || record->kind > HOTLINE_DATA_OTHER)
        return (struct hotline_data_address){0};
    const bool is_global = record->kind == HOTLINE_DATA_GLOBAL;
    const bool has_module = is_global || record->kind == HOTLINE_DATA_FILE;
    return (struct hotline_data_address){
        record->kind, has_module ? find_module(loader, record->data_module) : NULL,
        is_global ? index : 0};
}

static bool take_data(struct loader *loader, const struct hotline_data_record *record)
{
    struct file_event *entry = g_hash_table_lookup(loader->file.events, &record->event);
    if (!entry)
        return true;
    entry->event->has_data = true;
    if (!is_in_time(loader, entry, record->start_ns))
        return true;
    struct hotline_series *series = find_series(loader, record->module, record->thread, entry);
    double samples = 0;
    for (size_t i = 0; i < record->buckets.count; i++)
        samples += (double)record->buckets.items[i].samples;
    for (size_t i = 0; i < record->buckets.count; i++) {
        const struct hotline_bucket *bucket = &record->buckets.items[i];
        if (!bucket->samples)
            continue;
        if (!add_checked(loader, &entry->data_read.samples, bucket->samples) ||
            !add_checked(loader, &entry->data_read.value, bucket->value))
            return false;
        const double share = (double)bucket->samples / samples;
        const struct hotline_access access = {
            .bucket_index = loader->detail.addresses ? record->offset : 0,
            .data = data_address(loader, record, bucket->index),
            .tally = {bucket->samples, bucket->value},
            .latency = {share * (double)record->latency_cycles,
                        share * (double)record->latency_samples},
        };
        hotline_series_add_access(series, &access);
    }
    return true;
}

static bool take_branches(struct loader *loader, const struct hotline_branches_record *record)
{
    const struct file_event *entry = g_hash_table_lookup(loader->file.events, &record->event);
    if (!entry)
        return true;
    entry->event->has_branches = true;
    if (!loader->detail.branches || record->last < record->first ||
        !is_in_time(loader, entry, record->start_ns))
        return true;
    struct hotline_profile_module *module = find_module(loader, record->module);
    struct hotline_branch branch = {
        .first = record->first,
        .last = record->last,
        .target_module = record->target_module ? find_module(loader, record->target_module) : NULL,
        .tracer = record->tracer};
    for (size_t i = 0; i < record->buckets.count; i++) {
        const struct hotline_bucket *bucket = &record->buckets.items[i];
        if (!add_checked(loader, &loader->branches_read.samples, bucket->samples) ||
            !add_checked(loader, &loader->branches_read.value, bucket->value))
            return false;
        branch.target = bucket->index;
        branch.tally = (struct hotline_tally){bucket->samples, bucket->value};
        hotline_branches_add(module, &branch);
    }
    return true;
}

static void take_totals(struct loader *loader, const struct hotline_totals_record *record)
{
    struct file_event *entry = g_hash_table_lookup(loader->file.events, &record->event);
    if (entry)
        entry->totals = *record;
}

static void take_note(struct loader *loader, const struct hotline_note_record *record)
{
    char *text = (char *)keep(loader, record->text);
    if (g_hash_table_add(loader->notes, text))
        g_ptr_array_add(loader->profile->notes, text);
}

static bool take_record(void *context, const struct hotline_record *record)
{
    struct loader *loader = context;
    switch (record->type) {
    case HOTLINE_RECORD_INPUT:
        take_input(loader, &record->input);
        break;
    case HOTLINE_RECORD_EVENT:
        return take_event(loader, &record->event);
    case HOTLINE_RECORD_MODULE:
        take_module(loader, &record->module);
        break;
    case HOTLINE_RECORD_THREAD:
        take_thread(loader, &record->thread);
        break;
    case HOTLINE_RECORD_SYMBOL:
        hotline_jit_symbols_add(find_module(loader, record->symbol.module)->jit_symbols,
                                record->symbol.start, record->symbol.size_bytes,
                                keep(loader, record->symbol.name));
        break;
    case HOTLINE_RECORD_HISTOGRAM:
        return take_histogram(loader, &record->histogram);
    case HOTLINE_RECORD_TOTALS:
        take_totals(loader, &record->totals);
        break;
    case HOTLINE_RECORD_NOTE:
        take_note(loader, &record->note);
        break;
    case HOTLINE_RECORD_DATA:
        return take_data(loader, &record->data);
    case HOTLINE_RECORD_FRAME:
        return take_frame(loader, &record->frame);
    case HOTLINE_RECORD_STACKS:
        take_stacks(loader, &record->stacks);
        break;
    case HOTLINE_RECORD_BRANCHES:
        return take_branches(loader, &record->branches);
    case HOTLINE_RECORD_RUN:
    case HOTLINE_RECORD_END:
    case HOTLINE_RECORD_TYPE_LIMIT:
        break;
    }
    return true;
}

/* Samples that the totals know of, but that damage took from the file, count as lost. */
static bool settle_event(struct loader *loader, const struct file_event *entry)
{
    struct hotline_profile_event *event = entry->event;
    const struct hotline_totals_record *totals = &entry->totals;
    event->partly_uncounted |= !totals->counted_value && entry->samples_read;
    if (totals->running_ns < totals->enabled_ns)
        event->least_running_percent = MIN(event->least_running_percent,
                                           hotline_percent(totals->running_ns, totals->enabled_ns));
    return add_checked(loader, &event->lost_samples, totals->lost_samples) &&
           add_checked(loader, &event->lost_samples,
                       totals->samples - MIN(totals->samples, entry->samples_read)) &&
           add_checked(loader, &event->throttles, totals->throttles) &&
           add_checked(loader, &event->counted_value, totals->counted_value) &&
           add_checked(loader, &event->unsampled_value, hotline_totals_unsampled(totals));
}

static bool finish_file(struct loader *loader)
{
    GHashTableIter events;
    g_hash_table_iter_init(&events, loader->file.events);
    for (void *entry; g_hash_table_iter_next(&events, NULL, &entry);)
        if (!settle_event(loader, entry))
            return false;
    if (loader->detail.stacks)
        hotline_stacks_end_file(loader->profile->stacks);
    if (loader->file.has_orphans)
        g_ptr_array_add(loader->profile->warnings,
                        g_strdup_printf("%s has samples of an event that it does not define, which "
                                        "are left out",
                                        loader->file.path));
    return true;
}

static bool load_file(struct loader *loader, const char *path)
{
    g_autoptr(GHashTable) runs = id_table_create(NULL);
    g_autoptr(GHashTable) events = id_table_create(g_free);
    g_autoptr(GHashTable) modules = id_table_create(NULL);
    g_autoptr(GHashTable) processes = id_table_create(NULL);
    g_autoptr(GHashTable) threads = id_table_create(NULL);
    loader->file =
        (struct file){path, runs, events, modules, processes, threads, UINT32_MAX, false};
    if (!hotline_inputs_read(&loader->inputs, path, take_record, loader, loader->error))
        return false;
    hotline_bundle_attach(path);
    return finish_file(loader);
}

/* Data records are matched against sorted histograms. */
static bool replay_logs_with_data(struct loader *loader)
{
    GHashTableIter all;
    g_hash_table_iter_init(&all, loader->series);
    for (void *item; g_hash_table_iter_next(&all, NULL, &item);) {
        struct hotline_series *series = item;
        if (!series->event->has_data)
            continue;
        if (!hotline_bucket_log_replay(&series->log, &series->histogram))
            return hotline_fail_memory(loader->error);
        hotline_bucket_log_fini(&series->log);
    }
    return true;
}

static bool load_files(struct loader *loader, const char *const *paths, size_t path_count)
{
    struct hotline_profile *profile = loader->profile;
    for (size_t i = 0; i < path_count; i++)
        if (!load_file(loader, paths[i]))
            return false;
    if (!profile->events->len)
        return hotline_fail_no_recording(loader->error, paths[0]);
    g_autoptr(GPtrArray) gaps = hotline_profile_gaps(profile);
    hotline_inputs_warn(&loader->inputs, gaps, profile->warnings);
    profile->time = loader->detail.time;
    if (hotline_time_range_is_set(profile->time)) {
        g_autofree char *text = hotline_time_cover_describe(&profile->cover, profile->time);
        take_note(loader, &(struct hotline_note_record){text});
    }
    return replay_logs_with_data(loader);
}

static void finish_stacks(struct hotline_profile *profile, struct hotline_detail detail)
{
    bool wanted = detail.stacks;
    for (guint i = 0; i < profile->events->len; i++)
        wanted |= ((const struct hotline_profile_event *)profile->events->pdata[i])->has_stacks;
    if (!wanted) {
        g_clear_pointer(&profile->stacks, hotline_stacks_destroy);
        return;
    }
    if (!detail.slices)
        hotline_stacks_add_series(profile->stacks, profile,
                                  detail.threads || detail.ranks_of_stacks);
    hotline_stacks_finish(profile->stacks);
}

static struct hotline_profile *load(const char *const *paths, size_t path_count,
                                    struct loader loader)
{
    g_autoptr(GHashTable) modules = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) notes = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) ranks = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) tasks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) series =
        g_hash_table_new_full(hash_series_key, series_keys_equal, g_free, NULL);
    loader.profile = hotline_profile_create();
    loader.profile->stacks = loader.detail.stacks ? hotline_stacks_create() : NULL;
    loader.modules_by_identity = modules;
    loader.series = series;
    loader.notes = notes;
    loader.ranks = ranks;
    loader.rotated_tasks = tasks;
    hotline_inputs_init(&loader.inputs);
    if (!load_files(&loader, paths, path_count))
        g_clear_pointer(&loader.profile, hotline_profile_destroy);
    hotline_inputs_fini(&loader.inputs);
    return loader.profile;
}

static bool can_read_again(const char *const *paths, size_t path_count)
{
    for (size_t i = 0; i < path_count; i++)
        if (!g_file_test(paths[i], G_FILE_TEST_IS_REGULAR))
            return false;
    return true;
}

struct hotline_profile *hotline_profile_load(const char *const *paths, size_t path_count,
                                             struct hotline_detail detail,
                                             struct hotline_error *error)
{
    struct loader loader = {
        .detail = detail, .logs = detail.addresses && !detail.stacks, .error = error};
    loader.detail.stacks |= detail.recorded_stacks;
    loader.detail.addresses |= loader.detail.stacks;
    struct hotline_profile *profile = load(paths, path_count, loader);
    /* Only their ends tell which files follow one another, so such files are read twice. */
    g_autofree struct hotline_turn *turns = profile ? hotline_profile_find_turns(profile) : NULL;
    if (turns && can_read_again(paths, path_count)) {
        loader.turns = turns;
        loader.turn_count = profile->runs->len;
        hotline_profile_destroy(profile);
        profile = load(paths, path_count, loader);
    } else if (turns) {
        g_ptr_array_add(profile->warnings,
                        g_strdup("rotated files that come through a pipe are taken for separate "
                                 "recordings, each with its own times"));
    }
    if (!profile)
        return NULL;
    hotline_profile_finish(profile);
    if (loader.detail.stacks)
        finish_stacks(profile, detail);
    return profile;
}
