/* What a report is asked for, and what it takes to answer. */
#ifndef HOTLINE_QUERY_QUERY_H
#define HOTLINE_QUERY_QUERY_H

#include "query/grouping.h"

enum hotline_skid_mode {
    HOTLINE_SKID_AUTO, /* corrects the events that name a culprit, and time behind a stall */
    HOTLINE_SKID_ON,   /* and the others that skid, to the previous instruction */
    HOTLINE_SKID_OFF,
};

/* What becomes of the time in which a pool of threads waits for work. */
enum hotline_idle_mode {
    HOTLINE_IDLE_AUTO, /* commands choose one of the others; left so, it shows */
    HOTLINE_IDLE_SHOW,
    HOTLINE_IDLE_FOLD,
    HOTLINE_IDLE_HIDE,
};

enum hotline_shape {
    HOTLINE_SHAPE_FLAT,
    HOTLINE_SHAPE_TREE,
    HOTLINE_SHAPE_CALLERS,
    HOTLINE_SHAPE_CALLEES,
};

/* Samples of one event that are corrected alike. */
enum hotline_skid_kind {
    HOTLINE_SKID_USUAL,
    HOTLINE_SKID_IN_KERNEL,
    HOTLINE_SKID_UNDONE, /* the recorder has moved them to the access that they waited for */
    HOTLINE_SKID_KINDS,
};

struct hotline_query {
    enum hotline_grouping grouping;
    const char *event_names; /* as for hotline_profile_choose_events */
    struct hotline_filter filter;
    struct hotline_time_range time;
    enum hotline_skid_mode skid;
    enum hotline_idle_mode idle;
    bool compares_ranks; /* in a flat table, if there are several */
    size_t most_rows;
    double min_percent;
    bool min_percent_is_of_matched; /* in a tree, rather than of the whole profile */
    bool sorts_by_inclusive;
    bool omits_inclusive; /* in a flat table of a profile that keeps its stacks for another view */
    enum hotline_shape shape;
    const char *focus; /* a pattern for the function whose callers or callees are shown */
    /* With this identity, the focus is the very name of one function of that module, or of its
     * inlined copies. Unless the address is 0, it tells apart static functions of one name. */
    const char *focus_module;
    uint64_t focus_address;
    size_t most_depth; /* of a tree */
    bool shows_kernel; /* its functions, in place of all other code */
    bool own_code;
    GPtrArray *own_patterns; /* NULL or empty for the default */
};

const char *hotline_shape_name(enum hotline_shape shape);

/* Whether only events with stacks can answer. */
bool hotline_query_needs_stacks(const struct hotline_query *query);
/* Whether rows depend on callers, in the stack or by inlining. */
bool hotline_query_needs_calls(const struct hotline_query *query);
bool hotline_query_groups_code(const struct hotline_query *query);
bool hotline_query_groups_tasks(const struct hotline_query *query);
/* Whether each row names the data that it touched most. */
bool hotline_query_wants_main_data(const struct hotline_query *query);
/* Whether only events with data addresses can answer. */
bool hotline_query_needs_data(const struct hotline_query *query);
bool hotline_query_needs_fields(const struct hotline_query *query);
enum hotline_depth hotline_query_depth(const struct hotline_query *query);
/* Settles HOTLINE_IDLE_AUTO for a table that people read. */
void hotline_query_fold_idle(struct hotline_query *query);
/* For a view of whole stacks. */
enum hotline_kernel_detail hotline_query_kernel_in_stacks(const struct hotline_query *query);
/* What a profile must be loaded with. */
struct hotline_detail hotline_query_detail(const struct hotline_query *query);

/* Likewise for hotline_flat_create, which makes use of stacks where it can. */
struct hotline_detail hotline_query_table_detail(const struct hotline_query *query);

/* The chosen events that can answer, the one to sort by first. The caller frees the array. */
GPtrArray *hotline_query_events(const struct hotline_query *query,
                                const struct hotline_profile *profile, struct hotline_error *error);

/* Cycles pass as time does. */
bool hotline_event_measures_time(const struct hotline_profile_event *event);

/* Which instruction to credit with the event's samples; NONE leaves them where they fell. */
enum hotline_culprit hotline_query_culprit(const struct hotline_query *query,
                                           const struct hotline_profile_event *event);

/* That of one kind of samples. A sample from the kernel is at the instruction that faulted, or
 * just after the system call. */
static inline enum hotline_culprit hotline_culprit_of_kind(enum hotline_culprit culprit,
                                                           enum hotline_skid_kind kind)
{
    if (!culprit || kind == HOTLINE_SKID_UNDONE)
        return HOTLINE_CULPRIT_NONE;
    return kind == HOTLINE_SKID_IN_KERNEL ? HOTLINE_CULPRIT_SYSTEM_CALL : culprit;
}

static inline enum hotline_skid_kind hotline_skid_kind_of(const struct hotline_columns *columns)
{
    if (columns->state == HOTLINE_STATE_KERNEL)
        return HOTLINE_SKID_IN_KERNEL;
    return columns->is_modelled ? HOTLINE_SKID_UNDONE : HOTLINE_SKID_USUAL;
}

#endif
