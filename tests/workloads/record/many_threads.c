/* Usage: many_threads [FILE]
 * 2000 threads, each shorter than a sampling period, and then a long one. No descriptor may leak.
 * FILE gets the milliseconds that the kernel's own ticks charged to hot_short. */
#include "workload.h"

#include <stdatomic.h>

/* The calling thread's user and system time as ticks count it. glibc has no name for this clock. */
#define CLOCK_THREAD_TICKS ((clockid_t)-4)

HOT_FUNCTION(hot_short)
HOT_FUNCTION(hot_last)

static atomic_long ticked_us;

static void *work_briefly(void *unused)
{
    long before_us = clock_us(CLOCK_THREAD_TICKS);
    hot_short(200); /* about 210 with the last lap of its loop */
    ticked_us += clock_us(CLOCK_THREAD_TICKS) - before_us;
    return unused;
}

static void *work_last(void *unused)
{
    hot_last(100 * MS);
    return unused;
}

static int lowest_free_descriptor(void)
{
    int fd = dup(STDIN_FILENO);
    CHECK(fd >= 0 && close(fd) == 0);
    return fd;
}

int main(int argc, char **argv)
{
    int free_at_start = lowest_free_descriptor();
    for (int round = 0; round < 250; round++) {
        pthread_t threads[8];
        for (size_t i = 0; i < LENGTH(threads); i++)
            threads[i] = start_thread(work_briefly, NULL);
        for (size_t i = 0; i < LENGTH(threads); i++)
            join_thread(threads[i]);
    }
    join_thread(start_thread(work_last, NULL));
    CHECK(lowest_free_descriptor() == free_at_start);
    if (argc > 1) {
        FILE *file = fopen(argv[1], "w");
        CHECK(file && fprintf(file, "%ld\n", ticked_us / MS) > 0 && fclose(file) == 0);
    }
    return say_ok();
}
