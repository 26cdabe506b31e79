#include "api/timer_source.h"

#include "api/marks.h"
#include "base/clock.h"
#include "base/map.h"
#include "source/agent/bursts.h"
#include "source/live.h"
#include "source/procfs.h"

#include <link.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>

/* A thread goes unsampled until it is found. */
#define SEARCH_INTERVAL_NS (10 * HOTLINE_NS_PER_MS)
#define SMALL_RING_BYTES ((size_t)64 << 10)
#define LARGE_RING_BYTES ((size_t)1 << 20) /* for stacks and bursts */

struct timer_source {
    struct hotline_source base;
    const struct hotline_plan *plan;
    struct hotline_trigger_plan clock;
    struct hotline_probe probe;
    pid_t pid;
    pid_t own_tid;
    sem_t woken;
    struct hotline_map threads; /* by tid */
    hotline_tid_array tids;
    _Atomic bool sampling;
    _Atomic uint64_t lost_samples;
    uint64_t unloads;
    uint64_t drained_ns;
    uint64_t counted_ns;
    uint64_t resumed_cpu_ns;
    union {
        struct hotline_timed_message timed;
        struct hotline_burst_message burst;
        uint8_t room[sizeof(struct hotline_timed_message) + HOTLINE_MAX_STACK_BYTES];
    } message;
};

static struct timer_source *self(struct hotline_source *source)
{
    return (struct timer_source *)source;
}

static void add_burst_totals(const struct hotline_timed_thread *thread, uint64_t totals[])
{
    for (size_t i = 0; thread->prober && i < HOTLINE_BURST_TOTALS; i++)
        totals[i] += thread->prober->totals[i];
}

static void thread_destroy(struct timer_source *source, struct hotline_timed_thread *thread)
{
    if (thread->prober)
        hotline_prober_stop(thread->prober);
    hotline_trigger_stop(&thread->trigger);
    hotline_listener_remove(&thread->listener);
    add_burst_totals(thread, source->base.burst_totals);
    free(thread->prober);
    free(thread->draft);
    free(thread->ring.data);
    free(thread);
}

static bool start_thread(const struct timer_source *source, struct hotline_timed_thread *thread)
{
    if (!source->plan->bursts.use)
        return hotline_listener_add(&thread->listener, thread->tid, NULL) &&
               hotline_trigger_start(&thread->trigger, &source->clock, thread->tid,
                                     HOTLINE_SAMPLE_SIGNAL);
    thread->prober = hotline_prober_create(NULL);
    if (!thread->prober)
        return false;
    thread->prober->follows_calls = thread->stack_bytes != 0;
    return hotline_listener_add(&thread->listener, thread->tid, NULL) &&
           hotline_prober_start(thread->prober, thread->tid);
}

static bool add_thread(struct timer_source *source, pid_t tid)
{
    const struct hotline_plan *plan = source->plan;
    struct hotline_timed_thread *thread =
        aligned_alloc(alignof(struct hotline_timed_thread), sizeof *thread);
    if (!thread)
        return false;
    const size_t ring_bytes =
        plan->stack_bytes || plan->bursts.use ? LARGE_RING_BYTES : SMALL_RING_BYTES;
    *thread =
        (struct hotline_timed_thread){.listener.on_signal = hotline_timed_thread_on_signal,
                                      .tid = tid,
                                      .stack_bytes = plan->stack_bytes,
                                      .draft = calloc(1, sizeof *thread->draft + plan->stack_bytes),
                                      .sampling = &source->sampling,
                                      .lost_samples = &source->lost_samples,
                                      .ring = {&thread->positions, malloc(ring_bytes), ring_bytes}};
    if (thread->draft && thread->ring.data && start_thread(source, thread) &&
        hotline_map_put(&source->threads, (uint64_t)tid, thread))
        return true;
    thread_destroy(source, thread);
    return false;
}

/* A thread that cannot be added shows in the unsampled share. */
static bool find_threads(struct timer_source *source, struct hotline_collector *collector,
                         struct hotline_error *error)
{
    if (!hotline_list_threads(source->pid, &source->tids, error))
        return false;
    for (size_t i = 0; i < source->tids.count; i++) {
        const pid_t tid = source->tids.items[i];
        if (!hotline_map_get(&source->threads, (uint64_t)tid) && add_thread(source, tid) &&
            collector)
            hotline_observe_thread(source->pid, tid, collector);
    }
    return true;
}

static bool attach(struct hotline_source *base, pid_t pid, struct hotline_error *error)
{
    self(base)->pid = pid;
    self(base)->own_tid = gettid();
    return find_threads(self(base), NULL, error);
}

static void wait_for_data(struct hotline_source *base)
{
    const struct timespec until = hotline_ns_timespec(hotline_now_ns() + SEARCH_INTERVAL_NS);
    sem_clockwait(&self(base)->woken, CLOCK_MONOTONIC, &until);
}

static void wake(struct hotline_source *base)
{
    sem_post(&self(base)->woken);
}

static void add_sample(const struct timer_source *source, pid_t tid,
                       struct hotline_collector *collector)
{
    const struct hotline_timed_message *message = &source->message.timed;
    struct hotline_sample sample = {.time_ns = message->sample.time_ns,
                                    .ip = message->sample.ip,
                                    .weight = message->sample.weight,
                                    .pid = (uint32_t)source->pid,
                                    .tid = (uint32_t)tid,
                                    .event = source->plan->bursts.clock_event};
    if (message->header.size_bytes > sizeof *message)
        sample.stack =
            (struct hotline_stack_copy){.registers = message->registers,
                                        .bytes = message->stack,
                                        .size_bytes = message->header.size_bytes - sizeof *message};
    hotline_collector_add_sample(collector, &sample);
}

