/* Fortran: counting and timers, which an overflow handler may call. */
#include "papi/fortran/routine.h"

PAPI_FORTRAN(start, START, const int *set, int *status)
{
    *status = PAPI_start(*set);
}

PAPI_FORTRAN(read, READ, const int *set, long long *values, int *status)
{
    *status = PAPI_read(*set, values);
}

PAPI_FORTRAN(accum, ACCUM, const int *set, long long *values, int *status)
{
    *status = PAPI_accum(*set, values);
}

PAPI_FORTRAN(write, WRITE, const int *set, long long *values, int *status)
{
    *status = PAPI_write(*set, values);
}

PAPI_FORTRAN(stop, STOP, const int *set, long long *values, int *status)
{
    *status = PAPI_stop(*set, values);
}

PAPI_FORTRAN(read_ts, READ_TS, const int *set, long long *values, long long *cycles, int *status)
{
    *status = PAPI_read_ts(*set, values, cycles);
}

PAPI_FORTRAN(reset, RESET, const int *set, int *status)
{
    *status = PAPI_reset(*set);
}

PAPI_FORTRAN(state, STATE, const int *set, int *state, int *status)
{
    *status = PAPI_state(*set, state);
}

/** The `indexes` start at 1, like those of the array of values. */
PAPI_FORTRAN(get_overflow_event_index, GET_OVERFLOW_EVENT_INDEX, const int *set,
             const long long *vector, int *indexes, int *count, int *status)
{
    *status = PAPI_get_overflow_event_index(*set, *vector, indexes, count);
    for (int i = 0; *status == PAPI_OK && i < *count; i++)
        indexes[i]++;
}

PAPI_FORTRAN(get_real_nsec, GET_REAL_NSEC, long long *time)
{
    *time = PAPI_get_real_nsec();
}

PAPI_FORTRAN(get_real_usec, GET_REAL_USEC, long long *time)
{
    *time = PAPI_get_real_usec();
}

PAPI_FORTRAN(get_real_cyc, GET_REAL_CYC, long long *time)
{
    *time = PAPI_get_real_cyc();
}

PAPI_FORTRAN(get_virt_nsec, GET_VIRT_NSEC, long long *time)
{
    *time = PAPI_get_virt_nsec();
}

PAPI_FORTRAN(get_virt_usec, GET_VIRT_USEC, long long *time)
{
    *time = PAPI_get_virt_usec();
}

PAPI_FORTRAN(get_virt_cyc, GET_VIRT_CYC, long long *time)
{
    *time = PAPI_get_virt_cyc();
}
