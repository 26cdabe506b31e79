/* What the cache workloads share. Each takes the size of its data in KiB (default 131072), which
 * should be several times the last-level cache. Its line marked PLANTED misses on nearly every
 * execution. The lines marked DECOY here run more often and are slow, but hit. */
#ifndef PLANTED_H
#define PLANTED_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define LINE_BYTES 64
/* Setting the data up misses once on each cache line, and the planted line this many times. */
#define PASSES 8
#define DECOY_SLOTS 256

#define SEPARATE __attribute__((noinline))

static inline size_t data_bytes(int argc, char **argv)
{
    return (argc > 1 ? strtoul(argv[1], NULL, 10) : 131072) * 1024;
}

static inline void *allocate(size_t bytes)
{
    void *memory = aligned_alloc(4096, (bytes + 4095) / 4096 * 4096);
    if (!memory)
        abort();
    return memory;
}

static inline uint64_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return *state >> 33;
}

static SEPARATE uint64_t decoy_divide(size_t steps)
{
    uint64_t value = steps;
    for (size_t i = 0; i < steps; i++)
        value = UINT64_MAX / (value % 1021 + 3) + i; /* DECOY divide */
    return value;
}

static SEPARATE uint64_t decoy_small_chase(size_t steps)
{
    static volatile uint32_t next[DECOY_SLOTS];
    for (uint32_t i = 0; i < DECOY_SLOTS; i++)
        next[i] = (5 * i + 1) % DECOY_SLOTS;
    uint32_t slot = 0;
    for (size_t i = 0; i < steps; i++)
        slot = next[next[slot]]; /* DECOY chase */
    return slot;
}

/* Runs the decoys, and prints a number that depends on all the work. */
static inline int finish(uint64_t result, size_t bytes)
{
    const size_t steps = bytes / LINE_BYTES * PASSES * 2;
    result += decoy_divide(steps) + decoy_small_chase(steps);
    printf("%llu\n", (unsigned long long)result);
    return 0;
}

#endif
