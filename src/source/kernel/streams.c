#include "source/kernel/streams.h"

#include "base/quantity.h"
#include "event/attr_flags.h"
#include "event/family.h"
#include "event/open.h"
#include "source/wall/switches.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#define STEADY_RING_BYTES ((size_t)256 << 10)
#define BURSTY_RING_BYTES ((size_t)4 << 20)
#define LEAST_STACK_RING_BYTES ((size_t)1 << 20)
#define SWITCHES_RING_BYTES ((size_t)1 << 20)
#define RING_BUDGET_BYTES ((size_t)16 << 20)
/* A ring should outlast a slow write, or a wait behind hundreds of the program's threads. */
#define LONGEST_STALL_NS (3 * HOTLINE_NS_PER_SECOND)
#define CLOCK_SAMPLE_BYTES 40
#define LEAST_RING_BYTES ((size_t)16 << 10)
#define LEAST_RING_STACKS 4
/* An AUX area's ring holds only a record for each page of that. */
#define AUX_BYTES_PER_RING_BYTE 8

static bool is_opened(const struct hotline_plan *plan, uint32_t event)
{
    return !plan->uses[event].shares_previous && !plan->uses[event].is_derived;
}

/* The first event that has the same rings. */
static uint32_t ring_event_of(const struct hotline_plan *plan, uint32_t event)
{
    if (event >= plan->events.count || !is_opened(plan, event))
        return event;
    for (uint32_t first = 0; first < event; first++)
        if (is_opened(plan, first) && !plan->uses[first].has_spe_records &&
            plan->events.items[first].method == HOTLINE_METHOD_HARDWARE &&
            plan->events.items[event].method == HOTLINE_METHOD_HARDWARE)
            return first;
    return event;
}

void hotline_streams_init(struct hotline_streams *streams, const struct hotline_plan *plan)
{
    *streams = (struct hotline_streams){.plan = plan, .cpus = get_nprocs_conf()};
    streams->event_count = plan->source == HOTLINE_SOURCE_KERNEL ? plan->events.count : 0;
    for (uint32_t event = 0; event < streams->event_count; event++) {
        hotline_event_expand(&plan->events.items[event], &streams->parts[event]);
        streams->attrs[event] = plan->attrs[event];
        streams->attrs[event].sample_type |= PERF_SAMPLE_TID;
        /* It has the kernel's functions, and the callers that a copy of the stack lacks. */
        if (streams->attrs[event].sample_stack_user)
            streams->attrs[event].sample_type |= PERF_SAMPLE_CALLCHAIN;
        if (plan->uses[event].has_spe_records && is_opened(plan, event))
            streams->has_arms_sources = hotline_cores_are_arms_own();
    }
    for (uint32_t event = 0; event < HOTLINE_LEADER_EVENT; event++) {
        const uint32_t first = streams->ring_events[event] = ring_event_of(plan, event);
        if (first != event) {
            streams->attrs[first].sample_type |= PERF_SAMPLE_IDENTIFIER;
            streams->attrs[event].sample_type |= PERF_SAMPLE_IDENTIFIER;
        }
    }
}

void hotline_streams_fini(struct hotline_streams *streams)
{
    hotline_streams_close(streams);
    free(streams->open.items);
}

/* False if this kind of core lacks the event, or if another event takes its samples. */
static bool attr_on_cpu(const struct hotline_streams *streams, uint32_t event, int cpu,
                        struct perf_event_attr *attr)
{
    if (event == HOTLINE_CHANGES_EVENT) {
        *attr = hotline_perf_changes_attr();
        attr->mmap_data = hotline_plan_has_data(streams->plan);
        return true;
    }
    if (event == HOTLINE_SWITCHES_EVENT) {
        *attr = hotline_switches_attr();
        return hotline_plan_is_wall(streams->plan);
    }
    *attr = streams->attrs[event];
    return is_opened(streams->plan, event) &&
           hotline_event_encode_for_cpu(&streams->parts[event], cpu, attr);
}

