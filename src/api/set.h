/* The inside of a set of counters. */
#ifndef HOTLINE_API_SET_H
#define HOTLINE_API_SET_H

#include "api/listener.h"
#include "api/prober.h"
#include "event/event.h"
#include "event/reading.h"
#include "source/agent/pace.h"

#include <hotline/hotline.h>

#include <pthread.h>

#define HOTLINE_MAX_COUNTERS 64

/* One kernel event. A derived event has several, as has one on a hybrid processor. */
struct hotline_counter {
    struct hotline_event event;
    int32_t factor;
    size_t owner;                /* the index of its event */
    bool is_derived;             /* its event is */
    bool is_on_some_cores;       /* it rests while the thread is on another kind */
    struct hotline_reading base; /* at the last start or reset */
};

/* A counter as it is open just now. Those that are only counted form a group, which one call reads.
 * Each sampled one leads its own, with the events that raise its signal if it does not itself.
 * One that is on some cores stays alone too, or its whole group would rest with it. */
struct hotline_descriptor {
    int fd; /* -1 if the thread's CPU clock or the probe stands in */
    bool leads;
    bool grouped;
    struct perf_event_attr attr;
    struct hotline_perf_ring ring; /* for samples, or just the page that allows rdpmc */
    int end_fds[2];
    _Atomic uint64_t probed; /* the probe's estimate so far */
    /* These three count periods as the caller gave them, of which a record can hold several. */
    uint64_t samples_taken;
    uint64_t samples_lost;
    uint64_t lost_reported; /* by the kernel */
};

struct hotline_sampling {
    uint64_t period; /* 0: not sampled */
    enum hotline_delivery delivery;
    hotline_overflow_handler *handler;
    void *argument;
    int64_t polled_value; /* at the last call */
};

/* Sees what the handlers get, and all that was counted. Its functions run in signal context. */
struct hotline_counters_observer {
    void (*sees_sample)(struct hotline_counters_observer *observer, size_t event,
                        const struct hotline_perf_sample *sample);
    void (*sees_loss)(struct hotline_counters_observer *observer, size_t event, uint64_t samples);
    /* At each stop and reset: the value since the last start or reset. */
    void (*sees_count)(struct hotline_counters_observer *observer, size_t event, int64_t value);
};

struct hotline_counters {
    struct hotline_listener listener;
    unsigned generation;
    unsigned flags;
    int target;
    bool counts_creator;
    pthread_t creator;
    struct hotline_counters_observer *_Atomic observer; /* or NULL */

    size_t event_count;
    struct hotline_sampling sampling[HOTLINE_MAX_COUNTERS];
    int64_t stopped_values[HOTLINE_MAX_COUNTERS];
    size_t counter_count;
    struct hotline_counter *counters;
    struct hotline_descriptor *descriptors; /* one for each counter */

    _Atomic bool running;
    _Atomic pid_t delivering; /* the thread that is calling handlers, or 0 */
    bool has_batches;
    bool must_pause; /* handlers would disturb the counts, or never let the program run */
    bool handler_was_slow;
    uint64_t timer_ns; /* the longest interval that will do; 0 if nothing needs the timer */
    uint64_t interval_ns;
    struct hotline_trigger_plan timer_plan;
    struct hotline_trigger timer;
    struct hotline_prober *prober; /* these two are NULL unless an event is the probe's */
    struct hotline_loop_pace *pace;
    uint32_t starts; /* so that the pace leaves out what loops did while it was stopped */
    _Atomic uint64_t lost_samples;
    _Atomic bool was_throttled; /* so more may be lost than is known */
};

/* As hotline_fail, which formats and so cannot be called in a handler. */
HOTLINE_SIGNAL_SAFE bool hotline_refuse(struct hotline_error *error, enum hotline_status status,
                                        const char *detail);

/* Fails on NULL, and in the child of a fork. */
HOTLINE_SIGNAL_SAFE bool hotline_counters_check(const struct hotline_counters *counters,
                                                struct hotline_error *error);

/* NULL for a bad index. */
const struct hotline_counter *hotline_counters_first(const struct hotline_counters *counters,
                                                     size_t event);

/* Whether the kernel samples this event, rather than a timer. */
static inline bool hotline_descriptor_has_samples(const struct hotline_descriptor *descriptor)
{
    return descriptor->ring.capacity_bytes != 0;
}

static inline bool hotline_counter_is_sampled_by_probe(const struct hotline_counters *counters,
                                                       size_t index)
{
    const struct hotline_counter *counter = &counters->counters[index];
    const struct hotline_sampling *sampling = &counters->sampling[counter->owner];
    return counter->event.method == HOTLINE_METHOD_PROBE && sampling->period &&
           sampling->delivery != HOTLINE_DELIVER_BY_POLLING;
}

#endif
