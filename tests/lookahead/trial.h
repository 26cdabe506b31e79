/* Runs one instruction on random operands, in the interpreter and on the processor. */
#ifndef HOTLINE_TESTS_LOOKAHEAD_TRIAL_H
#define HOTLINE_TESTS_LOOKAHEAD_TRIAL_H

#include "lookahead/translate.h"

enum trial_outcome {
    TRIAL_NO_CLAIM, /* the interpreter stopped, or the operands could not be placed */
    TRIAL_ILLEGAL,
    TRIAL_FAULTED,
    TRIAL_AGREED,
    TRIAL_DIFFERED,
};

/* Takes over the signals that instructions raise. */
bool trial_init(void);

/* With `hides_input`, an instruction that is not modelled first overwrites one of its inputs.
 * Prints any difference. */
enum trial_outcome trial_run(const uint8_t *code, size_t size, bool hides_input);

#endif
