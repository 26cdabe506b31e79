#include "random.h"

#include "base/array.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define MXCSR_MASKED 0x1f80U
#define PICK(array) (array)[random_below(HOTLINE_COUNT_OF(array))]

static uint64_t state;

void random_seed(uint64_t seed)
{
    state = seed;
}

/* SplitMix64. */
uint64_t random_bits(void)
{
    uint64_t bits = state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

static uint64_t edge_elements(void)
{
    const unsigned width = 8U << random_below(4);
    const uint64_t mask = UINT64_MAX >> (64 - width);
    const uint64_t edges[] = {0, 1, mask, mask / 2, mask / 2 + 1, random_bits() & mask};
    uint64_t value = 0;
    for (unsigned at = 0; at < 64; at += width)
        value |= PICK(edges) << at;
    return value;
}

static double real_number(void)
{
    static const double edges[] = {0,      0.5,     1,       2.5,      0x1p31,  0x1p63,     1e-40,
                                   1e-310, FLT_MAX, DBL_MAX, INFINITY, DBL_MIN, (double)NAN};
    const double size = one_in(2) ? PICK(edges) : (double)random_below(100000) / 48;
    return one_in(2) ? size : -size;
}

static uint64_t floating_elements(void)
{
    union {
        uint64_t bits;
        double one;
        float two[2];
    } value = {.one = real_number()};
    for (size_t i = one_in(2) ? 0 : 2; i < 2; i++)
        value.two[i] = (float)real_number();
    return value.bits;
}

uint64_t random_operand(void)
{
    static uint64_t recent[2];
    switch (random_below(8)) {
    case 0:
        return random_below(one_in(2) ? 3 : 70);
    case 1:
        return one_in(4) ? (uint16_t)random_bits() | MXCSR_MASKED : -(uint64_t)random_below(4);
    case 2:
        return (UINT64_C(1) << random_below(64)) - random_below(2);
    case 3:
        return edge_elements();
    case 4:
        return floating_elements();
    case 5:
        return PICK(recent);
    default: {
        const uint64_t bits = random_bits();
        return PICK(recent) = one_in(2) ? bits : bits >> random_below(64);
    }
    }
}

void random_operands(void *to, size_t size)
{
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        const uint64_t value = random_operand();
        memcpy((uint8_t *)to + at, &value, sizeof value);
    }
}

static uint8_t *legacy_opening(uint8_t *next)
{
    static const uint8_t prefixes[] = {0x66, 0x66, 0x66, 0xf2, 0xf3};
    static const char *const maps[] = {"", "", "\x0f", "\x0f", "\x0f\x38", "\x0f\x3a"};
    if (one_in(32))
        *next++ = one_in(2) ? 0xf0 : 0x66;
    if (one_in(2))
        *next++ = PICK(prefixes);
    if (one_in(2))
        *next++ = (uint8_t)(0x40 | random_below(16));
    const char *map = PICK(maps);
    return mempcpy(next, map, strlen(map));
}

/* Many instructions are valid only if the field for a second source is all ones. */
static uint8_t width_source_and_prefix(void)
{
    return (uint8_t)(random_bits() | (one_in(2) ? 0x78 : 0));
}

static uint8_t *vex_opening(uint8_t *next)
{
    *next++ = 0xc4;
    const uint64_t registers = one_in(2) ? 0xe0 : random_bits() & 0xe0;
    *next++ = (uint8_t)(registers | (1 + random_below(3)));
    *next++ = width_source_and_prefix();
    return next;
}

static uint8_t *evex_opening(uint8_t *next)
{
    *next++ = 0x62;
    const uint64_t registers = one_in(2) ? 0xf0 : random_bits() & 0xf0;
    *next++ = (uint8_t)(registers | (1 + random_below(3)));
    *next++ = width_source_and_prefix() | 4;
    uint64_t controls = random_bits();
    controls &= one_in(2) ? 0xff : 0x78; /* the mask */
    controls &= one_in(8) ? 0xff : 0xef; /* broadcast or rounding */
    *next++ = (uint8_t)(controls | (one_in(2) ? 8 : 0));
    return next;
}

/* Makes the rarer kinds of operand common. */
static uint8_t *operand_bytes(uint8_t *next)
{
    const uint8_t any = (uint8_t)random_bits(), reg = any & 0x38;
    const uint8_t choices[] = {
        any,    any, any | 0xc0, any | 0xc0, (any & 0xf8) | 4, reg | 5, 0xc0 | reg | reg >> 3,
        reg | 4};
    const size_t choice = random_below(sizeof choices);
    *next++ = choices[choice];
    if (choice == sizeof choices - 1)
        *next++ = 0x25; /* an absolute address */
    return next;
}

void random_code(uint8_t code[RANDOM_CODE_BYTES])
{
    static const uint8_t prefixes[] = {0x64, 0x64, 0x64, 0x67, 0x2e, 0x3e, 0x65};
    static uint8_t *(*const openings[])(uint8_t *) = {legacy_opening, vex_opening, evex_opening};
    uint8_t *next = code;
    if (one_in(4))
        *next++ = PICK(prefixes);
    next = PICK(openings)(next);
    *next++ = (uint8_t)random_bits();
    random_operands(operand_bytes(next), 2 * sizeof(uint64_t));
}
