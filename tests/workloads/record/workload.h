/* What the recording workloads share. Each one spends known CPU times in functions named hot_*,
 * checks that it was not disturbed, and prints "ok". */
#ifndef HOTLINE_TESTS_WORKLOAD_H
#define HOTLINE_TESTS_WORKLOAD_H

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MS 1000L /* times are in microseconds */
#define LENGTH(array) (sizeof(array) / sizeof *(array))

/* Keeps a function whole and under its own name: not inlined, cloned or merged with a twin. */
#ifdef __clang__
#define DISTINCT __attribute__((noinline))
#else
#define DISTINCT __attribute__((noipa))
#endif

#define CHECK(condition) ((condition) ? (void)0 : check_failed(__FILE__, __LINE__, #condition))

__attribute__((noreturn)) static inline void check_failed(const char *file, int line,
                                                          const char *condition)
{
    fprintf(stderr, "%s:%d: failed: %s (errno %d)\n", file, line, condition, errno);
    _exit(EXIT_FAILURE);
}

static inline long clock_us(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* No workload runs this long between two calls of is_spent. */
#define LONGEST_LAP_US (10 * MS)

struct budget {
    long cpu_end_us;
    long last_call_us, next_look_us; /* by the wall clock */
};

static inline struct budget budget_of(long duration_us)
{
    long now_us = clock_us(CLOCK_MONOTONIC);
    return (struct budget){clock_us(CLOCK_THREAD_CPUTIME_ID) + duration_us, now_us,
                           now_us + duration_us};
}

/* Reads the CPU clock only when enough wall time has passed to have spent the budget. That system
 * call lets the scheduler switch threads between ticks, and on a busy machine a thread that makes
 * it often can dodge the tick, and so its CPU timers, for tens of milliseconds.
 * A long gap is not counted: a guest may charge a thread for the time that its core was stolen. */
static inline bool is_spent(struct budget *budget)
{
    long now_us = clock_us(CLOCK_MONOTONIC);
    long gap_us = now_us - budget->last_call_us;
    budget->last_call_us = now_us;
    if (gap_us > LONGEST_LAP_US)
        budget->next_look_us += gap_us - LONGEST_LAP_US;
    if (now_us < budget->next_look_us)
        return false;
    long left_us = budget->cpu_end_us - clock_us(CLOCK_THREAD_CPUTIME_ID);
    budget->next_look_us = now_us + left_us;
    return left_us <= 0;
}

/* One lap takes about 20 microseconds. */
__attribute__((always_inline)) static inline void burn(long duration_us)
{
    struct budget budget = budget_of(duration_us);
    unsigned long state = 1;
    do {
        for (int i = 0; i < 20000; i++) {
            state = state * 6364136223846793005UL + 1;
            __asm__ volatile("" : "+r"(state));
        }
    } while (!is_spent(&budget));
}

/* Defines a function that uses as much of its thread's CPU time as it is told to. */
#define HOT_FUNCTION(name)               \
    DISTINCT void name(long duration_us) \
    {                                    \
        burn(duration_us);               \
    }

/* Returns an exit status. Unbuffered, so that it also serves before a crash or in a handler. */
static inline int say_ok(void)
{
    return write(STDOUT_FILENO, "ok\n", 3) == 3 ? EXIT_SUCCESS : EXIT_FAILURE;
}

static inline bool same(const char *left, const char *right)
{
    return strcmp(left, right) == 0;
}

static inline void await_success(pid_t child)
{
    int status;
    CHECK(child > 0 && waitpid(child, &status, 0) == child);
    CHECK(status == 0);
}

static inline pthread_t start_thread(void *(*run)(void *), void *argument)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, run, argument) == 0);
    return thread;
}

static inline void *join_thread(pthread_t thread)
{
    void *result;
    CHECK(pthread_join(thread, &result) == 0);
    return result;
}

#endif
