/* A report's table: the samples that pass a filter, grouped into rows, which may form a tree. */
#ifndef HOTLINE_QUERY_FLAT_H
#define HOTLINE_QUERY_FLAT_H

#include "query/balance.h"
#include "query/calls.h"
#include "query/miss_rate.h"
#include "query/row.h"

struct hotline_flat_event {
    const struct hotline_profile_event *event;
    struct hotline_tally matched;              /* passed the filter */
    struct hotline_tally unattributed;         /* passed it, but lack what the grouping names */
    const struct hotline_flat_event *accesses; /* NULL if it has no miss rate */
    bool is_only_divisor;         /* not asked for, and of interest only in a miss rate */
    enum hotline_culprit culprit; /* NONE unless skid is corrected */
    uint64_t corrected_value;     /* the part of `matched` whose culprit was found */
    bool has_inclusive;
    double cut_percent; /* of its stacks, if it has inclusive tallies */
};

struct hotline_flat {
    const struct hotline_profile *profile;
    const struct hotline_query *query;
    struct hotline_flat_event *events;
    size_t event_count;
    const struct hotline_flat_event *data_event; /* the first with data addresses, or NULL */
    struct hotline_calls *calls;                 /* owns what the rows point to */
    /* All of them, by the first event's falling value. Of a tree, those that are shown. */
    GPtrArray *rows;
    size_t shown_count;                    /* how many are within the query's limits */
    size_t hidden_count;                   /* and how many are not */
    uint32_t tree_depth;                   /* of the deepest row */
    struct hotline_comparison *comparison; /* NULL unless several ranks are compared */
    struct hotline_row_ranks ranks;        /* of all that passed the filter, in self values */
    /* Each is NULL unless the first event is time, and the program uses MPI or OpenMP. */
    struct hotline_spin_frame *spin_frames;
    struct hotline_balance *rank_balance;
    struct hotline_balance *thread_balance;
    GPtrArray *warnings;
    GPtrArray *advice;
};

/* `events` is from hotline_query_events. Those that their miss rates need are added after them.
 * The profile and query outlive the result. */
struct hotline_flat *hotline_flat_create(const struct hotline_profile *profile,
                                         const struct hotline_query *query,
                                         const GPtrArray *events);
/* The same, but faster if it can take its names from `named`, as hotline_calls_narrow does. That
 * may be NULL. */
struct hotline_flat *hotline_flat_create_sharing(const struct hotline_profile *profile,
                                                 const struct hotline_query *query,
                                                 const GPtrArray *events,
                                                 struct hotline_calls *named);
void hotline_flat_destroy(struct hotline_flat *flat);

/* Unknown for an event that has no accesses. In a tree it is of the inclusive tallies. */
struct hotline_miss_rate hotline_flat_miss_rate(const struct hotline_flat *flat, size_t event,
                                                const struct hotline_row *row);

static inline bool hotline_flat_rows_compare_ranks(const struct hotline_flat *flat)
{
    return flat->comparison && !hotline_query_groups_tasks(flat->query);
}

/* In the whole profile, whatever the filter. */
static inline bool hotline_flat_has_samples(const struct hotline_flat *flat)
{
    for (size_t i = 0; i < flat->event_count; i++)
        if (flat->events[i].event->whole.samples)
            return true;
    return false;
}

/* Whether its rows tell their states, and their work and wait. */
static inline bool hotline_flat_has_states(const struct hotline_flat *flat)
{
    return flat->query->shape == HOTLINE_SHAPE_FLAT &&
           hotline_event_measures_time(flat->events[0].event);
}

static inline bool hotline_flat_has_effort(const struct hotline_flat *flat)
{
    return hotline_flat_has_states(flat) && flat->spin_frames;
}

/* Shares are of the event's whole value, whatever the filter. */
static inline double hotline_flat_percent(const struct hotline_flat *flat, size_t event,
                                          uint64_t value)
{
    return hotline_percent(value, flat->events[event].event->total.value);
}

/* Of a row's value of one of the probe's events. */
double hotline_flat_error_percent(const struct hotline_flat *flat, size_t column,
                                  const struct hotline_row *row, bool inclusive);

#endif
