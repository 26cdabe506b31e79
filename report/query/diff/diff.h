/* One event before and after a change, row beside row. */
#ifndef HOTLINE_QUERY_DIFF_DIFF_H
#define HOTLINE_QUERY_DIFF_DIFF_H

#include "query/diff/noise.h"
#include "query/flat.h"

enum hotline_verdict {
    HOTLINE_VERDICT_SAME,
    HOTLINE_VERDICT_NOISE,    /* within the margin */
    HOTLINE_VERDICT_SMALL,    /* beyond it, but below the least share that counts */
    HOTLINE_VERDICT_UNPLACED, /* beyond it, in a row whose size depends on how it was recorded */
    HOTLINE_VERDICT_LESS,
    HOTLINE_VERDICT_MORE,
};

struct hotline_diff_row {
    /* Interned, and as in the later profile if it has them. NULL or 0 where unknown. */
    const char *module, *function, *file, *region;
    uint32_t lines[HOTLINE_SIDES];
    const struct hotline_profile_module *later_module; /* if the later profile has samples here */
    bool is_unplaced;
    enum hotline_state state; /* by state: its own; otherwise the one that changed most */
    double state_changes[HOTLINE_STATES];
    struct hotline_diff_evidence evidence;
    uint64_t run_value;             /* only while the runs are read */
    uint64_t values[HOTLINE_SIDES]; /* the means of the runs */
    int64_t change;
    double percent; /* of the earlier value; infinite for a new row */
    double margin;
    double allowance; /* the part of the margin that may have moved to or from the unplaced rows */
    enum hotline_verdict verdict;
};

struct hotline_diff_request {
    struct hotline_query query;           /* one event name at most */
    const GPtrArray *runs[HOTLINE_SIDES]; /* of arrays of paths */
    bool wants_tree;
};

struct hotline_diff {
    const struct hotline_diff_request *request;
    struct hotline_query flat_query;
    struct hotline_diff_side sides[HOTLINE_SIDES];
    struct hotline_flat *flats[HOTLINE_SIDES];
    struct hotline_noise noise;
    double unplaced_change;        /* in what may belong to any row, whatever the filter */
    bool omits_unplaced;           /* the filter keeps that out of the total */
    struct hotline_diff_row total; /* of the rows */
    GPtrArray *rows;               /* the significant ones first, each kind by falling size */
    size_t significant_count;
    size_t shown_count;
    struct hotline_diff_tree *tree; /* NULL unless the request wants it; see call_tree.h */
    GPtrArray *warnings;
};

/* Fails if a file cannot be read, or no event can be compared. The request outlives the result. */
struct hotline_diff *hotline_diff_create(const struct hotline_diff_request *request,
                                         struct hotline_error *error);
void hotline_diff_destroy(struct hotline_diff *diff);

/* Chooses the sides' events, and adds what a reader must know of them to `warnings`. */
bool hotline_diff_choose_events(struct hotline_diff_side sides[HOTLINE_SIDES], const char *name,
                                GPtrArray *warnings, struct hotline_error *error);

/* From the evidence of the rows to their margins, verdicts and order. */
void hotline_diff_judge(struct hotline_diff *diff);
/* Likewise for a row of another table, in which both sides' values add up to `all_values`. */
void hotline_diff_judge_row(const struct hotline_diff *diff, struct hotline_diff_row *row,
                            double all_values);

static inline bool hotline_diff_row_is_significant(const struct hotline_diff_row *row)
{
    return row->verdict == HOTLINE_VERDICT_LESS || row->verdict == HOTLINE_VERDICT_MORE;
}

const char *hotline_verdict_name(enum hotline_verdict verdict);

static inline bool hotline_diff_has_lines(const struct hotline_diff *diff)
{
    const enum hotline_grouping by = diff->request->query.grouping;
    return by == HOTLINE_BY_LINE || by == HOTLINE_BY_ALLOCATION;
}

#endif
