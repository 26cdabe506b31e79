/* Runs a vector instruction itself, on copies of its operands. That gives the processor's own
 * result, with its rounding and its choice of NaN. */
#ifndef HOTLINE_LOOKAHEAD_NATIVE_H
#define HOTLINE_LOOKAHEAD_NATIVE_H

#include <emmintrin.h>

/* An immediate is part of the code, so this jumps into a table of `count` copies of `text`, which
 * calls it .Limmediate. The operand %[entry] brings its value, and is overwritten. */
#define HOTLINE_BY_IMMEDIATE(count, text) \
    "andq $" #count " - 1, %[entry]\n"    \
    "shlq $4, %[entry]\n"                 \
    "leaq 1f(%%rip), %%r11\n"             \
    "addq %%r11, %[entry]\n"              \
    "notrack jmp *%[entry]\n"             \
    ".balign 16\n"                        \
    "1: .set .Limmediate, 0\n"            \
    ".rept " #count "\n" text "\n"        \
    "jmp 2f\n"                            \
    ".balign 16\n"                        \
    ".set .Limmediate, .Limmediate + 1\n" \
    ".endr\n"                             \
    "2:"

#endif