static size_t ring_bytes_of(const struct hotline_streams *streams, uint32_t event, int cpu)
{
    if (CPU_ISSET((size_t)cpu, &streams->spared_cpus))
        return hotline_streams_least_ring_bytes(streams->plan);
    if (event == HOTLINE_SWITCHES_EVENT)
        return HOTLINE_MIN(4 * streams->ring_bytes, SWITCHES_RING_BYTES);
    return event != HOTLINE_CHANGES_EVENT || hotline_plan_has_data(streams->plan)
               ? streams->ring_bytes
               : HOTLINE_MIN(streams->ring_bytes, STEADY_RING_BYTES);
}

static bool map_ring(const struct hotline_streams *streams, struct hotline_stream *stream)
{
    const size_t bytes = ring_bytes_of(streams, stream->event, stream->cpu);
    if (stream->event >= HOTLINE_MAX_EVENTS || !streams->plan->uses[stream->event].has_spe_records)
        return hotline_perf_ring_map(&stream->ring, stream->fd, bytes);
    const size_t page_bytes = (size_t)getpagesize();
    return hotline_perf_ring_map(&stream->ring, stream->fd,
                                 HOTLINE_MAX(bytes / AUX_BYTES_PER_RING_BYTE, page_bytes)) &&
           hotline_perf_ring_map_aux(&stream->ring, stream->fd, HOTLINE_MAX(bytes, 2 * page_bytes));
}

static bool note_id(struct hotline_streams *streams, const struct hotline_stream *stream,
                    struct hotline_error *error)
{
    if (stream->event >= HOTLINE_MAX_EVENTS ||
        !(streams->attrs[stream->event].sample_type & PERF_SAMPLE_IDENTIFIER))
        return true;
    uint64_t id;
    if (ioctl(stream->fd, PERF_EVENT_IOC_ID, &id))
        return hotline_fail_errno(error, "cannot tell the events of a ring apart");
    return hotline_map_put(&streams->attrs_by_id, id, &streams->attrs[stream->event]) ||
           hotline_fail_memory(error);
}

/* All threads share the first one's ring. */
static bool connect_ring(struct hotline_streams *streams, struct hotline_stream *stream,
                         struct hotline_error *error)
{
    if (stream->event < HOTLINE_MAX_EVENTS && (stream->is_holder || streams->awaits_exec))
        streams->cpu_counts[stream->event]++;
    size_t seen = 0;
    for (const struct hotline_stream *other = streams->open.items; seen < streams->ring_count;
         other++) {
        seen += other->ring.control != NULL;
        if (other->ring.control && other->cpu == stream->cpu &&
            streams->ring_events[other->event] == streams->ring_events[stream->event])
            return ioctl(stream->fd, PERF_EVENT_IOC_SET_OUTPUT, other->fd) == 0 ||
                   hotline_fail_errno(error, "cannot share a sample ring");
    }
    if (!map_ring(streams, stream))
        return hotline_fail(error, HOTLINE_ERROR_MEMORY,
                            "cannot map the sample rings: too little memory may be locked; "
                            "raise 'ulimit -l' or kernel.perf_event_mlock_kb, which all "
                            "profilers of one user share");
    streams->ring_count++;
    return true;
}

