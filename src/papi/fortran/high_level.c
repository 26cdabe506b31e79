/* Fortran: the high-level calls. */
#include "papi/fortran/routine.h"

#include <stdbool.h>
#include <stdint.h>

/* PAPI 7.0 takes a rate's event by value, so programs that work with it pass %VAL(code). No
 * variable lives at 0, nor in practice at the address that a preset's code spells. */
static int rate_event(const int *code)
{
    intptr_t bits = (intptr_t)code;
    bool fits_int = bits == (int)bits || (uintptr_t)bits == (unsigned)bits;
    bool is_preset = (unsigned)bits - (unsigned)PAPI_PRESET_MASK < PAPI_MAX_PRESET_EVENTS;
    return !code || (fits_int && is_preset) ? (int)bits : *code;
}

PAPI_FORTRAN(hl_region_begin, HL_REGION_BEGIN, const char *region, int *status,
             papi_fortran_length length)
{
    *status = PAPI_hl_region_begin(PAPI_FORTRAN_TEXT(region, length));
}

PAPI_FORTRAN(hl_read, HL_READ, const char *region, int *status, papi_fortran_length length)
{
    *status = PAPI_hl_read(PAPI_FORTRAN_TEXT(region, length));
}

PAPI_FORTRAN(hl_region_end, HL_REGION_END, const char *region, int *status,
             papi_fortran_length length)
{
    *status = PAPI_hl_region_end(PAPI_FORTRAN_TEXT(region, length));
}

PAPI_FORTRAN(hl_stop, HL_STOP, int *status)
{
    *status = PAPI_hl_stop();
}

PAPI_FORTRAN(flips_rate, FLIPS_RATE, const int *code, float *real_time, float *cpu_time,
             long long *count, float *mflips, int *status)
{
    *status = PAPI_flips_rate(rate_event(code), real_time, cpu_time, count, mflips);
}

PAPI_FORTRAN(flops_rate, FLOPS_RATE, const int *code, float *real_time, float *cpu_time,
             long long *count, float *mflops, int *status)
{
    *status = PAPI_flops_rate(rate_event(code), real_time, cpu_time, count, mflops);
}

PAPI_FORTRAN(epc, EPC, const int *code, float *real_time, float *cpu_time,
             long long *reference_cycles, long long *core_cycles, long long *count, float *epc,
             int *status)
{
    *status =
        PAPI_epc(rate_event(code), real_time, cpu_time, reference_cycles, core_cycles, count, epc);
}

PAPI_FORTRAN(ipc, IPC, float *real_time, float *cpu_time, long long *count, float *ipc, int *status)
{
    *status = PAPI_ipc(real_time, cpu_time, count, ipc);
}

PAPI_FORTRAN(flips, FLIPS, float *real_time, float *cpu_time, long long *count, float *mflips,
             int *status)
{
    *status = PAPI_flips(real_time, cpu_time, count, mflips);
}

PAPI_FORTRAN(flops, FLOPS, float *real_time, float *cpu_time, long long *count, float *mflops,
             int *status)
{
    *status = PAPI_flops(real_time, cpu_time, count, mflops);
}

PAPI_FORTRAN(rate_stop, RATE_STOP, int *status)
{
    *status = PAPI_rate_stop();
}

PAPI_FORTRAN(num_counters, NUM_COUNTERS, int *count)
{
    *count = PAPI_num_counters();
}

PAPI_FORTRAN(start_counters, START_COUNTERS, int *codes, const int *count, int *status)
{
    *status = PAPI_start_counters(codes, *count);
}

PAPI_FORTRAN(read_counters, READ_COUNTERS, long long *values, const int *count, int *status)
{
    *status = PAPI_read_counters(values, *count);
}

PAPI_FORTRAN(accum_counters, ACCUM_COUNTERS, long long *values, const int *count, int *status)
{
    *status = PAPI_accum_counters(values, *count);
}

PAPI_FORTRAN(stop_counters, STOP_COUNTERS, long long *values, const int *count, int *status)
{
    *status = PAPI_stop_counters(values, *count);
}
