/* Which samples a report covers. A new kind of filter is an entry in the table in filter.c. */
#ifndef HOTLINE_QUERY_FILTER_H
#define HOTLINE_QUERY_FILTER_H

#include "query/datum.h"
#include "query/locator.h"

enum hotline_filter_kind {
    HOTLINE_FILTER_FUNCTION,
    HOTLINE_FILTER_FILE,
    HOTLINE_FILTER_MODULE,
    HOTLINE_FILTER_THREAD,
    HOTLINE_FILTER_PROCESS,
    HOTLINE_FILTER_DATA,
    HOTLINE_FILTER_RANK,
    HOTLINE_FILTER_STATE,
    HOTLINE_FILTER_REGION,
    HOTLINE_FILTER_KINDS,
};

/* A sample must match one pattern of every kind that has any. All zero lets everything through. */
struct hotline_filter {
    GPtrArray *patterns[HOTLINE_FILTER_KINDS];
};

/* What it takes to filter or group by something: how deep to name code, and the columns to keep. */
struct hotline_needs {
    enum hotline_depth depth;
    bool threads;
    bool ranks;
    bool data;
    bool fields; /* of data too, where there is some */
};

/* Adds the filter's needs to those of a grouping. */
struct hotline_needs hotline_filter_needs(const struct hotline_filter *filter,
                                          struct hotline_needs needs);

/* Copies the pattern, in which * and ? are wildcards. */
void hotline_filter_add(struct hotline_filter *filter, enum hotline_filter_kind kind,
                        const char *pattern);
struct hotline_filter hotline_filter_copy(const struct hotline_filter *filter);
void hotline_filter_fini(struct hotline_filter *filter);

/* Whether `narrow` has all the conditions of `wide`, so that it lets nothing else through. */
bool hotline_filter_is_within(const struct hotline_filter *narrow,
                              const struct hotline_filter *wide);

/* Such as "function 'a' or 'b' and module 'c'", for the caller to free. NULL if it is empty. */
char *hotline_filter_describe(const struct hotline_filter *filter);

static inline bool hotline_filter_chooses_code(const struct hotline_filter *filter)
{
    return filter->patterns[HOTLINE_FILTER_FUNCTION] || filter->patterns[HOTLINE_FILTER_FILE] ||
           filter->patterns[HOTLINE_FILTER_MODULE];
}

/* Each looks only at the patterns of its own kind. A name may be NULL. */
bool hotline_filter_passes_function(const struct hotline_filter *filter, const char *name);
bool hotline_filter_passes_file(const struct hotline_filter *filter, const char *path);
bool hotline_filter_passes_module(const struct hotline_filter *filter,
                                  const struct hotline_profile_module *module);
bool hotline_filter_passes_rank(const struct hotline_filter *filter,
                                const struct hotline_rank *rank);

/* Looks at all but the code. The columns that the filter needs must have been kept. */
bool hotline_filter_passes_series(const struct hotline_filter *filter,
                                  const struct hotline_columns *columns,
                                  const struct hotline_datum *datum);

#endif
