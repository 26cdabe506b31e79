/* Prints the CPU time of a begin and an end, in nanoseconds. */
#include <hotline/hotline.h>

#include <stdio.h>
#include <time.h>

#define PAIRS 2000000

static double cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

int main(void)
{
    static const char *const names[] = {"assemble", "solve", "halo_exchange", "residual"};
    if (!hotline_region_begin("time_step"))
        return 1;
    const double began_ns = cpu_ns();
    for (unsigned i = 0; i < PAIRS; i++) {
        hotline_region_begin(names[i % 4]);
        hotline_region_end(names[i % 4]);
    }
    printf("%f\n", (cpu_ns() - began_ns) / PAIRS);
    return 0;
}
