/* The preloaded agent, seen from the recorder: sets up the channel and the environment, and keeps
 * the account of what the agents did not sample. */
#include "source/source.h"

#include "base/array.h"
#include "base/clock.h"
#include "channel/injection.h"
#include "channel/segment.h"
#include "event/open.h"
#include "source/agent/bursts.h"
#include "source/agent/inbox.h"
#include "source/agent/process_times.h"
#include "source/agent/unseen_threads.h"
#include "source/live.h"

#include <fcntl.h>
#include <inttypes.h>
#include <linux/futex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/shm.h>

/* Short, as generated code is looked up in /proc while its process still runs. */
#define DRAIN_INTERVAL_NS (20 * HOTLINE_NS_PER_MS)
/* The most that is missed of a process that nobody waits for. */
#define TIMES_INTERVAL_NS (50 * HOTLINE_NS_PER_MS)
/* With fewer, chance alone could halve their number. */
#define FEWEST_TICKS_TO_JUDGE 25

static const struct hotline_channel_geometry steady_geometry = {128 << 10, 16 << 10};
static const struct hotline_channel_geometry bursty_geometry = {1 << 20, 32 << 10};
static const struct hotline_channel_geometry stack_geometry = {2 << 20, 128 << 10};

/* Of the children that have been waited for. */
struct usage {
    uint64_t cpu_ns;
    uint64_t preemptions;
};

struct agent_source {
    struct hotline_source base;
    const struct hotline_plan *plan;
    struct hotline_injection injection;
    char *preload;
    int library_fd;
    int segment;                       /* the channel's */
    size_t own_attachments;            /* the recorder's, and those of its helpers */
    int count_fds[HOTLINE_MAX_EVENTS]; /* count all that happens, to show what was not sampled */
    uint64_t lost_samples[HOTLINE_MAX_EVENTS]; /* as of the last header that was intact */
    struct usage earlier; /* of the trial, and a shell that became the recorder by exec */
    /* Data addresses need every mapping, and the agent sees only the loader's. */
    struct hotline_source *changes;
    struct hotline_unseen_threads unseen;
    struct hotline_process_times times; /* with timers, in place of the counts */
    uint64_t timed_ns;                  /* when they were last read */
    struct hotline_inbox inbox;
};

static struct agent_source *self(struct hotline_source *source)
{
    return (struct agent_source *)source;
}

static bool name_library(struct agent_source *source, const char *library,
                         struct hotline_error *error)
{
    char *name = source->injection.library;
    source->library_fd = open(library, O_RDONLY | O_CLOEXEC);
    if (source->library_fd < 0)
        return hotline_fail_errno(error, "cannot open the agent %s", library);
    if (strpbrk(library, " :$"))
        snprintf(name, PATH_MAX, "/proc/%d/fd/%d", getpid(), source->library_fd);
    else
        snprintf(name, PATH_MAX, "%s", library);
    return true;
}

static void describe_events(const struct hotline_plan *plan, struct hotline_channel_header *header)
{
    header->allocations = plan->allocations;
    if (plan->source != HOTLINE_SOURCE_AGENT)
        return;
    header->event_count = plan->events.count;
    header->stack_bytes = plan->stack_bytes;
    header->bursts = plan->bursts;
    for (uint32_t i = 0; i < plan->events.count; i++) {
        const struct hotline_event *event = &plan->events.items[i];
        header->plans[i] = (struct hotline_trigger_plan){
            plan->attrs[i], hotline_event_is_clock(event), event->method == HOTLINE_METHOD_TIMER,
            event->scope == HOTLINE_SCOPE_USER_AND_KERNEL, plan->uses[i].is_derived};
        struct perf_event_attr *attr = &header->plans[i].attr;
        if (header->plans[i].is_clock || event->method == HOTLINE_METHOD_HARDWARE)
            attr->sample_type |= PERF_SAMPLE_READ;
        if (event->method == HOTLINE_METHOD_HARDWARE)
            attr->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    }
}

