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

static inline long thread_cpu_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* Reading the clock is a system call, so it comes only about every 20 microseconds. */
__attribute__((always_inline)) static inline void burn(long duration_us)
{
    long end_us = thread_cpu_us() + duration_us;
    unsigned long state = 1;
    do {
        for (int i = 0; i < 20000; i++) {
            state = state * 6364136223846793005UL + 1;
            __asm__ volatile("" : "+r"(state));
        }
    } while (thread_cpu_us() < end_us);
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
