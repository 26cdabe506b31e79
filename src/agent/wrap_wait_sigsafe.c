/* The calls with which a periodic thread usually waits for its next turn. They only give the fine
 * timer a chance to begin again, as no tick may ever find such a thread running. */
#include "agent/fine_timer.h"
#include "agent/libc.h"

#define DEFINE_WAIT(type, name, parameters, arguments) \
    HOTLINE_EXPORT type name parameters                \
    {                                                  \
        hotline_fine_timer_retry();                    \
        return hotline_libc()->name arguments;         \
    }

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): they are lists. */
DEFINE_WAIT(int, clock_nanosleep,
            (clockid_t clock, int flags, const struct timespec *time, struct timespec *left),
            (clock, flags, time, left))
DEFINE_WAIT(int, nanosleep, (const struct timespec *time, struct timespec *left), (time, left))
DEFINE_WAIT(int, usleep, (useconds_t time_us), (time_us))
DEFINE_WAIT(int, pause, (void), ())
DEFINE_WAIT(int, poll, (struct pollfd *fds, nfds_t count, int timeout_ms), (fds, count, timeout_ms))
DEFINE_WAIT(int, select,
            (int count, fd_set *readable, fd_set *writable, fd_set *exceptional,
             struct timeval *timeout),
            (count, readable, writable, exceptional, timeout))
DEFINE_WAIT(int, epoll_wait, (int fd, struct epoll_event *events, int most, int timeout_ms),
            (fd, events, most, timeout_ms))
DEFINE_WAIT(ssize_t, read, (int fd, void *buffer, size_t size), (fd, buffer, size))
DEFINE_WAIT(int, sem_wait, (sem_t *semaphore), (semaphore))
DEFINE_WAIT(int, sem_timedwait, (sem_t *semaphore, const struct timespec *time), (semaphore, time))
/* A program that looks for it in a C library that lacks it must not find ours. */
#if __GLIBC_PREREQ(2, 30)
DEFINE_WAIT(int, pthread_cond_clockwait,
            (pthread_cond_t *condition, pthread_mutex_t *mutex, clockid_t clock,
             const struct timespec *time),
            (condition, mutex, clock, time))
#endif
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */
