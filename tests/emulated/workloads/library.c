/* library count|multiplex EVENTS INSTRUCTIONS: prints the events' values as a JSON array.
 * library record EVENTS INSTRUCTIONS: records the middle one of three splits to hotline.data. */
#include "spin.h"

#include <hotline/hotline.h>

#include <inttypes.h>

static struct hotline_error error;

static void require(bool succeeded)
{
    if (succeeded)
        return;
    fprintf(stderr, "%s\n", error.detail);
    exit(error.status);
}

static void count(const char *events, unsigned flags, long instructions)
{
    int64_t values[64];
    struct hotline_counters *counters = hotline_counters_create(events, 0, flags, &error);
    require(counters && hotline_counters_start(counters, &error));
    split(instructions);
    require(hotline_counters_stop(counters, &error));
    require(hotline_counters_read(counters, values, &error));
    for (size_t i = 0; i < hotline_counters_size(counters); i++)
        printf("%s%" PRId64, i ? ", " : "[", values[i]);
    puts("]");
    hotline_counters_destroy(counters);
}

static void record(const char *events, long instructions)
{
    struct hotline_recorder *recorder = hotline_recorder_create("hotline.data", events, &error);
    require(recorder);
    split(instructions);
    require(hotline_recorder_begin(recorder, &error));
    split(instructions);
    require(hotline_recorder_end(recorder, &error));
    split(instructions);
    require(hotline_recorder_destroy(recorder, &error));
}

int main(int argc, char **argv)
{
    CHECK(argc == 4);
    if (same(argv[1], "record"))
        record(argv[2], number(argv[3]));
    else
        count(argv[2], same(argv[1], "multiplex") ? HOTLINE_COUNT_MULTIPLEX : 0, number(argv[3]));
    return EXIT_SUCCESS;
}
