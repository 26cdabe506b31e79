/* Inherited perf events, with rings that the kernel writes. Nothing runs inside the program. */
#include "source/source.h"

#include "base/array.h"
#include "base/descriptor.h"
#include "base/quantity.h"
#include "event/open.h"
#include "source/kernel/attach.h"
#include "source/kernel/streams.h"
#include "source/kernel/thread_times.h"
#include "source/live.h"
#include "source/procfs.h"
#include "source/wall/wait_tracker.h"

#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/resource.h>

#define DRAIN_INTERVAL_NS (50 * HOTLINE_NS_PER_MS)
/* While threads come and go. */
#define SHORT_INTERVAL_NS (10 * HOTLINE_NS_PER_MS)
#define ATTACH_TRIES 20
/* For the profile, /proc and the binaries that are kept open. */
#define OTHER_DESCRIPTORS 160

struct kernel_source {
    struct hotline_source base;
    const struct hotline_plan *plan;
    struct hotline_streams streams;
    HOTLINE_ARRAY(struct pollfd) watched;
    int wake_fd;
    struct hotline_thread_times times;
    struct hotline_short_threads short_threads;
    struct hotline_wait_tracker waits; /* does nothing unless wall time is recorded */
    int *clock_ring_fds;               /* by CPU */
    pid_t pid;
    bool saw_exits; /* in the last drain */
    bool has_each_thread_once;
};

static struct kernel_source *self(struct hotline_source *source)
{
    return (struct kernel_source *)source;
}

static bool is_wall(const struct kernel_source *source)
{
    return hotline_plan_is_wall(source->plan);
}

static void close_streams(struct kernel_source *source)
{
    hotline_streams_close(&source->streams);
    source->waits.switches.cursors.count = 0;
    if (!source->streams.awaits_exec)
        hotline_exit_counts_fini(&source->times.exit_counts);
}

static bool open_thread(void *context, pid_t tid, struct hotline_error *error)
{
    struct kernel_source *source = context;
    if (!hotline_streams_open(&source->streams, tid, error))
        return false;
    if (tid == HOTLINE_THIS_THREAD || !source->streams.event_count)
        return true;
    hotline_thread_times_add(&source->times, source->pid, tid);
    if (is_wall(source) && !source->streams.awaits_exec)
        hotline_wait_tracker_add(&source->waits, source->pid, tid);
    if (source->times.event != HOTLINE_NO_CLOCK && !source->streams.is_own_process &&
        !source->streams.awaits_exec)
        hotline_exit_counts_add(&source->times.exit_counts, tid, false);
    return true;
}

static bool open_streams(struct kernel_source *source, pid_t pid, size_t ring_bytes,
                         struct hotline_error *error)
{
    source->streams.ring_bytes = ring_bytes;
    if (source->streams.awaits_exec)
        return open_thread(source, pid, error);
    /* Making the rings takes milliseconds, in which the first thread must not be half opened. */
    return open_thread(source, HOTLINE_THIS_THREAD, error) &&
           hotline_attach_threads(&source->streams, open_thread, source, pid,
                                  &source->has_each_thread_once, error);
}

/* The CPUs outside the program's affinity are the first to give up locked memory. They still need
 * rings, as it may move there. False if there is nothing more to be gained. */
static bool spare_unused_cpus(struct hotline_streams *streams, pid_t pid)
{
    cpu_set_t allowed;
    if (CPU_COUNT(&streams->spared_cpus) || sched_getaffinity(pid, sizeof allowed, &allowed))
        return false;
    for (size_t cpu = 0; cpu < (size_t)streams->cpus; cpu++)
        if (!CPU_ISSET(cpu, &allowed))
            CPU_SET(cpu, &streams->spared_cpus);
    return CPU_COUNT(&streams->spared_cpus) > 0;
}

