/* Succeeds if this user may open perf events, or the generic hardware event whose number is given.
 * The tests do not ask Hotline, or a bug in it could make them skip. */
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    struct perf_event_attr event = {
        .size = sizeof event,
        .type = argc > 1 ? PERF_TYPE_HARDWARE : PERF_TYPE_SOFTWARE,
        .config = argc > 1 ? strtoul(argv[1], NULL, 10) : PERF_COUNT_SW_TASK_CLOCK,
        .exclude_kernel = 1,
    };
    return syscall(SYS_perf_event_open, &event, 0, -1, -1, 0) < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
