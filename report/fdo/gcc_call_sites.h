/* Arranges a profile's inlined calls for the reader of GCC 16 and later. */
#ifndef HOTLINE_FDO_GCC_CALL_SITES_H
#define HOTLINE_FDO_GCC_CALL_SITES_H

#include "fdo/source_body.h"

/* With its own counters, GCC takes a count for hot from this fraction of the largest. */
#define HOTLINE_GCC_HOT_FRACTION 10000

/* `root` holds the functions. `hot_count` is the least that GCC will take for hot. */
void hotline_gcc_arrange_call_sites(struct hotline_source_body *root, double hot_count);

#endif
