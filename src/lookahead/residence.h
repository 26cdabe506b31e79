/* Which cache holds the lines that do not miss. Timing gives only an outer limit, as the signal
 * pushes data out: in some virtual machines even that of the first level then reads as slowly as
 * the third. The addresses say more. Bursts are a sample of the program's accesses, so lines that
 * recur from burst to burst are in the first level. And the rate at which a burst comes back to its
 * own pages shows over how much memory the accesses are spread. */
#ifndef HOTLINE_LOOKAHEAD_RESIDENCE_H
#define HOTLINE_LOOKAHEAD_RESIDENCE_H

#include "channel/burst.h"
#include "lookahead/memory.h"

/* Each way of a first level is one page. */
#define HOTLINE_FIRST_LEVEL_SETS (HOTLINE_PAGE_BYTES / HOTLINE_LINE_BYTES)
#define HOTLINE_MOST_FIRST_LEVEL_WAYS 16

/* A model of the first level, which lasts from burst to burst. */
struct hotline_recent_lines {
    uint32_t pages[HOTLINE_FIRST_LEVEL_SETS][HOTLINE_MOST_FIRST_LEVEL_WAYS]; /* the latest first */
};

/* Returns whether the line was there already. */
HOTLINE_SIGNAL_SAFE bool hotline_recent_lines_add(struct hotline_recent_lines *recent,
                                                  uint64_t address, uint32_t cache_bytes);

/* Sets `hit_cycles` and `hit_level` in each of the burst's loads. */
HOTLINE_SIGNAL_SAFE void hotline_residence_judge(const struct hotline_memory *memory,
                                                 struct hotline_burst *burst);

#endif