static bool create_channel(struct agent_source *source, struct hotline_error *error)
{
    const struct hotline_channel_geometry geometry =
        source->plan->source != HOTLINE_SOURCE_AGENT   ? steady_geometry
        : source->plan->unwinder                       ? stack_geometry
        : hotline_plan_needs_large_rings(source->plan) ? bursty_geometry
                                                       : steady_geometry;
    struct hotline_channel_header *header =
        hotline_segment_create(hotline_channel_bytes(geometry), &source->segment);
    if (!header)
        return hotline_fail_errno(error, "cannot create shared memory for the agent");
    header->magic = HOTLINE_CHANNEL_MAGIC;
    header->pid_namespace = hotline_pid_namespace();
    header->last_magic = HOTLINE_CHANNEL_MAGIC;
    header->geometry = geometry;
    describe_events(source->plan, header);
    source->inbox.channel = (struct hotline_channel){header, geometry, getpid()};
    source->inbox.event_count = header->event_count;
    source->inbox.bursts = &source->plan->bursts;
    snprintf(source->injection.channel_entry, sizeof source->injection.channel_entry,
             HOTLINE_CHANNEL_PREFIX "%d,%d", source->segment, getpid());
    return true;
}

static bool build_environment(struct agent_source *source, struct hotline_error *error)
{
    const struct hotline_environment_size size =
        hotline_injection_measure(&source->injection, environ);
    source->base.environment = calloc(size.entries, sizeof(char *));
    source->preload = malloc(size.preload_bytes);
    if (!source->base.environment || !source->preload)
        return hotline_fail_memory(error);
    hotline_injection_apply(&source->injection, environ, source->base.environment, source->preload);
    return true;
}

static struct usage reaped_usage(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_CHILDREN, &usage);
    return (struct usage){(uint64_t)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) *
                                  HOTLINE_NS_PER_SECOND +
                              (uint64_t)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1000,
                          (uint64_t)usage.ru_nivcsw};
}

/* A second hardware event would compete with the agent's for a counter, so those have no total. */
static bool follow(struct hotline_source *base, pid_t pid, struct hotline_error *error)
{
    struct agent_source *source = self(base);
    source->own_attachments = hotline_segment_users(source->segment) - 1; /* one is the command's */
    source->earlier = reaped_usage();
    hotline_process_times_add(&source->times, pid);
    for (uint32_t i = 0; i < source->plan->events.count; i++) {
        const struct hotline_event *event = &source->plan->events.items[i];
        struct perf_event_attr attr = event->attr;
        attr.inherit = attr.disabled = attr.enable_on_exec = 1;
        if (event->method == HOTLINE_METHOD_SOFTWARE)
            source->count_fds[i] = hotline_perf_open(&attr, pid, HOTLINE_ANY_CPU, HOTLINE_NO_GROUP);
    }
    /* Where the kernel may not be asked, the collector finds data in /proc. */
    if (!hotline_plan_has_data(source->plan) || source->plan->use_timers)
        return true;
    source->inbox.ignores_changes = true;
    source->changes = hotline_kernel_source_create(source->plan, error);
    return source->changes && source->changes->operations->follow(source->changes, pid, error);
}

static void wait_for_data(struct hotline_source *base)
{
    _Atomic uint32_t *wakeup = &self(base)->inbox.channel.header->wakeup;
    const struct timespec interval = hotline_source_patience(
        base, self(base)->plan->allocations.is_read_later ? HOTLINE_ALLOCATIONS_INTERVAL_NS
                                                          : DRAIN_INTERVAL_NS);
    syscall(SYS_futex, wakeup, FUTEX_WAIT, 0, &interval, NULL, 0);
    *wakeup = 0;
}

static void wake(struct hotline_source *base)
{
    hotline_channel_wake(&self(base)->inbox.channel);
}

static uint64_t read_times(struct agent_source *source)
{
    size_t index = 0;
    for (pid_t pid; (pid = hotline_inbox_next_process(&source->inbox, &index));)
        hotline_process_times_add(&source->times, pid);
    source->timed_ns = hotline_now_ns();
    return hotline_process_times_update(&source->times,
                                        reaped_usage().cpu_ns - source->earlier.cpu_ns);
}

static void drain_inbox(struct hotline_source *base, struct hotline_collector *collector)
{
    struct hotline_inbox *inbox = &self(base)->inbox;
    inbox->channel.header->placed_ns = hotline_collector_advanced_ns(collector);
    hotline_inbox_drain(inbox, collector);
}

