/* Misses as a share of accesses, and how far to trust that. */
#ifndef HOTLINE_QUERY_MISS_RATE_H
#define HOTLINE_QUERY_MISS_RATE_H

#include "load/profile.h"

struct hotline_miss_rate {
    bool known; /* false if there are no accesses, or too few samples to tell */
    double percent;
    double error; /* one standard error of sampling, in points; 0 for full counts */
};

bool hotline_event_counts_misses(const struct hotline_profile_event *event);

/* `event->accesses` must be set. */
struct hotline_miss_rate hotline_miss_rate(const struct hotline_profile_event *event,
                                           struct hotline_tally misses,
                                           struct hotline_tally accesses);

/* For samples that were stored without a level. */
enum hotline_level hotline_level_by_latency(const struct hotline_profile_event *event,
                                            struct hotline_tally latency);

/* Names the level, or the few, with most of the values. NULL if too much is of no known level.
 * A mean latency would not do: a few misses among hits in L2 give that of L3. */
const char *hotline_main_level(const float values[HOTLINE_LEVELS]);

#endif
