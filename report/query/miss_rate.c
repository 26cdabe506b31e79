#include "query/miss_rate.h"

#include <math.h>

/* With fewer, one standard error is over a third of the figure. */
#define FEWEST_SAMPLES 10
/* Between the latencies of L3 and memory on the processors of the last ten years. */
#define SLOWEST_L3_CYCLES 170
#define MAIN_LEVEL_SHARE (2.0 / 3)

bool hotline_event_counts_misses(const struct hotline_profile_event *event)
{
    return event->record.quantity == HOTLINE_QUANTITY_MISSES;
}

static bool is_full_count(const struct hotline_profile_event *event)
{
    const struct hotline_tally sampled = hotline_event_sampled(event);
    return event->record.method == HOTLINE_METHOD_SIMULATED ||
           (sampled.samples && sampled.samples == sampled.value && !event->lost_samples);
}

/* A number of samples is a Poisson count. */
static double relative_variance(const struct hotline_profile_event *event, uint64_t samples)
{
    if (is_full_count(event))
        return 0;
    return samples < FEWEST_SAMPLES ? HUGE_VAL : 1 / (double)samples;
}

struct hotline_miss_rate hotline_miss_rate(const struct hotline_profile_event *event,
                                           struct hotline_tally misses,
                                           struct hotline_tally accesses)
{
    const double variance = relative_variance(event, misses.samples) +
                            relative_variance(event->accesses, accesses.samples);
    if (!accesses.value || isinf(variance))
        return (struct hotline_miss_rate){0};
    const double percent = hotline_percent(misses.value, accesses.value);
    return (struct hotline_miss_rate){true, percent, percent * sqrt(variance)};
}

enum hotline_level hotline_level_by_latency(const struct hotline_profile_event *event,
                                            struct hotline_tally latency)
{
    if (!latency.samples)
        return HOTLINE_LEVEL_UNKNOWN;
    if (latency.value / latency.samples > SLOWEST_L3_CYCLES)
        return HOTLINE_LEVEL_MEMORY;
    return event->record.method == HOTLINE_METHOD_PROBE ? HOTLINE_LEVEL_L2_OR_L3
                                                        : HOTLINE_LEVEL_UNKNOWN;
}

const char *hotline_main_level(const float values[HOTLINE_LEVELS])
{
    /* The narrowest come first. */
    static const struct {
        enum hotline_level first, last;
        const char *name;
    } ranges[] = {
        {HOTLINE_LEVEL_L1, HOTLINE_LEVEL_L1, "L1"},
        {HOTLINE_LEVEL_L2, HOTLINE_LEVEL_L2, "L2"},
        {HOTLINE_LEVEL_L3, HOTLINE_LEVEL_L3, "L3"},
        {HOTLINE_LEVEL_MEMORY, HOTLINE_LEVEL_MEMORY, "memory"},
        {HOTLINE_LEVEL_L2, HOTLINE_LEVEL_L3, "L2/L3"},
        {HOTLINE_LEVEL_L3, HOTLINE_LEVEL_MEMORY, "L3/memory"},
        {HOTLINE_LEVEL_L1, HOTLINE_LEVEL_MEMORY, "mixed"},
    };
    double total = 0;
    for (size_t level = 0; level < HOTLINE_LEVELS; level++)
        total += values[level];
    for (size_t i = 0; i < G_N_ELEMENTS(ranges); i++) {
        double sum = 0;
        for (size_t level = ranges[i].first; level <= ranges[i].last; level++)
            sum += values[level];
        if (sum > MAIN_LEVEL_SHARE * total)
            return ranges[i].name;
    }
    return NULL;
}
