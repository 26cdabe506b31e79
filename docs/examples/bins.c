/* Fills a histogram of its own code, and prints the hottest address for `hotline symbolize`. */
#include <hotline/hotline.h>

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

extern const char __executable_start[], etext[]; /* from the linker */

int main(void)
{
    const size_t size = (size_t)(etext - __executable_start);
    uint32_t *counts = calloc(size, sizeof *counts);
    struct hotline_bins bins = {.counts = counts,
                                .count = size,
                                .bin_bytes = sizeof *counts,
                                .scale = HOTLINE_BINS_SCALE_BYTE,
                                .origin = (uintptr_t)__executable_start};
    struct hotline_error error;
    struct hotline_counters *counters = hotline_counters_create("task-clock", 0, 0, &error);
    if (!counters || !hotline_counters_fill_bins(counters, 0, 1000000, &bins, &error) ||
        !hotline_counters_start(counters, &error))
        errx(1, "%s", error.detail);

    for (volatile long i = 0; i < 200000000; i++) /* the hot line */
        ;

    if (!hotline_counters_stop(counters, &error))
        errx(1, "%s", error.detail);
    hotline_counters_destroy(counters);
    size_t hottest = 0;
    for (size_t i = 0; i < size; i++)
        hottest = counts[i] > counts[hottest] ? i : hottest;
    printf("%zx\n", hottest); /* a position-independent program starts at ELF address 0 */
    free(counts);
}
