/* Reads files into a profile, turning each file's own IDs into the shared objects. */
#include "model/profile.h"

#include "base/map.h"
#include "base/quantity.h"
#include "format/reader.h"
#include "model/access.h"
#include "model/branches.h"
#include "model/stacks.h"
#include "symbol/bundle.h"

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
    struct hotline_totals_record totals;
    uint64_t samples_read;
    struct hotline_tally data_read;
};

/* The tables are keyed by the IDs in the file. */
struct file {
    struct hotline_profile_run *run;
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
                            "%s holds counts that add up to more than 2^63",
                            loader->file.run->path);
    *sum += addend;
    return true;
}

static bool take_event(struct loader *loader, const struct hotline_event_record *record)
{
    struct file *file = &loader->file;
    GPtrArray *events = loader->profile->events;
    if (g_hash_table_contains(file->events, &record->id))
        return true;
    struct file_event *entry = g_new0(struct file_event, 1);
    entry->event = hotline_profile_add_event(loader->profile, record);
    define(file->events, record->id, entry);
    guint position;
    if (loader->profile->runs->len == 1 && record->id < file->lowest_event_id &&
        g_ptr_array_find(events, entry->event, &position)) {
        file->lowest_event_id = record->id;
        g_ptr_array_insert(events, 0, g_ptr_array_steal_index(events, position));
    }
    return events->len <= MOST_EVENTS ||
           hotline_fail(loader->error, HOTLINE_ERROR_UNSUPPORTED,
                        "%s takes the report past its limit of %d events", file->run->path,
                        MOST_EVENTS);
}

static struct hotline_profile_module *take_module(struct loader *loader,
                                                  const struct hotline_module_record *record)
{
    struct hotline_profile_module *module =
        hotline_profile_add_module(loader->profile, loader->modules_by_identity, record);
    define(loader->file.modules, record->id, module);
    return module;
}

static struct hotline_profile_thread *take_thread(struct loader *loader,
                                                  const struct hotline_thread_record *record)
{
    struct file *file = &loader->file;
    struct hotline_profile_process *process =
        g_hash_table_lookup(file->processes, &record->process);
    if (!process) {
        process = g_new(struct hotline_profile_process, 1);
        g_ptr_array_add(loader->profile->processes, process);
        define(file->processes, record->process, process);
    }
    *process = (struct hotline_profile_process){record->pid, keep(loader, record->process_name)};
    struct hotline_profile_thread *thread = g_hash_table_lookup(file->threads, &record->id);
    if (!thread) {
        thread = g_new(struct hotline_profile_thread, 1);
        g_ptr_array_add(loader->profile->threads, thread);
        define(file->threads, record->id, thread);
    }
    *thread = (struct hotline_profile_thread){process, record->tid, keep(loader, record->name)};
    return thread;
}

/* Damage may have taken a definition. The samples still count, under a stand-in. */
static struct hotline_profile_module *find_module(struct loader *loader, uint32_t id)
{
    struct hotline_profile_module *module = g_hash_table_lookup(loader->file.modules, &id);
    const struct hotline_module_record stand_in = {.id = id, .path = "[unknown]"};
    return module ? module : take_module(loader, &stand_in);
}

static struct hotline_profile_thread *find_thread(struct loader *loader, uint32_t id)
{
    struct hotline_profile_thread *thread = g_hash_table_lookup(loader->file.threads, &id);
    const struct hotline_thread_record stand_in = {.id = id, .process = UINT32_MAX};
    return thread ? thread : take_thread(loader, &stand_in);
}

