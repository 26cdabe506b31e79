/* A row is blank if all of its values are in columns that the table has no room for, or never has,
 * as with the accesses behind a miss rate. It would be a name beside dashes. */
#ifndef HOTLINE_VIEW_TABLE_BLANK_ROWS_H
#define HOTLINE_VIEW_TABLE_BLANK_ROWS_H

#include "query/flat.h"
#include "view/source/source.h"
#include "view/terminal.h"

struct hotline_shown_values;

/* One for each event, for the caller to free. NULL if no row is blank or is to count as
 * such: in a tree, and where even the first would. */
struct hotline_shown_values *hotline_flat_shown_values(const struct hotline_flat *flat,
                                                       struct hotline_sources *sources,
                                                       const struct hotline_terminal *terminal);

bool hotline_row_is_blank(const struct hotline_flat *flat, const struct hotline_row *row,
                          const struct hotline_shown_values *shown);

/* Moves them among the hidden rows. */
void hotline_flat_hide_blank_rows(struct hotline_flat *flat, struct hotline_sources *sources,
                                  const struct hotline_terminal *terminal);

#endif
