/* Seeded random instructions and operands. */
#ifndef HOTLINE_TESTS_LOOKAHEAD_RANDOM_H
#define HOTLINE_TESTS_LOOKAHEAD_RANDOM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RANDOM_CODE_BYTES 32

void random_seed(uint64_t seed);
uint64_t random_bits(void);

static inline size_t random_below(size_t limit)
{
    return (size_t)(random_bits() % limit);
}

static inline bool one_in(size_t count)
{
    return !random_below(count);
}

/* Often at an edge of some integer or floating-point type, or like a recent one. */
uint64_t random_operand(void);

/* `size` is a multiple of 8. */
void random_operands(void *to, size_t size);

/* Bytes in the shape of a legacy, VEX or EVEX instruction. Most are not valid. */
void random_code(uint8_t code[RANDOM_CODE_BYTES]);

#endif
