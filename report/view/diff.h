/* Two profiles of one event, row beside row. */
#ifndef HOTLINE_VIEW_DIFF_H
#define HOTLINE_VIEW_DIFF_H

#include "model/flat.h"
#include "view/diff_noise.h"
#include "view/source_search.h"

#include <stdio.h>

enum hotline_verdict {
    HOTLINE_VERDICT_SAME,
    HOTLINE_VERDICT_NOISE, /* within the margin */
    HOTLINE_VERDICT_SMALL, /* beyond it, but below the least share that counts */
    HOTLINE_VERDICT_LESS,
    HOTLINE_VERDICT_MORE,
};

struct hotline_diff_row {
    /* Interned, and as in the later profile if it has them. NULL or 0 where unknown. */
    const char *module, *function, *file;
    uint32_t lines[HOTLINE_SIDES];
    const struct hotline_profile_module *later_module; /* if the later profile has samples here */
    struct hotline_tally tallies[HOTLINE_SIDES];
    int64_t change;
    double percent; /* of the earlier value; infinite for a new row */
    double margin;
    enum hotline_verdict verdict;
};

struct hotline_diff_request {
    struct hotline_query query; /* by function, line, file or module; one event name at most */
    const struct hotline_source_search *search;
};

struct hotline_diff {
    const struct hotline_diff_request *request;
    struct hotline_query flat_query;
    struct hotline_flat *flats[HOTLINE_SIDES];
    struct hotline_noise noise;
    struct hotline_diff_row total; /* of the rows */
    GPtrArray *rows;               /* the significant ones first, each kind by falling size */
    size_t significant_count;
    size_t shown_count;
    GPtrArray *warnings;
};

/* What the profiles must be loaded with. */
struct hotline_detail hotline_diff_detail(const struct hotline_diff_request *request);

/* Fails if the profiles have no event that can be compared. The arguments outlive the result. */
struct hotline_diff *hotline_diff_create(struct hotline_profile *const profiles[HOTLINE_SIDES],
                                         const struct hotline_diff_request *request,
                                         struct hotline_error *error);
void hotline_diff_destroy(struct hotline_diff *diff);

/* Chooses the events, and adds what a reader must know of them to `warnings`. */
bool hotline_diff_choose_events(struct hotline_profile *const profiles[HOTLINE_SIDES],
                                const char *name,
                                const struct hotline_profile_event *events[HOTLINE_SIDES],
                                GPtrArray *warnings, struct hotline_error *error);

static inline bool hotline_diff_row_is_significant(const struct hotline_diff_row *row)
{
    return row->verdict == HOTLINE_VERDICT_LESS || row->verdict == HOTLINE_VERDICT_MORE;
}

const char *hotline_verdict_name(enum hotline_verdict verdict);

void hotline_diff_print_text(const struct hotline_diff *diff, FILE *stream);
void hotline_diff_print_json(const struct hotline_diff *diff, FILE *stream);
/* Only the rows. */
void hotline_diff_print_csv(const struct hotline_diff *diff, FILE *stream);

#endif
