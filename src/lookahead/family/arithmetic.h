/* The commonest instructions run natively, which is the quickest way to their flags. */
#ifndef HOTLINE_LOOKAHEAD_ARITHMETIC_H
#define HOTLINE_LOOKAHEAD_ARITHMETIC_H

#include "lookahead/state.h"

struct hotline_flagged {
    uint64_t value;
    unsigned flags;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): asm takes a bare string */
#define HOTLINE_RUN_NATIVELY(text)                                                      \
    __asm__(text                                                                        \
            : "+r"(a), "=@ccc"(carry), "=@ccz"(zero), "=@ccs"(sign), "=@cco"(overflow), \
              "=@ccp"(parity)                                                           \
            : "r"(b))
/* NOLINTEND(bugprone-macro-parentheses) */
#define HOTLINE_NATIVE(mnemonic)                                                                   \
    __attribute__((always_inline)) static inline struct hotline_flagged hotline_native_##mnemonic( \
        uint64_t a, uint64_t b, unsigned size)                                                     \
    {                                                                                              \
        uint8_t carry, zero, sign, overflow, parity;                                               \
        if (size == 1)                                                                             \
            HOTLINE_RUN_NATIVELY(#mnemonic " %b6, %b0");                                           \
        else if (size == 2)                                                                        \
            HOTLINE_RUN_NATIVELY(#mnemonic " %w6, %w0");                                           \
        else if (size == 4)                                                                        \
            HOTLINE_RUN_NATIVELY(#mnemonic " %k6, %k0");                                           \
        else                                                                                       \
            HOTLINE_RUN_NATIVELY(#mnemonic " %q6, %q0");                                           \
        return (struct hotline_flagged){a,                                                         \
                                        (uint8_t)(carry + zero * HOTLINE_ZF + sign * HOTLINE_SF +  \
                                                  overflow * HOTLINE_OF + parity * HOTLINE_PF)};   \
    }
HOTLINE_NATIVE(add)
HOTLINE_NATIVE(sub)
HOTLINE_NATIVE(and)
HOTLINE_NATIVE(or)
HOTLINE_NATIVE(xor)

#endif