static bool open_process(struct kernel_source *source, pid_t pid, struct hotline_error *error)
{
    source->pid = pid;
    source->streams.is_own_process = pid == getpid();
    const size_t least_bytes = hotline_streams_least_ring_bytes(source->plan);
    for (size_t bytes = hotline_streams_wanted_ring_bytes(source->plan);
         !open_streams(source, pid, bytes, error);) {
        close_streams(source);
        if (error->status != HOTLINE_ERROR_MEMORY || bytes <= least_bytes)
            return false;
        if (!spare_unused_cpus(&source->streams, pid))
            bytes /= 2;
    }
    source->watched.count = 0;
    if (!HOTLINE_ARRAY_RESERVE(&source->watched,
                               source->streams.ring_count + 1 + HOTLINE_MOST_EXIT_COUNTERS))
        return hotline_fail_memory(error);
    source->watched.items[source->watched.count++] = (struct pollfd){source->wake_fd, POLLIN, 0};
    for (size_t i = 0; i < source->streams.open.count; i++) {
        const struct hotline_stream *stream = &source->streams.open.items[i];
        if (!stream->ring.control)
            continue;
        source->watched.items[source->watched.count++] = (struct pollfd){stream->fd, POLLIN, 0};
        if (stream->event == HOTLINE_SWITCHES_EVENT &&
            !hotline_switches_add_ring(&source->waits.switches, stream->ring))
            return hotline_fail_memory(error);
    }
    const struct hotline_exit_counts *counts = &source->times.exit_counts;
    for (size_t i = 0; i < counts->count; i++)
        source->watched.items[source->watched.count++] =
            (struct pollfd){counts->items[i].inherited_fd, POLLIN, 0};
    return true;
}

/* The fine clock writes to the rings of the main one. */
static void prepare_fine_clock(struct kernel_source *source)
{
    const uint32_t event = source->times.event;
    if (!source->clock_ring_fds || !source->times.exit_counts.count)
        return;
    for (int cpu = 0; cpu < source->streams.cpus; cpu++)
        source->clock_ring_fds[cpu] = -1;
    for (size_t i = 0; i < source->streams.open.count; i++) {
        const struct hotline_stream *stream = &source->streams.open.items[i];
        if (stream->event == event && stream->ring.control)
            source->clock_ring_fds[stream->cpu] = stream->fd;
    }
    source->times.short_threads = &source->short_threads;
    hotline_short_threads_init(&source->short_threads, &source->streams.attrs[event],
                               source->clock_ring_fds, source->streams.cpus);
}

static void prepare_fork(struct hotline_source *base)
{
    struct kernel_source *source = self(base);
    if (source->times.event != HOTLINE_NO_CLOCK)
        hotline_exit_counts_add(&source->times.exit_counts, HOTLINE_THIS_THREAD,
                                !source->plan->is_delayed);
}

static bool follow(struct hotline_source *base, pid_t pid, struct hotline_error *error)
{
    struct kernel_source *source = self(base);
    source->times.command_pid = (uint32_t)pid;
    source->streams.awaits_exec = source->has_each_thread_once = true;
    if (!open_process(source, pid, error))
        return false;
    prepare_fine_clock(source);
    if (!source->plan->is_delayed)
        hotline_thread_times_resume(&source->times);
    if (!source->plan->is_delayed && is_wall(source))
        hotline_wait_tracker_resume(&source->waits);
    return true;
}

/* A program that records itself must keep most descriptors for its own use. */
static bool check_descriptors(const struct kernel_source *source, pid_t pid, size_t threads,
                              struct hotline_error *error)
{
    const size_t needed = (threads + 1) * (size_t)source->streams.cpus *
                          (source->plan->events.count + 1 + is_wall(source));
    const size_t least_limit = needed + (pid == getpid() ? needed : OTHER_DESCRIPTORS);
    struct rlimit limit;
    return getrlimit(RLIMIT_NOFILE, &limit) || least_limit <= limit.rlim_cur ||
           hotline_fail(error, HOTLINE_ERROR_UNSUPPORTED,
                        "attaching to %zu threads takes %zu descriptors; raise 'ulimit -n' to at "
                        "least %zu",
                        threads, needed, least_limit);
}

static bool attach(struct hotline_source *base, pid_t pid, struct hotline_error *error)
{
    struct kernel_source *source = self(base);
    hotline_tid_array tids = {0};
    bool opened = hotline_list_threads(pid, &tids, error) &&
                  check_descriptors(source, pid, tids.count, error);
    free(tids.items);
    for (int tries = 0; opened && !source->has_each_thread_once && tries < ATTACH_TRIES; tries++) {
        close_streams(source);
        opened = open_process(source, pid, error);
    }
    if (opened)
        prepare_fine_clock(source);
    return opened;
}

