#ifndef HOTLINE_BASE_CLOCK_H
#define HOTLINE_BASE_CLOCK_H

#include "base/quantity.h"

#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static inline uint64_t hotline_timespec_ns(struct timespec time)
{
    return (uint64_t)time.tv_sec * HOTLINE_NS_PER_SECOND + (uint64_t)time.tv_nsec;
}

static inline struct timespec hotline_ns_timespec(uint64_t ns)
{
    return (struct timespec){(time_t)(ns / HOTLINE_NS_PER_SECOND),
                             (long)(ns % HOTLINE_NS_PER_SECOND)};
}

/* Asks the kernel itself: these times are compared with its own, and a program may have replaced
 * clock_gettime. Safe in a signal handler. 0 if the clock does not exist. */
static inline uint64_t hotline_clock_ns(clockid_t clock)
{
    struct timespec now = {0};
    syscall(SYS_clock_gettime, clock, &now);
    return hotline_timespec_ns(now);
}

/* The kernel's encoding of CPU clocks, which pthread_getcpuclockid also uses. */
enum hotline_thread_clock_kind {
    HOTLINE_THREAD_CLOCK_USER_AND_KERNEL = 4,
    HOTLINE_THREAD_CLOCK_USER = 5,
    HOTLINE_THREAD_CLOCK_SCHEDULER = 6,
};

static inline clockid_t hotline_thread_clock(pid_t tid, enum hotline_thread_clock_kind kind)
{
    return (clockid_t)(~(unsigned)tid << 3 | kind);
}

/* The clock of all samples. */
static inline uint64_t hotline_now_ns(void)
{
    return hotline_clock_ns(CLOCK_MONOTONIC);
}

#endif
