/* A clock that may sample only user mode drops its ticks in the kernel. They are not all that the
 * samples lack: there are also unfinished periods, and ticks skipped while a hypervisor had the
 * CPU. So a running thread's kernel time is taken from the kernel's own account in /proc. That is
 * gone when the thread ends, and its exact count settles the rest: whole periods without a sample
 * were in the kernel, less the share that was stolen from this machine.
 *
 * The count arrives just after the thread's exit, which is therefore held back until then. The
 * kernel also reports an exit when it takes the events from a process that gains privileges. Such
 * a process is followed in /proc. */
#include "source/kernel/thread_times.h"

#include "base/clock.h"

#include <stdlib.h>
#include <string.h>

#define POLL_INTERVAL_NS (40 * HOTLINE_NS_PER_MS)
/* With many threads, polling waits for this many times as long as it took. */
#define PAUSE_FACTOR 200
#define HASTENED_THREADS 256
/* A count that has not come by then was lost, or never asked for. */
#define COUNT_PATIENCE_NS (100 * HOTLINE_NS_PER_MS)

struct thread_time {
    uint32_t pid;
    uint32_t tid;
    uint32_t siblings; /* of a process's first thread: how many others run */
    uint64_t cpus;     /* a bit for each on which it was sampled, modulo 64 */
    uint64_t born_ns;
    uint64_t sampled_ns;
    uint64_t kernel_ns;  /* given to it so far */
    uint64_t reading_ns; /* what /proc said last */
    uint64_t polled_ns;  /* when that was, or else its birth */
    uint64_t sampled_before_poll_ns;
    uint64_t exit_ns;
    uint64_t exec_ns; /* of an exec that is held back */
    struct hotline_task_name exec_name;
    bool is_before_exec; /* the command itself, which has yet to begin */
    bool is_detached;
};

static uint64_t excess(uint64_t total, uint64_t part)
{
    return total - HOTLINE_MIN(total, part);
}

static struct hotline_thread_times *self(struct hotline_observer *observer)
{
    return (struct hotline_thread_times *)observer;
}

static struct thread_time *thread_of(struct hotline_thread_times *times, uint32_t pid, uint32_t tid,
                                     uint64_t time_ns)
{
    struct thread_time *thread = hotline_map_get(&times->threads, tid);
    if (thread)
        return thread;
    thread = malloc(sizeof *thread);
    if (!thread || !hotline_map_put(&times->threads, tid, thread)) {
        free(thread);
        return NULL;
    }
    *thread =
        (struct thread_time){.pid = pid, .tid = tid, .born_ns = time_ns, .polled_ns = time_ns};
    struct thread_time *first = hotline_map_get(&times->threads, pid);
    if (first && first != thread)
        first->siblings++;
    return thread;
}

/* Spreads it over the time since the last poll. What is left at an exit is of the whole life. */
static void give(const struct hotline_thread_times *times, struct hotline_collector *collector,
                 const struct thread_time *thread, uint64_t until_ns, uint64_t value,
                 bool in_kernel)
{
    if (times->short_threads)
        value = hotline_short_threads_weigh(times->short_threads, thread->tid, value);
    const struct hotline_unplaced_time unplaced = {until_ns,
                                                   value,
                                                   thread->pid,
                                                   thread->tid,
                                                   times->event,
                                                   in_kernel ? HOTLINE_STATE_KERNEL
                                                             : HOTLINE_STATE_UNKNOWN,
                                                   thread->exit_ns ? thread->born_ns : 0};
    if (times->event != HOTLINE_NO_CLOCK)
        hotline_collector_count_unplaced(collector, &unplaced, thread->polled_ns);
}

static uint64_t last_kernel_ns(const struct hotline_thread_times *times,
                               const struct thread_time *thread, uint64_t cpu_ns,
                               uint64_t period_ns, unsigned cpus_used)
{
    if (!times->misses_kernel || times->has_gaps || !period_ns)
        return 0;
    const uint64_t missing_ns = excess(cpu_ns, thread->sampled_ns + thread->kernel_ns);
    const uint64_t unfinished_ns = missing_ns % period_ns + (cpus_used - 1) * period_ns / 2;
    const uint64_t stolen_ns = (uint64_t)((double)cpu_ns * times->stolen_share);
    /* What was not kernel time at the last poll is none now, but for what /proc rounds off. */
    const uint64_t room_ns = excess(excess(thread->exit_ns, thread->polled_ns),
                                    thread->sampled_ns - thread->sampled_before_poll_ns) +
                             (thread->kernel_ns ? hotline_procfs_tick_ns() : 0);
    return HOTLINE_MIN(excess(missing_ns, unfinished_ns + stolen_ns), room_ns);
}

