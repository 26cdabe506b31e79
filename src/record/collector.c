#include "record/collector.h"

#include "base/clock.h"
#include "record/tasks.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

struct queued_change {
    struct hotline_change change;
    char *path;
    size_t arrival; /* orders changes of the same nanosecond */
};

struct slice_histogram {
    struct hotline_histogram_record record;
    struct hotline_histogram histogram;
};

struct hotline_collector {
    struct hotline_writer *writer;
    struct hotline_tasks tasks;
    HOTLINE_ARRAY(struct hotline_sample) samples;
    HOTLINE_ARRAY(struct queued_change) changes;
    size_t arrivals;
    struct hotline_map histograms; /* of the present slice */
    uint64_t start_ns;
    uint64_t slice_start_ns;
    uint32_t event_count;
    struct hotline_totals_record totals[HOTLINE_MAX_EVENTS];
    uint64_t lost_by_source[HOTLINE_MAX_EVENTS];
    HOTLINE_ARRAY(char *) notes;
};

static void write_preamble(struct hotline_writer *writer,
                           const struct hotline_collector_options *options)
{
    struct utsname system = {0};
    uname(&system);
    const struct hotline_record run = {HOTLINE_RECORD_RUN,
                                       .run = {options->command, options->source, system.nodename,
                                               system.machine, system.release, PACKAGE_VERSION,
                                               hotline_clock_ns(CLOCK_REALTIME)}};
    hotline_writer_put(writer, &run);
    for (uint32_t id = 0; id < options->events->count; id++) {
        const struct hotline_event *event = &options->events->items[id];
        const struct hotline_record record = {HOTLINE_RECORD_EVENT,
                                              .event = {.id = id,
                                                        .name = event->name,
                                                        .unit = event->unit,
                                                        .method = event->method,
                                                        .scope = event->scope,
                                                        .period = event->period,
                                                        .frequency_hz = event->frequency_hz}};
        hotline_writer_put(writer, &record);
    }
}

struct hotline_collector *hotline_collector_create(struct hotline_writer *writer,
                                                   const struct hotline_collector_options *options,
                                                   struct hotline_error *error)
{
    struct hotline_collector *collector = calloc(1, sizeof *collector);
    if (!collector) {
        hotline_fail_memory(error);
        return NULL;
    }
    collector->writer = collector->tasks.writer = writer;
    collector->tasks.modules.keep_binaries = options->keep_binaries;
    collector->start_ns = collector->slice_start_ns = hotline_now_ns();
    collector->event_count = options->events->count;
    for (uint32_t id = 0; id < collector->event_count; id++)
        collector->totals[id].event = id;
    write_preamble(writer, options);
    return collector;
}

static void drop_histograms(struct hotline_collector *collector)
{
    size_t position = 0;
    for (struct slice_histogram *entry;
         (entry = hotline_map_next(&collector->histograms, &position));) {
        hotline_histogram_fini(&entry->histogram);
        free(entry);
    }
    hotline_map_fini(&collector->histograms);
}

void hotline_collector_destroy(struct hotline_collector *collector)
{
    if (!collector)
        return;
    drop_histograms(collector);
    hotline_tasks_fini(&collector->tasks);
    for (size_t i = 0; i < collector->changes.count; i++)
        free(collector->changes.items[i].path);
    for (size_t i = 0; i < collector->notes.count; i++)
        free(collector->notes.items[i]);
    free(collector->changes.items);
    free(collector->samples.items);
    free(collector->notes.items);
    free(collector);
}

void hotline_collector_add_sample(struct hotline_collector *collector,
                                  const struct hotline_sample *sample)
{
    if (!HOTLINE_ARRAY_APPEND(&collector->samples, *sample))
        collector->totals[sample->event].lost_samples++;
}

void hotline_collector_add_change(struct hotline_collector *collector,
                                  const struct hotline_change *change)
{
    struct queued_change queued = {*change, NULL, collector->arrivals++};
    if (change->kind == HOTLINE_CHANGE_MAP)
        queued.change.mapping.path = queued.path = strdup(change->mapping.path);
    if ((change->kind != HOTLINE_CHANGE_MAP || queued.path) &&
        HOTLINE_ARRAY_APPEND(&collector->changes, queued))
        return;
    free(queued.path);
    hotline_tasks_apply(&collector->tasks,
                        &(struct hotline_change){.kind = HOTLINE_CHANGE_MAPPINGS_UNKNOWN});
}

static struct hotline_histogram *histogram_of(struct hotline_collector *collector,
                                              const struct hotline_place *place, uint32_t event)
{
    const uint64_t key =
        ((uint64_t)place->module << 32 | place->thread) * HOTLINE_MAX_EVENTS + event;
    struct slice_histogram *entry = hotline_map_get(&collector->histograms, key);
    if (entry)
        return &entry->histogram;
    entry = malloc(sizeof *entry);
    if (!entry || !hotline_map_put(&collector->histograms, key, entry)) {
        free(entry);
        return NULL;
    }
    entry->record = (struct hotline_histogram_record){
        .thread = place->thread, .event = event, .module = place->module};
    hotline_histogram_init(&entry->histogram, 0, HOTLINE_SCALE_BYTE);
    return &entry->histogram;
}

