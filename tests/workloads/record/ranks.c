/* Rank N works for (N + 1) * 100 ms. */
#include "workload.h"

#include <mpi.h>

HOT_FUNCTION(hot_rank)

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    hot_rank((rank + 1) * 100 * MS);
    MPI_Finalize();
    return rank ? EXIT_SUCCESS : say_ok();
}