static struct hotline_series *find_series(struct loader *loader, uint32_t module, uint32_t thread,
                                          const struct hotline_profile_event *event)
{
    const struct series_key key = {find_module(loader, module),
                                   loader->detail.threads ? find_thread(loader, thread) : NULL,
                                   event};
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

static struct hotline_stack slice_of(struct loader *loader, uint32_t thread,
                                     const struct file_event *entry, uint64_t start_ns,
                                     uint64_t end_ns)
{
    return (struct hotline_stack){
        .thread = loader->detail.threads ? find_thread(loader, thread) : NULL,
        .event = entry->event,
        .start_ns = loader->detail.slices ? start_ns : 0,
        .end_ns = loader->detail.slices ? end_ns : 0,
    };
}

static bool take_frame(struct loader *loader, const struct hotline_frame_record *record)
{
    return !loader->detail.stacks ||
           hotline_stacks_define_frame(loader->profile->stacks, record,
                                       find_module(loader, record->module)) ||
           hotline_fail(loader->error, HOTLINE_ERROR_FORMAT,
                        "%s holds a stack deeper than the limit of %d frames",
                        loader->file.run->path, HOTLINE_DEEPEST_STACK);
}

static void take_stacks(struct loader *loader, const struct hotline_stacks_record *record)
{
    const struct file_event *entry = g_hash_table_lookup(loader->file.events, &record->event);
    if (!entry)
        return;
    entry->event->has_stacks = true;
    const struct hotline_stack slice =
        slice_of(loader, record->thread, entry, record->start_ns, record->end_ns);
    for (size_t i = 0; loader->detail.stacks && i < record->buckets.count; i++)
        hotline_stacks_add_stack(loader->profile->stacks, slice, &record->buckets.items[i]);
}

static bool take_histogram(struct loader *loader, const struct hotline_histogram_record *record)
{
    struct file_event *entry = g_hash_table_lookup(loader->file.events, &record->event);
    if (!entry) {
        loader->file.has_orphans = true;
        return true;
    }
    struct hotline_series *series =
        find_series(loader, record->module, record->thread, entry->event);
    struct hotline_tally *total = &entry->event->total;
    const struct hotline_profile_module *module = find_module(loader, record->module);
    const struct hotline_stack slice =
        slice_of(loader, record->thread, entry, record->start_ns, record->end_ns);
    for (size_t i = 0; i < record->buckets.count; i++) {
        struct hotline_bucket bucket = record->buckets.items[i];
        if (!bucket.samples)
            continue;
        if (!add_checked(loader, &total->samples, bucket.samples) ||
            !add_checked(loader, &total->value, bucket.value))
            return false;
        entry->samples_read += bucket.samples;
        if (loader->detail.stacks && loader->detail.slices)
            hotline_stacks_add_sample(loader->profile->stacks, slice, module, &bucket);
        if (!loader->detail.addresses)
            bucket.index = 0;
        if (!hotline_histogram_merge(&series->histogram, &bucket))
            return hotline_fail_memory(loader->error);
    }
    return true;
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
    struct hotline_series *series =
        find_series(loader, record->module, record->thread, entry->event);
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
    if (!loader->detail.branches || record->last < record->first)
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

static bool take_record(struct loader *loader, const struct hotline_record *record)
{
    struct hotline_profile_run *run = loader->file.run;
    switch (record->type) {
    case HOTLINE_RECORD_RUN:
        run->command = keep(loader, record->run.command);
        run->source = keep(loader, record->run.source);
        run->host = keep(loader, record->run.host);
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
    case HOTLINE_RECORD_END:
        run->ended = true;
        run->end = record->end;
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
    case HOTLINE_RECORD_INPUT:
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

static void warn_of_gaps(struct loader *loader, uint64_t damaged_bytes)
{
    GPtrArray *warnings = loader->profile->warnings;
    const char *path = loader->file.run->path;
    char count[HOTLINE_QUANTITY_TEXT_BYTES];
    if (damaged_bytes)
        g_ptr_array_add(warnings,
                        g_strdup_printf("%s is damaged or cut short: %s bytes could not be read, "
                                        "and the report covers the rest",
                                        path, hotline_count_text(damaged_bytes, count)));
    else if (!loader->file.run->ended)
        g_ptr_array_add(warnings,
                        g_strdup_printf("%s has no end record: the recorder is still running or "
                                        "was killed, so the last samples are missing",
                                        path));
    if (loader->file.has_orphans)
        g_ptr_array_add(warnings, g_strdup_printf("%s has samples of an event that it does not "
                                                  "define, which are left out",
                                                  path));
}

static bool read_records(struct loader *loader, struct hotline_reader *reader)
{
    struct hotline_record record;
    enum hotline_read_result result;
    while ((result = hotline_reader_next(reader, &record, loader->error)) == HOTLINE_READ_RECORD)
        if (!take_record(loader, &record))
            return false;
    if (result == HOTLINE_READ_FAILED)
        return false;
    GHashTableIter events;
    g_hash_table_iter_init(&events, loader->file.events);
    for (void *entry; g_hash_table_iter_next(&events, NULL, &entry);)
        if (!settle_event(loader, entry))
            return false;
    if (loader->detail.stacks)
        hotline_stacks_end_file(loader->profile->stacks);
    warn_of_gaps(loader, hotline_reader_damaged_bytes(reader));
    return true;
}

static bool load_file(struct loader *loader, const char *path)
{
    struct hotline_reader *reader = hotline_reader_create(path, loader->error);
    if (!reader)
        return false;
    hotline_bundle_attach(path);
    struct hotline_profile_run *run = g_new0(struct hotline_profile_run, 1);
    run->path = keep(loader, path);
    g_ptr_array_add(loader->profile->runs, run);
    g_autoptr(GHashTable) events = id_table_create(g_free);
    g_autoptr(GHashTable) modules = id_table_create(NULL);
    g_autoptr(GHashTable) processes = id_table_create(NULL);
    g_autoptr(GHashTable) threads = id_table_create(NULL);
    loader->file = (struct file){run, events, modules, processes, threads, UINT32_MAX, false};
    const bool loaded = read_records(loader, reader);
    hotline_reader_destroy(reader);
    return loaded;
}

static void finish_stacks(struct hotline_profile *profile, bool always, bool has_samples)
{
    bool wanted = always;
    for (guint i = 0; i < profile->events->len; i++)
        wanted |= ((const struct hotline_profile_event *)profile->events->pdata[i])->has_stacks;
    if (!wanted) {
        g_clear_pointer(&profile->stacks, hotline_stacks_destroy);
        return;
    }
    if (!has_samples)
        hotline_stacks_add_series(profile->stacks, profile);
    hotline_stacks_finish(profile->stacks);
}

struct hotline_profile *hotline_profile_load(const char *const *paths, size_t path_count,
                                             struct hotline_detail detail,
                                             struct hotline_error *error)
{
    g_autoptr(GHashTable) modules = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) notes = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) series =
        g_hash_table_new_full(hash_series_key, series_keys_equal, g_free, NULL);
    struct loader loader = {.profile = hotline_profile_create(),
                            .detail = detail,
                            .modules_by_identity = modules,
                            .series = series,
                            .notes = notes,
                            .error = error};
    loader.detail.stacks |= detail.recorded_stacks;
    loader.detail.addresses |= loader.detail.stacks;
    loader.profile->stacks = loader.detail.stacks ? hotline_stacks_create() : NULL;
    bool loaded = true;
    for (size_t i = 0; loaded && i < path_count; i++)
        loaded = load_file(&loader, paths[i]);
    if (loaded && !loader.profile->events->len)
        loaded = hotline_fail(error, HOTLINE_ERROR_FORMAT,
                              "%s holds no recording: it was cut short or damaged before its "
                              "first event",
                              paths[0]);
    if (!loaded) {
        hotline_profile_destroy(loader.profile);
        return NULL;
    }
    hotline_profile_finish(loader.profile);
    if (loader.detail.stacks)
        finish_stacks(loader.profile, detail.stacks, detail.slices);
    return loader.profile;
}
