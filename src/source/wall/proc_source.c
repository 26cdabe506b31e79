/* Wall time where perf events are denied: finds a program's threads and children in /proc, and
 * polls each. Nothing runs inside the program. /proc shows no registers of a running thread, so its
 * running time has a state but no place. */
#include "source/source.h"

#include "base/clock.h"
#include "base/descriptor.h"
#include "collect/accounts.h"
#include "event/open.h"
#include "source/live.h"
#include "source/wall/pace.h"
#include "source/wall/polled_thread.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/eventfd.h>

/* A thread that has not run for this many periods is idle. */
#define IDLE_PERIODS 32
/* In each period, at most so many busy threads and one idle one are polled. */
#define BUSY_POLLS 2
#define IDLE_INTERVAL_PERIODS 4
/* While all are idle, they are polled in batches of this many. */
#define IDLE_BATCH 32
/* Searching for new threads waits for this many times as long as it took. */
#define PAUSE_FACTOR 100
#define LONGEST_WAIT_NS (50 * HOTLINE_NS_PER_MS)

struct followed_thread {
    struct hotline_polled_thread life;
    uint64_t due_ns;
};

struct proc_source {
    struct hotline_source base;
    struct hotline_observer observer;
    const struct hotline_plan *plan;
    struct hotline_polling polling;
    HOTLINE_ARRAY(struct followed_thread) threads;
    struct hotline_map tids; /* the same, as a set */
    uint64_t born_after_ns;  /* older processes are not ours; by the clock of their births */
    uint64_t on_ns;          /* since when time counts; 0 while it does not */
    uint64_t searched_ns;
    uint64_t search_due_ns;
    uint64_t due_ns;
    size_t busy_count;
    int wake_fd;
    bool should_flush;
    bool is_stopping;
};

static struct proc_source *self(struct hotline_source *source)
{
    return (struct proc_source *)source;
}

static bool add_thread(struct proc_source *source, pid_t pid, pid_t tid, bool is_newborn)
{
    struct followed_thread thread = {.life.files = {.pid = (uint32_t)pid, .tid = (uint32_t)tid}};
    const uint64_t now_ns = hotline_now_ns();
    if (hotline_map_get(&source->tids, (uint64_t)tid) ||
        !(is_newborn ? hotline_polled_thread_begin_at_birth(&thread.life, source->on_ns, now_ns)
                     : hotline_polled_thread_begin(&thread.life, now_ns)) ||
        !HOTLINE_ARRAY_APPEND(&source->threads, thread))
        return false;
    hotline_map_put(&source->tids, (uint64_t)tid, source);
    return true;
}

static void add_threads(struct proc_source *source, pid_t pid, bool are_newborn)
{
    hotline_tid_array tids = {0};
    hotline_list_threads(pid, &tids, NULL);
    for (size_t i = 0; i < tids.count; i++)
        add_thread(source, pid, tids.items[i], are_newborn);
    free(tids.items);
}

static void add_child(struct proc_source *source, pid_t pid, bool is_newborn)
{
    struct hotline_task_stat stat;
    if (hotline_map_get(&source->tids, (uint64_t)pid) ||
        !hotline_read_process_stat((uint32_t)pid, &stat) || stat.start_ns < source->born_after_ns ||
        !add_thread(source, pid, pid, is_newborn))
        return;
    /* The pid may have been another's. */
    if (source->polling.collector)
        hotline_collector_apply(source->polling.collector,
                                &(struct hotline_change){HOTLINE_CHANGE_EXEC, source->searched_ns,
                                                         (uint32_t)pid, (uint32_t)pid,
                                                         .name = stat.name});
}

/* Only a thread that has run can have started anything. Those that are found are searched too. */
static void search(struct proc_source *source, bool are_newborn)
{
    const uint64_t now_ns = hotline_now_ns(), cpu_ns = hotline_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    struct hotline_map listed = {0};
    hotline_tid_array children = {0};
    for (size_t i = 0; i < source->threads.count; i++) {
        const struct hotline_polled_thread *life = &source->threads.items[i].life;
        const pid_t pid = (pid_t)life->files.pid, tid = (pid_t)life->files.tid;
        if (source->on_ns && life->changed_ns < source->searched_ns)
            continue;
        if (!hotline_map_get(&listed, (uint64_t)pid) &&
            hotline_map_put(&listed, (uint64_t)pid, source))
            add_threads(source, pid, are_newborn);
        children.count = 0;
        hotline_append_children(pid, tid, &children);
        for (size_t j = 0; j < children.count; j++)
            add_child(source, children.items[j], are_newborn);
    }
    hotline_map_fini(&listed);
    free(children.items);
    source->searched_ns = now_ns;
    source->search_due_ns =
        now_ns + (hotline_clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns) * PAUSE_FACTOR;
}

