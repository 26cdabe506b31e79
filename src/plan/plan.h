/* Settles how a recording samples: the source, and each event's rate. */
#ifndef HOTLINE_PLAN_PLAN_H
#define HOTLINE_PLAN_PLAN_H

#include "channel/allocation_map.h"
#include "channel/burst_plan.h"
#include "event/event.h"
#include "plan/event_use.h"
#include "plan/lookahead_trial.h"
#include "unwind/unwinder.h"

#define HOTLINE_DEFAULT_FREQUENCY_HZ 1000

enum hotline_source_kind {
    HOTLINE_SOURCE_AUTO,
    HOTLINE_SOURCE_AGENT,
    HOTLINE_SOURCE_KERNEL,
    HOTLINE_SOURCE_SIMULATOR, /* its plan is not settled: it takes no samples */
    HOTLINE_SOURCE_PROC,      /* for wall time where perf events are denied */
    HOTLINE_SOURCE_PAPI,      /* not settled either: the program chooses its events */
};

/* What a recording for feedback-directed optimization gathers. */
enum hotline_fdo_method {
    HOTLINE_FDO_NONE,
    HOTLINE_FDO_BY_BEST,
    HOTLINE_FDO_BY_HARDWARE, /* the processor's branch records */
    HOTLINE_FDO_BY_LOOKAHEAD,
    HOTLINE_FDO_BY_SAMPLES, /* of retired instructions, or else of CPU time */
    HOTLINE_FDO_BY_STACKS,  /* of CPU time, for Go */
};

/* The first events of a plan whose bursts time loads. */
enum hotline_probe_event {
    HOTLINE_PROBE_TIME_LOST,
    HOTLINE_PROBE_LOAD_MISSES,
    HOTLINE_PROBE_STORE_MISSES,
    HOTLINE_PROBE_LOADS,
    HOTLINE_PROBE_STORES,
    HOTLINE_PROBE_EVENTS,
};

enum hotline_allocation_wish {
    HOTLINE_ALLOCATIONS_UNWANTED,
    HOTLINE_ALLOCATIONS_IF_POSSIBLE,
    HOTLINE_ALLOCATIONS_REQUIRED,
};

struct hotline_plan {
    char *const *command; /* NULL or empty for a process that is already running */
    enum hotline_fdo_method fdo;
    enum hotline_source_kind source;
    struct hotline_event_list events;
    struct hotline_event_use uses[HOTLINE_MAX_EVENTS];
    uint64_t period; /* for events that name no rate themselves; at most one is set */
    uint64_t frequency_hz;
    struct hotline_unwinder *unwinder; /* NULL unless stacks are recorded */
    uint32_t stack_bytes;              /* how much of the stack a sample then copies */
    /* For wall time. A wait needs its stack also without -g: its own address is the C library's. */
    struct hotline_unwinder *wait_unwinder;
    uint32_t wait_stack_bytes;
    uint32_t overhead_ppm; /* look-ahead's budget; 0 for the default */
    bool is_continuous;    /* its files rotate, so it is no training run */
    enum hotline_allocation_wish allocation_wish;
    bool is_delayed; /* sampling does not begin with the program */

    /* For the profile: what its reader must know about the method, and why that is so. */
    const char *note, *note_reason;

    struct hotline_error counter_obstacle; /* why --cache had to do without hardware counters */

    /* Set by hotline_plan_lookahead, apart from the library's path. */
    struct hotline_burst_plan bursts;
    struct hotline_calibration_errors calibration_errors;
    struct hotline_error lookahead_obstacle; /* why --fdo had to do without it */

    struct hotline_allocation_plan allocations; /* set by hotline_plan_allocations */

    /* Set by hotline_plan_settle. */
    struct perf_event_attr attrs[HOTLINE_MAX_EVENTS]; /* the events with their rates */
    bool use_timers;
    const char *agent_obstacle;  /* why the kernel source stands in for the agent */
    struct hotline_error denial; /* why timers or /proc are used */
    bool clock_ignores_period;   /* `period` was meant for the other events */
};

/* Before settling: puts the best miss events that open here, the last level's first, and CPU time
 * ahead of the plan's own. The time lost comes before them where hardware names the instruction. If
 * there are none it fails with the cause and changes nothing. With `is_one_of_several` methods, it
 * also fails if counters count nothing, or only the first level. */
bool hotline_plan_cache(struct hotline_plan *plan, bool is_one_of_several,
                        struct hotline_error *error);

/* Before settling: chooses the events for `fdo`, and resolves BY_BEST. Events that the user named
 * are kept, after them. */
bool hotline_plan_fdo(struct hotline_plan *plan, const char *program, struct hotline_error *error);

/* Before settling: calibrates, and puts the events for these bursts ahead of the plan's own.
 * `program` is NULL for a process that is already running. If look-ahead cannot be had, it fails
 * with the cause and leaves the events and the source as they were. */
bool hotline_plan_lookahead(struct hotline_plan *plan, enum hotline_burst_use use,
                            const char *program, struct hotline_error *error);

/* The second half of that, after a trial that went well. */
bool hotline_plan_bursts(struct hotline_plan *plan, enum hotline_burst_use use,
                         const struct hotline_lookahead_trial *trial, struct hotline_error *error);

bool hotline_plan_suits_agent(const struct hotline_event *event, struct hotline_error *error);

#define HOTLINE_PRIVILEGED_ADVICE \
    "record a plain copy of it, as a user with the rights that it needs"

/* Why the agent cannot enter the program, or NULL if it can. */
const char *hotline_agent_obstacle(const char *program);

/* Appends the events of the list that the plan lacks. `option` is what put the others there. */
bool hotline_plan_add_asked(struct hotline_plan *plan, const struct hotline_event_list *asked,
                            const char *option, struct hotline_error *error);

/* NULL if the plan has no event of that name. */
const struct hotline_event *hotline_plan_find(const struct hotline_plan *plan, const char *name);

/* Whether the event opens for sampling with this precise_ip, on each kind of core that has it. */
bool hotline_plan_can_sample(const struct hotline_event *event, unsigned precise_ip);

/* Part of settling: asks for the most precise sampling that the machine grants, with data addresses
 * and latency where it has them, and says in the event's use what was granted. */
void hotline_plan_precision(struct hotline_plan *plan, uint32_t index);

/* Wall time is always the first event. */
static inline bool hotline_plan_is_wall(const struct hotline_plan *plan)
{
    return plan->events.count && plan->events.items[0].is_wall;
}

/* Whether any event has data addresses. */
bool hotline_plan_has_data(const struct hotline_plan *plan);

/* Adds the default event if there is none, resolves AUTO, and checks that every event opens. */
bool hotline_plan_settle(struct hotline_plan *plan, struct hotline_error *error);

/* After settling: decides whether to track allocations. Fails only if they are required. */
bool hotline_plan_allocations(struct hotline_plan *plan, struct hotline_error *error);

/* Whether samples are large or can come in bursts. */
bool hotline_plan_needs_large_rings(const struct hotline_plan *plan);

const char *hotline_source_name(enum hotline_source_kind source);

/* Sets what follows from the level of precision that a hardware event was granted. */
void hotline_plan_take_precision(const struct hotline_event *event, unsigned precise_ip,
                                 struct hotline_event_use *use);

#endif
