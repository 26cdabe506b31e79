/* Rings are drained one after another, so observations arrive out of order, and an address means
 * something only together with its time. Nothing is therefore placed on arrival: it waits in the
 * queue until the source has advanced past its time, and then meets the processes as they were. */
#include "collect/collector.h"

#include "base/array.h"
#include "base/quantity.h"
#include "collect/accounts.h"
#include "collect/allocations.h"
#include "collect/data.h"
#include "collect/kernel_code.h"
#include "collect/line_uses.h"
#include "collect/loads.h"
#include "collect/preamble.h"
#include "collect/queue.h"
#include "collect/regions.h"
#include "collect/slices.h"
#include "collect/spreader.h"
#include "collect/stacks.h"
#include "collect/stalls.h"
#include "collect/tally.h"
#include "collect/traces.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LONGEST_BATCH_NS (250 * HOTLINE_NS_PER_MS)
#define LARGEST_BATCH_BYTES ((size_t)2 << 20)

struct hotline_collector {
    struct hotline_collector_options options;
    struct hotline_writer *writer;
    struct hotline_tasks tasks;
    struct hotline_stacks stacks;
    struct hotline_kernel_code kernel_code;
    struct hotline_allocations allocations;
    struct hotline_observer *observer;
    struct hotline_queue queue;
    struct hotline_slices slices;
    struct hotline_frames frames;
    struct hotline_trace_totals traced;
    struct hotline_labels labels;
    struct hotline_waits waits;
    struct hotline_contention contention;
    struct hotline_line_uses_table line_uses;
    struct hotline_stalls stalls;
    uint64_t start_ns; /* of the file */
    uint64_t held_until_ns;
    uint64_t written_samples;
    uint64_t flushed_ns;
    uint64_t advanced_ns;
    uint64_t changed_ns; /* when it last advanced past a change */
    struct hotline_event_use uses[HOTLINE_MAX_EVENTS];
    struct hotline_accounts accounts;
    HOTLINE_ARRAY(struct hotline_note) notes;
    size_t noted_problems; /* of the tasks */
    struct hotline_regions regions;
};

static void write_preamble(const struct hotline_collector *collector)
{
    hotline_preamble_write(collector->writer, &collector->options.run, collector->options.events,
                           collector->uses);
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
    collector->writer = writer;
    collector->options = *options;
    collector->tasks.modules =
        (struct hotline_modules){options->system, writer, .keep_binaries = options->keep_binaries};
    collector->stacks = (struct hotline_stacks){
        options->unwinder ?: options->wait_unwinder, .tasks = &collector->tasks,
        .outer = {.system = options->system, .queue = &collector->queue}};
    collector->allocations =
        (struct hotline_allocations){.tasks = &collector->tasks, .frames = &collector->frames};
    collector->labels.writer = writer;
    collector->waits = (struct hotline_waits){&collector->stacks, .labels = &collector->labels};
    collector->start_ns = collector->flushed_ns = hotline_system_now_ns(collector->options.system);
    hotline_regions_init(&collector->regions, &collector->tasks, &collector->labels,
                         &collector->accounts, options->events);
    hotline_accounts_init(&collector->accounts, options->events->count);
    if (options->uses)
        memcpy(collector->uses, options->uses, options->events->count * sizeof *options->uses);
    write_preamble(collector);
    return collector;
}

void hotline_collector_destroy(struct hotline_collector *collector)
{
    if (!collector)
        return;
    hotline_slices_fini(&collector->slices);
    hotline_frames_fini(&collector->frames);
    hotline_kernel_code_fini(&collector->kernel_code);
    hotline_regions_fini(&collector->regions);
    hotline_labels_fini(&collector->labels);
    hotline_contention_fini(&collector->contention);
    hotline_line_uses_write(&collector->line_uses, NULL);
    hotline_allocations_fini(&collector->allocations);
    hotline_stalls_fini(&collector->stalls);
    hotline_tasks_fini(&collector->tasks);
    hotline_queue_fini(&collector->queue);
    for (size_t i = 0; i < collector->notes.count; i++)
        free((void *)collector->notes.items[i].record.text);
    hotline_stacks_fini(&collector->stacks);
    free(collector->notes.items);
    free(collector);
}

