/* Plans a recording with look-ahead: whether it can be had, its events, and its rate. */
#include "base/features.h"
#include "plan/plan.h"

#include "base/array.h"
#include "base/confinement.h"
#include "base/quantity.h"
#include "channel/admission.h"

#include <stdio.h>
#include <unistd.h>

/* A training run can afford to be slower; see docs/performance.md for what that buys. */
#define TRAINING_OVERHEAD_PPM 250000
#define PRODUCTION_OVERHEAD_PPM 7400
/* Leaves room within 3 % for tracking allocations, and for the lines that bursts displace. */
#define LOADS_OVERHEAD_PPM 20000
/* Signals are a little dearer among a program's work than in the trial's loop. */
#define SPENT_PERCENT 96
/* A burst's first instructions are dear, as they find every cache cold. For branches, few long
 * bursts gave better profiles than many short ones at the same cost. */
#define BRANCH_BURST_NS 800000
/* The error of the probe's counts follows the number of its bursts, so each is only long enough for
 * some dozens of misses. That of the time lost follows the number of samples, which cost less. */
#define LOAD_BURST_NS 150000
#define SAMPLES_PER_LOAD_BURST 3
#define HIGHEST_RATE_HZ 4000
/* Beyond this share of loads on the wrong side of the threshold, the probe would mislead. */
#define WORST_ERROR 0.25
#define MOST_TRIALS 5

static const struct {
    const char *name, *title, *accesses;
    enum hotline_quantity quantity;
    bool has_data;
} probe_events[HOTLINE_PROBE_EVENTS] = {
    [HOTLINE_PROBE_STORE_MISSES] = {"llc-store-misses", "LLC store misses", "stores",
                                    HOTLINE_QUANTITY_MISSES, true},
    [HOTLINE_PROBE_LOAD_MISSES] = {"llc-load-misses", "LLC load misses", "loads",
                                   HOTLINE_QUANTITY_MISSES, true},
    [HOTLINE_PROBE_TIME_LOST] = {"time-lost", "time lost", NULL, HOTLINE_QUANTITY_TIME_LOST, true},
    [HOTLINE_PROBE_LOADS] = {"loads", "loads", NULL, HOTLINE_QUANTITY_ACCESSES, false},
    [HOTLINE_PROBE_STORES] = {"stores", "stores", NULL, HOTLINE_QUANTITY_ACCESSES, false},
};

static bool check_request(const struct hotline_plan *plan, const char *program,
                          struct hotline_error *error)
{
    if (HOTLINE_LACKS_ZYDIS)
        return hotline_fail(error, HOTLINE_ERROR_UNSUPPORTED,
                            "this Hotline was built without Zydis 4");
    if (plan->source == HOTLINE_SOURCE_KERNEL || !program)
        return hotline_fail(error, HOTLINE_ERROR_UNSUPPORTED,
                            "it runs in the agent, and not with %s",
                            program ? "'--source kernel'" : "-p");
    for (uint32_t i = 0; i < plan->events.count; i++)
        if (!hotline_plan_suits_agent(&plan->events.items[i], error))
            return false;
    const char *obstacle = hotline_program_obstacle(
        hotline_program_examine(program, true, plan->command), HOTLINE_INSTRUMENT_LOOKAHEAD);
    return !obstacle || hotline_fail(error, HOTLINE_ERROR_UNSUPPORTED, "%s cannot take it: %s",
                                     program, obstacle);
}

static bool is_misleading(const struct hotline_calibration_errors *errors,
                          enum hotline_burst_use use)
{
    return use == HOTLINE_BURSTS_FOR_LOADS &&
           HOTLINE_MAX(errors->slow_hits, errors->fast_misses) > WORST_ERROR;
}

/* A busy moment, as when all the ranks of a job start, should not decide the method. */
static bool run_trials(const struct hotline_event *clock, enum hotline_burst_use use,
                       struct hotline_lookahead_trial *trial, struct hotline_error *error)
{
    for (int tries = 1; hotline_lookahead_try(clock, trial, error); tries++)
        if (tries == MOST_TRIALS || !is_misleading(&trial->errors, use))
            return true;
    return false;
}

static bool check_machine(const struct hotline_plan *plan, enum hotline_burst_use use,
                          struct hotline_error *error)
{
    const struct hotline_calibration_errors *errors = &plan->calibration_errors;
    if (access(plan->bursts.library, R_OK))
        return hotline_fail_errno(error, "cannot read %s", plan->bursts.library);
    return !is_misleading(errors, use) ||
           hotline_fail(error, HOTLINE_ERROR_UNSUPPORTED,
                        "calibration failed: %.0f%% of cache hits looked like misses and %.0f%% of "
                        "misses like hits, as on a busy or emulated processor",
                        100 * errors->slow_hits, 100 * errors->fast_misses);
}

