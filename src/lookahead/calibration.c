#include "lookahead/calibration.h"

#include "base/array.h"
#include "base/clock.h"
#include "base/map.h"
#include "lookahead/ticks.h"

#include <emmintrin.h>
#include <stdlib.h>
#include <string.h>

#define LINE_BYTES 64
#define TRIALS 1000
#define ROUNDS 5
#define CHAIN_ADDS 20000
#define OVERLAPPED_MISSES 200
#define MISS_BATCHES 31
/* A bare run of loads can overlap more misses than this, but a real loop does not for long. */
#define MOST_OVERLAP 20
#define STREAM_LINES 8192
#define FILLER_INSTRUCTIONS 16
/* A window outside this range is taken for the nearer end. */
#define LEAST_FILLERS 4
#define MOST_FILLERS 40
#define PAIR_TRIALS 15
/* The area is so many times the second level, which leaves half of it in the last one alone. */
#define AREA_FACTOR 2
#define USUAL_FIRST_LEVEL_BYTES (32 << 10)
#define USUAL_SECOND_LEVEL_BYTES (512 << 10)
/* More than any first level holds, and less than any second. A power of two. */
#define RING_LINES 2048
#define LEAST_AREA_BYTES ((size_t)1 << 20)
#define MOST_AREA_BYTES ((size_t)8 << 20)

struct area {
    uint8_t *bytes;
    size_t lines;
};

struct timings {
    uint32_t ticks[TRIALS]; /* sorted */
};

enum residence {
    IN_FIRST_LEVEL,
    WHERE_IT_IS,
    IN_MEMORY,
};

/* In an order that no prefetcher follows. */
static const uint8_t *line_at(const struct area *area, uint64_t number)
{
    return area->bytes + ((uint32_t)hotline_hash(number) * area->lines >> 32) * LINE_BYTES;
}

static void touch(const uint8_t *line)
{
    (void)*(const volatile uint8_t *)line;
}

static void place(const uint8_t *line, enum residence residence)
{
    if (residence == IN_FIRST_LEVEL)
        touch(line);
    if (residence == IN_MEMORY)
        _mm_clflush(line);
    _mm_mfence();
}

static uint32_t time_load(const uint8_t *line, enum residence residence)
{
    place(line, residence);
    const uint64_t before = hotline_ticks();
    touch(line);
    return (uint32_t)(hotline_ticks() - before);
}

static int rising(const void *left, const void *right)
{
    const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return HOTLINE_COMPARE(a, b);
}

static void time_loads(const struct area *area, enum residence residence, struct timings *timings)
{
    for (uint64_t i = 0; i < TRIALS; i++)
        timings->ticks[i] = time_load(line_at(area, (uint64_t)residence * TRIALS + i), residence);
    qsort(timings->ticks, TRIALS, sizeof *timings->ticks, rising);
}

static uint32_t percentile(const struct timings *timings, size_t percent)
{
    return timings->ticks[TRIALS * percent / 100];
}

static double share_above(const struct timings *timings, uint32_t ticks)
{
    size_t count = 0;
    for (size_t i = 0; i < TRIALS; i++)
        count += timings->ticks[i] > ticks;
    return (double)count / TRIALS;
}

/* Others on the machine push lines out of the last level, so the quietest round counts. */
static void time_hits(const struct area *area, struct timings *best)
{
    for (int round = 0; round < ROUNDS; round++) {
        struct timings hits;
        for (size_t i = 0; i < area->lines; i++)
            touch(area->bytes + i * LINE_BYTES);
        time_loads(area, WHERE_IT_IS, &hits);
        if (!round || percentile(&hits, 90) < percentile(best, 90))
            *best = hits;
    }
}

static uint32_t time_overlapped_misses(const struct area *area, size_t round)
{
    const uint8_t *lines[OVERLAPPED_MISSES];
    for (size_t i = 0; i < OVERLAPPED_MISSES; i++)
        _mm_clflush(lines[i] = line_at(area, round * OVERLAPPED_MISSES + i));
    _mm_mfence();
    const uint64_t before = hotline_ticks();
    for (size_t i = 0; i < OVERLAPPED_MISSES; i++)
        touch(lines[i]);
    return (uint32_t)(hotline_ticks() - before);
}