void hotline_collector_add_event(struct hotline_collector *collector,
                                 const struct hotline_event_use *use)
{
    const uint32_t id = hotline_accounts_add_event(&collector->accounts);
    collector->uses[id] = *use;
    hotline_preamble_write_event(collector->writer, id, &collector->options.events->items[id], use);
}

void hotline_collector_add_sample(struct hotline_collector *collector,
                                  const struct hotline_sample *sample)
{
    if (sample->time_ns < collector->held_until_ns)
        return;
    hotline_kernel_code_expect(&collector->kernel_code, sample->chains.kernel);
    struct hotline_sample copy = *sample;
    do {
        if (hotline_load_filter_passes(collector->uses[copy.event].filter, copy.access.source) &&
            !hotline_queue_add_sample(&collector->queue, &copy))
            collector->accounts.totals[copy.event].lost_samples++;
    } while (++copy.event < collector->accounts.count &&
             collector->uses[copy.event].shares_previous);
}

bool hotline_collector_move_to_access(struct hotline_collector *collector,
                                      const struct hotline_sample *tick, uint64_t access_ip)
{
    struct hotline_queued_sample *queued = hotline_queue_find_sample(&collector->queue, tick);
    if (!queued || queued->in_kernel)
        return false;
    queued->ip = access_ip;
    queued->is_modelled = true;
    return true;
}

void hotline_collector_add_change(struct hotline_collector *collector,
                                  const struct hotline_change *change)
{
    if (!hotline_queue_add_change(&collector->queue, change))
        hotline_tasks_apply(&collector->tasks,
                            &(struct hotline_change){.kind = HOTLINE_CHANGE_MAPPINGS_UNKNOWN});
}

void hotline_collector_add_marks(struct hotline_collector *collector, uint32_t pid, int fd)
{
    hotline_regions_add(&collector->regions, pid, fd);
}

uint32_t hotline_collector_label(struct hotline_collector *collector, const char *path)
{
    return hotline_labels_write(&collector->labels, path);
}

void hotline_collector_assume_region(struct hotline_collector *collector, uint32_t label)
{
    collector->regions.assumed_label = label;
}

void hotline_collector_assume_pauses(struct hotline_collector *collector)
{
    collector->regions.has_pauses = true;
}

/* A simulation counts every event, and knows no times. */
static bool is_simulated(const struct hotline_collector *collector)
{
    return collector->options.events->items[0].method == HOTLINE_METHOD_SIMULATED;
}

static uint64_t samples_in(const struct hotline_collector *collector,
                           const struct hotline_sample *sample)
{
    return is_simulated(collector) ? sample->weight : 1;
}

static uint64_t elapsed_ns(const struct hotline_collector *collector, uint64_t time_ns)
{
    return is_simulated(collector) ? 0 : hotline_excess(time_ns, collector->start_ns);
}

/* A timer's signal comes when the thread is back in user mode, and does not say where it was. */
static enum hotline_state state_of(const struct hotline_collector *collector,
                                   const struct hotline_sample *sample)
{
    if (sample->in_kernel)
        return HOTLINE_STATE_KERNEL;
    return collector->options.events->items[sample->event].method == HOTLINE_METHOD_TIMER
               ? HOTLINE_STATE_UNKNOWN
               : HOTLINE_STATE_USER;
}

static bool has_stack(const struct hotline_collector *collector,
                      const struct hotline_sample *sample)
{
    return (collector->options.unwinder && !collector->uses[sample->event].has_spe_records) ||
           sample->chains.user.count || sample->chains.kernel.count > 1;
}

static struct hotline_spreader spreader_of(struct hotline_collector *collector)
{
    return (struct hotline_spreader){
        &collector->tasks,  &collector->regions, &collector->waits,
        &collector->frames, &collector->slices,  &collector->accounts,
        collector->writer,  collector->start_ns, collector->held_until_ns};
}

void hotline_collector_count_unplaced(struct hotline_collector *collector,
                                      const struct hotline_unplaced_time *unplaced,
                                      uint64_t since_ns)
{
    const struct hotline_spreader spreader = spreader_of(collector);
    hotline_spreader_count_unplaced(&spreader, unplaced, since_ns);
}

