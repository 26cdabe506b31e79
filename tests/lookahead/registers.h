/* Compares the registers that the interpreter claims to know with the processor's. */
#ifndef HOTLINE_TESTS_LOOKAHEAD_REGISTERS_H
#define HOTLINE_TESTS_LOOKAHEAD_REGISTERS_H

#include "lookahead/interpreter.h"

struct registers {
    bool is_known[HOTLINE_SLOTS];
    uint64_t values[HOTLINE_VECTOR0];
    uint8_t known_bytes[HOTLINE_VECTOR_ZERO - HOTLINE_VECTOR0];
    union hotline_vector vectors[HOTLINE_VECTOR_ZERO - HOTLINE_VECTOR0];
};

/* Paths do not depend on it, so it need not be this processor's. */
extern const struct hotline_calibration typical_processor;

/* Straight after a burst, since MXCSR is in the real register. */
void registers_of_machine(const struct hotline_machine *machine, struct registers *registers);

/* NULL if all agree. Otherwise a description, which lasts until the next call. */
const char *registers_difference(const struct registers *claimed, const ucontext_t *real);

#endif
