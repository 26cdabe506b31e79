/* Usage: known_branches ROUNDS
 * Branches whose odds are known, in two phases that run equally often at very different speeds. */
#include "../record/workload.h"

#define TRIPS 12
#define CALLS_PER_PHASE 100000

static volatile unsigned long sink;

DISTINCT static void usual(void)
{
    sink = 1;
}

DISTINCT static void rare(void)
{
    sink = 2;
}

static void (*const volatile targets[])(void) = {usual, usual, rare, usual};

DISTINCT static void quick_step(unsigned long number)
{
    if (number % 5 == 0) /* ONE IN FIVE */
        sink = number;
    targets[number % LENGTH(targets)]();
    sink = 0;
}

DISTINCT static unsigned long slow_step(unsigned long value, unsigned trips)
{
    for (unsigned i = 0; i < trips; i++) /* TWELVE TRIPS */
        value = (value ^ value >> 7) * (value | 1) * 6364136223846793005UL + i;
    return value;
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    unsigned long value = 1;
    for (long rounds = strtol(argv[1], NULL, 10); rounds > 0; rounds--) {
        for (unsigned long i = 0; i < CALLS_PER_PHASE; i++)
            quick_step(i);
        for (unsigned long i = 0; i < CALLS_PER_PHASE; i++)
            value = slow_step(value, TRIPS);
    }
    sink = value;
    return say_ok();
}