/* Returns the ticks for each line, in the quietest round. */
static uint32_t time_stream(const struct area *area)
{
    uint64_t least = UINT64_MAX;
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < STREAM_LINES; i++)
            _mm_clflush(area->bytes + i * LINE_BYTES);
        _mm_mfence();
        const uint64_t before = hotline_ticks();
        for (size_t i = 0; i < STREAM_LINES; i++)
            touch(area->bytes + i * LINE_BYTES);
        const uint64_t ticks = hotline_ticks() - before;
        least = HOTLINE_MIN(least, ticks);
    }
    return (uint32_t)((least + STREAM_LINES / 2) / STREAM_LINES);
}

/* Three in four of the instructions between the loads take a register, as in compiled code. The
 * processor can run out of those before its reorder buffer is full. */
static uint32_t time_pair(const uint8_t *first, enum residence residence, const uint8_t *second,
                          uint64_t fillers)
{
    uint64_t a = 1, b = 1, c = 1;
    _mm_clflush(second);
    place(first, residence);
    const uint64_t before = hotline_ticks();
    touch(first);
    __asm__ volatile("1: .rept 2; lea 1(%1), %2; add %1, %3; lea 2(%1), %2; add %2, %3;"
                     "lea 3(%1), %2; nop; .endr; lea 4(%1), %2; nop; dec %0; jnz 1b"
                     : "+r"(fillers), "+r"(a), "+r"(b), "+r"(c)
                     :
                     : "memory");
    touch(second);
    return (uint32_t)(hotline_ticks() - before);
}

/* Noise only adds time, so this is the lower quartile. */
static uint32_t time_pairs(const struct area *area, enum residence first, uint64_t fillers)
{
    uint32_t ticks[PAIR_TRIALS];
    for (uint64_t i = 0; i < PAIR_TRIALS; i++) {
        const uint64_t number = 2 * (fillers * PAIR_TRIALS + i);
        ticks[i] = time_pair(line_at(area, number), first, line_at(area, number + 1), fillers);
    }
    qsort(ticks, PAIR_TRIALS, sizeof *ticks, rising);
    return ticks[PAIR_TRIALS / 4];
}

/* A miss ahead of another costs next to nothing while both fit in the window. Counting the
 * distances at which they do lets one wrong answer move the result by only one step. */
static uint32_t measure_window(const struct area *area, uint32_t latency_ticks)
{
    uint32_t fitting = LEAST_FILLERS;
    for (uint64_t fillers = LEAST_FILLERS + 1; fillers <= MOST_FILLERS; fillers++)
        fitting += time_pairs(area, IN_MEMORY, fillers) <
                   time_pairs(area, IN_FIRST_LEVEL, fillers) + latency_ticks / 2;
    return fitting * FILLER_INSTRUCTIONS + FILLER_INSTRUCTIONS / 2;
}

/* Each waits for the one before, and takes one cycle on every processor. */
static uint64_t time_chain_of_adds(void)
{
    uint64_t sum = 1, turns = CHAIN_ADDS / 20;
    const uint64_t before = hotline_ticks();
    __asm__ volatile("1: .rept 20; add %0, %0; .endr; dec %1; jnz 1b" : "+r"(sum), "+r"(turns));
    return hotline_ticks() - before;
}

