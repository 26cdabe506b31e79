#include "plan/plan.h"

#include "base/clock.h"
#include "base/map.h"
#include "channel/admission.h"
#include "event/hybrid.h"
#include "event/open.h"
#include "overflow/arch.h"

#include <inttypes.h>
#include <string.h>

/* The kernel would silently raise a shorter period to this. */
#define SHORTEST_KERNEL_PERIOD_NS 10000
/* A signal takes up to 20 us, and the program must have time left to run. */
#define SHORTEST_AGENT_PERIOD_NS 40000
/* A signal or a stack copy for every page fault would slow a program down severalfold. It is prime
 * so as not to fall in step with a loop. */
#define COSTLY_SAMPLE_PERIOD 31

const char *hotline_source_name(enum hotline_source_kind source)
{
    static const char *const names[] = {"auto", "agent", "kernel", "simulator", "proc", "papi"};
    return names[source];
}

const struct hotline_event *hotline_plan_find(const struct hotline_plan *plan, const char *name)
{
    for (uint32_t i = 0; i < plan->events.count; i++)
        if (strcmp(plan->events.items[i].name, name) == 0)
            return &plan->events.items[i];
    return NULL;
}

bool hotline_plan_add_asked(struct hotline_plan *plan, const struct hotline_event_list *asked,
                            const char *option, struct hotline_error *error)
{
    for (uint32_t i = 0; i < asked->count; i++) {
        if (hotline_plan_find(plan, asked->items[i].name))
            continue;
        if (plan->events.count == HOTLINE_MAX_EVENTS)
            return hotline_fail(error, HOTLINE_ERROR_INVALID,
                                "too many events: with those of %s the limit is %d", option,
                                HOTLINE_MAX_EVENTS);
        plan->events.items[plan->events.count++] = asked->items[i];
    }
    return true;
}

static bool timer_can_sample(const struct hotline_event *event)
{
    return hotline_event_is_clock(event) && event->scope != HOTLINE_SCOPE_KERNEL;
}

static void set_scope(struct hotline_event *event, enum hotline_scope scope)
{
    event->scope = scope;
    event->attr.exclude_kernel = scope == HOTLINE_SCOPE_USER;
}

static bool opens_with_scope(const struct hotline_event *event, enum hotline_scope scope)
{
    struct hotline_event changed = *event;
    set_scope(&changed, scope);
    return hotline_event_probe(&changed, NULL);
}

/* CPU time includes the kernel's wherever that takes no signal that would not be sent anyway. But
 * --fdo and the probe infer from it how often instructions run, and would take one that faults or
 * makes a system call for a hot one. */
static void widen_clocks(struct hotline_plan *plan)
{
    for (uint32_t i = 0; i < plan->events.count && !plan->fdo && !plan->bursts.use; i++) {
        struct hotline_event *event = &plan->events.items[i];
        if (hotline_event_is_clock(event) && !event->has_own_scope &&
            (plan->source == HOTLINE_SOURCE_AGENT ||
             opens_with_scope(event, HOTLINE_SCOPE_USER_AND_KERNEL)))
            set_scope(event, HOTLINE_SCOPE_USER_AND_KERNEL);
    }
}

static bool is_denied_kernel_time(const struct hotline_event *event)
{
    struct hotline_error error;
    return hotline_event_is_clock(event) && event->scope == HOTLINE_SCOPE_USER_AND_KERNEL &&
           !hotline_event_probe(event, &error) && error.status == HOTLINE_ERROR_DENIED;
}

static bool depends_on_core(const struct hotline_event *event)
{
    struct hotline_event_parts parts;
    hotline_event_expand(event, &parts);
    return parts.count > 1 || !parts.covers_every_cpu;
}

static bool needs_leader(const struct hotline_event *event)
{
    struct hotline_pmu pmu;
    return strcasestr(event->name, "mem-loads") && hotline_pmu_find("cpu", &pmu) &&
           hotline_pmu_has_event(&pmu, "mem-loads-aux");
}

bool hotline_plan_suits_agent(const struct hotline_event *event, struct hotline_error *error)
{
    if (!timer_can_sample(event) && event->scope != HOTLINE_SCOPE_USER)
        return hotline_fail(error, HOTLINE_ERROR_UNSUPPORTED,
                            "%s needs '--source kernel': the agent's signals would interrupt "
                            "the program's system calls",
                            event->name);
    if (needs_leader(event))
        return hotline_fail(error, HOTLINE_ERROR_UNSUPPORTED,
                            "%s needs '--source kernel' on this processor", event->name);
    return !depends_on_core(event) ||
           hotline_fail(error, HOTLINE_ERROR_UNSUPPORTED,
                        "%s needs '--source kernel' on a processor with several kinds of core",
                        event->name);
}

const char *hotline_agent_obstacle(const char *program)
{
    return hotline_program_obstacle(hotline_program_examine(program, true, NULL),
                                    HOTLINE_INSTRUMENT_AGENT);
}

