/* What a counter reads, and the estimate for one that had to take turns. Safe in a handler. */
#ifndef HOTLINE_EVENT_READING_H
#define HOTLINE_EVENT_READING_H

#include <stdint.h>

struct hotline_reading {
    uint64_t value;
    uint64_t enabled_ns; /* these two only if the read format asks for them */
    uint64_t running_ns;
};

/* The parts of an event are all enabled together, and each runs while the thread is on its kind of
 * core. Scaling each by itself would count the time on the other kinds again. */
static inline void hotline_reading_add_part(struct hotline_reading *whole,
                                            struct hotline_reading part)
{
    whole->value += part.value;
    whole->running_ns += part.running_ns;
    if (part.enabled_ns > whole->enabled_ns)
        whole->enabled_ns = part.enabled_ns;
}

static inline int64_t hotline_reading_estimate(struct hotline_reading reading)
{
    if (reading.running_ns >= reading.enabled_ns || !reading.running_ns)
        return (int64_t)reading.value;
    return (int64_t)((double)reading.value * (double)reading.enabled_ns /
                     (double)reading.running_ns);
}

#endif
