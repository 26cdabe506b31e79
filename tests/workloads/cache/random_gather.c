/* Reads a large table at random. Unlike a chase, its misses can overlap. */
#include "planted.h"

static SEPARATE uint64_t gather(const uint64_t *table, size_t count, size_t reads)
{
    uint64_t sum = 0, state = 1;
    for (size_t i = 0; i < reads; i++) {
        const size_t index = next_random(&state) * count >> 31;
        sum += table[index]; /* PLANTED */
    }
    return sum;
}

int main(int argc, char **argv)
{
    const size_t bytes = data_bytes(argc, argv), count = bytes / sizeof(uint64_t);
    uint64_t *table = allocate(bytes);
    for (size_t i = 0; i < count; i++)
        table[i] = i;
    const uint64_t sum = gather(table, count, bytes / LINE_BYTES * PASSES);
    free(table);
    return finish(sum, bytes);
}