/* Only the program's own code is then sampled, and the kernel's time is a row by itself. */
static void narrow_denied_clocks(struct hotline_plan *plan)
{
    for (uint32_t i = 0; i < plan->events.count; i++) {
        struct hotline_event *event = &plan->events.items[i];
        if (is_denied_kernel_time(event)) {
            set_scope(event, HOTLINE_SCOPE_USER);
            event->name[strcspn(event->name, ":")] = '\0';
        }
    }
}

/* For a plan that would use the agent. Turns to the kernel source if the command cannot take it. */
static bool admit_agent(struct hotline_plan *plan, struct hotline_error *error)
{
    if (!plan->command || !plan->command[0])
        return true;
    const char *name = plan->command[0];
    const struct hotline_program program = hotline_program_examine(name, true, plan->command);
    const char *obstacle = hotline_program_obstacle(program, HOTLINE_INSTRUMENT_AGENT);
    if (!obstacle)
        return true;
    if (program.kind == HOTLINE_PROGRAM_PRIVILEGED || program.kind == HOTLINE_PROGRAM_UNREADABLE)
        return hotline_fail(error, HOTLINE_ERROR_UNSUPPORTED, "the agent cannot enter %s: %s; %s",
                            name, obstacle, HOTLINE_PRIVILEGED_ADVICE);
    narrow_denied_clocks(plan);
    struct hotline_error denial = plan->denial;
    if (plan->use_timers || (!hotline_event_probe(&plan->events.items[0], &denial) &&
                             denial.status == HOTLINE_ERROR_DENIED))
        return hotline_fail(error, HOTLINE_ERROR_UNSUPPORTED,
                            "the agent cannot enter %s: %s; the kernel source %s", name, obstacle,
                            denial.detail);
    plan->source = HOTLINE_SOURCE_KERNEL;
    plan->agent_obstacle = obstacle;
    return true;
}

static bool choose_source(struct hotline_plan *plan, struct hotline_error *error)
{
    /* Where the kernel will not sample itself, only the agent's timer can place its time. */
    for (uint32_t i = 0; plan->source == HOTLINE_SOURCE_AUTO && i < plan->events.count; i++)
        if (is_denied_kernel_time(&plan->events.items[i]))
            plan->source = HOTLINE_SOURCE_AGENT;
    if (plan->source == HOTLINE_SOURCE_AGENT && !admit_agent(plan, error))
        return false;
    widen_clocks(plan);
    for (uint32_t i = 0; i < plan->events.count; i++) {
        struct hotline_event *event = &plan->events.items[i];
        if (plan->uses[i].is_derived)
            continue;
        if (plan->source == HOTLINE_SOURCE_AGENT && !hotline_plan_suits_agent(event, error))
            return false;
        /* The agent takes the time in the kernel from a timer. */
        if (plan->source == HOTLINE_SOURCE_AGENT && timer_can_sample(event))
            event->attr.exclude_kernel = 1;
        /* These have been probed, and may not open for mere counting. */
        if (plan->uses[i].filter || plan->uses[i].has_branches || hotline_event_probe(event, error))
            continue;
        if (error->status != HOTLINE_ERROR_DENIED || plan->source == HOTLINE_SOURCE_KERNEL ||
            !timer_can_sample(event) || !event->attr.exclude_kernel)
            return false;
        plan->use_timers = true;
        plan->denial = *error;
        event->method = HOTLINE_METHOD_TIMER;
        event->scope = HOTLINE_SCOPE_USER_AND_KERNEL;
    }
    if (plan->source != HOTLINE_SOURCE_AUTO)
        return true;
    plan->source = plan->use_timers ? HOTLINE_SOURCE_AGENT : HOTLINE_SOURCE_KERNEL;
    return !plan->use_timers || admit_agent(plan, error);
}

/* Wall time is recorded without a signal, as that could cut the very waits short. */
static bool choose_wall_source(struct hotline_plan *plan, struct hotline_error *error)
{
    if (!plan->wait_unwinder)
        return hotline_fail(error, HOTLINE_ERROR_UNSUPPORTED,
                            "only 'hotline record --wall' measures %s", HOTLINE_WALL_EVENT);
    if (plan->source == HOTLINE_SOURCE_AGENT)
        return hotline_fail(error, HOTLINE_ERROR_INVALID,
                            "--wall needs no agent, even where perf events are denied: leave out "
                            "'--source agent'");
    struct hotline_event *wall = &plan->events.items[0];
    if (plan->source == HOTLINE_SOURCE_KERNEL || plan->events.count > 1 ||
        hotline_event_probe(wall, &plan->denial)) {
        plan->source = HOTLINE_SOURCE_KERNEL;
        return choose_source(plan, error);
    }
    plan->source = HOTLINE_SOURCE_PROC;
    wall->method = HOTLINE_METHOD_POLLED;
    wall->scope = HOTLINE_SCOPE_USER_AND_KERNEL;
    return true;
}

static uint64_t shortest_clock_period_ns(const struct hotline_plan *plan)
{
    return plan->source == HOTLINE_SOURCE_AGENT ? SHORTEST_AGENT_PERIOD_NS
                                                : SHORTEST_KERNEL_PERIOD_NS;
}

