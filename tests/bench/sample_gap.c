/* Usage: sample_gap PERIOD_NS [async|sigtrap]
 * Prints what a sample costs this thread, in nanoseconds: the median gap in a loop that does
 * nothing but read the clock. Samples far outnumber all other interruptions, so the median is one
 * of them. With a delivery named, the program samples itself into an empty handler. */
#include <err.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define GAPS 2000
#define SHORTEST_GAP_NS 700 /* far above a reading of the clock, and below any interrupt */

static uint64_t read_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void do_nothing(int number, siginfo_t *info, void *context)
{
    (void)number;
    (void)info;
    (void)context;
}

static void sample_self(uint64_t period_ns, bool by_sigtrap)
{
    struct sigaction action = {.sa_sigaction = do_nothing, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigaction(by_sigtrap ? SIGTRAP : SIGURG, &action, NULL);

    struct perf_event_attr attr = {
        .size = sizeof attr,
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_TASK_CLOCK,
        .sample_period = period_ns,
        .exclude_kernel = true,
        .sigtrap = by_sigtrap,
        .remove_on_exec = by_sigtrap,
    };
    int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
    if (fd < 0)
        err(EXIT_FAILURE, "perf_event_open");
    if (by_sigtrap)
        return;
    struct f_owner_ex owner = {.type = F_OWNER_TID, .pid = gettid()};
    if (fcntl(fd, F_SETOWN_EX, &owner) || fcntl(fd, F_SETSIG, SIGURG) ||
        fcntl(fd, F_SETFL, O_ASYNC))
        err(EXIT_FAILURE, "fcntl");
}

static void collect_gaps(uint64_t gaps_ns[GAPS])
{
    uint64_t last_ns = read_ns(CLOCK_MONOTONIC);
    for (size_t count = 0; count < GAPS;) {
        uint64_t now_ns = read_ns(CLOCK_MONOTONIC);
        if (now_ns - last_ns >= SHORTEST_GAP_NS)
            gaps_ns[count++] = now_ns - last_ns;
        last_ns = now_ns;
    }
}

static int compare(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

int main(int argc, char **argv)
{
    uint64_t period_ns = argc > 1 ? strtoull(argv[1], NULL, 10) : 0;
    if (period_ns == 0)
        errx(2, "usage: sample_gap PERIOD_NS [async|sigtrap]");
    if (argc > 2)
        sample_self(period_ns, strcmp(argv[2], "sigtrap") == 0);

    static uint64_t gaps_ns[GAPS];
    uint64_t start_ns = read_ns(CLOCK_THREAD_CPUTIME_ID);
    collect_gaps(gaps_ns);
    uint64_t periods = (read_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns) / period_ns;
    if (periods < GAPS / 2 || periods > GAPS * 3 / 2)
        errx(EXIT_FAILURE, "%d gaps in %ju periods cannot be the samples", GAPS,
             (uintmax_t)periods);

    qsort(gaps_ns, GAPS, sizeof *gaps_ns, compare);
    printf("%ju\n", (uintmax_t)gaps_ns[GAPS / 2]);
    return EXIT_SUCCESS;
}
