/* Usage: closed_streams PROFILE
 * Uses both libraries with its standard streams closed, and exits with the number of the first step
 * after which one of them is open. */
#include <hotline/hotline.h>

#include "../record/workload.h"

#include <fcntl.h>
#include <papi.h>

HOT_FUNCTION(hot_unheard)

/* The recorder's thread has each new descriptor there for a moment. */
static bool stays_open(int fd)
{
    for (int look = 0; look < 1000; look++, usleep(1000))
        if (fcntl(fd, F_GETFD) < 0)
            return false;
    return true;
}

static void step(bool has_worked)
{
    static int number;
    number++;
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        if (!has_worked || stays_open(fd))
            _exit(number);
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        close(fd);
    struct hotline_recorder *recorder =
        hotline_recorder_create_with(argv[1], NULL, HOTLINE_RECORDER_STACKS, NULL);
    step(recorder && hotline_recorder_begin(recorder, NULL));
    step(hotline_region_begin("unheard"));
    hot_unheard(150 * MS);
    step(hotline_counters_create("task-clock", 0, 0, NULL));
    step(PAPI_hl_region_begin("counted") == PAPI_OK && PAPI_hl_region_end("counted") == PAPI_OK);
    step(hotline_recorder_destroy(recorder, NULL));
    return EXIT_SUCCESS;
}
