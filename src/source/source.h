/* Where samples come from. A source follows one process and everything that it starts. */
#ifndef HOTLINE_SOURCE_SOURCE_H
#define HOTLINE_SOURCE_SOURCE_H

#include "collect/collector.h"
#include "plan/plan.h"

#include <sys/types.h>
#include <time.h>

/* The longest wait while samples are looked up in the program's map, which keeps changing. */
#define HOTLINE_ALLOCATIONS_INTERVAL_NS UINT64_C(4000000)

struct hotline_source;

struct hotline_source_operations {
    /* Just before the fork. NULL if there is nothing to do. */
    void (*prepare_fork)(struct hotline_source *source);
    /* For a forked process: makes sampling begin when it calls exec. NULL if the source cannot. */
    bool (*follow)(struct hotline_source *source, pid_t pid, struct hotline_error *error);
    /* For a running process: takes all its threads but the caller, and leaves sampling off. NULL if
     * the source cannot. */
    bool (*attach)(struct hotline_source *source, pid_t pid, struct hotline_error *error);
    /* Turns sampling on, after attach, stop or a delay. NULL if it cannot be off until then. */
    void (*resume)(struct hotline_source *source);
    /* Returns when rings need draining, when woken, at the deadline, or after its own interval. */
    void (*wait)(struct hotline_source *source);
    /* Safe in a signal handler. */
    void (*wake)(struct hotline_source *source);
    void (*drain)(struct hotline_source *source, struct hotline_collector *collector);
    /* Once a time slice: updates the totals, and adds notes if `finished`. */
    void (*account)(struct hotline_source *source, struct hotline_collector *collector,
                    bool finished);
    /* Whether some process is still with the source, though it may not have been reported yet. NULL
     * if a birth is always reported before the parent can end. */
    bool (*has_processes)(struct hotline_source *source);
    /* What is already in the rings can still be drained. */
    void (*stop)(struct hotline_source *source);
    /* For the child of a fork: closes its copies of the descriptors, and frees nothing. Safe in a
     * signal handler. NULL if the source keeps none. */
    void (*close_descriptors)(struct hotline_source *source);
    void (*destroy)(struct hotline_source *source);
};

/* The first member of each source. */
struct hotline_source {
    const struct hotline_source_operations *operations;
    struct hotline_system system; /* for the collector */
    char **environment;           /* for the program */
    char *const *command; /* runs the program, if the source needs another command for that */
    /* Beside a kernel source, which owns it: an agent that only tracks allocations. Or NULL. */
    struct hotline_source *tracker;
    uint64_t deadline_ns; /* 0 if there is none */
    bool is_pressed;      /* see hotline_collector_is_pressed */
    /* What wait(2) said of a command that was sampled from start to end; otherwise 0. */
    uint64_t command_cpu_ns;
    uint64_t burst_totals[HOTLINE_BURST_TOTALS]; /* once it has finished */
};

/* How long a wait may last, for a source with this interval. */
struct timespec hotline_source_patience(const struct hotline_source *source, uint64_t interval_ns);

/* Brings the collector and its totals up to `now_ns`, which was read just before. */
void hotline_source_catch_up(struct hotline_source *source, struct hotline_collector *collector,
                             uint64_t now_ns);

/* Drains the source into the collector, and writes the time slice if it is over. */
bool hotline_source_collect(struct hotline_source *source, struct hotline_collector *collector,
                            struct hotline_error *error);

/* Stops the source, collects the rest and completes the profile. */
bool hotline_source_finish(struct hotline_source *source, struct hotline_collector *collector,
                           uint32_t exit_status, struct hotline_error *error);

/* All keep the plan, which has been settled. If that is for the agent, a kernel source reports
 * only changes. If it is for the kernel, an agent source only tracks allocations. */
struct hotline_source *hotline_kernel_source_create(const struct hotline_plan *plan,
                                                    struct hotline_error *error);
struct hotline_source *hotline_proc_source_create(const struct hotline_plan *plan,
                                                  struct hotline_error *error);
struct hotline_source *hotline_agent_source_create(const struct hotline_plan *plan,
                                                   const char *library,
                                                   struct hotline_error *error);

#endif