static void drain(struct hotline_source *base, struct hotline_collector *collector)
{
    struct agent_source *source = self(base);
    hotline_unseen_threads_drain(&source->unseen, &source->inbox, collector);
    drain_inbox(base, collector);
    /* Less often among many processes, so that reading them takes little of a core. */
    if (source->plan->use_timers &&
        hotline_now_ns() - source->timed_ns >=
            HOTLINE_MAX(TIMES_INTERVAL_NS, source->times.processes.count * 2 * HOTLINE_NS_PER_MS))
        read_times(source);
    if (source->changes)
        source->changes->operations->drain(source->changes, collector);
}

static void note_untracked(uint32_t processes, struct hotline_collector *collector)
{
    if (processes)
        hotline_collector_note(collector,
                               "processes whose allocations are not known, as they have malloc "
                               "built in, use a sanitizer or sandboxed themselves: %u",
                               processes);
}

static void note_shortfalls(const struct hotline_inbox *inbox,
                            const struct hotline_channel_header *header, bool sampled_outside,
                            struct hotline_collector *collector)
{
    static const char *const texts[HOTLINE_SHORTFALL_LIMIT] = {
        [HOTLINE_SHORTFALL_THREAD_NOT_SAMPLED] =
            "threads that the agent could not sample, for lack of slots, descriptors or locked "
            "memory, or in another PID namespace",
        [HOTLINE_SHORTFALL_THREAD_ON_TIMER] =
            "threads that got no counter and were sampled by a CPU timer",
        [HOTLINE_SHORTFALL_THREAD_PAUSED] =
            "times that sampling paused in a thread to hold a SIGURG back for the program",
        [HOTLINE_SHORTFALL_NO_BURSTS] =
            "processes that went without look-ahead, as they are built with a sanitizer, sandboxed "
            "themselves or could not load it",
    };
    for (size_t i = 0; i < HOTLINE_SHORTFALL_LIMIT; i++)
        if (texts[i] && header->shortfalls[i])
            hotline_collector_note(collector, "%s: %u", texts[i], header->shortfalls[i]);
    note_untracked(header->shortfalls[HOTLINE_SHORTFALL_NO_ALLOCATIONS], collector);
    if (header->shortfalls[HOTLINE_SHORTFALL_PROGRAM_NOT_ENTERED])
        hotline_collector_advise(
            collector,
            sampled_outside ? "the kernel sampled those that ran long enough to be found" : NULL,
            "programs that the agent cannot enter (such as static, setuid or most Go programs) and "
            "did not sample: %u, the first being %.*s",
            header->shortfalls[HOTLINE_SHORTFALL_PROGRAM_NOT_ENTERED],
            (int)sizeof header->first_not_entered, header->first_not_entered);
    if (!inbox->heard_from_agent)
        hotline_collector_note(collector, "the agent never started in the program");
    if (inbox->saw_corruption)
        hotline_collector_note(collector,
                               "the program overwrote the agent's rings, so samples are missing");
}

/* The scheduler can hand a thread the processor just after a tick and take it back before the next,
 * again and again. A sample then stands for much more time than the user asked for. */
static void note_sparse_ticks(const struct agent_source *source, uint32_t event,
                              struct hotline_collector *collector)
{
    struct timespec tick = {0};
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    const uint64_t interval_ns =
        HOTLINE_MAX(source->plan->attrs[event].sample_period, hotline_timespec_ns(tick));
    const struct hotline_totals_record *totals = hotline_collector_totals(collector, event);
    const uint64_t due = totals->counted_value / interval_ns,
                   fired = totals->samples + totals->lost_samples;
    if (due >= FEWEST_TICKS_TO_JUDGE && fired < due / 2 &&
        !source->inbox.channel.header->shortfalls[HOTLINE_SHORTFALL_PROGRAM_NOT_ENTERED])
        hotline_collector_explain(collector,
                                  "ticks miss programs as they start, and on a busy machine "
                                  "threads that run between them",
                                  "only %" PRIu64 " of about %" PRIu64
                                  " timer ticks gave a sample, so the shares are rough",
                                  fired, due);
}