struct hotline_wait_place hotline_collector_place_wait(struct hotline_collector *collector,
                                                       const struct hotline_sample *sample,
                                                       const char *system_call, const char *object)
{
    const struct hotline_spreader spreader = spreader_of(collector);
    return hotline_spreader_place_wait(&spreader, sample, system_call, object);
}

void hotline_collector_count_wait(struct hotline_collector *collector,
                                  const struct hotline_waited_time *wait)
{
    const struct hotline_spreader spreader = spreader_of(collector);
    hotline_spreader_count_wait(&spreader, wait);
}

uint32_t hotline_collector_part(const struct hotline_collector *collector)
{
    return collector->waits.part;
}

const struct hotline_wait_totals *
hotline_collector_waited(const struct hotline_collector *collector)
{
    return &collector->waits.totals;
}

struct hotline_contention *hotline_collector_contention(struct hotline_collector *collector)
{
    return &collector->contention;
}

static bool is_line_use(const struct hotline_sample *sample)
{
    return sample->shared.read || sample->shared.written;
}

/* A hardware sample may be a use of a contended line as well. */
static void tally_line_use(struct hotline_collector *collector, const struct hotline_sample *sample,
                           const struct hotline_placed_sample *placed)
{
    struct hotline_line_bytes bytes = sample->shared;
    bool has_waited = true;
    if (!is_line_use(sample) && !hotline_contention_take_access(
                                    &collector->contention, sample,
                                    collector->uses[sample->event].is_derived, &bytes, &has_waited))
        return;
    const uint64_t address = sample->access.address;
    struct hotline_pending_use use = {
        {{placed->thread, placed->event, placed->elapsed_ns, .end_ns = placed->elapsed_ns},
         address - address % HOTLINE_SHARED_LINE_BYTES,
         bytes},
        hotline_tally_row(&collector->frames, collector->writer, placed)};
    use.row.value = has_waited ? use.row.value : 0;
    use.row.latency_cycles = use.row.latency_samples = 0;
    hotline_line_uses_add(&collector->line_uses, use, collector->writer);
}

/* The probe's samples have no stack of their own, and start from that of the clock's sample. */
static void place_stack(struct hotline_collector *collector, const struct hotline_sample *sample,
                        struct hotline_process *process, struct hotline_placed_sample *placed)
{
    const struct hotline_event *events = collector->options.events->items;
    const bool is_probed = events[0].method == HOTLINE_METHOD_PROBE && !is_line_use(sample);
    if (is_probed && events[sample->event].method == HOTLINE_METHOD_PROBE) {
        hotline_stacks_derive(&collector->stacks, process, sample, placed);
        return;
    }
    hotline_stacks_place(&collector->stacks, process, sample, placed);
    if (is_probed)
        hotline_stacks_keep(&collector->stacks, placed);
}

static bool tally(struct hotline_collector *collector, const struct hotline_sample *sample,
                  const struct hotline_sample_place *place)
{
    const struct hotline_event_use *use = &collector->uses[sample->event];
    struct hotline_placed_sample placed = {
        .elapsed_ns = elapsed_ns(collector, sample->time_ns),
        .samples = samples_in(collector, sample),
        .weight = sample->weight,
        .thread = place->thread,
        .event = sample->event,
        .region = hotline_regions_label_at(&collector->regions, sample),
        .is_modelled = sample->is_modelled,
        .is_steady = sample->is_steady,
        .state = state_of(collector, sample),
        .code = {place->module, place->offset},
        .has_stack = has_stack(collector, sample),
        .pattern = sample->pattern,
        .has_data = use->has_data || is_line_use(sample),
        .latency_cycles = sample->access.latency_cycles};
    if (sample->access.source && !is_line_use(sample))
        placed.pattern =
            hotline_pattern_with_level(placed.pattern, hotline_load_level(sample->access.source));
    if (is_line_use(sample))
        placed.has_stack = sample->chains.user.count != 0;
    if (placed.has_data) {
        placed.data = hotline_data_locate(&collector->tasks.modules, place->process, sample);
        hotline_allocations_place(&collector->allocations, place->process, sample, &placed.data);
    }
    if (placed.has_stack)
        place_stack(collector, sample, place->process, &placed);
    hotline_kernel_code_place(&collector->kernel_code, &collector->tasks.modules,
                              sample->chains.kernel, &placed);
    tally_line_use(collector, sample, &placed);
    return is_line_use(sample) ||
           hotline_tally_sample(&collector->slices, &collector->frames, collector->writer, &placed);
}