static void remove_thread(struct proc_source *source, size_t index, uint64_t now_ns)
{
    struct hotline_thread_files *files = &source->threads.items[index].life.files;
    if (source->polling.collector)
        hotline_collector_apply(
            source->polling.collector,
            &(struct hotline_change){HOTLINE_CHANGE_EXIT, now_ns, files->pid, .tid = files->tid});
    /* The end of its first thread is mostly the end of a process. */
    for (size_t i = 0; files->tid == files->pid && i < source->threads.count; i++)
        if (source->threads.items[i].life.files.pid == files->pid)
            source->threads.items[i].due_ns = 0;
    hotline_map_remove(&source->tids, files->tid);
    hotline_thread_files_fini(files);
    source->threads.items[index] = source->threads.items[--source->threads.count];
}

static bool is_busy(const struct proc_source *source, const struct hotline_polled_thread *life)
{
    return (life->polled_ns - life->changed_ns) / IDLE_PERIODS <
           source->plan->attrs[0].sample_period;
}

static uint64_t interval_ns(const struct proc_source *source,
                            const struct hotline_polled_thread *life)
{
    const uint64_t periods = is_busy(source, life)
                                 ? HOTLINE_MAX(source->busy_count / BUSY_POLLS, 1)
                                 : HOTLINE_MAX(source->threads.count, IDLE_INTERVAL_PERIODS);
    return periods * source->plan->attrs[0].sample_period;
}

static void poll_threads(struct proc_source *source, uint64_t now_ns)
{
    const uint64_t period_ns = source->plan->attrs[0].sample_period;
    size_t busy_count = 0;
    for (size_t i = 0; i < source->threads.count;) {
        struct followed_thread *thread = &source->threads.items[i];
        /* Rounds come at random, so one that is nearly due takes this one. */
        if (thread->due_ns <= now_ns + period_ns || source->is_stopping) {
            const bool is_last =
                source->is_stopping || !hotline_map_get(&source->tids, thread->life.files.pid);
            if (!hotline_polled_thread_poll(&thread->life, &source->polling, hotline_now_ns(),
                                            is_last)) {
                remove_thread(source, i, now_ns);
                continue;
            }
            thread->due_ns = now_ns + interval_ns(source, &thread->life);
        }
        if (source->should_flush || source->is_stopping)
            hotline_polled_thread_flush(&thread->life, &source->polling,
                                        source->is_stopping ? thread->life.polled_ns : now_ns);
        busy_count += is_busy(source, &thread->life);
        i++;
    }
    const uint64_t idle_periods = HOTLINE_MAX(
        HOTLINE_MIN(source->threads.count / IDLE_BATCH, IDLE_BATCH), IDLE_INTERVAL_PERIODS);
    source->busy_count = busy_count;
    source->due_ns =
        now_ns + hotline_pace_jitter(period_ns * (busy_count ? 1 : idle_periods), now_ns);
}

static void account_for_cpu_time(struct proc_source *source, struct hotline_collector *collector)
{
    hotline_collector_account(collector, 0,
                              HOTLINE_MAX(source->polling.cpu_ns, source->base.command_cpu_ns), 0);
}

/* While time does not count, it only keeps track of who is ours. */
static void has_advanced(struct hotline_observer *observer, struct hotline_collector *collector,
                         uint64_t until_ns)
{
    struct proc_source *source =
        (struct proc_source *)((char *)observer - offsetof(struct proc_source, observer));
    const uint64_t now_ns = HOTLINE_MIN(until_ns, hotline_now_ns());
    source->polling.collector = collector;
    if (now_ns >= source->search_due_ns)
        search(source, source->on_ns != 0);
    if (!source->on_ns)
        return;
    poll_threads(source, now_ns);
    account_for_cpu_time(source, collector);
    source->on_ns = source->is_stopping ? 0 : source->on_ns;
    source->should_flush = false;
}

static bool keeps_sample(struct hotline_observer *observer, struct hotline_sample *sample)
{
    (void)observer, (void)sample;
    return true;
}

