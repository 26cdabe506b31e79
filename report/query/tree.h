/* The call tree, and the trees of one function's callers or callees. */
#ifndef HOTLINE_QUERY_TREE_H
#define HOTLINE_QUERY_TREE_H

#include "query/grouper.h"

/* Adds the rows within the query's limits to `rows`, each before its children, and to `sums`, which
 * is by event, all that passes the filter. Returns the number of the other rows. */
size_t hotline_tree_add_rows(const struct hotline_calls *calls, const struct hotline_query *query,
                             GPtrArray *rows, struct hotline_row_sums *sums);

/* Fills in the `forks` of rows in their final order. Returns the greatest depth. */
uint32_t hotline_tree_find_forks(const GPtrArray *rows);

#endif
