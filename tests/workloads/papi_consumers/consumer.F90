program consumer
  implicit none
#include "f90papi.h"
  integer :: version
  integer(8) :: nanoseconds

  version = PAPI_VER_CURRENT
  call PAPIF_library_init(version)
  if (version /= PAPI_VER_CURRENT) error stop 'init'
  call PAPIF_get_virt_nsec(nanoseconds) ! PAPI 7.0 itself lacks this routine
  if (nanoseconds <= 0) error stop 'time'
  print '(a)', 'through Hotline'
end program