static void add_probe_events(struct hotline_plan *plan)
{
    for (size_t i = 0; i < HOTLINE_PROBE_EVENTS; i++) {
        struct hotline_event *event = &plan->events.items[plan->events.count++];
        const bool is_time = probe_events[i].quantity == HOTLINE_QUANTITY_TIME_LOST;
        *event = (struct hotline_event){.unit = is_time ? HOTLINE_UNIT_NS : HOTLINE_UNIT_COUNT,
                                        .method = HOTLINE_METHOD_PROBE};
        snprintf(event->name, sizeof event->name, "%s", probe_events[i].name);
        plan->uses[i] = (struct hotline_event_use){.quantity = probe_events[i].quantity,
                                                   .title = probe_events[i].title,
                                                   .accesses = probe_events[i].accesses,
                                                   .has_data = probe_events[i].has_data,
                                                   .is_derived = true};
    }
}

/* At this rate the signals and bursts of the usual length use up the budget. */
static void share_budget(struct hotline_plan *plan, struct hotline_event *clock)
{
    struct hotline_burst_plan *bursts = &plan->bursts;
    const uint64_t asked_ppm = plan->overhead_ppm                        ? plan->overhead_ppm
                               : bursts->use == HOTLINE_BURSTS_FOR_LOADS ? LOADS_OVERHEAD_PPM
                               : plan->is_continuous                     ? PRODUCTION_OVERHEAD_PPM
                                                                         : TRAINING_OVERHEAD_PPM;
    bursts->overhead_ppm = (uint32_t)(asked_ppm * SPENT_PERCENT / 100);
    bursts->burst_ns = bursts->use == HOTLINE_BURSTS_FOR_LOADS ? LOAD_BURST_NS : BRANCH_BURST_NS;
    bursts->pays_for_signals = !plan->period && !plan->frequency_hz;
    /* The clock runs on during the burst. */
    const uint64_t spent_ns_per_second =
        HOTLINE_NS_PER_SECOND * bursts->overhead_ppm / (HOTLINE_PPM + bursts->overhead_ppm);
    const uint64_t samples = bursts->use == HOTLINE_BURSTS_FOR_LOADS ? SAMPLES_PER_LOAD_BURST : 1;
    const uint64_t rate_hz =
        samples * spent_ns_per_second / (bursts->burst_ns + samples * bursts->signal_ns);
    if (bursts->pays_for_signals)
        clock->frequency_hz = HOTLINE_MIN(HOTLINE_MAX(rate_hz, 1), HIGHEST_RATE_HZ);
}

bool hotline_plan_lookahead(struct hotline_plan *plan, enum hotline_burst_use use,
                            const char *program, struct hotline_error *error)
{
    struct hotline_event clock;
    struct hotline_lookahead_trial trial;
    if (!check_request(plan, program, error) ||
        !hotline_event_parse(HOTLINE_DEFAULT_EVENT, &clock, error) ||
        !run_trials(&clock, use, &trial, error))
        return false;
    plan->calibration_errors = trial.errors;
    return check_machine(plan, use, error) && hotline_plan_bursts(plan, use, &trial, error);
}

bool hotline_plan_bursts(struct hotline_plan *plan, enum hotline_burst_use use,
                         const struct hotline_lookahead_trial *trial, struct hotline_error *error)
{
    struct hotline_event clock;
    if (!hotline_event_parse(HOTLINE_DEFAULT_EVENT, &clock, error))
        return false;
    const struct hotline_event_list asked = plan->events;
    plan->source = HOTLINE_SOURCE_AGENT;
    plan->events.count = 0;
    if (use == HOTLINE_BURSTS_FOR_LOADS)
        add_probe_events(plan);
    plan->bursts.use = use;
    plan->bursts.clock_event = plan->events.count;
    plan->bursts.signal_ns = trial->signal_ns;
    plan->bursts.confinement = hotline_confinement();
    plan->bursts.calibration = trial->calibration;
    share_budget(plan, &clock);
    plan->events.items[plan->events.count++] = clock;
    return hotline_plan_add_asked(plan, &asked,
                                  use == HOTLINE_BURSTS_FOR_LOADS ? "--cache" : "--fdo", error);
}
