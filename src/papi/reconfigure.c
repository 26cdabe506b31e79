#include "papi/reconfigure.h"

#include "papi/dispatch.h"
#include "papi/event_codes.h"
#include "papi/output.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

/* A counter has one period, so an event with both a handler and a profile gets a second counter.
 * These come after those of all members. */
static bool needs_second_counter(const struct papi_member *member)
{
    return member->overflow.threshold && member->profiling.threshold;
}

/* The caller frees it. */
static char *list_names(const struct papi_config *config)
{
    char *names = NULL;
    size_t length;
    FILE *stream = open_memstream(&names, &length);
    if (!stream)
        return NULL;
    for (int i = 0; i < config->count; i++)
        fprintf(stream, "%s%s", i ? "," : "", papi_event_name(config->members[i].code));
    for (int i = 0; i < config->count; i++)
        if (needs_second_counter(&config->members[i]))
            fprintf(stream, ",%s", papi_event_name(config->members[i].code));
    if (fclose(stream) == 0)
        return names;
    free(names);
    return NULL;
}

static bool fits(const struct papi_config *config)
{
    unsigned counters = 0;
    for (int i = 0; i < config->count; i++)
        counters += config->members[i].terms + needs_second_counter(&config->members[i]);
    return counters <= PAPI_SET_MAX_COUNTERS;
}

static int open_counters(const struct papi_config *config, struct hotline_counters **counters)
{
    const bool is_cpu_wide =
        config->target == PAPI_TARGET_CPU ||
        (config->target == PAPI_TARGET_SELF && config->granularity == PAPI_GRN_SYS);
    const int target = config->target != PAPI_TARGET_SELF ? config->target_id
                       : is_cpu_wide                      ? sched_getcpu()
                                                          : 0;
    const unsigned flags = (config->domain & PAPI_DOM_USER ? HOTLINE_COUNT_USER : 0U) |
                           (config->domain & PAPI_DOM_KERNEL ? HOTLINE_COUNT_KERNEL : 0U) |
                           (config->inherits ? HOTLINE_COUNT_CHILDREN : 0U) |
                           (config->is_multiplexed ? HOTLINE_COUNT_MULTIPLEX : 0U) |
                           (is_cpu_wide ? HOTLINE_COUNT_CPU : 0U);
    char *names = list_names(config);
    if (!names)
        return PAPI_ENOMEM;
    struct hotline_error error;
    *counters = hotline_counters_create(names, target, flags, &error);
    free(names);
    if (*counters)
        return PAPI_OK;
    return error.status == HOTLINE_ERROR_UNSUPPORTED ? PAPI_ENOEVNT : papi_code_of(&error);
}

static int arm(struct papi_set *set, const struct papi_config *config,
               struct hotline_counters *counters)
{
    struct hotline_error error;
    size_t next_second = (size_t)config->count;
    for (size_t i = 0; i < (size_t)config->count; i++) {
        const struct papi_member *member = &config->members[i];
        if (member->overflow.threshold &&
            !hotline_counters_on_overflow(counters, i, (uint64_t)member->overflow.threshold,
                                          member->overflow.is_polled ? HOTLINE_DELIVER_BY_POLLING
                                                                     : HOTLINE_DELIVER_AT_ONCE,
                                          papi_dispatch_overflow, set, &error))
            return papi_code_of(&error);
        if (member->profiling.threshold &&
            !hotline_counters_on_overflow(counters,
                                          needs_second_counter(member) ? next_second++ : i,
                                          (uint64_t)member->profiling.threshold,
                                          member->profiling.is_polled ? HOTLINE_DELIVER_BY_POLLING
                                                                      : HOTLINE_DELIVER_IN_BATCHES,
                                          papi_dispatch_profile, member->profile, &error))
            return papi_code_of(&error);
    }
    return PAPI_OK;
}

static void free_dropped_profiles(const struct papi_config *old, const struct papi_config *new)
{
    for (int i = 0; i < old->count; i++) {
        const int index = papi_config_index(new, old->members[i].code);
        if (index < 0 || new->members[index].profile != old->members[i].profile)
            free(old->members[i].profile);
    }
}

int papi_set_reconfigure(struct papi_set *set, const struct papi_config *config)
{
    struct hotline_counters *counters = NULL;
    if (config->inherits)
        papi_output_precede_inheritance();
    if (config->count > 0) {
        int status = fits(config) ? open_counters(config, &counters) : PAPI_ECOUNT;
        if (status == PAPI_OK)
            status = arm(set, config, counters);
        if (status != PAPI_OK) {
            hotline_counters_destroy(counters);
            return status;
        }
    }
    papi_output_observe(set, config, counters);
    hotline_counters_destroy(set->counters);
    free_dropped_profiles(&set->config, config);
    set->counters = counters;
    set->lost_reported = 0;
    set->config = *config;
    return PAPI_OK;
}
