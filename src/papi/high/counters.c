/* PAPI 5.6's counters: one list of events for each thread, without a handle. */
#include "papi/high/thread_set.h"
#include "papi/library.h"

#include <papi.h>
#include <stddef.h>
#include <string.h>

int PAPI_num_counters(void)
{
    int result = papi_high_init();
    return result == PAPI_OK ? PAPI_num_hwctrs() : result;
}

int PAPI_start_counters(int *codes, int count)
{
    if (!codes || count <= 0 || papi_high_current()->family == PAPI_HIGH_RATES)
        return papi_result(PAPI_EINVAL);
    if (count > PAPI_HIGH_MAX_EVENTS)
        return papi_result(PAPI_ECOUNT);
    return papi_result(papi_high_start(PAPI_HIGH_COUNTERS, codes, count, false));
}

static int check_room(const struct papi_high_set *set, const long long *values, int count)
{
    bool fits = set->family == PAPI_HIGH_COUNTERS && values && count >= set->event_count;
    return papi_result(fits ? PAPI_OK : PAPI_EINVAL);
}

int PAPI_accum_counters(long long *values, int count)
{
    const struct papi_high_set *set = papi_high_current();
    int result = check_room(set, values, count);
    return result == PAPI_OK ? PAPI_accum(set->handle, values) : result;
}

int PAPI_read_counters(long long *values, int count)
{
    const struct papi_high_set *set = papi_high_current();
    int result = check_room(set, values, count);
    if (result != PAPI_OK)
        return result;
    memset(values, 0, (size_t)set->event_count * sizeof *values);
    return PAPI_accum(set->handle, values);
}

/* 5.6 has no PAPI_rate_stop, so this ends the rates too. */
int PAPI_stop_counters(long long *values, int count)
{
    const struct papi_high_set *set = papi_high_current();
    if (set->family == PAPI_HIGH_RATES)
        return papi_high_stop(NULL);
    if (set->family != PAPI_HIGH_COUNTERS)
        return papi_result(PAPI_ENOTRUN);
    int result = values ? check_room(set, values, count) : PAPI_OK;
    return result == PAPI_OK ? papi_high_stop(values) : result;
}
