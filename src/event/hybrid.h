/* Processors with several kinds of core have a PMU for each kind. An event that is opened once
 * counts only while its thread runs on one of them. */
#ifndef HOTLINE_EVENT_HYBRID_H
#define HOTLINE_EVENT_HYBRID_H

#include "event/pmu.h"

struct hotline_event_part {
    char pmu[HOTLINE_PMU_NAME_BYTES]; /* empty if one part serves every CPU */
    struct perf_event_attr attr;
    cpu_set_t cpus;
};

struct hotline_event_parts {
    uint32_t count;
    bool covers_every_cpu; /* false if some kind of core does not count the event */
    struct hotline_event_part items[HOTLINE_MAX_CORE_PMUS];
};

/* The attrs to open, whose counts add up to the event's. Unless this is a hardware event on a
 * hybrid processor, there is one: the event's own.
 * Before Linux 6.6, Arm refuses the parts of a generic event such as cycles with ENOENT; the
 * event's own attr works there when it is opened for each CPU. */
void hotline_event_expand(const struct hotline_event *event, struct hotline_event_parts *parts);

/* NULL if that CPU does not count the event. */
const struct hotline_event_part *hotline_event_part_on(const struct hotline_event_parts *parts,
                                                       int cpu);

#endif