static bool open_stream(struct hotline_streams *streams, pid_t tid, uint32_t event, int cpu,
                        struct hotline_error *error)
{
    const bool is_changes = event == HOTLINE_CHANGES_EVENT;
    struct perf_event_attr attr;
    if (!attr_on_cpu(streams, event, cpu, &attr))
        return true;
    attr.enable_on_exec = streams->awaits_exec && (is_changes || !streams->plan->is_delayed);
    attr.disabled = streams->awaits_exec || !is_changes || tid == HOTLINE_THIS_THREAD;
    hotline_attr_set(&attr, HOTLINE_ATTR_INHERIT_THREAD, streams->is_own_process);
    attr.inherit = attr.watermark = 1;
    attr.wakeup_watermark = (uint32_t)(ring_bytes_of(streams, event, cpu) / 4);
    attr.read_format =
        PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING | HOTLINE_PERF_FORMAT_LOST;
    if (!HOTLINE_ARRAY_RESERVE(&streams->open, 2))
        return hotline_fail_memory(error);
    int leader_fd;
    const int fd = hotline_perf_open_with_leader(&attr, tid, cpu, &leader_fd);
    if (fd < 0 && (errno == ENODEV || errno == ESRCH))
        return true; /* the CPU is offline, or the thread has ended */
    if (fd < 0)
        return hotline_event_fail_open(
            &streams->plan->events.items[event < HOTLINE_MAX_EVENTS ? event : 0], errno, error);
    if (leader_fd >= 0)
        streams->open.items[streams->open.count++] =
            (struct hotline_stream){.event = HOTLINE_LEADER_EVENT,
                                    .cpu = cpu,
                                    .fd = leader_fd,
                                    .is_holder = tid == HOTLINE_THIS_THREAD};
    struct hotline_stream *stream = &streams->open.items[streams->open.count++];
    *stream = (struct hotline_stream){
        .event = event, .cpu = cpu, .fd = fd, .is_holder = tid == HOTLINE_THIS_THREAD};
    return note_id(streams, stream, error) && connect_ring(streams, stream, error);
}

bool hotline_streams_open(struct hotline_streams *streams, pid_t tid, struct hotline_error *error)
{
    for (int cpu = 0; cpu < streams->cpus; cpu++)
        if (!open_stream(streams, tid, HOTLINE_CHANGES_EVENT, cpu, error))
            return false;
    for (int cpu = 0; cpu < streams->cpus; cpu++)
        if (!open_stream(streams, tid, HOTLINE_SWITCHES_EVENT, cpu, error))
            return false;
    for (int cpu = 0; cpu < streams->cpus; cpu++)
        for (uint32_t event = 0; event < streams->event_count; event++)
            if (!open_stream(streams, tid, event, cpu, error))
                return false;
    return true;
}

void hotline_streams_close(struct hotline_streams *streams)
{
    for (size_t i = 0; i < streams->open.count; i++) {
        hotline_perf_ring_unmap(&streams->open.items[i].ring);
        close(streams->open.items[i].fd);
    }
    streams->open.count = streams->ring_count = 0;
    hotline_map_fini(&streams->attrs_by_id);
    memset(streams->cpu_counts, 0, sizeof streams->cpu_counts);
}

bool hotline_streams_list_births(const struct hotline_streams *streams, hotline_birth_array *births)
{
    bool is_whole = true;
    for (size_t i = 0; i < streams->open.count; i++) {
        const struct hotline_stream *stream = &streams->open.items[i];
        if (stream->event == HOTLINE_CHANGES_EVENT && stream->ring.control)
            is_whole &= hotline_perf_peek_births(&stream->ring, births);
    }
    return is_whole;
}

static size_t clock_ring_bytes(const struct hotline_plan *plan)
{
    size_t bytes = STEADY_RING_BYTES;
    for (uint32_t i = 0; i < plan->events.count; i++)
        while (bytes < BURSTY_RING_BYTES &&
               plan->attrs[i].sample_period < LONGEST_STALL_NS / (bytes / CLOCK_SAMPLE_BYTES))
            bytes *= 2;
    return bytes;
}

size_t hotline_streams_wanted_ring_bytes(const struct hotline_plan *plan)
{
    size_t rings = hotline_plan_has_data(plan);
    for (uint32_t event = 0; event < plan->events.count; event++)
        rings += !plan->uses[event].shares_previous && ring_event_of(plan, event) == event;
    rings *= (size_t)get_nprocs();
    size_t bytes =
        hotline_plan_needs_large_rings(plan) ? BURSTY_RING_BYTES : clock_ring_bytes(plan);
    const size_t least_bytes = plan->unwinder ? LEAST_STACK_RING_BYTES : STEADY_RING_BYTES;
    while (bytes > least_bytes && bytes * rings > RING_BUDGET_BYTES)
        bytes /= 2;
    return bytes;
}