static void wait_for_data(struct hotline_source *base)
{
    struct kernel_source *source = self(base);
    const bool is_short = source->saw_exits || source->times.follows_detached;
    const uint64_t interval_ns = base->tracker ? HOTLINE_ALLOCATIONS_INTERVAL_NS
                                 : is_short    ? SHORT_INTERVAL_NS
                                               : DRAIN_INTERVAL_NS;
    const uint64_t look_ns = hotline_wait_tracker_patience_ns(&source->waits);
    const struct timespec patience =
        hotline_source_patience(base, HOTLINE_MIN(interval_ns, look_ns));
    /* The first thread that ends wakes us, but not each of thousands. */
    const size_t count =
        source->watched.count - (source->saw_exits ? source->times.exit_counts.count : 0);
    if (ppoll(source->watched.items, count, &patience, NULL) <= 0)
        return;
    eventfd_t wakes;
    if (source->watched.items[0].revents)
        eventfd_read(source->wake_fd, &wakes);
    /* An event whose tasks have all ended would wake us for ever. */
    for (size_t i = 1; i < count; i++)
        if (source->watched.items[i].revents & (POLLHUP | POLLERR))
            source->watched.items[i].fd = -1;
}

static void wake(struct hotline_source *base)
{
    eventfd_write(self(base)->wake_fd, 1);
}

static void drain(struct hotline_source *base, struct hotline_collector *collector)
{
    struct kernel_source *source = self(base);
    if (source->streams.event_count)
        hotline_collector_set_observer(collector, is_wall(source) ? &source->waits.observer
                                                                  : &source->times.observer);
    if (is_wall(source))
        hotline_wait_tracker_drain(&source->waits, collector);
    source->saw_exits = hotline_exit_counts_drain(&source->times.exit_counts, collector);
    hotline_streams_drain(&source->streams, collector);
    if (base->tracker)
        base->tracker->operations->drain(base->tracker, collector);
    const uint32_t clock = source->times.event;
    if (clock != HOTLINE_NO_CLOCK)
        source->times.has_gaps |=
            source->streams.lost[clock] || hotline_collector_totals(collector, clock)->throttles;
}

/* Events miss the processes that lost them, and the end of each exit. */
static uint64_t complete_cpu_ns(const struct kernel_source *source,
                                struct hotline_collector *collector, uint64_t counted_ns)
{
    const uint64_t known_ns = counted_ns + source->times.detached_ns;
    const uint64_t all_ns = HOTLINE_MAX(known_ns, source->base.command_cpu_ns);
    hotline_thread_times_count_teardown(&source->times, collector, all_ns - known_ns);
    return all_ns;
}

static void account_events(struct kernel_source *source, struct hotline_collector *collector)
{
    struct hotline_streams_reading reading = {0};
    for (uint32_t event = 0; event < source->streams.event_count; event++) {
        const struct hotline_event_use *use = &source->plan->uses[event];
        if (use->is_derived)
            continue;
        if (!use->shares_previous)
            reading = hotline_streams_read(&source->streams, event);
        if (event == source->times.event)
            reading.value = complete_cpu_ns(source, collector, reading.value);
        hotline_collector_account(collector, event, use->filter ? 0 : reading.value, reading.lost);
        if (source->plan->events.items[event].method == HOTLINE_METHOD_HARDWARE)
            hotline_collector_scale(collector, event, reading.enabled_ns, reading.running_ns);
    }
}

static void account(struct hotline_source *base, struct hotline_collector *collector, bool finished)
{
    struct kernel_source *source = self(base);
    account_events(source, collector);
    if (base->tracker)
        base->tracker->operations->account(base->tracker, collector, finished);
    hotline_thread_times_hasten(&source->times);
    hotline_wait_tracker_hasten(&source->waits);
    if (finished) {
        hotline_thread_times_note(&source->times, collector);
        hotline_wait_tracker_note(&source->waits, collector);
    }
    for (uint32_t event = 0; finished && event < source->streams.event_count; event++)
        if (!source->streams.parts[event].covers_every_cpu && !source->plan->uses[event].is_derived)
            hotline_collector_explain(
                collector, "its values are scaled up from the time spent on those",
                "only some kinds of core count %s", source->plan->events.items[event].name);
    if (finished && !source->has_each_thread_once)
        hotline_collector_note(collector, "threads kept starting while Hotline attached, and some "
                                          "of those may have been missed or counted twice");
    const uint64_t lost_changes =
        finished ? hotline_streams_read(&source->streams, HOTLINE_CHANGES_EVENT).lost : 0;
    if (lost_changes)
        hotline_collector_note(collector,
                               "%" PRIu64 " reports of new threads and mappings were lost, so some "
                               "samples may be unattributed",
                               lost_changes);
}

