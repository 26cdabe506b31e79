! libhotline's regions around PAPI's, with exact numbers of page faults.
program marks
    implicit none
    character(len=20) :: padded = "outer"
    integer :: status
    call hotline_pause()
    call touch(50)
    call hotline_resume()
    call hotline_region_begin(padded)
    call touch(10)
    call PAPIF_hl_region_begin("inner", status)
    call touch(20)
    call PAPIF_hl_region_end("inner", status)
    call hotline_region_end("outer")
    call touch(3)
    print "(a)", "ok"
end program
