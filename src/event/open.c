#include "event/open.h"

#include "base/descriptor.h"
#include "event/pmu.h"
#include "event/suggest.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

#define PROBE_PERIOD (1 << 20)
#define MEM_LOADS_AUX 0x8203

bool hotline_kernel_setting(const char *name, long *value)
{
    char path[128], line[32];
    snprintf(path, sizeof path, "/proc/sys/kernel/%s", name);
    FILE *file = hotline_open_to_read(path);
    if (!file)
        return false;
    const bool found = fgets(line, sizeof line, file) != NULL;
    fclose(file);
    if (found)
        *value = strtol(line, NULL, 10);
    return found;
}

static bool fail_denied(const struct hotline_event *event, struct hotline_error *error)
{
    const long highest_level = event->scope == HOTLINE_SCOPE_USER ? 2 : 1;
    long level;
    if (!hotline_kernel_setting("perf_event_paranoid", &level))
        return hotline_fail(error, HOTLINE_ERROR_DENIED,
                            "cannot open %s: this kernel does not offer perf_event_open",
                            event->name);
    const bool is_filtered = prctl(PR_GET_SECCOMP) > 0 && !hotline_perf_open_is_reachable();
    if (!is_filtered && level > highest_level && geteuid() != 0)
        return hotline_fail(error, HOTLINE_ERROR_DENIED,
                            "cannot open %s: perf_event_open is denied at perf_event_paranoid %ld; "
                            "'sudo sysctl kernel.perf_event_paranoid=%ld' allows it",
                            event->name, level, highest_level);
    return hotline_fail(error, HOTLINE_ERROR_DENIED,
                        "cannot open %s: perf_event_open is denied by %s; in a container, "
                        "'--cap-add PERFMON' allows it",
                        event->name, is_filtered ? "a seccomp filter" : "a security policy");
}

static bool fail_absent(const struct hotline_event *event, int os_errno,
                        struct hotline_error *error)
{
    struct hotline_core_pmus cores;
    hotline_core_pmus(&cores);
    const char *cause = "this processor has no hardware counter for it";
    const char *alternative = "cycles and instructions are the ones that nearly all have";
    if (!cores.count) {
        cause = "this machine has no hardware counter for it, as is usual in a VM";
        alternative = HOTLINE_SOFTWARE_HINT;
    }
    if (cores.count && event->attr.precise_ip && os_errno == EOPNOTSUPP) {
        cause = "this machine does not sample it that precisely";
        alternative = "ask for fewer p's, or none";
    } else if (hotline_name_suggests_cache(event->name)) {
        alternative = HOTLINE_CACHE_HINT;
    }
    return hotline_fail(error, HOTLINE_ERROR_UNSUPPORTED, "cannot open %s: %s; %s", event->name,
                        cause, alternative);
}

static bool needs_core_counter(const struct hotline_event *event)
{
    return hotline_attr_is_generic(&event->attr) || event->attr.type == PERF_TYPE_RAW;
}

bool hotline_event_fail_open(const struct hotline_event *event, int os_errno,
                             struct hotline_error *error)
{
    if (event->method == HOTLINE_METHOD_PROBE)
        return hotline_fail(error, HOTLINE_ERROR_UNSUPPORTED,
                            "cannot open %s: only a set of counters in the program has it; "
                            "'hotline record --cache=probe' records the same",
                            event->name);
    /* Being given permission would not help with a counter that is not there. */
    if (os_errno == EACCES || os_errno == EPERM || os_errno == ENOSYS)
        return needs_core_counter(event) && hotline_lacks_counters()
                   ? fail_absent(event, os_errno, error)
                   : fail_denied(event, error);
    /* x86 answers EINVAL for the generic cache events that make no sense on a processor. */
    if (event->method == HOTLINE_METHOD_HARDWARE &&
        (os_errno == ENOENT || os_errno == ENODEV || os_errno == EOPNOTSUPP ||
         (os_errno == EINVAL && event->attr.type == PERF_TYPE_HW_CACHE)))
        return fail_absent(event, os_errno, error);
    errno = os_errno;
    return hotline_fail_errno(error, "cannot open %s", event->name);
}

const char *hotline_open_failure_cause(const struct hotline_error *error)
{
    const char *colon = strstr(error->detail, ": ");
    return colon && strstr(error->detail, "cannot open ") == error->detail ? colon + strlen(": ")
                                                                           : error->detail;
}

int hotline_perf_open_with_leader(const struct perf_event_attr *attr, pid_t tid, int cpu,
                                  int *leader_fd)
{
    *leader_fd = -1;
    int fd = hotline_perf_open(attr, tid, cpu, HOTLINE_NO_GROUP);
    if (fd >= 0 || errno != ENODATA)
        return fd;
    struct perf_event_attr leader = *attr;
    leader.config = MEM_LOADS_AUX;
    leader.config1 = leader.sample_type = leader.sample_period = 0;
    leader.freq = 0;
    leader.precise_ip = 0;
    *leader_fd = hotline_perf_open(&leader, tid, cpu, HOTLINE_NO_GROUP);
    if (*leader_fd < 0)
        return -1;
    fd = hotline_perf_open(attr, tid, cpu, *leader_fd);
    if (fd < 0) {
        const int cause = errno;
        close(*leader_fd);
        *leader_fd = -1;
        errno = cause;
    }
    return fd;
}

bool hotline_event_probe(const struct hotline_event *event, struct hotline_error *error)
{
    struct perf_event_attr attr = event->attr;
    attr.disabled = 1;
    /* The kernel grants precision only to events that sample. */
    if (attr.precise_ip)
        attr.sample_period = PROBE_PERIOD;
    const int fd = hotline_perf_open(&attr, HOTLINE_THIS_THREAD, HOTLINE_ANY_CPU, HOTLINE_NO_GROUP);
    if (fd < 0)
        return hotline_event_fail_open(event, errno, error);
    close(fd);
    return true;
}

/* If the event opens alone and for the caller, the fault is the group's or the target's. */
int hotline_event_open(const struct hotline_event *event, const struct perf_event_attr *attr,
                       pid_t tid, int cpu, int group_fd, struct hotline_error *error)
{
    const int fd = hotline_perf_open(attr, tid, cpu, group_fd), cause = errno;
    if (fd >= 0)
        return fd;
    if (cause == ESRCH)
        hotline_fail(error, HOTLINE_ERROR_NOT_FOUND, "there is no thread %d", tid);
    else if (cause == EINVAL && group_fd != HOTLINE_NO_GROUP && hotline_event_probe(event, NULL))
        hotline_fail(error, HOTLINE_ERROR_CONFLICT,
                     "%s does not fit on the counters beside the others; multiplex them",
                     event->name);
    else if ((cause == EACCES || cause == EPERM) && tid != HOTLINE_THIS_THREAD &&
             hotline_event_probe(event, NULL))
        hotline_fail(error, HOTLINE_ERROR_DENIED, "this user may not count %s %d",
                     tid < 0 ? "CPU" : "thread", tid < 0 ? cpu : tid);
    else
        hotline_event_fail_open(event, cause, error);
    errno = cause;
    return -1;
}

bool hotline_event_probe_sampling(const struct hotline_event *event)
{
    struct hotline_event sampled = *event;
    sampled.attr.sample_period = PROBE_PERIOD;
    return hotline_event_probe(&sampled, NULL);
}
