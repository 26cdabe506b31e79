/* Opening events, and saying why it failed. */
#ifndef HOTLINE_EVENT_OPEN_H
#define HOTLINE_EVENT_OPEN_H

#include "event/formula.h"

#include <sys/syscall.h>
#include <unistd.h>

#define HOTLINE_THIS_THREAD 0
#define HOTLINE_ANY_CPU (-1)
#define HOTLINE_NO_GROUP (-1)

/* The bare system call; the descriptor closes on exec. Safe in a signal handler. */
static inline int hotline_perf_open(const struct perf_event_attr *attr, pid_t tid, int cpu,
                                    int group_fd)
{
    return (int)syscall(SYS_perf_event_open, attr, tid, cpu, group_fd, PERF_FLAG_FD_CLOEXEC);
}

/* False if the kernel lacks the call, or a seccomp filter answers in its place. */
bool hotline_perf_open_is_reachable(void);

/* Turns the errno of a failed open into its cause and remedy. The status is
 * HOTLINE_ERROR_DENIED if this user may not, and HOTLINE_ERROR_UNSUPPORTED if the machine
 * cannot. Returns false. */
bool hotline_event_fail_open(const struct hotline_event *event, int os_errno,
                             struct hotline_error *error);

/* Such an error's text without the event's name. It points into the error. */
const char *hotline_open_failure_cause(const struct hotline_error *error);

/* Whether the event opens for the calling thread. */
bool hotline_event_probe(const struct hotline_event *event, struct hotline_error *error);

/* Whether it also opens for sampling, which some counters cannot do. */
bool hotline_event_probe_sampling(const struct hotline_event *event);

/* Whether all the terms open as one group, so that they are counted over the same time. */
bool hotline_formula_probe(const struct hotline_formula *formula, struct hotline_error *error);

/* A number in /proc/sys/kernel, such as "perf_event_paranoid". */
bool hotline_kernel_setting(const char *name, long *value);

#endif
