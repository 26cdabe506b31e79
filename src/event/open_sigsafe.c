#include "event/open.h"

#include "base/descriptor.h"
#include "event/attr_flags.h"

#include <errno.h>
#include <limits.h>
#include <sys/syscall.h>

/* Newest first. False if nothing is left that an older kernel might refuse. */
static bool drop_newest_feature(struct perf_event_attr *attr)
{
    if (attr->read_format & HOTLINE_PERF_FORMAT_LOST)
        attr->read_format &= ~(uint64_t)HOTLINE_PERF_FORMAT_LOST;
    else if (hotline_attr_has(attr, HOTLINE_ATTR_INHERIT_THREAD))
        hotline_attr_set(attr, HOTLINE_ATTR_INHERIT_THREAD, false);
    else if (hotline_attr_has(attr, HOTLINE_ATTR_BUILD_ID))
        hotline_attr_set(attr, HOTLINE_ATTR_BUILD_ID, false);
    else
        return false;
    return true;
}

/* Before Linux 6.6, Arm refuses a generic event that names its PMU. It finds the PMU by the CPU. */
static bool drop_pmu(struct perf_event_attr *attr, int cpu)
{
    if (cpu == HOTLINE_ANY_CPU || !hotline_attr_is_generic(attr) ||
        !(attr->config >> PERF_PMU_TYPE_SHIFT))
        return false;
    attr->config &= PERF_HW_EVENT_MASK;
    return true;
}

int hotline_perf_open(const struct perf_event_attr *attr, pid_t tid, int cpu, int group_fd)
{
    struct perf_event_attr tried = *attr;
    /* Newer kernels refuse an ordinary user who so much as leaves the kernel's chain in. */
    if (attr->sample_type & PERF_SAMPLE_CALLCHAIN && attr->exclude_kernel)
        tried.exclude_callchain_kernel = 1;
    long fd;
    do
        fd = syscall(SYS_perf_event_open, &tried, tid, cpu, group_fd, PERF_FLAG_FD_CLOEXEC);
    while (fd < 0 && ((errno == EINVAL && drop_newest_feature(&tried)) ||
                      (errno == ENOENT && drop_pmu(&tried, cpu))));
    return hotline_fd_lift((int)fd);
}

bool hotline_perf_open_is_reachable(void)
{
    /* The kernel refuses unknown flags before it looks at any permission. */
    return syscall(SYS_perf_event_open, NULL, HOTLINE_THIS_THREAD, HOTLINE_ANY_CPU,
                   HOTLINE_NO_GROUP, ULONG_MAX) < 0 &&
           errno == EINVAL;
}
