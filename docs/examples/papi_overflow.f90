! Calls a Fortran handler once for every millisecond of CPU time.
module ticks
  implicit none
  integer, volatile :: calls = 0
contains
  subroutine on_overflow(set, ip, vector)
    integer, intent(in) :: set
    integer(8), intent(in) :: ip, vector
    calls = calls + 1
  end subroutine
end module

program papi_overflow
  use ticks
  implicit none
  include 'f90papi.h'
  integer :: status, set, code, i
  integer(8) :: values(1)
  real(8) :: total

  status = PAPI_VER_CURRENT
  call PAPIF_library_init(status)
  set = PAPI_NULL
  call PAPIF_create_eventset(set, status)
  call PAPIF_event_name_to_code('task-clock', code, status)
  call PAPIF_add_event(set, code, status)
  call PAPIF_overflow(set, code, 1000000, 0, on_overflow, status)
  if (status /= PAPI_OK) then
    call PAPIF_perror('cannot sample task-clock')
    stop 1
  end if

  call PAPIF_start(set, status)
  total = 0
  do i = 1, 30000000
    total = total + sqrt(real(i, 8))
  end do
  call PAPIF_stop(set, values, status)
  print '(i0, a, i0, a, es10.3)', calls, ' calls in ', values(1) / 1000000, ' ms; sum', total
end program
