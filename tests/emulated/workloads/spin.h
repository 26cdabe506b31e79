/* Work of a known length: the emulator counts one cycle for each instruction. */
#ifndef HOTLINE_TESTS_SPIN_H
#define HOTLINE_TESTS_SPIN_H

#include "../../workloads/record/workload.h"

/* Runs this many instructions, which all belong to the source line that it stands on. */
#define SPIN(instructions)                                                  \
    do {                                                                    \
        long laps = (instructions) / 2;                                     \
        __asm__ volatile("1: subs %0, %0, 1\n b.ne 1b" : "+r"(laps)::"cc"); \
    } while (0)

/* Sections of their own give these two functions known bounds. */
__attribute__((section("three_quarters"))) DISTINCT static void spin_long(long instructions)
{
    SPIN(instructions); /* 75 % */
}

__attribute__((section("one_quarter"))) DISTINCT static void spin_short(long instructions)
{
    SPIN(instructions); /* 25 % */
}

/* One unbroken stretch in each function, so that no period can fall in step with a loop. */
static inline void split(long instructions)
{
    spin_long(instructions / 4 * 3);
    spin_short(instructions / 4);
}

static inline long number(const char *text)
{
    char *end;
    const long value = strtol(text, &end, 10);
    CHECK(value > 0 && !*end);
    return value;
}

#endif
