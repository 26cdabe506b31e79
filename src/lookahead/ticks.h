#ifndef HOTLINE_LOOKAHEAD_TICKS_H
#define HOTLINE_LOOKAHEAD_TICKS_H

#include <stdint.h>

/* Waits for the instructions before it, and holds back those after it. */
static inline uint64_t hotline_ticks(void)
{
    uint32_t low, high;
    __asm__ volatile("lfence; rdtsc; lfence" : "=a"(low), "=d"(high) : : "memory");
    return (uint64_t)high << 32 | low;
}

#endif