static void count_sample(struct hotline_collector *collector, const struct hotline_sample *sample)
{
    struct hotline_totals_record *totals = &collector->accounts.totals[sample->event];
    const struct hotline_pause_split split =
        hotline_regions_split_pauses(&collector->regions, hotline_moment_of(sample));
    if (!split.recorded.value) {
        const bool counts = !sample->is_only_trace && !is_line_use(sample);
        if (counts && split.paused)
            hotline_regions_leave_out(&collector->regions, sample->pid, sample->event,
                                      sample->weight);
        totals->lost_samples += counts && !split.paused;
        return;
    }
    struct hotline_sample_place place;
    const bool is_placed = hotline_tasks_locate(&collector->tasks, sample, &place);
    if (is_placed && sample->trace.count)
        hotline_trace_count(&collector->tasks, place.process, sample,
                            elapsed_ns(collector, sample->time_ns), &collector->slices,
                            &collector->traced);
    if (is_placed && is_line_use(sample))
        tally(collector, sample, &place);
    if (sample->is_only_trace || is_line_use(sample))
        return;
    if (!is_placed || !tally(collector, sample, &place)) {
        totals->lost_samples++;
        return;
    }
    totals->samples += samples_in(collector, sample);
    totals->value += sample->weight;
}

void hotline_collector_set_kernel_symbols(struct hotline_collector *collector,
                                          const struct hotline_kernel_symbol_file *file)
{
    hotline_kernel_code_set_file(&collector->kernel_code, file);
}

bool hotline_collector_read_kernel_symbols(struct hotline_collector *collector)
{
    return collector->kernel_code.waiting_samples &&
           hotline_kernel_code_read_on(&collector->kernel_code,
                                       hotline_system_now_ns(collector->options.system) -
                                           collector->start_ns + collector->options.run.offset_ns);
}

void hotline_collector_set_observer(struct hotline_collector *collector,
                                    struct hotline_observer *observer)
{
    collector->observer = observer;
}

void hotline_collector_apply(struct hotline_collector *collector,
                             const struct hotline_change *change)
{
    if (hotline_regions_see_change(&collector->regions, change))
        hotline_tasks_apply(&collector->tasks, change);
}

static void take_change(void *context, const struct hotline_change *change)
{
    struct hotline_collector *collector = context;
    struct hotline_observer *observer = collector->observer;
    if (change->kind == HOTLINE_CHANGE_ALLOCATION)
        hotline_allocations_apply(&collector->allocations, change);
    else if (!observer || observer->sees_change(observer, collector, change))
        hotline_collector_apply(collector, change);
}

static void take_sample(void *context, const struct hotline_sample *sample)
{
    struct hotline_collector *collector = context;
    struct hotline_observer *observer = collector->observer;
    struct hotline_sample weighed = *sample;
    if (observer && !observer->keeps_sample(observer, &weighed))
        return;
    const struct hotline_event_use *use = &collector->uses[weighed.event];
    struct hotline_sample lost = weighed;
    const bool has_waited =
        use->measures_stalls && hotline_stalls_explain(&collector->stalls, &lost);
    if (has_waited) {
        weighed.ip = lost.ip;
        weighed.is_modelled = true;
    }
    count_sample(collector, &weighed);
    if (use->stall_cycles)
        hotline_stalls_add_miss(&collector->stalls, &weighed, use->stall_cycles);
    if (has_waited) {
        lost.event = 0;
        count_sample(collector, &lost);
    }
}

/* Unwinding takes most of its time to fill the processor's caches, so larger batches cost less. But
 * a process that is changing, or whose stack has to be read, must be looked at while it lasts. */
bool hotline_collector_can_wait(const struct hotline_collector *collector, uint64_t now_ns)
{
    const struct hotline_queue *queue = &collector->queue;
    const uint64_t patience_ns =
        HOTLINE_MIN((now_ns - collector->changed_ns) / 2, LONGEST_BATCH_NS);
    return queue->stack_bytes && queue->stack_bytes < LARGEST_BATCH_BYTES &&
           !queue->changes.count && !collector->options.events->items[0].is_wall &&
           !collector->allocations.reader && !collector->stacks.outer.threads.count &&
           !collector->regions.marks.count && now_ns - collector->advanced_ns < patience_ns;
}

