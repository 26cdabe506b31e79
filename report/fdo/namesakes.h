/* A compiler looks a function up by its name alone, which static functions of several files can
 * share, and any functions of two programs. Counts that are added up under such a name are right
 * for none of them. */
#ifndef HOTLINE_FDO_NAMESAKES_H
#define HOTLINE_FDO_NAMESAKES_H

#include "fdo/modules.h"
#include "fdo/source_body.h"

/* Of the counted functions that share a name, in modules that share a profile, all but one that did
 * nearly all of their work. The result is a set, which borrows its elements. Adds a string to
 * `warnings` for each loss that matters. */
GHashTable *hotline_namesakes_to_drop(const GPtrArray *modules, GPtrArray *warnings);

/* Whether the body, or one that it holds, has a name with that suffix. */
bool hotline_has_unique_names(const struct hotline_source_body *body);

#endif
