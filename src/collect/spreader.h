/* Counts the values that have a span of time and no moment: waits, and time with no samples. A span
 * can reach over several regions, pauses and slices, and its value is shared among them. */
#ifndef HOTLINE_COLLECT_SPREADER_H
#define HOTLINE_COLLECT_SPREADER_H

#include "collect/regions.h"
#include "collect/slices.h"
#include "collect/waits.h"

/* What it borrows from the collector, for one call. */
struct hotline_spreader {
    struct hotline_tasks *tasks;
    struct hotline_regions *regions;
    struct hotline_waits *waits;
    struct hotline_frames *frames;
    struct hotline_slices *slices;
    struct hotline_accounts *accounts;
    struct hotline_writer *writer;
    uint64_t start_ns;      /* of the file */
    uint64_t held_until_ns; /* what came before is left out */
};

/* As their namesakes in collector.h. */
void hotline_spreader_count_unplaced(const struct hotline_spreader *spreader,
                                     const struct hotline_unplaced_time *unplaced,
                                     uint64_t since_ns);
struct hotline_wait_place hotline_spreader_place_wait(const struct hotline_spreader *spreader,
                                                      const struct hotline_sample *sample,
                                                      const char *system_call, const char *object);
void hotline_spreader_count_wait(const struct hotline_spreader *spreader,
                                 const struct hotline_waited_time *wait);

#endif
