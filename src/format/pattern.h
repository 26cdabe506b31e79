/* How an instruction moves through memory. A row stores it as one number. */
#ifndef HOTLINE_FORMAT_PATTERN_H
#define HOTLINE_FORMAT_PATTERN_H

#include <stdbool.h>
#include <stdint.h>

#define HOTLINE_PATTERN_LINE_BYTES 64
#define HOTLINE_MOST_CHAINED_MISSES 15
#define HOTLINE_LEVEL_SHIFT 48

enum hotline_pattern_kind {
    HOTLINE_PATTERN_UNKNOWN,
    HOTLINE_PATTERN_STRIDED,   /* each address is a fixed distance from the last */
    HOTLINE_PATTERN_SCATTERED, /* in no order, but known without waiting for a miss */
    HOTLINE_PATTERN_DEPENDENT, /* the address comes from an earlier miss */
    HOTLINE_PATTERN_NEARBY,    /* in short steps that vary */
    HOTLINE_PATTERN_KINDS,
};

/* Where an access found its data. */
enum hotline_level {
    HOTLINE_LEVEL_UNKNOWN,
    HOTLINE_LEVEL_L1,
    HOTLINE_LEVEL_L2,
    HOTLINE_LEVEL_L2_OR_L3,
    HOTLINE_LEVEL_L3,
    HOTLINE_LEVEL_MEMORY,
    HOTLINE_LEVELS,
};

/* A number is 0 if it is not known. */
struct hotline_pattern {
    enum hotline_pattern_kind kind;
    uint8_t chain;         /* DEPENDENT: how many lines in a row each gave the next one's address */
    uint8_t used_bytes;    /* of each line that it brings in, by any instruction */
    uint32_t stride_bytes; /* STRIDED, in either direction */
};

static inline uint64_t hotline_pattern_pack(struct hotline_pattern pattern)
{
    return (uint64_t)pattern.kind | (uint64_t)pattern.chain << 4 |
           (uint64_t)pattern.used_bytes << 8 | (uint64_t)pattern.stride_bytes << 16;
}

/* What a later release stored, or damage, gives an unknown pattern. */
static inline struct hotline_pattern hotline_pattern_unpack(uint64_t stored)
{
    const uint8_t kind = stored & 15, used_bytes = (uint8_t)(stored >> 8);
    if (kind >= HOTLINE_PATTERN_KINDS || used_bytes > HOTLINE_PATTERN_LINE_BYTES)
        return (struct hotline_pattern){0};
    return (struct hotline_pattern){(enum hotline_pattern_kind)kind, stored >> 4 & 15, used_bytes,
                                    (uint32_t)(stored >> 16)};
}

static inline uint64_t hotline_pattern_with_level(uint64_t stored, enum hotline_level level)
{
    return (stored & ((UINT64_C(1) << HOTLINE_LEVEL_SHIFT) - 1)) | (uint64_t)level
                                                                       << HOTLINE_LEVEL_SHIFT;
}

static inline enum hotline_level hotline_pattern_level(uint64_t stored)
{
    const uint8_t level = stored >> HOTLINE_LEVEL_SHIFT & 15;
    return level < HOTLINE_LEVELS ? (enum hotline_level)level : HOTLINE_LEVEL_UNKNOWN;
}

#endif