static bool has_counted_event(const struct hotline_plan *plan)
{
    for (uint32_t i = 0; i < plan->events.count; i++)
        if (!hotline_event_is_clock(&plan->events.items[i]))
            return true;
    return false;
}

bool hotline_plan_needs_large_rings(const struct hotline_plan *plan)
{
    return plan->unwinder || plan->fdo || has_counted_event(plan);
}

static void choose_rate(struct hotline_plan *plan, struct hotline_event *event)
{
    if (event->period || event->frequency_hz)
        return;
    const bool is_clock = hotline_event_is_clock(event);
    if (is_clock && plan->period && plan->period < shortest_clock_period_ns(plan) &&
        has_counted_event(plan)) {
        plan->clock_ignores_period = true;
    } else {
        event->period = plan->period;
        event->frequency_hz = plan->frequency_hz;
    }
    if (event->period || event->frequency_hz)
        return;
    if (is_clock || event->method == HOTLINE_METHOD_HARDWARE)
        event->frequency_hz = HOTLINE_DEFAULT_FREQUENCY_HZ;
    else
        event->period =
            plan->source == HOTLINE_SOURCE_AGENT || plan->unwinder ? COSTLY_SAMPLE_PERIOD : 1;
}

static bool check_rate(const struct hotline_plan *plan, const struct hotline_event *event,
                       struct hotline_error *error)
{
    uint64_t highest_hz = HOTLINE_NS_PER_SECOND / shortest_clock_period_ns(plan);
    long kernel_hz;
    if (!plan->use_timers && hotline_kernel_setting("perf_event_max_sample_rate", &kernel_hz) &&
        (uint64_t)kernel_hz < highest_hz)
        highest_hz = (uint64_t)kernel_hz;
    if (event->frequency_hz > highest_hz)
        return hotline_fail(error, HOTLINE_ERROR_INVALID,
                            "%" PRIu64 " Hz is too fast: the %s source can sample at up to %" PRIu64
                            " Hz here",
                            event->frequency_hz, hotline_source_name(plan->source), highest_hz);
    if (event->period > INT64_MAX / 2)
        return hotline_fail(error, HOTLINE_ERROR_INVALID, "the period of %s is too large",
                            event->name);
    if (hotline_event_is_clock(event) && event->period &&
        event->period < shortest_clock_period_ns(plan))
        return hotline_fail(error, HOTLINE_ERROR_INVALID,
                            "the period of %s is in nanoseconds, and must be at least %" PRIu64,
                            event->name, shortest_clock_period_ns(plan));
    return true;
}

/* Off by 0.5 to 2 %, at random. A round period would fall in step with a program's own timers and
 * keep sampling the same part of its loop. */
static uint64_t detuned_period_ns(uint64_t frequency_hz, uint64_t shortest_ns)
{
    const uint64_t period = HOTLINE_NS_PER_SECOND / frequency_hz;
    const uint64_t random = hotline_hash(hotline_now_ns());
    const uint64_t offset = period / 200 + (random >> 1) % (period * 3 / 200);
    return random & 1 && period - offset >= shortest_ns ? period - offset : period + offset;
}

static struct perf_event_attr sampling_attr(const struct hotline_plan *plan,
                                            const struct hotline_event *event)
{
    struct perf_event_attr attr = event->attr;
    attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TIME;
    attr.use_clockid = 1;
    attr.clockid = CLOCK_MONOTONIC;
    attr.freq = event->frequency_hz && !hotline_event_is_clock(event);
    if (attr.freq) {
        attr.sample_freq = event->frequency_hz;
        /* Only here: with a fixed period it makes the kernel sample every software event. */
        attr.sample_type |= PERF_SAMPLE_PERIOD;
    } else {
        attr.sample_period = event->frequency_hz ? detuned_period_ns(event->frequency_hz,
                                                                     shortest_clock_period_ns(plan))
                                                 : event->period;
    }
    hotline_sample_user_ip(&attr);
    if (plan->unwinder && plan->source == HOTLINE_SOURCE_KERNEL) {
        attr.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
        attr.sample_regs_user = HOTLINE_PERF_STACK_REGS;
        attr.sample_stack_user = plan->stack_bytes;
    }
    return attr;
}

bool hotline_plan_settle(struct hotline_plan *plan, struct hotline_error *error)
{
    if ((!plan->events.count &&
         !hotline_event_list_parse(&plan->events, HOTLINE_DEFAULT_EVENT, error)) ||
        !(hotline_plan_is_wall(plan) ? choose_wall_source : choose_source)(plan, error))
        return false;
    for (uint32_t i = 0; i < plan->events.count; i++) {
        struct hotline_event *event = &plan->events.items[i];
        if (plan->uses[i].is_derived)
            continue;
        choose_rate(plan, event);
        if (!check_rate(plan, event, error))
            return false;
        plan->attrs[i] = sampling_attr(plan, event);
        hotline_plan_precision(plan, i);
    }
    return true;
}

bool hotline_plan_has_data(const struct hotline_plan *plan)
{
    for (uint32_t i = 0; i < plan->events.count; i++)
        if (plan->uses[i].has_data)
            return true;
    return false;
}
