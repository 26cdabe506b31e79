/* Succeeds if this user may open perf events. The tests do not ask Hotline, or a bug in it could
 * make them skip. */
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(void)
{
    struct perf_event_attr clock = {
        .size = sizeof clock,
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_TASK_CLOCK,
        .exclude_kernel = 1,
    };
    return syscall(SYS_perf_event_open, &clock, 0, -1, -1, 0) < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
