/* Usage: papi_costs overflow|profil|read|fault
 * Prints what one such operation costs in nanoseconds, with whichever libpapi is loaded. */
#include <papi.h>

#include <err.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#define PERIOD_NS 200000
#define VALUES 2000
#define SHORTEST_GAP_NS 700
#define CALLS_PER_VALUE 20

struct series {
    size_t count;
    double ns[VALUES];
};

static int set = PAPI_NULL;
static volatile uint32_t samples;

static void check(int status)
{
    if (status < PAPI_OK)
        errx(EXIT_FAILURE, "%s", PAPI_strerror(status));
}

static double now_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static int by_size(const void *left, const void *right)
{
    const double difference = *(const double *)left - *(const double *)right;
    return (difference > 0) - (difference < 0);
}

static double median(struct series *series)
{
    qsort(series->ns, series->count, sizeof *series->ns, by_size);
    return series->ns[series->count / 2];
}

static void count_sample(int handle, void *ip, long long vector, void *context)
{
    (void)handle, (void)ip, (void)vector, (void)context;
    samples++;
}

/* The median gap in a loop that reads the clock. Where samples are delivered in batches, each
 * leaves a silent gap of its own, and pays its share of the gaps in which the count grows. */
static double sample_cost(void)
{
    static struct series silent, delivering;
    check(PAPI_start(set));
    uint32_t seen = samples;
    for (double last_ns = now_ns(); silent.count < VALUES && delivering.count < VALUES;) {
        const double gap_ns = now_ns() - last_ns;
        last_ns += gap_ns;
        if (gap_ns < SHORTEST_GAP_NS)
            continue;
        struct series *series = samples == seen ? &silent : &delivering;
        series->ns[series->count++] = gap_ns;
        seen = samples;
    }
    if (seen < VALUES / 2)
        errx(EXIT_FAILURE, "%u samples cannot explain the gaps", seen);
    const bool in_batches = seen > 2 * delivering.count;
    return in_batches ? median(&silent) + median(&delivering) * (double)delivering.count / seen
                      : median(&delivering);
}

static void read_once(void)
{
    long long value;
    check(PAPI_read(set, &value));
}

static void fault_once(void)
{
    static volatile char page[1 << 16] __attribute__((aligned(1 << 16)));
    page[0] = 1;
    madvise((void *)page, 1, MADV_DONTNEED);
}

static double call_cost(void (*call)(void))
{
    static struct series calls;
    check(PAPI_start(set));
    for (calls.count = 0; calls.count < VALUES; calls.count++) {
        const double start_ns = now_ns();
        for (int i = 0; i < CALLS_PER_VALUE; i++)
            call();
        calls.ns[calls.count] = (now_ns() - start_ns) / CALLS_PER_VALUE;
    }
    check(PAPI_stop(set, NULL));
    return median(&calls);
}

static double measure(const char *what, int event)
{
    if (strcmp(what, "read") == 0)
        return call_cost(read_once);
    if (strcmp(what, "fault") == 0) {
        const double plain_ns = call_cost(fault_once);
        check(PAPI_overflow(set, event, 1, 0, count_sample));
        return call_cost(fault_once) - plain_ns;
    }
    check(strcmp(what, "overflow") == 0
              ? PAPI_overflow(set, event, PERIOD_NS, 0, count_sample)
              : PAPI_profil((void *)&samples, sizeof samples, NULL, 2, set, event, PERIOD_NS,
                            PAPI_PROFIL_BUCKET_32));
    return sample_cost();
}

int main(int argc, char **argv)
{
    if (argc != 2)
        errx(2, "usage: papi_costs overflow|profil|read|fault");
    int event;
    check(PAPI_library_init(PAPI_VER_CURRENT));
    const PAPI_component_info_t *component = PAPI_get_component_info(0);
    if (component->disabled && component->disabled != PAPI_EDELAY_INIT)
        errx(EXIT_FAILURE, "this PAPI cannot count here: %s", component->disabled_reason);
    check(PAPI_event_name_to_code(
        strcmp(argv[1], "fault") == 0 ? "perf::PAGE-FAULTS" : "perf::TASK-CLOCK", &event));
    check(PAPI_create_eventset(&set));
    check(PAPI_add_event(set, event));
    printf("%.1f\n", measure(argv[1], event));
    return EXIT_SUCCESS;
}
