/* Usage: busy_threads THREADS SECONDS. All spin for that long by the wall clock. Then it prints the
 * peak memory of its parent in KiB, which a tool that waits for both could not tell apart. */
#include <err.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static pthread_barrier_t start;
static _Atomic double end;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void *spin(void *unused)
{
    pthread_barrier_wait(&start);
    while (now() < end)
        for (volatile int i = 0; i < 10000; i++)
            ;
    return unused;
}

static void print_peak_of(pid_t pid)
{
    char line[256];
    snprintf(line, sizeof line, "/proc/%d/status", pid);
    FILE *status = fopen(line, "r");
    if (!status)
        err(EXIT_FAILURE, "%s", line);
    for (char peak[32]; fgets(line, sizeof line, status);)
        if (sscanf(line, "VmHWM: %31s", peak) == 1)
            puts(peak);
    fclose(status);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        errx(EXIT_FAILURE, "usage: busy_threads THREADS SECONDS");
    const unsigned count = (unsigned)strtoul(argv[1], NULL, 10);
    pthread_t *threads = calloc(count, sizeof *threads);
    pthread_barrier_init(&start, NULL, count + 1);
    for (unsigned i = 0; i < count; i++)
        if (!threads || pthread_create(&threads[i], NULL, spin, NULL))
            errx(EXIT_FAILURE, "cannot start thread %u", i);
    end = now() + strtod(argv[2], NULL);
    pthread_barrier_wait(&start);
    for (unsigned i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    free(threads);
    print_peak_of(getppid());
    return EXIT_SUCCESS;
}
