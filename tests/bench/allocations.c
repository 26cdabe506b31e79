/* Usage: allocations STEPS WORK LIVE. Each step replaces the oldest of LIVE small blocks, through a
 * wrapper that four lines call in turn, and then computes for WORK rounds. Prints the nanoseconds
 * of a step by its own clock, its own peak memory and its parent's in KiB, and the nanoseconds of
 * an undisturbed round. Those follow the processor's speed, which drifts by more than is measured.
 */
#include <err.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define STEPS_PER_REFERENCE 2048
#define REFERENCE_ROUNDS 2000

static double now_ns(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static long peak_kib(pid_t pid)
{
    char text[256];
    long peak = 0;
    snprintf(text, sizeof text, "/proc/%d/status", pid);
    FILE *status = fopen(text, "r");
    while (status && fgets(text, sizeof text, status))
        if (strncmp(text, "VmHWM:", strlen("VmHWM:")) == 0)
            peak = strtol(text + strlen("VmHWM:"), NULL, 10);
    return peak;
}

__attribute__((noinline)) static void *checked(size_t size_bytes)
{
    return malloc(size_bytes) ?: (err(1, "malloc"), NULL);
}

__attribute__((noinline)) static uint64_t *make_block(size_t step, uint64_t value)
{
    uint64_t *block;
    switch (step % 4) {
    case 0:
        (block = checked(16))[0] = value;
        break;
    case 1:
        (block = checked(24))[1] = value;
        break;
    case 2:
        (block = checked(40))[2] = value;
        break;
    default:
        (block = checked(72))[3] = value;
    }
    return block;
}

static inline uint64_t compute(uint64_t value, size_t rounds)
{
    for (size_t i = 0; i < rounds; i++)
        value = (value ^ value >> 29) * 0xbf58476d1ce4e5b9;
    return value;
}

/* The faster of two tries, as a signal does not fall in both. */
static double reference_round_ns(void)
{
    static volatile uint64_t value = 1;
    double tries_ns[2];
    for (size_t i = 0; i < 2; i++) {
        const double began_ns = now_ns(CLOCK_MONOTONIC);
        value = compute(value, REFERENCE_ROUNDS);
        tries_ns[i] = now_ns(CLOCK_MONOTONIC) - began_ns;
    }
    return (tries_ns[0] < tries_ns[1] ? tries_ns[0] : tries_ns[1]) / REFERENCE_ROUNDS;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        errx(2, "usage: allocations STEPS WORK LIVE");
    const size_t steps = strtoul(argv[1], NULL, 10), work = strtoul(argv[2], NULL, 10);
    const size_t live = strtoul(argv[3], NULL, 10);
    uint64_t **blocks = calloc(live, sizeof *blocks), value = 1;
    double rounds_ns = 0, references = 0;
    const double began_ns = now_ns(CLOCK_THREAD_CPUTIME_ID);
    for (size_t step = 0, oldest = 0; step < steps; step++) {
        free(blocks[oldest]);
        blocks[oldest] = make_block(step, value);
        oldest = oldest + 1 < live ? oldest + 1 : 0;
        value = compute(value, work);
        if (work && step % STEPS_PER_REFERENCE == 0) {
            rounds_ns += reference_round_ns();
            references++;
        }
    }
    const double step_ns = (now_ns(CLOCK_THREAD_CPUTIME_ID) - began_ns) / (double)steps;
    usleep(100000); /* for the recorder to catch up */
    printf("%.3f %ld %ld %.5f\n", step_ns, peak_kib(getpid()), peak_kib(getppid()),
           work ? rounds_ns / references : 0);
    free(blocks);
    return 0;
}
