/* docs/examples/heat.f90 in C. */
#include <mpi.h>
#include <papi.h>
#include <stdio.h>
#include <stdlib.h>

static void pass(const double *cell, int to, double *halo, int from)
{
    MPI_Sendrecv(cell, 1, MPI_DOUBLE, to, 0, halo, 1, MPI_DOUBLE, from, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const int left = (rank + ranks - 1) % ranks, right = (rank + 1) % ranks;
    const int cells = 200000 * (rank + 1);
    double *u = calloc((size_t)cells + 2, sizeof *u);
    for (int i = 1; i <= cells; i++)
        u[i] = rank + 1;

    for (int step = 0; step < 100; step++) {
        PAPI_hl_region_begin("exchange");
        pass(&u[1], left, &u[cells + 1], right);
        pass(&u[cells], right, &u[0], left);
        PAPI_hl_region_end("exchange");

        PAPI_hl_region_begin("relax");
        for (int i = 1; i <= cells; i++)
            u[i] = (u[i - 1] + u[i] + u[i + 1]) / 3;
        PAPI_hl_region_end("relax");
    }

    if (rank == 0)
        printf("The first cell is at %.3f\n", u[1]);
    free(u);
    return MPI_Finalize();
}
