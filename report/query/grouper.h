/* The one grouper: decides which row a sample belongs to, for flat tables, trees and the page. */
#ifndef HOTLINE_QUERY_GROUPER_H
#define HOTLINE_QUERY_GROUPER_H

#include "query/calls.h"
#include "query/row.h"

struct hotline_grouper {
    const struct hotline_calls *calls;
    enum hotline_grouping by;
    GPtrArray *rows; /* in the order of their indexes; their keys point into `calls` */
    GHashTable *by_key;
    GHashTable *by_line; /* NULL unless grouping by line */
};

void hotline_grouper_init(struct hotline_grouper *grouper, const struct hotline_calls *calls,
                          enum hotline_grouping by);
void hotline_grouper_fini(struct hotline_grouper *grouper);

/* The row in a flat table, where a function has all that is inlined into it. `series` may be NULL
 * in a grouping by code. */
struct hotline_row *hotline_grouper_flat_row(struct hotline_grouper *grouper,
                                             const struct hotline_call_site *site,
                                             const struct hotline_call_series *series);

/* The row in a tree, where an inlined function is a callee. Its grouping may differ from row to
 * row, and goes by code. */
struct hotline_row *hotline_grouper_tree_row(struct hotline_grouper *grouper,
                                             const struct hotline_call_site *site,
                                             enum hotline_grouping by);

/* Once the rows have their tallies: gives each region's row, as its inclusive ones, those of itself
 * and all that are nested in it. Adds the rows of regions that have nothing else. */
void hotline_grouper_add_nested_regions(struct hotline_grouper *grouper);

#endif
