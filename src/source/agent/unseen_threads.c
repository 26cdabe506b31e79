#include "source/agent/unseen_threads.h"

#include "base/clock.h"
#include "event/attr_flags.h"
#include "event/open.h"
#include "source/live.h"
#include "source/perf_records.h"
#include "source/procfs.h"

#include <stdlib.h>
#include <sys/stat.h>

#define RING_BYTES ((size_t)64 << 10)
#define STACK_RING_BYTES ((size_t)512 << 10)
/* Of a folder in /proc/PID/task, besides one for each thread. */
#define FOLDER_LINKS 2

void hotline_unseen_threads_init(struct hotline_unseen_threads *unseen,
                                 const struct hotline_plan *plan)
{
    *unseen = (struct hotline_unseen_threads){.plan = plan};
    for (uint32_t i = 0; i < plan->events.count; i++) {
        struct perf_event_attr *attr = &unseen->attrs[i];
        *attr = plan->attrs[i];
        attr->sample_type |= PERF_SAMPLE_TID;
        if (plan->unwinder) {
            attr->sample_type |=
                PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
            attr->sample_regs_user = HOTLINE_PERF_STACK_REGS;
            attr->sample_stack_user = plan->stack_bytes;
        } else if (plan->events.items[i].scope == HOTLINE_SCOPE_USER_AND_KERNEL) {
            hotline_sample_register(attr, HOTLINE_PERF_REG_IP);
        }
    }
}

static void close_rings(struct hotline_unseen_thread *thread)
{
    for (size_t i = 0; i < HOTLINE_MAX_EVENTS; i++)
        hotline_perf_ring_unmap(&thread->rings[i]);
}

void hotline_unseen_threads_fini(struct hotline_unseen_threads *unseen)
{
    for (size_t i = 0; i < unseen->threads.count; i++)
        close_rings(&unseen->threads.items[i]);
    free(unseen->threads.items);
    hotline_untouched_fini(&unseen->untouched);
}

/* With no signal involved, the kernel's time can be sampled too, if this user may. */
static void open_ring(struct hotline_unseen_threads *unseen, uint32_t event,
                      struct hotline_unseen_thread *thread)
{
    struct perf_event_attr attr = unseen->attrs[event];
    /* Nobody would report the next program's mappings. */
    hotline_attr_set(&attr, HOTLINE_ATTR_REMOVE_ON_EXEC, thread->is_untouched);
    struct perf_event_attr narrow = attr;
    attr.exclude_kernel = unseen->plan->events.items[event].scope == HOTLINE_SCOPE_USER;
    int fd = hotline_perf_open(&attr, thread->tid, HOTLINE_ANY_CPU, HOTLINE_NO_GROUP);
    if (fd < 0)
        fd = hotline_perf_open(&narrow, thread->tid, HOTLINE_ANY_CPU, HOTLINE_NO_GROUP);
    if (fd < 0)
        return;
    unseen->sampled_untouched |= thread->is_untouched;
    hotline_perf_ring_map(&thread->rings[event], fd,
                          unseen->plan->unwinder ? STACK_RING_BYTES : RING_BYTES);
    close(fd);
}

static size_t count_taken(const struct hotline_unseen_threads *unseen, pid_t pid, pid_t tid)
{
    size_t count = 0;
    for (size_t i = 0; i < unseen->threads.count; i++)
        count +=
            unseen->threads.items[i].pid == pid && (!tid || unseen->threads.items[i].tid == tid);
    return count;
}

static bool has_unseen_threads(const struct hotline_unseen_threads *unseen,
                               const struct hotline_inbox *inbox, pid_t pid)
{
    char path[64];
    struct stat status;
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    /* The first thread is always the agent's. */
    return stat(path, &status) == 0 && status.st_nlink > FOLDER_LINKS + 1 &&
           status.st_nlink >
               FOLDER_LINKS + hotline_inbox_count_threads(inbox, pid) + count_taken(unseen, pid, 0);
}

static void take_threads(struct hotline_unseen_threads *unseen, const struct hotline_inbox *inbox,
                         pid_t pid, bool is_untouched)
{
    hotline_tid_array tids = {0};
    hotline_list_threads(pid, &tids, NULL);
    for (size_t i = 0; i < tids.count; i++) {
        const struct hotline_unseen_thread thread = {
            .pid = pid, .tid = tids.items[i], .is_untouched = is_untouched};
        if ((!is_untouched && (thread.tid == pid || hotline_inbox_has_thread(inbox, thread.tid))) ||
            count_taken(unseen, pid, thread.tid) || !HOTLINE_ARRAY_APPEND(&unseen->threads, thread))
            continue;
        for (uint32_t event = 0; event < unseen->plan->events.count; event++)
            if (!unseen->plan->uses[event].is_derived)
                open_ring(unseen, event, &unseen->threads.items[unseen->threads.count - 1]);
    }
    free(tids.items);
}

/* Returns whether to keep the thread. */
static bool drain_thread(struct hotline_unseen_threads *unseen, const struct hotline_inbox *inbox,
                         struct hotline_unseen_thread *thread, struct hotline_collector *collector)
{
    /* It was found as it started, and the agent has its samples. */
    if (!thread->is_untouched && hotline_inbox_has_thread(inbox, thread->tid))
        return false;
    const bool is_alive = tgkill(thread->pid, thread->tid, 0) == 0;
    if (!thread->is_named)
        thread->is_named = hotline_observe_thread(thread->pid, thread->tid, collector);
    for (uint32_t event = 0; event < unseen->plan->events.count; event++)
        if (thread->rings[event].control)
            unseen->lost_samples[event] += hotline_perf_drain_samples(
                &thread->rings[event], &unseen->attrs[event], event, 0, collector);
    if (!is_alive && thread->is_named && !inbox->ignores_changes)
        hotline_observe_exit(thread->pid, thread->tid, collector);
    const struct hotline_untouched_process *process =
        hotline_untouched_find(&unseen->untouched, thread->pid);
    return is_alive && !(process && process->is_new);
}

void hotline_unseen_threads_drain(struct hotline_unseen_threads *unseen,
                                  const struct hotline_inbox *inbox,
                                  struct hotline_collector *collector)
{
    /* Look-ahead's counts are scaled by the samples that could have had a burst. */
    if (unseen->plan->use_timers || unseen->plan->bursts.use)
        return;
    hotline_untouched_update(
        &unseen->untouched,
        inbox->channel.header->shortfalls[HOTLINE_SHORTFALL_PROGRAM_NOT_ENTERED]);
    size_t kept = 0;
    for (size_t i = 0; i < unseen->threads.count; i++) {
        struct hotline_unseen_thread *thread = &unseen->threads.items[i];
        if (drain_thread(unseen, inbox, thread, collector))
            unseen->threads.items[kept++] = *thread;
        else
            close_rings(thread);
    }
    unseen->threads.count = kept;
    for (size_t i = 0; i < unseen->untouched.processes.count; i++) {
        const struct hotline_untouched_process *process = &unseen->untouched.processes.items[i];
        /* Its birth would be too early: samples of its earlier program would lose their names. */
        if (process->is_new && !inbox->ignores_changes)
            hotline_observe_process(process->pid, hotline_now_ns(), collector);
        take_threads(unseen, inbox, process->pid, true);
    }
    size_t index = 0;
    for (pid_t pid; (pid = hotline_inbox_next_process(inbox, &index));)
        if (has_unseen_threads(unseen, inbox, pid))
            take_threads(unseen, inbox, pid, false);
}