static void switch_sampling(struct kernel_source *source, unsigned long request)
{
    hotline_streams_switch(&source->streams, request);
    hotline_exit_counts_switch(&source->times.exit_counts, request);
}

/* Twice, as a thread that is being created meanwhile can inherit the earlier state. */
static void resume(struct hotline_source *base)
{
    hotline_thread_times_resume(&self(base)->times);
    switch_sampling(self(base), PERF_EVENT_IOC_ENABLE);
    switch_sampling(self(base), PERF_EVENT_IOC_ENABLE);
    if (is_wall(self(base)))
        hotline_wait_tracker_resume(&self(base)->waits);
}

static void stop(struct hotline_source *base)
{
    hotline_wait_tracker_stop(&self(base)->waits);
    switch_sampling(self(base), PERF_EVENT_IOC_DISABLE);
    hotline_thread_times_stop(&self(base)->times);
    if (base->tracker)
        base->tracker->operations->stop(base->tracker);
}

/* A process that records itself has no others. */
static void close_descriptors(struct hotline_source *base)
{
    const struct kernel_source *source = self(base);
    for (size_t i = 0; i < source->streams.open.count; i++)
        close(source->streams.open.items[i].fd);
    close(source->wake_fd);
}

static void destroy(struct hotline_source *base)
{
    struct kernel_source *source = self(base);
    if (base->tracker)
        base->tracker->operations->destroy(base->tracker);
    hotline_short_threads_fini(&source->short_threads);
    hotline_thread_times_fini(&source->times);
    hotline_wait_tracker_fini(&source->waits);
    close(source->wake_fd);
    free(source->clock_ring_fds);
    hotline_streams_fini(&source->streams);
    free(source->watched.items);
    free(source);
}

/* A period that the user gave is the weight of every sample, so it has no fine clock. */
static void choose_clock(struct kernel_source *source, uint32_t event)
{
    struct perf_event_attr *attr = &source->streams.attrs[event];
    source->times.event = event;
    source->times.misses_kernel = attr->exclude_kernel;
    if (source->plan->events.items[event].frequency_hz)
        attr->sample_type |= PERF_SAMPLE_PERIOD;
    source->clock_ring_fds = calloc((size_t)source->streams.cpus, sizeof *source->clock_ring_fds);
}

struct hotline_source *hotline_kernel_source_create(const struct hotline_plan *plan,
                                                    struct hotline_error *error)
{
    static const struct hotline_source_operations operations = {.prepare_fork = prepare_fork,
                                                                .follow = follow,
                                                                .attach = attach,
                                                                .resume = resume,
                                                                .wait = wait_for_data,
                                                                .wake = wake,
                                                                .drain = drain,
                                                                .account = account,
                                                                .stop = stop,
                                                                .close_descriptors =
                                                                    close_descriptors,
                                                                .destroy = destroy};
    struct kernel_source *source = calloc(1, sizeof *source);
    if (!source ||
        (source->wake_fd = hotline_fd_lift(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK))) < 0) {
        hotline_fail_errno(error, "cannot set up the kernel source");
        free(source);
        return NULL;
    }
    source->base =
        (struct hotline_source){&operations, hotline_live_system(), .environment = environ};
    source->plan = plan;
    hotline_streams_init(&source->streams, plan);
    hotline_thread_times_init(&source->times);
    hotline_wait_tracker_init(&source->waits, plan, &source->times.observer);
    for (uint32_t event = 0; event < source->streams.event_count; event++)
        if (source->times.event == HOTLINE_NO_CLOCK && !plan->uses[event].is_derived &&
            hotline_event_is_clock(&plan->events.items[event]))
            choose_clock(source, event);
    return &source->base;
}
