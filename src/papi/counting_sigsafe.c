/* Starting, stopping and reading a set. An overflow handler may call all of these. */
#include "api/set.h"
#include "overflow/sigsafe.h"
#include "papi/component.h"
#include "papi/sets.h"

#include <string.h>

/* The last set that this thread started on itself. */
static HOTLINE_THREAD_LOCAL struct papi_set *started_here;

static bool thread_is_counting(void)
{
    const struct papi_set *set = started_here;
    return set && set->is_running && set->starter == &started_here && set->fork_count == papi_forks;
}

static int start(struct papi_set *set)
{
    const bool counts_self = set->config.target == PAPI_TARGET_SELF;
    if (set->is_running || (counts_self && thread_is_counting()))
        return PAPI_EISRUN;
    if (!set->counters)
        return PAPI_EINVAL;
    set->starter = counts_self ? &started_here : NULL;
    if (counts_self)
        started_here = set;
    /* First, because the handler may run before the start returns. */
    set->is_running = true;
    struct hotline_error error;
    if (hotline_counters_set_interval(set->counters, (uint64_t)papi_defaults.timer.ns, &error) &&
        hotline_counters_start(set->counters, &error))
        return PAPI_OK;
    set->is_running = false;
    return papi_code_of(&error);
}

int PAPI_start(int handle)
{
    struct papi_set *set;
    const int status = papi_set_find(handle, PAPI_NEEDS_COMPONENT, &set);
    return papi_result(status == PAPI_OK ? start(set) : status);
}

/* A histogram with holes must not pass for a whole one, and PAPI has no call that could tell. */
static void report_lost_samples(struct papi_set *set)
{
    const uint64_t lost = hotline_counters_lost(set->counters);
    if (lost == set->lost_reported)
        return;
    char line[PAPI_MESSAGE_BYTES];
    char *end = papi_append_number(stpcpy(line, "PAPI: event set "), set->handle);
    end = papi_append_number(stpcpy(end, " lost "), (long long)(lost - set->lost_reported));
    const char *rest = set->counters->was_throttled
                           ? " samples or more, and their events: raise the threshold\n"
                           : " samples\n";
    if (papi_print(line, stpcpy(end, rest)))
        set->lost_reported = lost;
}

static int stop(struct papi_set *set, long long values[])
{
    if (!set->is_running)
        return PAPI_ENOTRUN;
    struct hotline_error error;
    int64_t counts[PAPI_SET_MAX_COUNTERS];
    if (!hotline_counters_stop(set->counters, &error) && error.status == HOTLINE_ERROR_STATE)
        return PAPI_ENOTRUN; /* its handler has just stopped it */
    set->is_running = false;
    report_lost_samples(set);
    if (!hotline_counters_read(set->counters, counts, &error))
        return papi_code_of(&error);
    for (int i = 0; i < set->config.count; i++) {
        set->config.members[i].stopped_value = counts[i];
        if (values)
            values[i] = counts[i];
    }
    return PAPI_OK;
}

int PAPI_stop(int handle, long long *values)
{
    struct papi_set *set;
    const int status = papi_set_find(handle, PAPI_NEEDS_COMPONENT, &set);
    return papi_result(status == PAPI_OK ? stop(set, values) : status);
}

static int read_set(const struct papi_set *set, long long values[])
{
    if (!values)
        return PAPI_EINVAL;
    if (!set->is_running) {
        for (int i = 0; i < set->config.count; i++)
            values[i] = set->config.members[i].stopped_value;
        return PAPI_OK;
    }
    struct hotline_error error;
    int64_t counts[PAPI_SET_MAX_COUNTERS];
    if (!hotline_counters_read(set->counters, counts, &error))
        return papi_code_of(&error);
    for (int i = 0; i < set->config.count; i++)
        values[i] = counts[i];
    return PAPI_OK;
}

int PAPI_read(int handle, long long *values)
{
    struct papi_set *set;
    const int status = papi_set_find(handle, PAPI_NEEDS_COMPONENT, &set);
    return papi_result(status == PAPI_OK ? read_set(set, values) : status);
}

int PAPI_read_ts(int handle, long long *values, long long *cycles)
{
    const int status = cycles ? PAPI_read(handle, values) : papi_result(PAPI_EINVAL);
    if (cycles && status == PAPI_OK)
        *cycles = PAPI_get_real_cyc();
    return status;
}

static int reset(struct papi_set *set)
{
    struct hotline_error error;
    if (set->is_running && !hotline_counters_reset(set->counters, &error))
        return papi_code_of(&error);
    for (int i = 0; i < set->config.count; i++)
        set->config.members[i].stopped_value = 0;
    return PAPI_OK;
}

int PAPI_reset(int handle)
{
    struct papi_set *set;
    const int status = papi_set_find(handle, PAPI_NEEDS_COMPONENT, &set);
    return papi_result(status == PAPI_OK ? reset(set) : status);
}

int PAPI_accum(int handle, long long *values)
{
    struct papi_set *set;
    long long counts[PAPI_SET_MAX_COUNTERS] = {0};
    int status = papi_set_find(handle, PAPI_NEEDS_COMPONENT, &set);
    if (status == PAPI_OK)
        status = values ? read_set(set, counts) : PAPI_EINVAL;
    if (status != PAPI_OK)
        return papi_result(status);
    for (int i = 0; i < set->config.count; i++)
        values[i] += counts[i];
    return papi_result(reset(set));
}

/* The kernel's counters cannot be written, so this reaches only the values of a stopped set.
 * NOLINTNEXTLINE(readability-non-const-parameter): the signature is PAPI's */
int PAPI_write(int handle, long long *values)
{
    struct papi_set *set;
    const int status = papi_set_find(handle, PAPI_NEEDS_COMPONENT, &set);
    if (status != PAPI_OK)
        return papi_result(status);
    if (!values || set->is_running)
        return papi_result(values ? PAPI_ENOSUPP : PAPI_EINVAL);
    for (int i = 0; i < set->config.count; i++)
        set->config.members[i].stopped_value = values[i];
    return PAPI_OK;
}
