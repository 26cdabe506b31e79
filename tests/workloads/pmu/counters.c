/* counters INDEX: one thread increments the first counter and another that one, in the form that
 * mock_pmu.c knows. */
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

enum {
    STEPS = 100000,
    THREAD_NS = 40000000
};

_Alignas(64) int counters[32];

static void *count(void *counter)
{
    for (struct timespec used = {0}; !used.tv_sec && used.tv_nsec < THREAD_NS;) {
        uint64_t steps = STEPS;
        __asm__ volatile("1: lock incl (%1); dec %0; jnz 1b" /* INCREMENT */
                         : "+c"(steps)
                         : "a"(counter)
                         : "memory");
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    }
    return NULL;
}

int main(int argument_count, char **arguments)
{
    if (argument_count != 2)
        return 2;
    pthread_t threads[2];
    pthread_create(&threads[0], NULL, count, counters);
    pthread_create(&threads[1], NULL, count, counters + strtol(arguments[1], NULL, 10));
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
}
