/* Decides which cache lines are passing between cores, and what that costs each instruction.
 *
 * The evidence is a line that was seen to be taken away: by a burst that read it again, or by a
 * hardware sample that found it modified in another core. Threads that only read a line, or use it
 * in turn, never give any. Addresses are run-time ones, and observations may come somewhat out of
 * order. The tables have a fixed size, and a new entry replaces the one in its place.
 *
 * On a busy machine the threads may seldom or never run at once, and then lose little. A line is
 * interleaved if one thread stores to it while another, in the midst of its own stores there, is
 * waiting for a core. With a core each they would contend for it. */
#ifndef HOTLINE_COLLECT_CONTENTION_H
#define HOTLINE_COLLECT_CONTENTION_H

#include "channel/sharing.h"
#include "collect/observation.h"

/* All zero is empty. The tables come with the first evidence. */
struct hotline_contention {
    struct hotline_contention_tables *tables;
};

void hotline_contention_fini(struct hotline_contention *contention);

/* Takes one use from a burst. `burst` gives the thread, the time, and as its weight the CPU time
 * that the burst stands for. Returns whether the line is contended or interleaved. */
bool hotline_contention_take_use(struct hotline_contention *contention,
                                 const struct hotline_sample *burst,
                                 const struct hotline_burst_gap *gap,
                                 const struct hotline_line_use *use);

/* The part of a clock sample's weight that went on waiting for a contended line. Unless that is 0,
 * `use` is the access that the sample fell behind. */
uint64_t hotline_contention_charge(struct hotline_contention *contention,
                                   const struct hotline_sample *tick, struct hotline_line_use *use);

/* Whether a clock sample fell behind an access to an interleaved line. If so, `use` is that. */
bool hotline_contention_is_interleaved(struct hotline_contention *contention,
                                       const struct hotline_sample *tick,
                                       struct hotline_line_use *use);

/* Takes a hardware sample of a load or store, and says whether its line is contended. If so,
 * `has_waited` tells whether this access had to fetch it. A sample that `is_derived` repeats
 * an earlier one's access, and so is no new evidence. */
bool hotline_contention_take_access(struct hotline_contention *contention,
                                    const struct hotline_sample *sample, bool is_derived,
                                    struct hotline_line_bytes *bytes, bool *has_waited);

#endif