size_t hotline_streams_least_ring_bytes(const struct hotline_plan *plan)
{
    size_t bytes = HOTLINE_MAX((size_t)getpagesize(), LEAST_RING_BYTES);
    while (bytes < LEAST_RING_STACKS * (size_t)plan->stack_bytes)
        bytes *= 2;
    return bytes;
}

static size_t used_bytes(const struct hotline_stream *stream)
{
    const struct hotline_perf_ring *ring = &stream->ring;
    return ring->control ? ring->capacity_bytes - hotline_perf_ring_free_bytes(ring) : 0;
}

static bool is_crowded(const struct hotline_stream *stream)
{
    return used_bytes(stream) > stream->ring.capacity_bytes / 2;
}

static void drain_rings(struct hotline_streams *streams, struct hotline_collector *collector)
{
    for (size_t i = 0; i < streams->open.count; i++) {
        struct hotline_stream *stream = &streams->open.items[i];
        if (stream->event == HOTLINE_SWITCHES_EVENT || !used_bytes(stream))
            continue;
        stream->was_crowded = is_crowded(stream);
        if (stream->event == HOTLINE_CHANGES_EVENT)
            streams->lost[stream->event] += hotline_perf_drain_changes(&stream->ring, collector);
        else
            hotline_stream_drain(streams, stream, collector);
    }
}

/* A program that records itself should not have the kernel's symbols in its memory. */
void hotline_streams_drain(struct hotline_streams *streams, struct hotline_collector *collector)
{
    if (!streams->has_drained && !streams->is_own_process)
        hotline_collector_set_kernel_symbols(
            collector,
            &(struct hotline_kernel_symbol_file){HOTLINE_RUNNING_KALLSYMS, .is_live = true});
    streams->has_drained = true;
    do
        drain_rings(streams, collector);
    while (hotline_collector_read_kernel_symbols(collector));
}

/* A ring reports a loss only with its next record, so until then the event's own count has to do.
 * But that also includes periods which a late interrupt skipped, and those are unsampled time. */
struct hotline_streams_reading hotline_streams_read(struct hotline_streams *streams, uint32_t event)
{
    struct hotline_streams_reading sum = {0};
    const uint64_t lost_in_rings = streams->lost[event];
    bool may_have_overflowed = false;
    for (size_t i = 0; i < streams->open.count; i++) {
        const struct hotline_stream *stream = &streams->open.items[i];
        struct hotline_streams_reading reading = {0};
        if (stream->event != event || read(stream->fd, &reading, sizeof reading) < 0)
            continue;
        sum.value += reading.value;
        sum.enabled_ns += reading.enabled_ns;
        sum.running_ns += reading.running_ns;
        sum.lost += reading.lost;
        may_have_overflowed |= stream->was_crowded || is_crowded(stream);
    }
    sum.lost = HOTLINE_MAX(sum.lost, lost_in_rings);
    if (event == HOTLINE_CHANGES_EVENT)
        return sum;
    /* Each CPU's event is enabled while the thread runs on any. */
    sum.enabled_ns /= HOTLINE_MAX(streams->cpu_counts[event], 1);
    const uint64_t unreported = sum.lost - lost_in_rings;
    if (!may_have_overflowed)
        streams->never_taken[event] = unreported;
    sum.lost -= HOTLINE_MIN(streams->never_taken[event], unreported);
    return sum;
}

void hotline_streams_switch(struct hotline_streams *streams, unsigned long request)
{
    streams->is_off = request == PERF_EVENT_IOC_DISABLE;
    for (size_t i = 0; i < streams->open.count; i++)
        if (streams->open.items[i].event != HOTLINE_CHANGES_EVENT &&
            !streams->open.items[i].is_holder)
            ioctl(streams->open.items[i].fd, request, 0);
}
