/* The sample table with names: every row that a query covers, at a node of one call tree. Tables,
 * trees, listings, the page and the exports all read it. A sample that was recorded without a stack
 * has one frame, and the functions inlined into it. */
#ifndef HOTLINE_QUERY_CALLS_H
#define HOTLINE_QUERY_CALLS_H

#include "query/query.h"

#define HOTLINE_NO_NODE UINT32_MAX
/* A mask for the index of a node or a site. */
#define HOTLINE_NODE_BITS ((UINT32_C(1) << 30) - 1)

/* A tree's depth has no useful limit: do not recurse over it. Two nodes may be equal. */
struct hotline_call_node {
    uint32_t parent; /* an earlier node, so one pass in either direction walks the tree; or none */
    uint32_t site : 31;
    uint32_t is_cut : 1; /* it is the [cut] node, or under it */
};

/* Where the samples in one frame count. */
struct hotline_call_leaf {
    uint32_t node : 30;
    uint32_t is_used : 1;
    uint32_t is_corrected : 1; /* for skid */
};

/* A series that passes the filter. */
struct hotline_call_series {
    const struct hotline_series *rows;
    const struct hotline_datum *datum;
    const struct hotline_data_field
        *global_field;                /* by its data address, if the grouping is by field */
    size_t column;                    /* its event's place in hotline_calls */
    struct hotline_call_leaf *leaves; /* by frame; shared with like series */
};

struct hotline_call_event {
    const struct hotline_profile_event *event;
    enum hotline_culprit culprit;                         /* NONE unless skid is corrected */
    struct hotline_call_leaf *leaves[HOTLINE_SKID_KINDS]; /* by frame, or NULL */
    /* The rest is from hotline_calls_sum. */
    struct hotline_tally matched; /* the sum of its entries */
    uint64_t unplaced_value;      /* the part of that without samples */
    /* The part of it under [cut], which includes samples without stacks if others have them. */
    struct hotline_tally cut;
    uint64_t corrected_value;    /* the part whose culprit was found */
    uint64_t unattributed_value; /* the part in functions without a name */
};

struct hotline_calls {
    const struct hotline_profile *profile;
    struct hotline_call_event *events;
    size_t event_count;
    GPtrArray *functions; /* these two may hold some that no node uses */
    GArray *sites;
    GArray *nodes;  /* each is on the stack of some entry */
    GArray *series; /* those of one rank are neighbours */
    struct hotline_data_names *data_names;
    GPtrArray *fields; /* NULL unless the grouping is by field */
    GPtrArray *warnings;
    GPtrArray *advice;
    GPtrArray *minor_comments; /* those of both that are about a module with almost no samples */
    GStringChunk *strings;
    struct hotline_filter filter;
    enum hotline_depth depth;
    bool is_summed;
    struct hotline_calls *wider; /* the owner of its names and comments, or NULL */
    size_t other_owners;         /* each of which destroys it too */
};

/* A row of the table, and a cursor over them. Start it with zeros. Equal stacks may recur. */
struct hotline_call_entry {
    const struct hotline_call_series *series;
    const struct hotline_columns *columns;
    size_t column;
    uint32_t node; /* the innermost */
    bool is_corrected;
    struct hotline_tally tally;
    struct hotline_sample_cursor at;
};

/* What to load a profile with. Callers may add `threads` and `slices`. */
struct hotline_detail hotline_calls_detail(const struct hotline_query *query);

/* Uses the query's filter and skid mode, both on the innermost frame. At HOTLINE_DEPTH_LINE, sites
 * have lines and inlined functions get nodes. `events` is from hotline_query_events. The profile
 * outlives the result. */
struct hotline_calls *hotline_calls_create(const struct hotline_profile *profile,
                                           const struct hotline_query *query,
                                           const GPtrArray *events, enum hotline_depth depth);
/* The same in two steps, for a caller that may not need the events' sums. */
struct hotline_calls *hotline_calls_create_unsummed(const struct hotline_profile *profile,
                                                    const struct hotline_query *query,
                                                    const GPtrArray *events,
                                                    enum hotline_depth depth);