static void remember_name(struct hotline_thread_times *times, const struct hotline_task_name *name)
{
    for (size_t i = 0; i < HOTLINE_MIN(times->detached_count, HOTLINE_MOST_DETACHED_NAMES); i++)
        if (strcmp(times->detached_names[i].text, name->text) == 0)
            return;
    if (times->detached_count < HOTLINE_MOST_DETACHED_NAMES)
        times->detached_names[times->detached_count] = *name;
    times->detached_count++;
}

/* If another thread runs, it may be that one which has called exec and taken over the pid. */
static bool detach(struct hotline_thread_times *times, struct thread_time *thread, uint64_t cpu_ns)
{
    struct hotline_task_stat stat;
    if (!times->has_procfs || thread->tid != thread->pid || thread->siblings ||
        thread->is_detached || !hotline_read_process_stat(thread->pid, &stat) || stat.is_ending)
        return false;
    const uint64_t since_ns = excess(hotline_now_ns(), thread->exit_ns);
    const uint64_t own_ns = excess(stat.user_ns + stat.kernel_ns, since_ns);
    *thread = (struct thread_time){.pid = thread->pid,
                                   .tid = thread->tid,
                                   .reading_ns = HOTLINE_MAX(cpu_ns, own_ns) + stat.children_ns,
                                   .polled_ns = thread->exit_ns,
                                   .is_before_exec = thread->is_before_exec,
                                   .is_detached = true};
    return true;
}

/* Ends the thread. `cpu_ns` is 0 if its count is not known. */
static void settle(struct hotline_thread_times *times, struct hotline_collector *collector,
                   struct thread_time *thread, uint64_t cpu_ns)
{
    const unsigned cpus_used = (unsigned)__builtin_popcountll(thread->cpus) + !thread->cpus;
    const uint64_t period_ns =
        times->short_threads ? hotline_short_threads_period_ns(times->short_threads, thread->tid)
                             : 0;
    const uint64_t kernel_ns = last_kernel_ns(times, thread, cpu_ns, period_ns, cpus_used);
    give(times, collector, thread, thread->exit_ns, kernel_ns, true);
    if (!times->has_gaps)
        give(times, collector, thread, thread->exit_ns,
             excess(cpu_ns, thread->sampled_ns + thread->kernel_ns + kernel_ns), false);
    if (times->short_threads)
        hotline_short_threads_exit(times->short_threads, thread->tid, thread->exit_ns, cpu_ns,
                                   cpus_used);
    /* The command's thread stays, for the time that its exit takes. */
    if (thread->tid == times->command_pid)
        times->command_exit_ns = thread->is_detached ? 0 : thread->exit_ns;
    else
        hotline_collector_apply(collector, &(struct hotline_change){.kind = HOTLINE_CHANGE_EXIT,
                                                                    .time_ns = thread->exit_ns,
                                                                    .pid = thread->pid,
                                                                    .tid = thread->tid});
    if (detach(times, thread, cpu_ns))
        times->poll_ns = 0;
    else
        free(hotline_map_remove(&times->threads, thread->tid));
}

static void see_exit(struct hotline_thread_times *times, struct hotline_collector *collector,
                     struct thread_time *thread, uint64_t time_ns)
{
    struct thread_time *first = hotline_map_get(&times->threads, thread->pid);
    if (first && first != thread && first->siblings)
        first->siblings--;
    thread->exit_ns = time_ns;
    uint64_t cpu_ns = 0;
    if (!times->exit_counts.count ||
        hotline_exit_counts_read(&times->exit_counts, (pid_t)thread->tid, &cpu_ns))
        settle(times, collector, thread, cpu_ns);
}

/* An exec is reported before the old program's memory is freed, which is time of its call. So it is
 * held back until the process's next change, which is the new program's first mapping. */
static void release_exec(struct hotline_thread_times *times, struct hotline_collector *collector,
                         uint32_t pid)
{
    struct thread_time *first = hotline_map_get(&times->threads, pid);
    if (!first || !first->exec_ns)
        return;
    hotline_collector_apply(collector, &(struct hotline_change){.kind = HOTLINE_CHANGE_EXEC,
                                                                .time_ns = first->exec_ns,
                                                                .pid = pid,
                                                                .tid = pid,
                                                                .name = first->exec_name});
    first->exec_ns = 0;
}

