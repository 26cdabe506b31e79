module physics
contains
  subroutine step(x)
    x = x + 1
  end subroutine
end module

subroutine relax(x)
  x = x / 2
end subroutine

program weather
  use physics
  x = 1
  call step(x)
  call relax(x)
  print *, x
end program