static void measure_memory(const struct area *area, struct hotline_calibration *calibration,
                           struct hotline_calibration_errors *errors)
{
    struct timings near, hits, misses;
    time_hits(area, &hits);
    time_loads(area, IN_FIRST_LEVEL, &near);
    time_loads(area, IN_MEMORY, &misses);
    calibration->timing_ticks = percentile(&near, 50);
    calibration->miss_ticks = percentile(&misses, 25);
    /* Nearer to the misses, which have a hard floor, as a hit may also wait for its translation. */
    calibration->threshold_ticks = (percentile(&hits, 75) + 2 * percentile(&misses, 5)) / 3;
    errors->slow_hits = share_above(&hits, calibration->threshold_ticks);
    errors->fast_misses = 1 - share_above(&misses, calibration->threshold_ticks);
    uint32_t batches[MISS_BATCHES];
    for (size_t round = 0; round < MISS_BATCHES; round++)
        batches[round] = time_overlapped_misses(area, round);
    qsort(batches, MISS_BATCHES, sizeof *batches, rising);
    calibration->miss_gap_ticks = HOTLINE_MAX(batches[MISS_BATCHES / 2] / OVERLAPPED_MISSES,
                                              calibration->miss_ticks / MOST_OVERLAP);
    calibration->stream_gap_ticks = time_stream(area);
    calibration->window_instructions =
        measure_window(area, calibration->miss_ticks -
                                 HOTLINE_MIN(calibration->miss_ticks, calibration->timing_ticks));
}

/* Returns the ticks for one turn around a ring of pointers, in the quietest round. */
static uint64_t time_second_level(const struct area *area)
{
    /* This generator has a full period, and no stride. */
    for (size_t i = 0; i < RING_LINES; i++)
        *(void **)(area->bytes + i * LINE_BYTES) =
            area->bytes + (i * 1229 + 1) % RING_LINES * LINE_BYTES;
    uint64_t least = UINT64_MAX;
    void *at = area->bytes;
    for (int round = 0; round < ROUNDS; round++) {
        const uint64_t before = hotline_ticks();
        for (size_t i = 0; i < RING_LINES; i++)
            at = *(void *volatile *)at;
        const uint64_t ticks = hotline_ticks() - before;
        least = HOTLINE_MIN(least, ticks);
    }
    return least;
}

static uint32_t cache_bytes(int name, uint32_t usual_bytes)
{
    const long bytes = sysconf(name);
    return bytes > 0 ? (uint32_t)bytes : usual_bytes;
}

static size_t area_bytes(const struct hotline_calibration *calibration)
{
    const size_t wanted = AREA_FACTOR * (size_t)calibration->second_level_bytes;
    return HOTLINE_MIN(HOTLINE_MAX(wanted, LEAST_AREA_BYTES), MOST_AREA_BYTES);
}

bool hotline_calibrate(struct hotline_calibration *calibration,
                       struct hotline_calibration_errors *errors, struct hotline_error *error)
{
    const uint64_t start_ns = hotline_now_ns(), start_ticks = hotline_ticks();
    calibration->first_level_bytes = cache_bytes(_SC_LEVEL1_DCACHE_SIZE, USUAL_FIRST_LEVEL_BYTES);
    calibration->second_level_bytes = cache_bytes(_SC_LEVEL2_CACHE_SIZE, USUAL_SECOND_LEVEL_BYTES);
    const size_t size = area_bytes(calibration);
    const struct area area = {malloc(size), size / LINE_BYTES};
    if (!area.bytes)
        return hotline_fail_memory(error);
    memset(area.bytes, 1, size);
    measure_memory(&area, calibration, errors);
    const uint64_t ring_ticks = time_second_level(&area);
    free(area.bytes);

    uint64_t chain_ticks = UINT64_MAX;
    for (int round = 0; round < ROUNDS; round++) {
        const uint64_t ticks = time_chain_of_adds();
        chain_ticks = HOTLINE_MIN(chain_ticks, ticks);
    }
    const uint64_t ticks = hotline_ticks() - start_ticks, ns = hotline_now_ns() - start_ns;
    if (!ns || !ticks || chain_ticks <= calibration->timing_ticks)
        return hotline_fail(error, HOTLINE_ERROR_UNSUPPORTED,
                            "the processor's time-stamp counter is too coarse");
    calibration->ticks_per_second = (uint64_t)((double)ticks / (double)ns * HOTLINE_NS_PER_SECOND);
    calibration->cycles_per_second =
        calibration->ticks_per_second * CHAIN_ADDS / (chain_ticks - calibration->timing_ticks);
    calibration->second_level_cycles = (uint32_t)(ring_ticks * CHAIN_ADDS / RING_LINES /
                                                  (chain_ticks - calibration->timing_ticks));
    return true;
}
