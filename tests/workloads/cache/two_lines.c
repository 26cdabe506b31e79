/* Two lines that miss 2:1 in phases of their own. The lesser one is a chase, whose misses cannot
 * overlap, so it takes the more time. */
#include "planted.h"

#define ROUNDS 32

static SEPARATE uint64_t gather(const uint64_t *table, size_t count, size_t reads, uint64_t state)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < reads; i++) {
        const size_t index = next_random(&state) * count >> 31;
        sum += table[index]; /* PLANTED twice */
    }
    return sum;
}

static SEPARATE uint64_t chase(const uint64_t *table, size_t count, size_t reads, uint64_t state)
{
    for (size_t i = 0; i < reads; i++) {
        const size_t index = next_random(&state) * count >> 31;
        state += table[index]; /* PLANTED once */
    }
    return state;
}

int main(int argc, char **argv)
{
    const size_t bytes = data_bytes(argc, argv), count = bytes / sizeof(uint64_t);
    const size_t reads = bytes / LINE_BYTES / ROUNDS;
    uint64_t *table = allocate(bytes), result = 0;
    for (size_t i = 0; i < count; i++)
        table[i] = i;
    for (int round = 0; round < ROUNDS; round++) {
        result += gather(table, count, 2 * reads, result);
        result += chase(table, count, reads, result);
    }
    free(table);
    return finish(result, bytes / PASSES);
}