static bool sees_change(struct hotline_observer *observer, struct hotline_collector *collector,
                        const struct hotline_change *change)
{
    struct hotline_thread_times *times = self(observer);
    release_exec(times, collector, change->pid);
    struct thread_time *thread = hotline_map_get(&times->threads, change->tid);
    if (change->kind == HOTLINE_CHANGE_COUNT) {
        if (thread && thread->exit_ns)
            settle(times, collector, thread, change->cpu_ns);
        return false;
    }
    if (change->kind == HOTLINE_CHANGE_EXIT && thread) {
        see_exit(times, collector, thread, change->time_ns);
        return false;
    }
    if (change->kind != HOTLINE_CHANGE_FORK && change->kind != HOTLINE_CHANGE_EXEC)
        return true;
    if (thread && (thread->exit_ns || thread->is_detached)) {
        thread->is_detached = true; /* the tid is another's now */
        settle(times, collector, thread, 0);
    }
    thread = thread_of(times, change->pid, change->tid, change->time_ns);
    if (change->kind == HOTLINE_CHANGE_FORK && times->short_threads)
        hotline_short_threads_fork(times->short_threads, change);
    if (!thread || change->kind == HOTLINE_CHANGE_FORK)
        return true;
    const bool is_first = thread->is_before_exec;
    thread->is_before_exec = false;
    if (is_first)
        return true; /* what went before is not of the recording */
    thread->exec_ns = change->time_ns;
    thread->exec_name = change->name;
    return false;
}

static bool keeps_sample(struct hotline_observer *observer, struct hotline_sample *sample)
{
    struct hotline_thread_times *times = self(observer);
    if (sample->event != times->event)
        return true;
    if (times->short_threads && !hotline_short_threads_keep(times->short_threads, sample))
        return false;
    struct thread_time *thread = thread_of(times, sample->pid, sample->tid, sample->time_ns);
    if (thread) {
        thread->sampled_ns += sample->weight;
        thread->cpus |= UINT64_C(1) << sample->cpu % 64;
    }
    if (times->short_threads)
        sample->weight =
            hotline_short_threads_weigh(times->short_threads, sample->tid, sample->weight);
    return sample->weight > 0;
}

/* How much a figure of /proc has grown. */
static uint64_t take_reading(struct thread_time *thread, uint64_t reading_ns)
{
    const uint64_t growth_ns = excess(reading_ns, thread->reading_ns);
    thread->reading_ns += growth_ns;
    return growth_ns;
}

/* False once it has ended. Its children lack the events too, and count when it has reaped them. */
static bool poll_detached(struct hotline_thread_times *times, struct hotline_collector *collector,
                          struct thread_time *thread, uint64_t time_ns)
{
    const bool has_new_name = hotline_has_command_line(thread->pid);
    struct hotline_task_stat stat;
    if (!hotline_read_process_stat(thread->pid, &stat))
        return false;
    const uint64_t cpu_ns = take_reading(thread, stat.user_ns + stat.kernel_ns + stat.children_ns);
    if (!times->is_on)
        return !stat.is_ending;
    hotline_collector_apply(collector, &(struct hotline_change){.kind = HOTLINE_CHANGE_NAME,
                                                                .time_ns = time_ns,
                                                                .pid = thread->pid,
                                                                .tid = thread->tid,
                                                                .name = stat.name});
    /* The command itself has a note of its own. */
    if (!thread->is_before_exec && has_new_name)
        remember_name(times, &stat.name);
    give(times, collector, thread, time_ns, cpu_ns, false);
    times->detached_ns += cpu_ns;
    thread->polled_ns = time_ns;
    return !stat.is_ending;
}

static void poll_kernel_time(struct hotline_thread_times *times,
                             struct hotline_collector *collector, struct thread_time *thread,
                             uint64_t time_ns)
{
    struct hotline_task_stat stat;
    if (!hotline_read_thread_stat(thread->pid, thread->tid, &stat))
        return;
    const uint64_t kernel_ns = take_reading(thread, stat.kernel_ns);
    if (times->is_on) {
        give(times, collector, thread, time_ns, kernel_ns, true);
        thread->kernel_ns += kernel_ns;
    }
    thread->polled_ns = time_ns;
    thread->sampled_before_poll_ns = thread->sampled_ns;
}

/* While time does not count, it only takes the readings, and needs no collector. */
static void poll_threads(struct hotline_thread_times *times, struct hotline_collector *collector,
                         uint64_t time_ns, bool is_last)
{
    HOTLINE_ARRAY(struct thread_time *) ended = {0};
    size_t position = 0;
    times->follows_detached = false;
    for (struct thread_time *thread; (thread = hotline_map_next(&times->threads, &position));) {
        times->follows_detached |= thread->is_detached;
        if (thread->is_detached && !poll_detached(times, collector, thread, time_ns))
            thread->exit_ns = time_ns;
        else if (!thread->is_detached && !thread->exit_ns && times->misses_kernel &&
                 times->has_procfs)
            poll_kernel_time(times, collector, thread, time_ns);
        if (collector && thread->exit_ns &&
            (is_last || thread->is_detached || thread->exit_ns + COUNT_PATIENCE_NS < time_ns))
            (void)HOTLINE_ARRAY_APPEND(&ended, thread);
    }
    for (size_t i = 0; i < ended.count; i++)
        settle(times, collector, ended.items[i], 0);
    free((void *)ended.items);
}

