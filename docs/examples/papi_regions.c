/* Counts events in two named regions. The report is written at exit. */
#include <papi.h>
#include <stdio.h>
#include <stdlib.h>

static void check(int status)
{
    if (status != PAPI_OK) {
        fprintf(stderr, "PAPI: %s\n", PAPI_strerror(status));
        exit(EXIT_FAILURE);
    }
}

int main(void)
{
    static int numbers[1000000];
    const int count = sizeof numbers / sizeof *numbers;
    long long sum = 0;

    check(PAPI_hl_region_begin("fill"));
    for (int i = 0; i < count; i++)
        numbers[i] = i;
    check(PAPI_hl_region_end("fill"));

    check(PAPI_hl_region_begin("sum"));
    for (int i = 0; i < count; i++)
        sum += numbers[i];
    check(PAPI_hl_region_end("sum"));

    printf("%lld\n", sum);
    return EXIT_SUCCESS;
}
