#include "api/descriptors.h"

#include "base/array.h"
#include "base/descriptor.h"
#include "base/quantity.h"
#include "event/open.h"
#include "overflow/arch.h"
#include "overflow/rdpmc.h"

#include <stdlib.h>

#define AT_ONCE_RING_PAGES 4
#define BATCH_RING_PAGES 32
#define SAMPLE_BYTES 40
/* Below this a handler's own instructions or time could bring on the next overflow. */
#define SHORTEST_UNPAUSED_PERIOD 100000
/* An interrupt and its signal can take tens of microseconds, and a clock skips the overflows that
 * fall within them. */
#define SHORTEST_INTERRUPT_INTERVAL_NS 100000

static const struct hotline_sampling *kernel_sampling(const struct hotline_counters *counters,
                                                      const struct hotline_counter *counter)
{
    const struct hotline_sampling *sampling = &counters->sampling[counter->owner];
    return sampling->period && sampling->delivery != HOTLINE_DELIVER_BY_POLLING ? sampling : NULL;
}

/* See struct hotline_fault_ends. */
static bool open_end_counters(const struct hotline_counters *counters,
                              struct hotline_descriptor *descriptor, uint64_t period)
{
    static const enum perf_sw_ids configs[] = {PERF_COUNT_SW_PAGE_FAULTS_MIN,
                                               PERF_COUNT_SW_PAGE_FAULTS_MAJ};
    struct perf_event_attr attr = descriptor->attr;
    attr.disabled = attr.pinned = 0;
    attr.sample_period = period;
    for (size_t i = 0; i < HOTLINE_COUNT_OF(configs); i++) {
        attr.config = configs[i];
        descriptor->end_fds[i] =
            hotline_perf_open(&attr, counters->target, HOTLINE_ANY_CPU, descriptor->fd);
        if (descriptor->end_fds[i] < 0 ||
            !hotline_route_overflows(descriptor->end_fds[i], counters->target,
                                     HOTLINE_SAMPLE_SIGNAL))
            return false;
    }
    return true;
}

static bool arm(const struct hotline_counters *counters, const struct hotline_sampling *sampling,
                struct hotline_descriptor *descriptor)
{
    const bool at_once = sampling->delivery == HOTLINE_DELIVER_AT_ONCE;
    size_t pages = at_once ? AT_ONCE_RING_PAGES : BATCH_RING_PAGES;
    while (!hotline_perf_ring_map(&descriptor->ring, descriptor->fd, pages * (size_t)getpagesize()))
        if (!(pages /= 2))
            return false;
    /* Faults can fill the ring long before the timer comes round. */
    if (!at_once)
        return !hotline_counts_faults(&descriptor->attr) ||
               open_end_counters(
                   counters, descriptor,
                   sampling->period *
                       HOTLINE_MIN(descriptor->ring.capacity_bytes / 4 / SAMPLE_BYTES, 1024));
    if (sampling->period == 1 && hotline_counts_faults(&descriptor->attr))
        return open_end_counters(counters, descriptor, 1);
    return hotline_route_overflows(descriptor->fd, counters->target, HOTLINE_SAMPLE_SIGNAL);
}

/* A whole number of the periods asked for, each of which gets its call. */
static uint64_t clock_interrupt_period_ns(uint64_t period_ns)
{
    uint64_t shortest_ns = SHORTEST_INTERRUPT_INTERVAL_NS;
    long highest_hz;
    /* The kernel applies its limit to each tick, so half of it leaves room for uneven ones. */
    if (hotline_kernel_setting("perf_event_max_sample_rate", &highest_hz) && highest_hz > 0)
        shortest_ns = HOTLINE_MAX(shortest_ns, 2 * HOTLINE_NS_PER_SECOND / (uint64_t)highest_hz);
    return (shortest_ns + period_ns - 1) / period_ns * period_ns;
}

static void describe(const struct hotline_counters *counters, const struct hotline_counter *counter,
                     int group_fd, struct hotline_descriptor *descriptor)
{
    const struct hotline_sampling *sampling = kernel_sampling(counters, counter);
    const bool multiplexed = counters->flags & HOTLINE_COUNT_MULTIPLEX;
    struct perf_event_attr *attr = &descriptor->attr;
    descriptor->grouped =
        !sampling && !multiplexed && !counter->is_on_some_cores && counters->counter_count > 1;
    descriptor->leads = !descriptor->grouped || group_fd < 0;
    *attr = counter->event.attr;
    attr->disabled = descriptor->leads;
    /* A pinned event that loses its counter fails to read, where another would count short. */
    attr->pinned = descriptor->leads && !multiplexed;
    attr->inherit = (counters->flags & HOTLINE_COUNT_CHILDREN) != 0;
    if (descriptor->grouped)
        attr->read_format = PERF_FORMAT_GROUP;
    if (multiplexed)
        attr->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    if (!sampling)
        return;
    attr->sample_period = hotline_event_is_clock(&counter->event)
                              ? clock_interrupt_period_ns(sampling->period)
                              : sampling->period;
    attr->sample_type = PERF_SAMPLE_IP;
    if (counter->event.method == HOTLINE_METHOD_HARDWARE)
        attr->sample_type |= PERF_SAMPLE_READ;
    /* An observer must know when a sample that waited was taken. */
    if (sampling->delivery == HOTLINE_DELIVER_IN_BATCHES) {
        attr->sample_type |= PERF_SAMPLE_TIME;
        attr->use_clockid = 1;
        attr->clockid = CLOCK_MONOTONIC;
    }
    hotline_sample_user_ip(attr);
}