/* Likewise at HOTLINE_DEPTH_LINE, but much faster, as it takes the names from `wider`. That is of
 * the same profile, or of it by thread, and has the same skid mode. NULL if it lacks some names.
 * The query's filter has no function or file. Either may be destroyed first. */
struct hotline_calls *hotline_calls_narrow(struct hotline_calls *wider,
                                           const struct hotline_profile *profile,
                                           const struct hotline_query *query,
                                           const GPtrArray *events);
void hotline_calls_sum(struct hotline_calls *calls);
void hotline_calls_destroy(struct hotline_calls *calls);

static inline struct hotline_calls *hotline_calls_share(struct hotline_calls *calls)
{
    calls->other_owners++;
    return calls;
}

uint32_t hotline_calls_add_node(struct hotline_calls *calls, uint32_t parent, uint32_t site);

static inline const struct hotline_call_site *hotline_calls_site(const struct hotline_calls *calls,
                                                                 size_t index)
{
    return &g_array_index(calls->sites, struct hotline_call_site, index);
}

static inline struct hotline_call_node hotline_calls_node(const struct hotline_calls *calls,
                                                          size_t index)
{
    return g_array_index(calls->nodes, struct hotline_call_node, index);
}

static inline const struct hotline_call_site *
hotline_calls_site_of(const struct hotline_calls *calls, size_t node)
{
    return hotline_calls_site(calls, hotline_calls_node(calls, node).site);
}

/* A frame has a leaf for each event and kind of skid. NULL if this one is not used. */
static inline struct hotline_call_leaf *hotline_calls_leaf(const struct hotline_calls *calls,
                                                           uint32_t frame, size_t which)
{
    struct hotline_call_leaf *leaves =
        calls->events[which / HOTLINE_SKID_KINDS].leaves[which % HOTLINE_SKID_KINDS];
    return leaves && leaves[frame].is_used ? &leaves[frame] : NULL;
}

/* Moves to the next entry. False at the end. */
__attribute__((always_inline)) static inline bool
hotline_calls_next(const struct hotline_calls *calls, struct hotline_call_entry *entry)
{
    for (;;) {
        while (!entry->series || !hotline_series_next(&entry->at)) {
            const struct hotline_call_series *all = (const void *)calls->series->data;
            const size_t next = entry->series ? (size_t)(entry->series - all) + 1 : 0;
            if (next == calls->series->len)
                return false;
            *entry = (struct hotline_call_entry){&all[next], &all[next].rows->columns,
                                                 all[next].column, .at.series = all[next].rows};
        }
        const struct hotline_call_leaf leaf = entry->series->leaves[entry->at.row.frame];
        if (!leaf.is_used)
            continue;
        entry->node = leaf.node;
        entry->is_corrected = leaf.is_corrected;
        entry->tally = entry->at.row.tally;
        return true;
    }
}

/* An address is certain, but only the instruction knows what a buffer of bytes holds, and which
 * member of a union is meant. */
static inline const struct hotline_data_field *
hotline_series_field(const struct hotline_call_series *series, const struct hotline_call_site *site)
{
    return !series->global_field || (site->field && site->field->name) ? site->field
                                                                       : series->global_field;
}

/* What the entry accessed. NULL if that is unknown, or the grouping is not by field. */
static inline const struct hotline_data_field *
hotline_calls_field(const struct hotline_calls *calls, const struct hotline_call_entry *entry)
{
    return hotline_series_field(entry->series, hotline_calls_site_of(calls, entry->node));
}

/* Of the stacks that were sampled. */
static inline double hotline_call_event_cut_percent(const struct hotline_call_event *event)
{
    return hotline_percent(event->cut.value, event->matched.value - event->unplaced_value);
}

static inline bool hotline_calls_comment_is_minor(const struct hotline_calls *calls,
                                                  const char *text)
{
    return g_ptr_array_find_with_equal_func(calls->minor_comments, text, g_str_equal, NULL);
}

#endif
