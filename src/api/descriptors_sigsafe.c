#include "api/descriptors.h"

#include "base/clock.h"
#include "overflow/rdpmc.h"

#include <string.h>
#include <sys/ioctl.h>

bool hotline_counters_switch(const struct hotline_counters *counters, bool on)
{
    bool switched = true;
    for (size_t i = 0; i < counters->counter_count; i++)
        if (counters->descriptors[i].leads)
            switched &= ioctl(counters->descriptors[i].fd,
                              on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0) == 0;
    return switched;
}

static bool read_in_user_mode(const struct hotline_counters *counters,
                              struct hotline_reading readings[])
{
    for (size_t i = 0; i < counters->counter_count; i++) {
        const struct perf_event_mmap_page *page = counters->descriptors[i].ring.control;
        if (!HOTLINE_HAS_RDPMC || !page || counters->flags & HOTLINE_COUNT_MULTIPLEX ||
            !counters->counts_creator || !pthread_equal(counters->creator, pthread_self()) ||
            !hotline_read_user_page(page, hotline_rdpmc, &readings[i].value))
            return false;
    }
    return true;
}

static bool read_descriptor(const struct hotline_descriptor *descriptor, void *buffer,
                            size_t size_bytes, struct hotline_error *error)
{
    const long got = syscall(SYS_read, descriptor->fd, buffer, size_bytes);
    if (got < 0)
        return hotline_refuse(error, HOTLINE_ERROR_SYSTEM, "cannot read a counter");
    return got > 0 || hotline_refuse(error, HOTLINE_ERROR_CONFLICT,
                                     "something else has taken the hardware counters");
}

static bool take_readings(const struct hotline_counters *counters,
                          struct hotline_reading readings[], struct hotline_error *error)
{
    memset(readings, 0, counters->counter_count * sizeof *readings);
    if (read_in_user_mode(counters, readings))
        return true;
    uint64_t group[counters->counter_count + 1]; /* the size, then the values */
    memset(group, 0, sizeof group);
    for (size_t i = 0, member = 0; i < counters->counter_count; i++) {
        const struct hotline_descriptor *descriptor = &counters->descriptors[i];
        if (descriptor->leads &&
            !(descriptor->grouped
                  ? read_descriptor(descriptor, group, sizeof group, error)
                  : read_descriptor(descriptor, &readings[i], sizeof *readings, error)))
            return false;
        if (descriptor->grouped)
            readings[i].value = group[++member];
        if (counters->counters[i].event.method == HOTLINE_METHOD_PROBE)
            readings[i].value = descriptor->probed;
        else if (descriptor->fd < 0 && !(readings[i].value = hotline_clock_ns(hotline_thread_clock(
                                             counters->target, HOTLINE_THREAD_CLOCK_SCHEDULER))))
            return hotline_refuse(error, HOTLINE_ERROR_NOT_FOUND, "the counted thread has ended");
    }
    return true;
}

static int64_t since(const struct hotline_reading *base, const struct hotline_reading *now)
{
    return hotline_reading_estimate((struct hotline_reading){now->value - base->value,
                                                             now->enabled_ns - base->enabled_ns,
                                                             now->running_ns - base->running_ns});
}

bool hotline_counters_values(const struct hotline_counters *counters, int64_t values[],
                             struct hotline_error *error)
{
    struct hotline_reading readings[counters->counter_count];
    if (!take_readings(counters, readings, error))
        return false;
    memset(values, 0, counters->event_count * sizeof *values);
    for (size_t i = 0; i < counters->counter_count; i++) {
        const struct hotline_counter *counter = &counters->counters[i];
        values[counter->owner] += counter->factor * since(&counter->base, &readings[i]);
    }
    return true;
}

bool hotline_counters_rebase(struct hotline_counters *counters, struct hotline_error *error)
{
    struct hotline_reading readings[counters->counter_count];
    if (!take_readings(counters, readings, error))
        return false;
    for (size_t i = 0; i < counters->counter_count; i++)
        counters->counters[i].base = readings[i];
    for (size_t event = 0; event < counters->event_count; event++)
        counters->sampling[event].polled_value = 0;
    return true;
}
