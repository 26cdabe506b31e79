/* Translates the records in a kernel-written ring for the collector. */
#ifndef HOTLINE_RECORD_PERF_RECORDS_H
#define HOTLINE_RECORD_PERF_RECORDS_H

#include "overflow/perf_ring.h"
#include "record/collector.h"

/* What to ask of the event that reports changes. It never counts anything. */
struct perf_event_attr hotline_perf_changes_attr(void);

/* Drains a ring of that event. Returns how many records the kernel had no room for. */
uint64_t hotline_perf_drain_changes(const struct hotline_perf_ring *ring,
                                    struct hotline_collector *collector);

/* Drains a ring of the event opened with `attr`, and returns the same. */
uint64_t hotline_perf_drain_samples(const struct hotline_perf_ring *ring,
                                    const struct perf_event_attr *attr, uint32_t event,
                                    struct hotline_collector *collector);

#endif
