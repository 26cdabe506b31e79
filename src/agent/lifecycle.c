/* How the agent starts in a new program, and carries on in the child of a fork. */
#include "agent/agent.h"
#include "agent/allocations.h"
#include "agent/bursts.h"
#include "agent/fine_timer.h"
#include "agent/fork_gate.h"
#include "agent/handlers.h"
#include "agent/imports.h"
#include "agent/libc.h"
#include "agent/modules.h"
#include "agent/shared_handler.h"
#include "agent/signals.h"
#include "agent/threads.h"
#include "base/clock.h"

#include <errno.h>
#include <gnu/libc-version.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>

/* Before this, libraries come with the program and are bound like it. */
static bool is_constructed;
static HOTLINE_THREAD_LOCAL bool blocked_before_fork;
static HOTLINE_THREAD_LOCAL uint64_t fork_ns;
static HOTLINE_THREAD_LOCAL const struct hotline_lookahead *paused_for_fork;

/* Once the recorder is gone its segment's ID may belong to someone else, hence the checks. */
static bool attach(const char *channel_entry)
{
    char *rest;
    const int segment = (int)strtol(channel_entry + strlen(HOTLINE_CHANNEL_PREFIX), &rest, 10);
    const pid_t recorder = *rest ? (pid_t)strtol(rest + 1, NULL, 10) : 0;
    struct shmid_ds status;
    if (shmctl(segment, IPC_STAT, &status) || status.shm_cpid != recorder ||
        status.shm_segsz < sizeof(struct hotline_channel_header))
        return false;
    struct hotline_channel_header *header = shmat(segment, NULL, 0);
    if ((intptr_t)header == -1)
        return false;
    if (header->magic != HOTLINE_CHANNEL_MAGIC || header->closed ||
        header->event_count > HOTLINE_MAX_EVENTS || header->stack_bytes > HOTLINE_MAX_STACK_BYTES) {
        shmdt(header);
        return false;
    }
    madvise(header, status.shm_segsz, MADV_DONTDUMP); /* see channel/segment.c */
    hotline_agent.channel = (struct hotline_channel){header, header->geometry, recorder};
    hotline_agent.event_count = header->event_count;
    hotline_agent.stack_bytes = header->stack_bytes;
    hotline_agent.bursts = header->bursts;
    hotline_agent.allocations = header->allocations;
    memcpy(hotline_agent.plans, header->plans, header->event_count * sizeof *header->plans);
    return true;
}

/* Called with the signal blocked. */
static bool begin_process(enum hotline_message_kind kind, uint64_t time_ns)
{
    const pid_t parent = hotline_agent.pid;
    const uint64_t pid_namespace = hotline_pid_namespace();
    const struct hotline_channel_header *header = hotline_agent.channel.header;
    hotline_agent.pid = getpid();
    hotline_agent.image_ns = time_ns;
    hotline_agent.slot = NULL;
    if (!header->closed && (pid_namespace ? pid_namespace == header->pid_namespace : getppid()))
        hotline_agent.slot =
            hotline_channel_claim(&hotline_agent.channel, hotline_agent.pid, time_ns);
    if (hotline_agent.slot)
        hotline_agent_announce(hotline_agent.slot, kind, time_ns, parent);
    else
        hotline_agent_fall_short(HOTLINE_SHORTFALL_THREAD_NOT_SAMPLED);
    if (kind == HOTLINE_MESSAGE_EXEC)
        hotline_modules_publish();
    return hotline_threads_adopt_caller();
}

/* Blocking also keeps a fast timer from restarting the fork of a large process for ever. */
static void before_fork(void)
{
    blocked_before_fork = hotline_signals_block(true);
    hotline_fork_gate_close();
    paused_for_fork = hotline_bursts_pause();
    fork_ns = hotline_now_ns();
}

static void after_fork(void)
{
    hotline_signals_restore_after(blocked_before_fork, (uintptr_t)hotline_libc()->fork);
}

static void in_parent(void)
{
    hotline_bursts_resume(paused_for_fork);
    hotline_fork_gate_open_in_parent();
    after_fork();
}

static void in_child(void)
{
    const int saved_errno = errno;
    hotline_held_fds_clear();
    if (paused_for_fork)
        paused_for_fork->forked();
    begin_process(HOTLINE_MESSAGE_FORK, fork_ns);
    hotline_fork_gate_open_in_child();
    after_fork();
    errno = saved_errno;
}

static void start(void)
{
    static bool tried;
    /* Without an environment the C library has not been initialised yet. */
    if (tried || !environ)
        return;
    tried = true;
    const int saved_errno = errno;
    hotline_libc();
    if (hotline_injection_extract(environ, &hotline_agent.injection) &&
        attach(hotline_agent.injection.channel_entry) && hotline_threads_init() &&
        pthread_atfork(before_fork, in_parent, in_child) == 0) {
        hotline_seems_blocked = hotline_signals_block(true);
        hotline_shared_handler_install(HOTLINE_AGENT_SIGNAL);
        hotline_agent.cancels_by_address = strverscmp(gnu_get_libc_version(), "2.41") >= 0;
        if (hotline_fine_timer_probe(hotline_handlers_adopt))
            hotline_shared_handler_install(SIGSYS);
        hotline_handlers_adopt();
        hotline_agent.loaded = true;
        begin_process(HOTLINE_MESSAGE_EXEC, hotline_now_ns());
        hotline_allocations_start();
        hotline_signals_block(false);
    }
    errno = saved_errno;
}

__attribute__((constructor)) static void construct(void)
{
    start();
    hotline_bursts_load();
    is_constructed = true;
}

__attribute__((destructor)) static void finish(void)
{
    hotline_threads_report_caller();
    hotline_allocations_wait_for_recorder();
}

/* glibc's start files make every library call this, if it exists, once it is mapped and before
 * its constructors run. Wrapping dlopen instead would change whose RUNPATH and $ORIGIN apply. */
HOTLINE_EXPORT void __gmon_start__(void);
void __gmon_start__(void)
{
    start();
    hotline_modules_publish();
    if (is_constructed && hotline_agent_is_recording())
        hotline_imports_rebind((uintptr_t)__builtin_return_address(0));
}