static bool sees_change(struct hotline_observer *observer, struct hotline_collector *collector,
                        const struct hotline_change *change)
{
    (void)observer, (void)collector, (void)change;
    return true;
}

static void resume(struct hotline_source *base)
{
    struct proc_source *source = self(base);
    search(source, false);
    source->on_ns = hotline_now_ns();
    for (size_t i = source->threads.count; i--;)
        if (!hotline_polled_thread_begin(&source->threads.items[i].life, hotline_now_ns()))
            remove_thread(source, i, source->on_ns);
}

static bool attach(struct hotline_source *base, pid_t pid, struct hotline_error *error)
{
    struct proc_source *source = self(base);
    const uint64_t now_ns = hotline_clock_ns(CLOCK_BOOTTIME);
    source->born_after_ns = now_ns - now_ns % hotline_procfs_tick_ns();
    if (hotline_procfs_has_our_pids())
        add_threads(source, pid, false);
    return source->threads.count ||
           hotline_fail(error, HOTLINE_ERROR_DENIED,
                        "--wall needs perf events or /proc/%d/schedstat, and has neither: mount "
                        "/proc for this PID namespace, or mend this: %s",
                        pid, hotline_open_failure_cause(&source->plan->denial));
}

static bool follow(struct hotline_source *base, pid_t pid, struct hotline_error *error)
{
    if (!attach(base, pid, error))
        return false;
    if (!self(base)->plan->is_delayed)
        resume(base);
    self(base)->search_due_ns = 0;
    return true;
}

static void wait_for_round(struct hotline_source *base)
{
    struct proc_source *source = self(base);
    const uint64_t now_ns = hotline_now_ns();
    const struct timespec patience = hotline_source_patience(
        base, source->on_ns ? HOTLINE_MIN(hotline_excess(source->due_ns, now_ns), LONGEST_WAIT_NS)
                            : LONGEST_WAIT_NS);
    eventfd_t wakes;
    if (ppoll(&(struct pollfd){source->wake_fd, POLLIN, 0}, 1, &patience, NULL) > 0)
        eventfd_read(source->wake_fd, &wakes);
}

static void wake(struct hotline_source *base)
{
    eventfd_write(self(base)->wake_fd, 1);
}

static void drain(struct hotline_source *base, struct hotline_collector *collector)
{
    hotline_collector_set_observer(collector, &self(base)->observer);
}

static void account(struct hotline_source *base, struct hotline_collector *collector, bool finished)
{
    struct proc_source *source = self(base);
    account_for_cpu_time(source, collector);
    source->should_flush = true;
    if (!finished)
        return;
    hotline_collector_note(collector,
                           "read from /proc, so only waits have lines, and threads that live for a "
                           "few milliseconds may be missed (%s)",
                           hotline_open_failure_cause(&source->plan->denial));
    hotline_wait_reader_note(&source->polling.reader, collector);
}

static void stop(struct hotline_source *base)
{
    self(base)->is_stopping = true;
}

static void destroy(struct hotline_source *base)
{
    struct proc_source *source = self(base);
    for (size_t i = 0; i < source->threads.count; i++)
        hotline_thread_files_fini(&source->threads.items[i].life.files);
    free(source->threads.items);
    hotline_map_fini(&source->tids);
    hotline_wait_reader_fini(&source->polling.reader);
    close(source->wake_fd);
    free(source);
}

struct hotline_source *hotline_proc_source_create(const struct hotline_plan *plan,
                                                  struct hotline_error *error)
{
    static const struct hotline_source_operations operations = {.follow = follow,
                                                                .attach = attach,
                                                                .resume = resume,
                                                                .wait = wait_for_round,
                                                                .wake = wake,
                                                                .drain = drain,
                                                                .account = account,
                                                                .stop = stop,
                                                                .destroy = destroy};
    struct proc_source *source = calloc(1, sizeof *source);
    if (!source ||
        (source->wake_fd = hotline_fd_lift(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK))) < 0) {
        hotline_fail_errno(error, "cannot set up the reading of /proc");
        free(source);
        return NULL;
    }
    source->base =
        (struct hotline_source){&operations, hotline_live_system(), .environment = environ};
    source->observer = (struct hotline_observer){keeps_sample, sees_change, has_advanced};
    source->plan = plan;
    source->polling.reader.stack_bytes = plan->wait_stack_bytes;
    return &source->base;
}
