/* What a burst tells of cache lines that other threads may be using too. */
#ifndef HOTLINE_CHANNEL_SHARING_H
#define HOTLINE_CHANNEL_SHARING_H

#include <stdint.h>

#define HOTLINE_MOST_LINE_USES 48
#define HOTLINE_USE_CALLERS 4
/* A share of the time, in the unit of `waiting`. */
#define HOTLINE_ALWAYS_WAITING 1000

/* One instruction's accesses to one cache line. */
struct hotline_line_use {
    uint64_t ip;
    uint64_t line_address;
    uint64_t read_bytes; /* a bit a byte */
    uint64_t written_bytes;
    /* Return addresses, innermost first, as far as the burst made the calls. Then 0. */
    uint64_t callers[HOTLINE_USE_CALLERS];
    uint32_t allocation; /* of its first byte; the agent fills it in */
    /* The most time that the instruction can be losing to other cores' stores, on this line and on
     * those of its lines that this one stands for. 0 if the line stayed in the cache. */
    uint16_t waiting;
    uint8_t instruction_bytes;
    uint8_t is_atomic;
    uint8_t has_changed; /* its contents, while this thread stood still */
};

static inline uint64_t hotline_line_use_address(const struct hotline_line_use *use)
{
    const uint64_t bytes = use->read_bytes | use->written_bytes;
    return use->line_address + (bytes ? (uint64_t)__builtin_ctzll(bytes) : 0);
}

/* What happened to a thread since the last burst that it sent line uses from. */
struct hotline_burst_gap {
    uint64_t start_ns; /* 0 if that is not known, or another burst came between */
    uint32_t sleeps;
    uint32_t preemptions;
};

struct hotline_line_uses {
    uint64_t count;
    struct hotline_line_use items[HOTLINE_MOST_LINE_USES];
};

#endif
