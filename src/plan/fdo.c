/* Chooses the events for `record --fdo`. */
#include "plan/plan.h"

#include "base/array.h"
#include "event/family.h"
#include "event/open.h"
#include "plan/counter_trial.h"

#include <stdio.h>

/* Prime, and fixed because AMD's Zen 3 records no branches at a frequency. About 1500 Hz. */
#define TAKEN_BRANCH_PERIOD 200003
#define USUAL_TAKEN_BRANCHES_PER_SECOND 300000000
/* Inference needs many samples in each block, and a training run can afford them. */
#define SAMPLES_FREQUENCY_HZ 10000

static bool has_rate(const struct hotline_plan *plan)
{
    return plan->period || plan->frequency_hz;
}

static void choose_branch_period(const struct hotline_plan *plan, struct hotline_event *event)
{
    struct hotline_event at_frequency = *event;
    at_frequency.attr.freq = 1;
    if (!has_rate(plan))
        event->period = TAKEN_BRANCH_PERIOD;
    else if (plan->frequency_hz && !hotline_plan_can_sample(&at_frequency, 0))
        event->period = USUAL_TAKEN_BRANCHES_PER_SECOND / plan->frequency_hz | 1;
}

static bool add_branch_records(struct hotline_plan *plan)
{
    const struct hotline_core_family *family = hotline_family_here();
    /* Sampling every kind of branch favours code whose branches are not taken, so it comes last. */
    const char *const names[] = {family ? family->taken_branches : NULL,
                                 "BR_INST_RETIRED:NEAR_TAKEN", "RETIRED_TAKEN_BRANCH_INSTRUCTIONS",
                                 "branches"};
    struct hotline_event *event = &plan->events.items[0];
    for (size_t i = 0; plan->source != HOTLINE_SOURCE_AGENT && i < HOTLINE_COUNT_OF(names); i++) {
        if (!names[i] || !hotline_event_parse(names[i], event, NULL))
            continue;
        if (family && !i) {
            snprintf(event->name, sizeof event->name, "taken-branches");
            event->efficiency_config = family->efficiency_taken_branches;
        }
        event->attr.branch_sample_type = PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_USER;
        if (!hotline_plan_can_sample(event, 0) ||
            !hotline_counter_trial(event, HOTLINE_TRIAL_BRANCHES))
            continue;
        choose_branch_period(plan, event);
        plan->uses[0].has_branches = true;
        plan->events.count = 1;
        return true;
    }
    return false;
}

static bool add_if_it_opens(struct hotline_plan *plan, const char *name)
{
    struct hotline_event *event = &plan->events.items[plan->events.count];
    const bool opens = hotline_event_parse(name, event, NULL) && hotline_plan_can_sample(event, 0);
    plan->events.count += opens;
    return opens;
}

/* Mispredictions and time tell the bias model where samples of instructions pile up. */
static bool add_samples(struct hotline_plan *plan, struct hotline_error *error)
{
    struct hotline_event instructions;
    if (hotline_event_parse("instructions", &instructions, NULL) &&
        hotline_counter_trial(&instructions, HOTLINE_TRIAL_SAMPLE) &&
        add_if_it_opens(plan, "instructions"))
        add_if_it_opens(plan, "branch-misses");
    if (!hotline_event_list_parse(&plan->events, HOTLINE_DEFAULT_EVENT, error))
        return false;
    long highest_hz;
    if (!hotline_kernel_setting("perf_event_max_sample_rate", &highest_hz))
        highest_hz = SAMPLES_FREQUENCY_HZ;
    if (!has_rate(plan))
        plan->events.items[0].frequency_hz =
            (uint64_t)HOTLINE_MIN(highest_hz, SAMPLES_FREQUENCY_HZ);
    return true;
}

/* Sets the plan's method if look-ahead can be had. */
static bool try_lookahead(struct hotline_plan *plan, const char *program,
                          struct hotline_error *error)
{
    struct hotline_error *obstacle = &plan->lookahead_obstacle;
    if (hotline_plan_lookahead(plan, HOTLINE_BURSTS_FOR_BRANCHES, program, obstacle))
        plan->fdo = HOTLINE_FDO_BY_LOOKAHEAD;
    else if (obstacle->status == HOTLINE_ERROR_INVALID)
        return hotline_fail(error, obstacle->status, "%s", obstacle->detail);
    else if (plan->fdo == HOTLINE_FDO_BY_LOOKAHEAD)
        return hotline_fail(error, obstacle->status, "no look-ahead: %s", obstacle->detail);
    return true;
}

bool hotline_plan_fdo(struct hotline_plan *plan, const char *program, struct hotline_error *error)
{
    const struct hotline_event_list asked = plan->events;
    plan->events.count = 0;
    if (plan->fdo == HOTLINE_FDO_BY_STACKS)
        return hotline_event_list_parse(&plan->events, HOTLINE_DEFAULT_EVENT, error) &&
               hotline_plan_add_asked(plan, &asked, "--fdo", error);
    if (plan->fdo <= HOTLINE_FDO_BY_HARDWARE && add_branch_records(plan)) {
        plan->fdo = HOTLINE_FDO_BY_HARDWARE;
        return hotline_plan_add_asked(plan, &asked, "--fdo", error);
    }
    if (plan->fdo == HOTLINE_FDO_BY_HARDWARE)
        return hotline_fail(error, HOTLINE_ERROR_UNSUPPORTED, "%s; plain --fdo does without them",
                            plan->source == HOTLINE_SOURCE_AGENT
                                ? "the processor's branch records need '--source kernel'"
                                : "this machine grants no hardware branch records");
    plan->events = asked;
    if (plan->fdo != HOTLINE_FDO_BY_SAMPLES && !try_lookahead(plan, program, error))
        return false;
    if (plan->fdo == HOTLINE_FDO_BY_LOOKAHEAD)
        return true;
    plan->fdo = HOTLINE_FDO_BY_SAMPLES;
    plan->events.count = 0;
    return add_samples(plan, error) && hotline_plan_add_asked(plan, &asked, "--fdo", error);
}
