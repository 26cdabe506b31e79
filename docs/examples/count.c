/* Counts the CPU time and the page faults of one piece of code. */
#include <hotline/hotline.h>

#include <err.h>
#include <inttypes.h>
#include <stdio.h>

static volatile char table[1 << 20];

int main(void)
{
    struct hotline_error error;
    struct hotline_counters *counters =
        hotline_counters_create("task-clock,page-faults", 0, 0, &error);
    if (!counters || !hotline_counters_start(counters, &error))
        errx(1, "%s", error.detail);

    for (size_t i = 0; i < sizeof table; i++)
        table[i] = 1;

    int64_t values[2];
    if (!hotline_counters_stop(counters, &error) ||
        !hotline_counters_read(counters, values, &error))
        errx(1, "%s", error.detail);
    printf("%" PRId64 " ns, %" PRId64 " page faults\n", values[0], values[1]);
    hotline_counters_destroy(counters);
}