static bool open_descriptor(const struct hotline_counters *counters,
                            const struct hotline_counter *counter, int *group_fd,
                            struct hotline_descriptor *descriptor, struct hotline_error *error)
{
    if (counter->event.method == HOTLINE_METHOD_TIMER ||
        counter->event.method == HOTLINE_METHOD_PROBE)
        return true;
    describe(counters, counter, *group_fd, descriptor);
    const bool counts_cpu = counters->flags & HOTLINE_COUNT_CPU;
    descriptor->fd =
        hotline_event_open(&counter->event, &descriptor->attr, counts_cpu ? -1 : counters->target,
                           counts_cpu ? counters->target : HOTLINE_ANY_CPU,
                           descriptor->leads ? HOTLINE_NO_GROUP : *group_fd, error);
    if (descriptor->fd < 0)
        return false;
    if (descriptor->grouped && descriptor->leads)
        *group_fd = descriptor->fd;
    const struct hotline_sampling *sampling = kernel_sampling(counters, counter);
    if (sampling)
        return arm(counters, sampling, descriptor) ||
               hotline_fail_errno(error, "cannot set up the sampling of %s (see 'ulimit -l')",
                                  counter->event.name);
    if (HOTLINE_HAS_RDPMC && counters->counts_creator &&
        counter->event.method == HOTLINE_METHOD_HARDWARE &&
        !(counters->flags & HOTLINE_COUNT_MULTIPLEX))
        hotline_perf_ring_map(&descriptor->ring, descriptor->fd, 0);
    return true;
}

static void close_descriptors(const struct hotline_counters *counters,
                              struct hotline_descriptor *descriptors)
{
    for (size_t i = 0; descriptors && i < counters->counter_count; i++) {
        /* A forked child has the descriptors but not the mappings. */
        if (hotline_counters_check(counters, NULL))
            hotline_perf_ring_unmap(&descriptors[i].ring);
        const int fds[] = {descriptors[i].end_fds[0], descriptors[i].end_fds[1], descriptors[i].fd};
        for (size_t k = 0; k < HOTLINE_COUNT_OF(fds); k++)
            if (fds[k] >= 0)
                hotline_fd_discard(fds[k]);
    }
    free(descriptors);
}

static void plan_delivery(struct hotline_counters *counters)
{
    counters->has_batches = false;
    counters->must_pause = counters->prober != NULL;
    counters->handler_was_slow = true;
    counters->timer_ns = 0;
    for (size_t i = 0; i < counters->counter_count; i++) {
        const struct hotline_event *event = &counters->counters[i].event;
        const struct hotline_sampling *sampling = &counters->sampling[counters->counters[i].owner];
        if (!sampling->period || hotline_counter_is_sampled_by_probe(counters, i))
            continue;
        const bool at_once = sampling->delivery == HOTLINE_DELIVER_AT_ONCE;
        counters->has_batches |= sampling->delivery == HOTLINE_DELIVER_IN_BATCHES;
        counters->must_pause |=
            (event->method == HOTLINE_METHOD_SOFTWARE && !hotline_event_is_clock(event)) ||
            (at_once && sampling->period < SHORTEST_UNPAUSED_PERIOD);
        if (at_once && event->method != HOTLINE_METHOD_TIMER)
            continue;
        const uint64_t wanted_ns =
            event->method == HOTLINE_METHOD_TIMER ? sampling->period : UINT64_MAX;
        if (!counters->timer_ns || wanted_ns < counters->timer_ns)
            counters->timer_ns = wanted_ns;
    }
}

bool hotline_counters_open(struct hotline_counters *counters, struct hotline_error *error)
{
    struct hotline_descriptor *descriptors = calloc(counters->counter_count, sizeof *descriptors);
    if (!descriptors)
        return hotline_fail_memory(error);
    for (size_t i = 0; i < counters->counter_count; i++)
        descriptors[i].fd = descriptors[i].end_fds[0] = descriptors[i].end_fds[1] = -1;
    int group_fd = HOTLINE_NO_GROUP;
    for (size_t i = 0; i < counters->counter_count; i++) {
        if (!open_descriptor(counters, &counters->counters[i], &group_fd, &descriptors[i], error)) {
            close_descriptors(counters, descriptors);
            return false;
        }
    }
    struct hotline_descriptor *old = counters->descriptors;
    counters->descriptors = descriptors;
    close_descriptors(counters, old);
    plan_delivery(counters);
    return true;
}

void hotline_counters_close(struct hotline_counters *counters)
{
    close_descriptors(counters, counters->descriptors);
    counters->descriptors = NULL;
}