static void account(struct hotline_source *base, struct hotline_collector *collector, bool finished)
{
    struct agent_source *source = self(base);
    const struct hotline_channel_header *header = hotline_inbox_accounts(&source->inbox);
    for (uint32_t i = 0; i < source->plan->events.count; i++) {
        uint64_t counted = 0;
        if (source->count_fds[i] >= 0 && read(source->count_fds[i], &counted, sizeof counted) < 0)
            counted = 0;
        if (source->plan->events.items[i].method == HOTLINE_METHOD_TIMER)
            counted = read_times(source);
        source->lost_samples[i] =
            HOTLINE_MAX(source->lost_samples[i], (uint64_t)header->lost_samples[i]);
        hotline_collector_account(collector, i, counted,
                                  source->lost_samples[i] + source->unseen.lost_samples[i]);
        if (finished && source->plan->events.items[i].method == HOTLINE_METHOD_TIMER)
            note_sparse_ticks(source, i, collector);
        hotline_collector_totals(collector, i)->throttles = header->throttles[i];
        if (source->plan->events.items[i].method == HOTLINE_METHOD_HARDWARE)
            hotline_collector_scale(collector, i, header->enabled_ns[i], header->running_ns[i]);
    }
    if (source->changes)
        source->changes->operations->account(source->changes, collector, finished);
    if (!finished)
        return;
    for (size_t i = 0; i < HOTLINE_BURST_TOTALS; i++)
        base->burst_totals[i] = header->burst_totals[i];
    hotline_bursts_note(source->plan, base->burst_totals,
                        reaped_usage().preemptions - source->earlier.preemptions, collector);
    note_shortfalls(&source->inbox, header, source->unseen.sampled_untouched, collector);
}

static void account_for_allocations(struct hotline_source *base,
                                    struct hotline_collector *collector, bool finished)
{
    const struct hotline_channel_header *header = hotline_inbox_accounts(&self(base)->inbox);
    if (finished)
        note_untracked(header->shortfalls[HOTLINE_SHORTFALL_NO_ALLOCATIONS], collector);
}

/* A child has the channel from its fork on, but announces itself only once it runs. */
static bool has_processes(struct hotline_source *source)
{
    return hotline_segment_users(self(source)->segment) > self(source)->own_attachments;
}

static void stop(struct hotline_source *base)
{
    self(base)->inbox.channel.header->closed = true;
}

static void destroy(struct hotline_source *base)
{
    struct agent_source *source = self(base);
    if (source->changes)
        source->changes->operations->destroy(source->changes);
    hotline_probe_fini(&source->inbox.probe);
    if (source->inbox.channel.header)
        shmdt(source->inbox.channel.header);
    for (size_t i = 0; i < HOTLINE_MAX_EVENTS; i++)
        if (source->count_fds[i] >= 0)
            close(source->count_fds[i]);
    if (source->library_fd >= 0)
        close(source->library_fd);
    hotline_unseen_threads_fini(&source->unseen);
    hotline_process_times_fini(&source->times);
    free(source->base.environment);
    free(source->preload);
    free(source);
}

struct hotline_source *hotline_agent_source_create(const struct hotline_plan *plan,
                                                   const char *library, struct hotline_error *error)
{
    static const struct hotline_source_operations operations = {.follow = follow,
                                                                .wait = wait_for_data,
                                                                .wake = wake,
                                                                .drain = drain,
                                                                .account = account,
                                                                .has_processes = has_processes,
                                                                .stop = stop,
                                                                .destroy = destroy};
    static const struct hotline_source_operations only_allocations = {
        .drain = drain_inbox, .account = account_for_allocations, .stop = stop, .destroy = destroy};
    const bool samples = plan->source == HOTLINE_SOURCE_AGENT;
    struct agent_source *source = calloc(1, sizeof *source);
    if (!source) {
        hotline_fail_memory(error);
        return NULL;
    }
    source->base = (struct hotline_source){samples ? &operations : &only_allocations,
                                           .system = hotline_live_system()};
    source->inbox.ignores_changes = !samples;
    source->plan = plan;
    hotline_unseen_threads_init(&source->unseen, plan);
    source->library_fd = -1;
    for (size_t i = 0; i < HOTLINE_MAX_EVENTS; i++)
        source->count_fds[i] = -1;
    if (name_library(source, library, error) && create_channel(source, error) &&
        build_environment(source, error))
        return &source->base;
    destroy(&source->base);
    return NULL;
}