static void measure_steal(struct hotline_thread_times *times)
{
    struct hotline_machine_times now;
    if (!times->misses_kernel || !hotline_read_machine_times(&now))
        return;
    if (!times->machine_at_start.busy)
        times->machine_at_start = now;
    const uint64_t stolen = excess(now.stolen, times->machine_at_start.stolen);
    const uint64_t busy = excess(now.busy, times->machine_at_start.busy);
    times->stolen_share = stolen ? (double)stolen / (double)(stolen + busy) : 0;
}

static void has_advanced(struct hotline_observer *observer, struct hotline_collector *collector,
                         uint64_t until_ns)
{
    struct hotline_thread_times *times = self(observer);
    if (times->short_threads && times->is_on && !times->is_stopping)
        hotline_short_threads_adjust(times->short_threads);
    if (until_ns < times->poll_ns && !times->is_stopping)
        return;
    const uint64_t now_ns = hotline_now_ns(), cpu_ns = hotline_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    measure_steal(times);
    poll_threads(times, collector, HOTLINE_MIN(until_ns, now_ns), until_ns == UINT64_MAX);
    const uint64_t cost_ns = hotline_clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
    const uint64_t interval_ns = times->follows_detached ? 0
                                 : times->misses_kernel  ? POLL_INTERVAL_NS
                                                         : COUNT_PATIENCE_NS;
    times->poll_ns = now_ns + HOTLINE_MAX(interval_ns, cost_ns * PAUSE_FACTOR);
    times->is_on &= !times->is_stopping;
    times->is_stopping = false;
}

void hotline_thread_times_init(struct hotline_thread_times *times)
{
    *times = (struct hotline_thread_times){.observer = {keeps_sample, sees_change, has_advanced},
                                           .event = HOTLINE_NO_CLOCK,
                                           .has_procfs = hotline_procfs_has_our_pids()};
}

void hotline_thread_times_fini(struct hotline_thread_times *times)
{
    size_t position = 0;
    for (void *thread; (thread = hotline_map_next(&times->threads, &position));)
        free(thread);
    hotline_map_fini(&times->threads);
    hotline_exit_counts_fini(&times->exit_counts);
}

void hotline_thread_times_add(struct hotline_thread_times *times, pid_t pid, pid_t tid)
{
    struct thread_time *thread = thread_of(times, (uint32_t)pid, (uint32_t)tid, hotline_now_ns());
    if (thread)
        thread->is_before_exec = true;
}

void hotline_thread_times_resume(struct hotline_thread_times *times)
{
    times->is_on = times->is_stopping = false;
    measure_steal(times);
    poll_threads(times, NULL, hotline_now_ns(), false);
    times->is_on = true;
}

void hotline_thread_times_stop(struct hotline_thread_times *times)
{
    times->is_stopping = true;
    if (times->short_threads)
        hotline_short_threads_close(times->short_threads);
}

void hotline_thread_times_hasten(struct hotline_thread_times *times)
{
    if (times->threads.count <= HASTENED_THREADS)
        times->poll_ns = 0;
}

void hotline_thread_times_count_teardown(const struct hotline_thread_times *times,
                                         struct hotline_collector *collector, uint64_t uncounted_ns)
{
    const struct thread_time command = {
        .pid = times->command_pid, .tid = times->command_pid, .polled_ns = times->command_exit_ns};
    const uint64_t now_ns = hotline_now_ns();
    if (times->command_exit_ns)
        give(times, collector, &command, now_ns,
             HOTLINE_MIN(uncounted_ns, now_ns - times->command_exit_ns), true);
}

void hotline_thread_times_note(const struct hotline_thread_times *times,
                               struct hotline_collector *collector)
{
    char names[HOTLINE_MOST_DETACHED_NAMES * (sizeof *times->detached_names + sizeof ", ")] = "";
    for (size_t i = 0; i < HOTLINE_MIN(times->detached_count, HOTLINE_MOST_DETACHED_NAMES); i++)
        snprintf(names + strlen(names), sizeof names - strlen(names), "%s%s", i ? ", " : "",
                 times->detached_names[i].text);
    if (times->detached_count)
        hotline_collector_explain(
            collector,
            "the time of a program that is setuid, setgid, unreadable or has file capabilities is "
            "[unsampled]",
            "the kernel lets nobody sample %s%s", names,
            times->detached_count > HOTLINE_MOST_DETACHED_NAMES ? " and others" : "");
}