static void drain_thread(struct timer_source *source, const struct hotline_timed_thread *thread,
                         struct hotline_collector *collector)
{
    struct hotline_burst_message *burst = &source->message.burst;
    while (hotline_ring_pop(&thread->ring, &burst->header, sizeof source->message) ==
           HOTLINE_POP_MESSAGE) {
        if (burst->header.kind == HOTLINE_MESSAGE_SAMPLE)
            add_sample(source, thread->tid, collector);
        else
            hotline_burst_accept(&source->plan->bursts, &source->probe, burst,
                                 &(struct hotline_change){.time_ns = burst->time_ns,
                                                          .pid = (uint32_t)source->pid,
                                                          .tid = (uint32_t)thread->tid},
                                 collector);
    }
}

static int note_unloads(struct dl_phdr_info *first, size_t size, void *unloads)
{
    (void)size;
    *(uint64_t *)unloads = first->dlpi_subs;
    return 1;
}

static uint64_t count_unloads(void)
{
    uint64_t unloads = 0;
    dl_iterate_phdr(note_unloads, &unloads);
    return unloads;
}

static void drain(struct hotline_source *base, struct hotline_collector *collector)
{
    struct timer_source *source = self(base);
    hotline_collector_add_marks(collector, (uint32_t)source->pid, hotline_marks_descriptor());
    hotline_tid_array ended = {0};
    size_t position = 0;
    for (struct hotline_timed_thread *thread;
         (thread = hotline_map_next(&source->threads, &position));) {
        const bool is_alive = tgkill(source->pid, thread->tid, 0) == 0;
        drain_thread(source, thread, collector);
        if (!is_alive && HOTLINE_ARRAY_APPEND(&ended, thread->tid))
            hotline_observe_exit(source->pid, thread->tid, collector);
    }
    for (size_t i = 0; i < ended.count; i++)
        thread_destroy(source, hotline_map_remove(&source->threads, (uint64_t)ended.items[i]));
    free(ended.items);
    find_threads(source, collector, NULL);
    /* Nothing reports an unloaded library here, so the mappings are looked up anew. */
    if (count_unloads() != source->unloads) {
        source->unloads = count_unloads();
        hotline_collector_add_change(
            collector, &(struct hotline_change){.kind = HOTLINE_CHANGE_MAPPINGS_UNKNOWN,
                                                .time_ns = source->drained_ns,
                                                .pid = (uint32_t)source->pid});
    }
    source->drained_ns = hotline_now_ns();
}

static uint64_t program_cpu_ns(const struct timer_source *source)
{
    return hotline_clock_ns(CLOCK_PROCESS_CPUTIME_ID) -
           hotline_clock_ns(hotline_thread_clock(source->own_tid, HOTLINE_THREAD_CLOCK_SCHEDULER));
}

static uint64_t counted_ns(const struct timer_source *source)
{
    const uint64_t now_ns = source->sampling ? program_cpu_ns(source) : 0;
    return source->counted_ns +
           (now_ns > source->resumed_cpu_ns ? now_ns - source->resumed_cpu_ns : 0);
}

static void account(struct hotline_source *base, struct hotline_collector *collector, bool finished)
{
    struct timer_source *source = self(base);
    hotline_collector_account(collector, source->plan->bursts.clock_event, counted_ns(source),
                              source->lost_samples);
    if (!finished || !source->plan->bursts.use)
        return;
    size_t position = 0;
    for (const struct hotline_timed_thread *thread;
         (thread = hotline_map_next(&source->threads, &position));)
        add_burst_totals(thread, base->burst_totals);
    hotline_bursts_note(source->plan, base->burst_totals, 0, collector);
}

static void resume(struct hotline_source *base)
{
    /* Loops have gone on meanwhile, so their counters no longer tell the pace. */
    free(self(base)->probe.pace);
    self(base)->probe.pace = NULL;
    self(base)->resumed_cpu_ns = program_cpu_ns(self(base));
    self(base)->sampling = true;
}

static void stop(struct hotline_source *base)
{
    self(base)->counted_ns = counted_ns(self(base));
    self(base)->sampling = false;
}

static void destroy(struct hotline_source *base)
{
    struct timer_source *source = self(base);
    size_t position = 0;
    for (struct hotline_timed_thread *thread;
         (thread = hotline_map_next(&source->threads, &position));)
        thread_destroy(source, thread);
    hotline_probe_fini(&source->probe);
    hotline_map_fini(&source->threads);
    free(source->tids.items);
    free(source);
}

struct hotline_source *hotline_timer_source_create(const struct hotline_plan *plan,
                                                   struct hotline_error *error)
{
    static const struct hotline_source_operations operations = {.attach = attach,
                                                                .resume = resume,
                                                                .wait = wait_for_data,
                                                                .wake = wake,
                                                                .drain = drain,
                                                                .account = account,
                                                                .stop = stop,
                                                                .destroy = destroy};
    if (plan->events.count > 1 && !plan->bursts.use) {
        hotline_fail(error, HOTLINE_ERROR_DENIED, "timers can sample only one event: %s",
                     plan->denial.detail);
        return NULL;
    }
    struct timer_source *source = calloc(1, sizeof *source);
    if (!source) {
        hotline_fail_memory(error);
        return NULL;
    }
    source->base = (struct hotline_source){&operations, .system = hotline_live_system()};
    source->plan = plan;
    source->clock =
        (struct hotline_trigger_plan){.attr = plan->attrs[0], .is_clock = true, .use_timer = true};
    source->unloads = count_unloads();
    sem_init(&source->woken, 0, 0);
    return &source->base;
}