static void count_sample(struct hotline_collector *collector, const struct hotline_sample *sample)
{
    struct hotline_totals_record *totals = &collector->totals[sample->event];
    struct hotline_place place;
    struct hotline_histogram *histogram = hotline_tasks_locate(&collector->tasks, sample, &place)
                                              ? histogram_of(collector, &place, sample->event)
                                              : NULL;
    if (histogram && hotline_histogram_add(histogram, place.offset, sample->weight)) {
        totals->samples++;
        totals->value += sample->weight;
    } else {
        totals->lost_samples++;
    }
}

static int compare(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int sample_order(const void *left, const void *right)
{
    const struct hotline_sample *a = left, *b = right;
    return compare(a->time_ns, b->time_ns);
}

static int change_order(const void *left, const void *right)
{
    const struct queued_change *a = left, *b = right;
    const int by_time = compare(a->change.time_ns, b->change.time_ns);
    return by_time ? by_time : compare(a->arrival, b->arrival);
}

/* Applies the changes from `next` on that are due, and returns the first that is not. */
static size_t apply_changes(struct hotline_collector *collector, size_t next, uint64_t until_ns)
{
    for (; next < collector->changes.count; next++) {
        const struct queued_change *queued = &collector->changes.items[next];
        if (queued->change.time_ns > until_ns)
            break;
        hotline_tasks_apply(&collector->tasks, &queued->change);
        free(queued->path);
    }
    return next;
}

void hotline_collector_advance(struct hotline_collector *collector, uint64_t until_ns)
{
    struct hotline_sample *samples = collector->samples.items;
    struct queued_change *changes = collector->changes.items;
    /* The order of samples matters only in relation to changes, and most rounds have none. */
    if (collector->changes.count) {
        qsort(changes, collector->changes.count, sizeof *changes, change_order);
        if (collector->samples.count)
            qsort(samples, collector->samples.count, sizeof *samples, sample_order);
    }
    size_t applied = 0, kept = 0;
    for (size_t i = 0; i < collector->samples.count; i++) {
        if (samples[i].time_ns > until_ns) {
            samples[kept++] = samples[i];
            continue;
        }
        applied = apply_changes(collector, applied, samples[i].time_ns);
        count_sample(collector, &samples[i]);
    }
    collector->samples.count = kept;
    applied = apply_changes(collector, applied, until_ns);
    collector->changes.count -= applied;
    if (applied)
        memmove(changes, changes + applied, collector->changes.count * sizeof *changes);
}

void hotline_collector_account(struct hotline_collector *collector, uint32_t event,
                               uint64_t counted_value, uint64_t lost_samples)
{
    collector->totals[event].counted_value = counted_value;
    collector->totals[event].lost_samples += lost_samples - collector->lost_by_source[event];
    collector->lost_by_source[event] = lost_samples;
}

struct hotline_totals_record *hotline_collector_totals(struct hotline_collector *collector,
                                                       uint32_t event)
{
    return &collector->totals[event];
}

void hotline_collector_note(struct hotline_collector *collector, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    hotline_writer_put(collector->writer,
                       &(struct hotline_record){HOTLINE_RECORD_NOTE, .note = {text}});
    char *copy = strdup(text);
    if (copy && !HOTLINE_ARRAY_APPEND(&collector->notes, copy))
        free(copy);
}

const char *hotline_collector_note_at(const struct hotline_collector *collector, size_t index)
{
    return index < collector->notes.count ? collector->notes.items[index] : NULL;
}

static void queue_slice(struct hotline_collector *collector, bool finished)
{
    const uint64_t now_ns = hotline_now_ns();
    size_t position = 0;
    for (struct slice_histogram *entry;
         (entry = hotline_map_next(&collector->histograms, &position));) {
        struct hotline_record record = {HOTLINE_RECORD_HISTOGRAM, .histogram = entry->record};
        record.histogram.start_ns = collector->slice_start_ns - collector->start_ns;
        record.histogram.end_ns = now_ns - collector->start_ns;
        record.histogram.buckets = (struct hotline_buckets){
            hotline_histogram_seal(&entry->histogram), entry->histogram.count};
        hotline_writer_put(collector->writer, &record);
    }
    drop_histograms(collector);
    collector->slice_start_ns = now_ns;
    hotline_tasks_tidy(&collector->tasks, finished);
    for (uint32_t id = 0; id < collector->event_count; id++) {
        const struct hotline_record record = {HOTLINE_RECORD_TOTALS,
                                              .totals = collector->totals[id]};
        hotline_writer_put(collector->writer, &record);
    }
}

bool hotline_collector_is_due(const struct hotline_collector *collector, uint64_t now_ns)
{
    return now_ns - collector->slice_start_ns >= HOTLINE_NS_PER_SECOND;
}

bool hotline_collector_flush(struct hotline_collector *collector, struct hotline_error *error)
{
    queue_slice(collector, false);
    return hotline_writer_flush(collector->writer, error);
}

bool hotline_collector_finish(struct hotline_collector *collector, uint32_t exit_status,
                              struct hotline_error *error)
{
    hotline_collector_advance(collector, UINT64_MAX);
    queue_slice(collector, true);
    const struct hotline_record end = {
        HOTLINE_RECORD_END, .end = {collector->slice_start_ns - collector->start_ns, exit_status}};
    hotline_writer_put(collector->writer, &end);
    if (!hotline_writer_flush(collector->writer, error))
        return false;
    hotline_modules_store_binaries(&collector->tasks.modules);
    return true;
}
