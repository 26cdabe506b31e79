/* Where samples come from. A source is set up for a process that has been forked and has not yet
 * called exec, and follows everything that it starts. */
#ifndef HOTLINE_RECORD_SOURCE_H
#define HOTLINE_RECORD_SOURCE_H

#include "record/collector.h"
#include "record/plan.h"

#include <sys/types.h>

struct hotline_source;

struct hotline_source_operations {
    /* Makes sampling begin when the process calls exec. */
    bool (*follow)(struct hotline_source *source, pid_t pid, struct hotline_error *error);
    /* Returns when rings need draining, when woken, or after the source's own interval. */
    void (*wait)(struct hotline_source *source);
    /* Safe in a signal handler. */
    void (*wake)(struct hotline_source *source);
    void (*drain)(struct hotline_source *source, struct hotline_collector *collector);
    /* Once a time slice: updates the totals, and adds notes if `finished`. */
    void (*account)(struct hotline_source *source, struct hotline_collector *collector,
                    bool finished);
    /* What is already in the rings can still be drained. */
    void (*stop)(struct hotline_source *source);
    void (*destroy)(struct hotline_source *source);
};

/* The first member of each source. */
struct hotline_source {
    const struct hotline_source_operations *operations;
    char **environment; /* for the program */
};

/* Both keep the plan, which has been settled. */
struct hotline_source *hotline_kernel_source_create(const struct hotline_plan *plan,
                                                    struct hotline_error *error);
/* Fails if the agent could not enter `program`. */
struct hotline_source *hotline_agent_source_create(const struct hotline_plan *plan,
                                                   const char *library, const char *program,
                                                   struct hotline_error *error);

#endif
