/* papi_sampling overflow|profil PERIOD INSTRUCTIONS...: samples the cycles of a 75/25 split, in
 * one thread for each number. Each prints a line of JSON: its cycles, and where its samples fell.
 */
#include "spin.h"

#include <papi.h>

#include <stdint.h>

#define BYTE_SCALE 131072
#define OK(call) CHECK((call) == PAPI_OK)

extern char long_start[] __asm__("__start_three_quarters"), long_end[] __asm__(
                                                                "__stop_three_quarters");
extern char short_start[] __asm__("__start_one_quarter"), short_end[] __asm__("__stop_one_quarter");

static bool uses_profil;
static int period;
static _Thread_local long in_long, in_short, elsewhere;

static void tally(const char *ip, long samples)
{
    if (ip >= long_start && ip < long_end)
        in_long += samples;
    else if (ip >= short_start && ip < short_end)
        in_short += samples;
    else
        elsewhere += samples;
}

static void on_overflow(int set, void *address, long long vector, void *context)
{
    (void)set, (void)vector, (void)context;
    tally(address, 1);
}

static void *run(void *instructions)
{
    uint32_t buckets[4096] = {0};
    char *origin = (uintptr_t)long_start < (uintptr_t)short_start ? long_start : short_start;
    int set = PAPI_NULL;
    OK(PAPI_create_eventset(&set));
    OK(PAPI_add_event(set, PAPI_TOT_CYC));
    if (uses_profil)
        OK(PAPI_profil(buckets, sizeof buckets, origin, BYTE_SCALE, set, PAPI_TOT_CYC, period,
                       PAPI_PROFIL_BUCKET_32));
    else
        OK(PAPI_overflow(set, PAPI_TOT_CYC, period, 0, on_overflow));

    long long cycles;
    OK(PAPI_start(set));
    split(number(instructions));
    OK(PAPI_stop(set, &cycles));

    for (size_t i = 0; i < LENGTH(buckets); i++)
        tally(origin + i, buckets[i]);
    printf("{\"cycles\": %lld, \"spin_long\": %ld, \"spin_short\": %ld, \"elsewhere\": %ld}\n",
           cycles, in_long, in_short, elsewhere);
    return NULL;
}

/* Runs the first argument in this thread, and each further one in a new thread. */
static void in_threads(char **arguments)
{
    pthread_t threads[8];
    size_t count = 0;
    for (; arguments[count + 1]; count++) {
        CHECK(count < LENGTH(threads));
        threads[count] = start_thread(run, arguments[count + 1]);
    }
    run(arguments[0]);
    while (count)
        join_thread(threads[--count]);
}

int main(int argc, char **argv)
{
    CHECK(argc > 3);
    uses_profil = same(argv[1], "profil");
    period = (int)number(argv[2]);
    CHECK(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT);
    OK(PAPI_thread_init(pthread_self));
    in_threads(argv + 3);
    return EXIT_SUCCESS;
}
