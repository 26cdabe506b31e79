/* Each rank spends the given milliseconds of CPU time in even(), and as long in uneven(). Rank 1
 * spends three times as long there. Without -DWITH_MPI it is rank 0 alone. */
#include <stdlib.h>
#include <time.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

#define TURNS_PER_LOOK 200000
#define SLOW_RANK 1
#define SLOW_FACTOR 3

static volatile unsigned long sink;

static long cpu_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

__attribute__((noinline)) static void even(long ms)
{
    for (const long end = cpu_ms() + ms; cpu_ms() < end;)
        for (int i = 0; i < TURNS_PER_LOOK; i++)
            sink += 3;
}

__attribute__((noinline)) static void uneven(long ms)
{
    for (const long end = cpu_ms() + ms; cpu_ms() < end;)
        for (int i = 0; i < TURNS_PER_LOOK; i++)
            sink += 5;
}

int main(int argc, char **argv)
{
    int rank = 0;
    if (argc != 2)
        return 2;
#ifdef WITH_MPI
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#endif
    const long ms = strtol(argv[1], NULL, 10);
    even(ms);
    uneven(rank == SLOW_RANK ? SLOW_FACTOR * ms : ms);
#ifdef WITH_MPI
    MPI_Finalize();
#endif
    return 0;
}
