/* One row of a table. */
#ifndef HOTLINE_QUERY_ROW_H
#define HOTLINE_QUERY_ROW_H

#include "query/grouping.h"
#include "query/imbalance.h"
#include "query/spinning.h"

struct hotline_latency {
    double cycles;
    double samples;
};

/* What a table's rows hold of one event. */
struct hotline_row_sums {
    struct hotline_tally matched;      /* passed the filter */
    struct hotline_tally unattributed; /* passed it, but lack what the grouping names */
    uint64_t corrected_value;          /* the part of `matched` whose culprit was found */
};

/* A row's place in a tree in which only the rows that have siblings count as levels. */
struct hotline_row_forks {
    uint32_t count;     /* of such rows from the top down to this one */
    uint16_t have_next; /* whether a sibling follows each: bit 0 is the innermost */
    bool is_one_of_them;
};

struct hotline_row {
    struct hotline_row_key key;
    uint64_t first_address;   /* the lowest of its code, which breaks ties */
    uint32_t index;           /* in its grouper */
    uint32_t other_functions; /* that share this source line with the hottest one, which is named */
    uint64_t running_value;   /* of the first event, down to and including this row */
    uint32_t depth;           /* in a tree */
    struct hotline_row_forks forks;
    bool is_recursive; /* in a tree: further turns of a cycle that ends here are folded into it */
    struct hotline_tally *inclusive; /* like `tallies`, with all that it called */
    struct hotline_tally *modelled;  /* the part of `tallies` that is not measured, if flat */
    struct hotline_tally *steady;    /* and the part that is steady */
    /* These, and `states`, divide the first event's self value in a flat table. */
    struct hotline_effort effort;                 /* only if the profile may spin */
    const struct hotline_profile_wait *main_wait; /* where it was blocked longest */
    size_t wait_objects;                          /* how many there were in that system call */
    bool has_other_calls;
    GHashTable *wait_values;                   /* only while grouping */
    const struct hotline_call_site *main_site; /* by field: the instruction with the most of it */
    GHashTable *site_values;
    /* These are of the flat profile's data event. */
    struct hotline_latency latency;
    float levels[HOTLINE_LEVELS];           /* its value, by where the data came from */
    const struct hotline_datum *main_datum; /* by line or address: what it touched most */
    double main_datum_percent;              /* of the row */
    GHashTable *data_values;                /* only while grouping */
    /* What every sample adds to comes last, in as few cache lines as can be. */
    uint64_t states[HOTLINE_STATES];
    /* Templates, macros and lambdas put several functions on one line, and each has a row until the
     * hottest takes the others in. This is the first of them, or else the row itself. */
    struct hotline_row *group;
    /* Of the first event: its inclusive values if the table is sorted by those. NULL unless ranks
     * are compared and one has samples here. */
    struct hotline_row_ranks *ranks;
    struct hotline_tally tallies[]; /* one for each of the flat profile's events */
};

struct hotline_row *hotline_row_create(struct hotline_row_key key, size_t event_count);
void hotline_row_destroy(void *item);

/* Self or inclusive, in any of the first events. */
bool hotline_row_has_values(const struct hotline_row *row, size_t event_count);

/* Adds the row of another function on the same line. */
void hotline_row_take_in(struct hotline_row *hottest, struct hotline_row *row, size_t event_count);

/* The main datum is chosen once, after all values have been added. */
void hotline_row_add_data_value(struct hotline_row *row, const struct hotline_datum *datum,
                                uint64_t value);
void hotline_row_choose_main_datum(struct hotline_row *row);

/* Likewise the main wait. */
void hotline_row_add_wait_value(struct hotline_row *row, const struct hotline_profile_wait *wait,
                                uint64_t value);
void hotline_row_choose_main_wait(struct hotline_row *row);

/* Keeps the main site up to date. */
void hotline_row_add_site_value(struct hotline_row *row, const struct hotline_call_site *site,
                                uint64_t value);

static inline bool hotline_row_is_idle(const struct hotline_row *row)
{
    return row->key.module && row->key.module->is_idle;
}

/* The row's field as source text, as its main site accesses it. NULL if it has no field. */
static inline const char *hotline_row_expression(const struct hotline_row *row)
{
    const struct hotline_data_field *field = row->key.field;
    if (field && row->main_site && hotline_field_is_same(row->main_site->field, field))
        return row->main_site->field->expression;
    return field ? field->label : NULL;
}

/* Whether it is mostly time in which ranks or threads wait for one another. */
static inline bool hotline_row_waits_for_others(const struct hotline_row *row)
{
    return row->effort.wait > row->tallies[0].value / 2;
}

/* Ranks must come in turn. */
static inline void hotline_row_add_rank_tally(struct hotline_row *row,
                                              const struct hotline_rank *rank,
                                              struct hotline_tally tally)
{
    if (!row->group->ranks)
        row->group->ranks = g_new0(struct hotline_row_ranks, 1);
    hotline_row_ranks_add(row->group->ranks, rank, tally);
}

static inline uint64_t hotline_row_value(const struct hotline_row *row, size_t event,
                                         bool inclusive)
{
    return inclusive ? row->inclusive[event].value : row->tallies[event].value;
}

#endif