bool hotline_collector_is_pressed(const struct hotline_collector *collector, uint64_t now_ns)
{
    return hotline_regions_are_busy(&collector->regions, now_ns);
}

bool hotline_collector_saw_pauses(const struct hotline_collector *collector)
{
    return collector->regions.has_pauses;
}

void hotline_collector_advance(struct hotline_collector *collector, uint64_t until_ns)
{
    collector->advanced_ns = until_ns;
    if (collector->queue.changes.count)
        collector->changed_ns = until_ns;
    while (hotline_collector_read_kernel_symbols(collector))
        ;
    hotline_regions_take_offers(&collector->regions);
    hotline_queue_drain(&collector->queue, until_ns,
                        &(struct hotline_queue_reader){take_sample, take_change, collector});
    hotline_outer_stacks_end_round(&collector->stacks.outer);
    if (collector->observer)
        collector->observer->has_advanced(collector->observer, collector, until_ns);
    hotline_regions_settle(&collector->regions, until_ns);
}

uint64_t hotline_collector_advanced_ns(const struct hotline_collector *collector)
{
    return collector->advanced_ns;
}

void hotline_collector_hold(struct hotline_collector *collector)
{
    collector->held_until_ns = collector->regions.counted_since_ns = UINT64_MAX;
}

void hotline_collector_release(struct hotline_collector *collector, uint64_t now_ns)
{
    collector->held_until_ns = collector->regions.counted_since_ns = now_ns;
}

void hotline_collector_account(struct hotline_collector *collector, uint32_t event,
                               uint64_t counted_value, uint64_t lost_samples)
{
    hotline_accounts_update(&collector->accounts, event, counted_value, lost_samples,
                            collector->held_until_ns == UINT64_MAX);
}

void hotline_collector_scale(struct hotline_collector *collector, uint32_t event,
                             uint64_t enabled_ns, uint64_t running_ns)
{
    hotline_accounts_scale(&collector->accounts, event, enabled_ns, running_ns);
}

struct hotline_totals_record *hotline_collector_totals(struct hotline_collector *collector,
                                                       uint32_t event)
{
    return &collector->accounts.totals[event];
}

uint64_t hotline_collector_unplaced_kernel(const struct hotline_collector *collector,
                                           uint32_t event)
{
    return collector->accounts.items[event].unplaced.kernel;
}

const struct hotline_trace_totals *
hotline_collector_traced(const struct hotline_collector *collector)
{
    return &collector->traced;
}

__attribute__((format(printf, 5, 0))) static void add_note(struct hotline_collector *collector,
                                                           bool is_detail, const char *joint,
                                                           const char *sequel, const char *format,
                                                           va_list arguments)
{
    char text[1024];
    vsnprintf(text, sizeof text, format, arguments);
    const size_t length = strlen(text);
    if (sequel)
        snprintf(text + length, sizeof text - length, "%s%s", joint, sequel);
    hotline_writer_put(collector->writer,
                       &(struct hotline_record){HOTLINE_RECORD_NOTE, .note = {text, is_detail}});
    const struct hotline_note copy = {{strdup(text), is_detail}, length};
    if (copy.record.text && !HOTLINE_ARRAY_APPEND(&collector->notes, copy))
        free((void *)copy.record.text);
}

void hotline_collector_note(struct hotline_collector *collector, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_note(collector, false, NULL, NULL, format, arguments);
    va_end(arguments);
}

void hotline_collector_advise(struct hotline_collector *collector, const char *advice,
                              const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_note(collector, false, "; ", advice, format, arguments);
    va_end(arguments);
}

void hotline_collector_explain(struct hotline_collector *collector, const char *reason,
                               const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_note(collector, false, ": ", reason, format, arguments);
    va_end(arguments);
}

void hotline_collector_detail(struct hotline_collector *collector, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_note(collector, true, NULL, NULL, format, arguments);
    va_end(arguments);
}

uint32_t hotline_collector_next_process(const struct hotline_collector *collector, size_t *position)
{
    const struct hotline_process *process;
    while ((process = hotline_map_next(&collector->tasks.processes, position)) &&
           !process->threads.count)
        ;
    return process ? process->pid : 0;
}

