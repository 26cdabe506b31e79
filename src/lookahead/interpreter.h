/* Runs one burst: follows the program's next instructions on a copy of its registers and memory.
 *
 * Stepping the real thread would cost a trap for each instruction, and would let it act. Here
 * nothing reaches the program. A value that cannot be worked out is marked as unknown, and the
 * burst ends where the path depends on one, so the path that it reports is never a guess. */
#ifndef HOTLINE_LOOKAHEAD_INTERPRETER_H
#define HOTLINE_LOOKAHEAD_INTERPRETER_H

#include "lookahead/accesses.h"
#include "lookahead/counters.h"
#include "lookahead/untimed.h"

/* All zero is new. Afterwards `machine` holds the registers as they are at `ip`, unless the burst
 * stopped within an instruction. */
struct hotline_interpreter {
    struct hotline_machine machine;
    uint64_t ip;
    int32_t lines_ahead; /* the recent mean, in HOTLINE_LINE_PARTS; see timing.h */
    struct hotline_burst_tally tally;
    struct hotline_accesses accesses;
    struct hotline_loop_counters counters;
    struct hotline_predictor predictor;
    struct hotline_blocks blocks;
    struct hotline_untimed_blocks untimed;
};

/* Inside the guard. */
HOTLINE_SIGNAL_SAFE const struct hotline_burst *
hotline_interpret(struct hotline_interpreter *interpreter, const ucontext_t *context,
                  const struct hotline_burst_request *request,
                  const struct hotline_calibration *calibration);

#endif
