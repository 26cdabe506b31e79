/* A flat profile: the samples that pass a filter, grouped into rows. */
#ifndef HOTLINE_MODEL_FLAT_H
#define HOTLINE_MODEL_FLAT_H

#include "model/filter.h"

enum hotline_grouping {
    HOTLINE_BY_FUNCTION,
    HOTLINE_BY_LINE,
    HOTLINE_BY_FILE,
    HOTLINE_BY_MODULE,
    HOTLINE_BY_THREAD,
    HOTLINE_BY_PROCESS,
    HOTLINE_BY_ADDRESS,
    HOTLINE_GROUPINGS,
};

struct hotline_query {
    enum hotline_grouping grouping;
    struct hotline_filter filter;
    size_t most_rows;
    double min_percent;
};

/* What a row stands for. NULL or 0 where the grouping lacks a field or it is unknown. */
struct hotline_row_key {
    const struct hotline_profile_module *module;
    const struct hotline_profile_process *process;
    const struct hotline_profile_thread *thread;
    const char *function;
    const char *file;
    uint32_t line;
    bool has_address;
    uint64_t address; /* of the instruction when grouping by address, or else of the function */
};

struct hotline_row {
    struct hotline_row_key key;
    size_t other_functions; /* that share this source line with the hottest one, which is named */
    uint64_t running_value; /* of the first event, down to and including this row */
    struct hotline_tally tallies[]; /* one for each of the flat profile's events */
};

struct hotline_flat_event {
    const struct hotline_profile_event *event;
    struct hotline_tally matched;      /* passed the filter */
    struct hotline_tally unattributed; /* passed it, but lack what the grouping names */
};

struct hotline_flat {
    const struct hotline_profile *profile;
    const struct hotline_query *query;
    struct hotline_flat_event *events;
    size_t event_count;
    GPtrArray *rows;    /* all of them, by the first event's falling value */
    size_t shown_count; /* how many are within the query's limits */
    GPtrArray *warnings;
    GPtrArray *advice;
    GStringChunk *strings;
};

const char *hotline_grouping_name(enum hotline_grouping grouping);

/* What a profile must be loaded with to answer the query. */
struct hotline_detail hotline_query_detail(const struct hotline_query *query);

/* `events` is from hotline_profile_choose_events. The profile and query outlive the result. */
struct hotline_flat *hotline_flat_create(const struct hotline_profile *profile,
                                         const struct hotline_query *query,
                                         const GPtrArray *events);
void hotline_flat_destroy(struct hotline_flat *flat);

/* Shares are of the event's whole value, whatever the filter. */
static inline double hotline_flat_percent(const struct hotline_flat *flat, size_t event,
                                          uint64_t value)
{
    return hotline_percent(value, flat->events[event].event->total.value);
}

#endif
