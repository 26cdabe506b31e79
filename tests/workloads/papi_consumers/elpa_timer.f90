! Uses ELPA's timers, which count PAPI_DP_OPS.
program elpa_timer
  use ftimings
  implicit none
  type(timer_t) :: timer
  real(8), volatile :: total = 0
  integer :: i

  call timer%measure_flops(.true.)
  call timer%set_print_options(print_flop_count=.true.)
  call timer%enable()
  call timer%start('work')
  do i = 1, 1000000
    total = total + i
  end do
  call timer%stop('work')
  call timer%print()
end program
