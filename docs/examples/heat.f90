! An MPI program with PAPI's regions. It divides a rod badly: higher ranks get longer pieces.
program heat
  use mpi
  implicit none
  real(8), allocatable :: u(:)
  integer :: rank, ranks, left, right, cells, step, i, status

  call MPI_Init(status)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, status)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, status)
  left = modulo(rank - 1, ranks)
  right = modulo(rank + 1, ranks)
  cells = 200000 * (rank + 1)
  allocate(u(0:cells + 1), source=rank + 1d0)

  do step = 1, 100
    call PAPIF_hl_region_begin('exchange', status)
    call MPI_Sendrecv(u(1), 1, MPI_REAL8, left, 0, u(cells + 1), 1, MPI_REAL8, right, 0, &
                      MPI_COMM_WORLD, MPI_STATUS_IGNORE, status)
    call MPI_Sendrecv(u(cells), 1, MPI_REAL8, right, 0, u(0), 1, MPI_REAL8, left, 0, &
                      MPI_COMM_WORLD, MPI_STATUS_IGNORE, status)
    call PAPIF_hl_region_end('exchange', status)

    call PAPIF_hl_region_begin('relax', status)
    do i = 1, cells
      u(i) = (u(i - 1) + u(i) + u(i + 1)) / 3
    end do
    call PAPIF_hl_region_end('relax', status)
  end do

  if (rank == 0) print '(a, f5.3)', 'The first cell is at ', u(1)
  call MPI_Finalize(status)
end program
