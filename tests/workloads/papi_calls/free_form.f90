! Overflow and profil, in free form, in each of several threads.
module sampling
  use iso_c_binding
  implicit none
  include 'f90papi.h'

  interface
    subroutine take_faults(count) bind(c)
      import
      integer(c_int), value :: count
    end subroutine
    integer(c_long_long) function faulting_code_start() bind(c)
      import
    end function
    integer(c_long_long) function faulting_code_end() bind(c)
      import
    end function
  end interface

  integer, volatile :: calls(2), own_set
  !$omp threadprivate(calls, own_set)

contains

  subroutine count_call(handler, set, ip, vector)
    integer, intent(in) :: handler, set
    integer(8), intent(in) :: ip, vector
    integer :: indexes(2), found, status

    found = 2
    call PAPIF_get_overflow_event_index(set, vector, indexes, found, status)
    if (set /= own_set .or. found /= 1 .or. indexes(1) /= 1) error stop 'wrong event'
    if (ip >= faulting_code_start() .and. ip < faulting_code_end()) &
      calls(handler) = calls(handler) + 1
  end subroutine

  subroutine first_handler(set, ip, vector)
    integer, intent(in) :: set
    integer(8), intent(in) :: ip, vector
    call count_call(1, set, ip, vector)
  end subroutine

  subroutine second_handler(set, ip, vector)
    integer, intent(in) :: set
    integer(8), intent(in) :: ip, vector
    call count_call(2, set, ip, vector)
  end subroutine

  subroutine measure(set, faults)
    integer, intent(in) :: set, faults
    integer(8) :: values(1)
    integer :: status

    call PAPIF_start(set, status)
    call take_faults(faults)
    call PAPIF_stop(set, values, status)
    if (status /= PAPI_OK) error stop 'cannot count'
  end subroutine

  ! A stray fault shifts which of the N faults overflow, but N/T of them still do.
  subroutine sample(thread)
    integer, intent(in) :: thread
    procedure(first_handler), pointer :: handler
    integer, volatile :: buckets(256)
    integer :: set, code, status, own, bytes

    own = mod(thread, 2) + 1
    handler => first_handler
    if (own == 2) handler => second_handler
    set = PAPI_NULL
    call PAPIF_create_eventset(set, status)
    call PAPIF_event_name_to_code('page-faults', code, status)
    call PAPIF_add_event(set, code, status)
    own_set = set
    call PAPIF_overflow(-7, code, 10, 0, handler, status)
    if (status /= PAPI_ENOEVST) error stop 'bad handle'
    call PAPIF_overflow(set, code, 10, 0, handler, status)
    call measure(set, 100)
    calls = 0
    call measure(set, 2000)
    if (calls(own) /= 200 .or. calls(3 - own) /= 0) error stop 'overflow'
    call PAPIF_overflow(set, code, 0, 0, handler, status)

    buckets = 0
    bytes = int(faulting_code_end() - faulting_code_start())
    call PAPIF_profil(buckets, -4, faulting_code_start(), 131072, set, code, 4, &
                      PAPI_PROFIL_BUCKET_32, status)
    if (status /= PAPI_EINVAL) error stop 'negative size'
    call PAPIF_profil(buckets, 4 * bytes, faulting_code_start(), 131072, set, code, 4, &
                      PAPI_PROFIL_BUCKET_32, status)
    call measure(set, 1000)
    if (sum(buckets) /= 250 .or. maxval(buckets) /= 250) error stop 'profil'
    call PAPIF_profil(buckets, 0, 0_8, 131072, set, code, 0, 0, status)
    if (status /= PAPI_OK .or. calls(own) /= 200) error stop 'disarming'
  end subroutine
end module

program free_form
  use omp_lib, only: omp_get_thread_num
  use sampling
  implicit none
  integer :: status
  integer(8) :: id

  status = PAPI_VER_CURRENT
  call PAPIF_library_init(status)
  call PAPIF_thread_init(omp_get_thread_num, status)
  !$omp parallel num_threads(4) private(id)
  call PAPIF_thread_id(id)
  if (id /= omp_get_thread_num()) error stop 'thread id'
  call sample(omp_get_thread_num())
  !$omp end parallel
end program
