/* A compiler looks a function up by its name alone, which static functions of several files can
 * share. Counts that are added up under such a name are right for none of them. */
#ifndef HOTLINE_FDO_NAMESAKES_H
#define HOTLINE_FDO_NAMESAKES_H

#include "fdo/counts.h"
#include "fdo/source_body.h"

/* The counted functions, but of those that share a name only one that did nearly all of their work.
 * Adds a string to `warnings` for each loss that matters. The array borrows its elements. */
GPtrArray *hotline_functions_without_namesakes(struct hotline_symbolizer *symbolizer,
                                               const struct hotline_counts *counts,
                                               GPtrArray *warnings);

/* Whether the body, or one that it holds, has a name with that suffix. */
bool hotline_has_unique_names(const struct hotline_source_body *body);

#endif
