/* Adds up a tall matrix twice: along its rows, which misses once a cache line, and down its
 * columns, which misses on every element. */
#include "planted.h"

#define COLUMNS 64

struct row {
    uint64_t cells[COLUMNS];
};

static SEPARATE uint64_t sum_by_rows(const volatile struct row *rows, size_t count)
{
    uint64_t sum = 0;
    for (size_t row = 0; row < count; row++)
        for (size_t column = 0; column < COLUMNS; column++)
            sum += rows[row].cells[column];
    return sum;
}

static SEPARATE uint64_t sum_by_columns(const volatile struct row *rows, size_t count)
{
    uint64_t sum = 0;
    for (size_t column = 0; column < COLUMNS; column++)
        for (size_t row = 0; row < count; row++)
            sum += rows[row].cells[column]; /* PLANTED */
    return sum;
}

int main(int argc, char **argv)
{
    const size_t bytes = data_bytes(argc, argv), count = bytes / sizeof(struct row);
    struct row *rows = allocate(bytes);
    for (size_t row = 0; row < count; row++)
        for (size_t column = 0; column < COLUMNS; column++)
            rows[row].cells[column] = row ^ column;
    const uint64_t sum = sum_by_rows(rows, count) + sum_by_columns(rows, count);
    free(rows);
    return finish(sum, bytes);
}