const struct hotline_note *hotline_collector_note_at(const struct hotline_collector *collector,
                                                     size_t index)
{
    return index < collector->notes.count ? &collector->notes.items[index] : NULL;
}

static void queue_slice(struct hotline_collector *collector, uint64_t now_ns, bool finished)
{
    hotline_accounts_write(&collector->accounts, &collector->slices, collector->writer,
                           elapsed_ns(collector, now_ns));
    hotline_line_uses_write(&collector->line_uses, collector->writer);
    collector->flushed_ns = now_ns;
    hotline_tasks_tidy(&collector->tasks, finished);
    hotline_regions_tidy(&collector->regions);
    while (collector->noted_problems < collector->tasks.problem_count)
        hotline_collector_note(collector, "%s",
                               collector->tasks.problems[collector->noted_problems++].detail);
}

static uint64_t processed_samples(const struct hotline_collector *collector)
{
    uint64_t samples = 0;
    for (uint32_t id = 0; id < collector->accounts.count; id++)
        samples += collector->accounts.totals[id].samples;
    return samples;
}

static bool write_queued(struct hotline_collector *collector, struct hotline_error *error)
{
    if (!hotline_writer_flush(collector->writer, error))
        return false;
    collector->written_samples = processed_samples(collector);
    return true;
}

uint64_t hotline_collector_unwritten(const struct hotline_collector *collector)
{
    return processed_samples(collector) - collector->written_samples +
           collector->queue.samples.count;
}

bool hotline_collector_is_due(const struct hotline_collector *collector, uint64_t now_ns)
{
    return now_ns - collector->flushed_ns >= HOTLINE_NS_PER_SECOND;
}

bool hotline_collector_flush(struct hotline_collector *collector, struct hotline_error *error)
{
    queue_slice(collector, hotline_system_now_ns(collector->options.system), false);
    return write_queued(collector, error);
}

static bool write_end(struct hotline_collector *collector, uint32_t exit_status,
                      struct hotline_error *error)
{
    const struct hotline_record end = {HOTLINE_RECORD_END,
                                       .end = {collector->flushed_ns - collector->start_ns,
                                               exit_status, collector->regions.has_pauses}};
    hotline_writer_put(collector->writer, &end);
    if (!write_queued(collector, error))
        return false;
    hotline_modules_store_binaries(&collector->tasks.modules);
    return true;
}

bool hotline_collector_end_file(struct hotline_collector *collector, uint64_t now_ns,
                                struct hotline_error *error)
{
    queue_slice(collector, now_ns, false);
    return write_end(collector, 0, error);
}

void hotline_collector_begin_file(struct hotline_collector *collector,
                                  struct hotline_writer *writer)
{
    collector->writer = writer;
    collector->options.run.part++;
    collector->options.run.offset_ns += collector->flushed_ns - collector->start_ns;
    collector->options.run.start_unix_ns += collector->flushed_ns - collector->start_ns;
    collector->start_ns = collector->flushed_ns;
    hotline_accounts_begin_file(&collector->accounts);
    hotline_tasks_begin_file(&collector->tasks, writer);
    hotline_kernel_code_begin_file(&collector->kernel_code);
    hotline_frames_fini(&collector->frames);
    hotline_stacks_begin_file(&collector->stacks);
    hotline_labels_begin_file(&collector->labels, writer);
    collector->waits.part++;
    collector->allocations.part++;
    write_preamble(collector);
    for (size_t i = 0; i < collector->notes.count; i++)
        hotline_writer_put(writer,
                           &(struct hotline_record){HOTLINE_RECORD_NOTE,
                                                    .note = collector->notes.items[i].record});
}

bool hotline_collector_finish(struct hotline_collector *collector, uint32_t exit_status,
                              struct hotline_error *error)
{
    hotline_collector_advance(collector, UINT64_MAX);
    if (collector->regions.has_pauses)
        hotline_collector_note(collector,
                               "the program paused the recording, and that time is left out");
    if (collector->regions.has_unreadable)
        hotline_collector_explain(
            collector, "it ended at once, may not be traced, or has another release's library",
            "a process's regions and pauses could not be read");
    queue_slice(collector, hotline_system_now_ns(collector->options.system), true);
    return write_end(collector, exit_status, error);
}
