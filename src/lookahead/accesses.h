/* Counts a burst's loads and stores by instruction, for the probe. */
#ifndef HOTLINE_LOOKAHEAD_ACCESSES_H
#define HOTLINE_LOOKAHEAD_ACCESSES_H

#include "lookahead/access.h"
#include "lookahead/blocks.h"
#include "lookahead/chains.h"
#include "lookahead/residence.h"
#include "lookahead/sharing.h"
#include "lookahead/tally.h"

/* What is kept of an instruction's accesses only while the burst runs. */
struct hotline_access_history {
    uint64_t address;
    uint64_t scout; /* an address further along its stride that has been timed; 0 for none */
    uint32_t scout_ticks;
    /* Counted on the scout's word alone, and taken back if the stride ends before it. */
    uint32_t presumed_misses;
    int32_t presumed_cycles;
    /* Misses on lines that should be in the first level. */
    uint32_t recent_misses;
    int32_t recent_miss_cycles;
    uint16_t origin;        /* the number of the next miss when it last ran */
    uint16_t missed_origin; /* of its last miss's address */
    bool has_short_strides;
};

struct hotline_accesses {
    struct hotline_machine *machine;
    struct hotline_burst_tally *tally;
    bool is_counting; /* the burst has got past what the processor had already begun */
    uint16_t call;    /* the present one in the burst's table */
    /* For each value, the number of the latest miss that it was computed from. */
    uint16_t origins[HOTLINE_SLOTS];
    struct hotline_chains chains;
    struct hotline_access_history histories[HOTLINE_BURST_MAX_LOADS];
    struct hotline_watch watch;
    struct hotline_recent_lines recent_lines;
};

HOTLINE_SIGNAL_SAFE void hotline_accesses_begin(struct hotline_accesses *accesses,
                                                struct hotline_machine *machine,
                                                struct hotline_burst_tally *tally);

/* Runs a load or a store as hotline_run_op does. The burst must have room for its instruction. */
HOTLINE_SIGNAL_SAFE hotline_time hotline_accesses_run(struct hotline_accesses *accesses,
                                                      const struct hotline_translated_block *block,
                                                      const struct hotline_op *op,
                                                      hotline_time issue);

/* After another operation that brought in a line, such as a push or a string's copy. */
HOTLINE_SIGNAL_SAFE void hotline_accesses_add_implicit(struct hotline_accesses *accesses,
                                                       const struct hotline_translated_block *block,
                                                       const struct hotline_op *op);

/* After a block that ends with a call or a return. False if the burst has no room for more. */
HOTLINE_SIGNAL_SAFE bool hotline_accesses_follow_call(struct hotline_accesses *accesses,
                                                      const struct hotline_translated_block *block);

HOTLINE_SIGNAL_SAFE void hotline_accesses_end(struct hotline_accesses *accesses);

/* After an operation that is no access, and was done at `time`. */
static inline void hotline_accesses_pass_origin(struct hotline_accesses *accesses,
                                                const struct hotline_op *op, hotline_time time)
{
    uint16_t *origins = accesses->origins;
    const uint16_t first = HOTLINE_MAX(origins[op->sources[0]], origins[op->sources[1]]);
    const uint16_t origin = HOTLINE_MAX(first, origins[op->sources[2]]);
    origins[op->result] = origin;
    if (accesses->machine->ready[HOTLINE_FLAGS] == time)
        origins[HOTLINE_FLAGS] = origin;
}

#endif
