/* OpenMP's threads meet at a barrier, ten times. In all, each spends the given milliseconds of
 * CPU time in solve(), but thread 1 three times as long. Prints that thread's ID. */
#include "../../src/compat/libc.h"
#include "record/workload.h"

/* The linter's compiler may have no omp.h. */
int omp_get_thread_num(void);

#define ROUNDS 10
#define SLOW_THREAD 1
#define SLOW_FACTOR 3

HOT_FUNCTION(solve)

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    const long round_us = strtol(argv[1], NULL, 10) * MS / ROUNDS;
#pragma omp parallel
    {
        const bool is_slow = omp_get_thread_num() == SLOW_THREAD;
        for (int round = 0; round < ROUNDS; round++) {
            solve(is_slow ? SLOW_FACTOR * round_us : round_us);
#pragma omp barrier
        }
        if (is_slow)
            printf("%d\n", gettid());
    }
    return 0;
}
