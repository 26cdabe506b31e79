#include "agent/fork_gate.h"

#include "base/clock.h"
#include "overflow/sigsafe.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>

#define CLOSED (-1)
#define PATIENCE_NS HOTLINE_NS_PER_SECOND
#define NAP_NS 50000

static _Atomic int threads_inside; /* or CLOSED */
static HOTLINE_THREAD_LOCAL bool closed_by_caller;

static void nap(void)
{
    const int saved_errno = errno;
    syscall(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &(struct timespec){.tv_nsec = NAP_NS}, NULL);
    errno = saved_errno;
}

void hotline_fork_gate_enter(void)
{
    while (!closed_by_caller) {
        int count = threads_inside;
        if (count == CLOSED)
            nap();
        else if (atomic_compare_exchange_weak(&threads_inside, &count, count + 1))
            return;
    }
}

void hotline_fork_gate_leave(void)
{
    /* The count is already 0 in a child that was forked from inside. */
    int count = threads_inside;
    while (count > 0 && !atomic_compare_exchange_weak(&threads_inside, &count, count - 1))
        ;
}

void hotline_fork_gate_close(void)
{
    for (const uint64_t limit_ns = hotline_now_ns() + PATIENCE_NS;; nap()) {
        closed_by_caller = atomic_compare_exchange_strong(&threads_inside, &(int){0}, CLOSED);
        if (closed_by_caller || hotline_now_ns() >= limit_ns)
            return;
    }
}

void hotline_fork_gate_open_in_parent(void)
{
    if (closed_by_caller)
        threads_inside = 0;
    closed_by_caller = false;
}

void hotline_fork_gate_open_in_child(void)
{
    threads_inside = 0;
    closed_by_caller = false;
}
