/* How long the processor would take for a burst. Bursts start at random times, so slow code starts
 * more of them; dividing by this duration makes up for that.
 *
 * The model is an out-of-order core. Every value has the time at which it is ready. Instructions
 * enter four a cycle, up to a window ahead of the oldest unfinished one, and after a mispredicted
 * branch only once that has been resolved. Loads take as long as they were measured to take.
 *
 * A real core goes on down the wrong path meanwhile, and often begins the very misses that the
 * right one needs. That cannot be worked out from the right path, but it can be measured: the lines
 * that it had fetched ahead hit at the start of a burst. With n of those, n + 1 waits overlap. */
#ifndef HOTLINE_LOOKAHEAD_TIMING_H
#define HOTLINE_LOOKAHEAD_TIMING_H

#include "base/array.h"

#include <stdbool.h>
#include <stdint.h>

/* In quarter cycles, from 1. An unknown value is never ready, so the one maximum over an
 * instruction's inputs gives both its start and whether its result is known. */
typedef uint64_t hotline_time;

#define HOTLINE_NEVER (UINT64_C(1) << 63)
#define HOTLINE_CYCLE 4
#define HOTLINE_LOAD_TIME (4 * HOTLINE_CYCLE)
#define HOTLINE_MISPREDICTION_TIME (16 * HOTLINE_CYCLE)
#define HOTLINE_WHOLE_WAIT 256
#define HOTLINE_LINE_PARTS 64
#define HOTLINE_WINDOW_PARTS 8
#define HOTLINE_PREDICTOR_ENTRIES 4096

struct hotline_timing {
    hotline_time issue;     /* of the next instruction */
    hotline_time latest;    /* when all so far have finished */
    hotline_time next_miss; /* the earliest that memory can take another */
    hotline_time window[HOTLINE_WINDOW_PARTS];
    uint32_t window_part;
    uint32_t part_instructions;
    uint32_t part_end;        /* in instructions of the burst */
    uint32_t overlapped_wait; /* for a mispredicted branch, out of HOTLINE_WHOLE_WAIT */
    uint64_t history;
};

/* Remembers, from burst to burst, what followed a branch when the last few branches were the same.
 */
struct hotline_predictor {
    struct {
        uint16_t context;
        uint16_t successor;
    } entries[HOTLINE_PREDICTOR_ENTRIES];
};

static inline bool hotline_is_known(hotline_time time)
{
    return time < HOTLINE_NEVER;
}

/* The window holds the parts that are remembered, and the one that is being filled. */
static inline struct hotline_timing hotline_timing_start(uint32_t window_instructions)
{
    const uint32_t part = HOTLINE_MAX(window_instructions / (HOTLINE_WINDOW_PARTS + 1), 1);
    return (struct hotline_timing){.issue = 1, .part_instructions = part, .part_end = part};
}

static inline void hotline_timing_finish(struct hotline_timing *timing, hotline_time time)
{
    timing->latest = (hotline_time)HOTLINE_MAX((int64_t)timing->latest, (int64_t)time);
}

/* `ahead` is in parts of a line. */
static inline void hotline_timing_set_lines_ahead(struct hotline_timing *timing, int32_t ahead)
{
    if (ahead > 0)
        timing->overlapped_wait =
            (uint32_t)(HOTLINE_WHOLE_WAIT * ahead / (ahead + HOTLINE_LINE_PARTS));
}

/* After instructions that were not timed, which have brought the burst to `total`. Returns the time
 * from which it goes on, with nothing under way. */
static inline hotline_time hotline_timing_resume(struct hotline_timing *timing, uint32_t total)
{
    timing->part_end = total + timing->part_instructions;
    timing->issue = HOTLINE_MAX(timing->issue, timing->latest);
    return timing->issue;
}

/* After a basic block of `length` instructions, which brings the burst to `total`. */
static inline void hotline_timing_advance(struct hotline_timing *timing, uint32_t length,
                                          uint32_t total)
{
    timing->issue += HOTLINE_MAX(length, HOTLINE_CYCLE);
    for (; total >= timing->part_end; timing->part_end += timing->part_instructions) {
        hotline_time *oldest = &timing->window[++timing->window_part % HOTLINE_WINDOW_PARTS];
        timing->issue = HOTLINE_MAX(timing->issue, *oldest);
        *oldest = timing->latest;
    }
}

/* `usual` is the branch's own memory, for contexts that are new. */
static inline void hotline_timing_branch(struct hotline_timing *timing,
                                         struct hotline_predictor *predictor, uint16_t *usual,
                                         uint64_t successor_ip, hotline_time resolved)
{
    const uint64_t hash = timing->history * UINT64_C(0x9e3779b97f4a7c15);
    const uint16_t context = (uint16_t)(hash >> 32), successor = (uint16_t)successor_ip;
    __typeof__(*predictor->entries) *entry =
        &predictor->entries[(hash >> 48) % HOTLINE_PREDICTOR_ENTRIES];
    const uint16_t predicted = entry->context == context ? entry->successor : *usual;
    const hotline_time overlap = (resolved - HOTLINE_MIN(resolved, timing->issue)) *
                                 timing->overlapped_wait / HOTLINE_WHOLE_WAIT;
    const hotline_time resumed =
        predicted == successor ? 0 : resolved - overlap + HOTLINE_MISPREDICTION_TIME;
    timing->issue = HOTLINE_MAX(timing->issue, resumed);
    entry->context = context;
    entry->successor = *usual = successor;
    timing->history = timing->history << 4 ^ successor;
}

static inline hotline_time hotline_timing_now(const struct hotline_timing *timing)
{
    return HOTLINE_MAX(timing->issue, timing->latest);
}

#endif
