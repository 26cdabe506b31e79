/* Finds the column of a table with the largest total. docs/tutorial.md makes it faster. */
#include <stdio.h>

#define ROWS 4096
#define COLUMNS 4096

static unsigned table[ROWS][COLUMNS];
static unsigned long totals[COLUMNS];

static void fill(void)
{
    for (unsigned row = 0; row < ROWS; row++)
        for (unsigned column = 0; column < COLUMNS; column++)
            table[row][column] = row * column % 1009;
}

static void add_columns(void)
{
    for (unsigned column = 0; column < COLUMNS; column++)
        for (unsigned row = 0; row < ROWS; row++)
            totals[column] += table[row][column];
}

int main(void)
{
    fill();
    add_columns();
    unsigned best = 0;
    for (unsigned column = 1; column < COLUMNS; column++)
        if (totals[column] > totals[best])
            best = column;
    printf("column %u adds up to %lu\n", best, totals[best]);
    return 0;
}
