/* Starting, stopping and reading a set of counters. Handlers may call all of it. */
#include "api/delivery.h"
#include "api/descriptors.h"
#include "base/array.h"

#include <string.h>

static bool start_timer(struct hotline_counters *counters, struct hotline_error *error)
{
    counters->timer_plan = (struct hotline_trigger_plan){
        .attr.sample_period = HOTLINE_MIN(counters->timer_ns, counters->interval_ns),
        .is_clock = true,
        .use_timer = true};
    return !counters->timer_ns ||
           hotline_trigger_start(&counters->timer, &counters->timer_plan, counters->target,
                                 HOTLINE_SAMPLE_SIGNAL) ||
           hotline_refuse(error, HOTLINE_ERROR_SYSTEM, "cannot start a CPU timer");
}

static bool start_prober(struct hotline_counters *counters)
{
    counters->starts++;
    return !counters->prober || hotline_prober_start(counters->prober, counters->target);
}

static void stop_clocks(struct hotline_counters *counters)
{
    hotline_trigger_stop(&counters->timer);
    if (counters->prober)
        hotline_prober_stop(counters->prober);
}

bool hotline_counters_start(struct hotline_counters *counters, struct hotline_error *error)
{
    if (!hotline_counters_check(counters, error))
        return false;
    if (counters->running)
        return hotline_refuse(error, HOTLINE_ERROR_STATE, "the set is already running");
    /* Reading once more takes the page faults that a first read would add to the counts. */
    int64_t values[counters->event_count];
    if (!hotline_counters_rebase(counters, error) ||
        !hotline_counters_values(counters, values, error) || !start_timer(counters, error))
        return false;
    counters->running = true;
    if (start_prober(counters) && hotline_counters_switch(counters, true))
        return true;
    hotline_refuse(error, HOTLINE_ERROR_SYSTEM, "cannot start a counter");
    counters->running = false;
    hotline_counters_switch(counters, false);
    stop_clocks(counters);
    return false;
}

bool hotline_counters_stop(struct hotline_counters *counters, struct hotline_error *error)
{
    if (!hotline_counters_check(counters, error))
        return false;
    if (!counters->running)
        return hotline_refuse(error, HOTLINE_ERROR_STATE, "the set is not running");
    counters->running = false;
    hotline_counters_switch(counters, false);
    /* A handler in another thread may have been about to turn the counters back on. */
    if (counters->delivering && counters->delivering != gettid()) {
        while (counters->delivering)
            syscall(SYS_sched_yield);
        hotline_counters_switch(counters, false);
    }
    stop_clocks(counters);
    const bool was_read = hotline_counters_values(counters, counters->stopped_values, error);
    if (counters->listener.entry)
        hotline_counters_flush(counters);
    if (was_read)
        hotline_counters_show_counts(counters, counters->stopped_values);
    return was_read;
}

bool hotline_counters_reset(struct hotline_counters *counters, struct hotline_error *error)
{
    if (!hotline_counters_check(counters, error))
        return false;
    int64_t values[counters->event_count];
    if (counters->running && counters->observer && hotline_counters_values(counters, values, NULL))
        hotline_counters_show_counts(counters, values);
    if (counters->running)
        return hotline_counters_rebase(counters, error);
    memset(counters->stopped_values, 0, sizeof counters->stopped_values);
    return true;
}

bool hotline_counters_read(struct hotline_counters *counters, int64_t values[],
                           struct hotline_error *error)
{
    if (!hotline_counters_check(counters, error))
        return false;
    if (!values)
        return hotline_refuse(error, HOTLINE_ERROR_INVALID, "there is nowhere to store the values");
    if (!counters->running) {
        memcpy(values, counters->stopped_values, counters->event_count * sizeof *values);
        return true;
    }
    const bool was_read = hotline_counters_values(counters, values, error);
    if (counters->has_batches)
        hotline_counters_flush(counters);
    return was_read;
}

bool hotline_counters_set_interval(struct hotline_counters *counters, uint64_t interval_ns,
                                   struct hotline_error *error)
{
    if (!hotline_counters_check(counters, error))
        return false;
    if (!interval_ns || interval_ns > INT64_MAX / 4)
        return hotline_refuse(error, HOTLINE_ERROR_INVALID, "the interval is out of range");
    counters->interval_ns = interval_ns;
    return true;
}

uint64_t hotline_counters_lost(const struct hotline_counters *counters)
{
    return counters ? counters->lost_samples : 0;
}
