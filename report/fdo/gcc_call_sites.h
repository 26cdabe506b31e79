/* Arranges a profile's inlined calls for GCC's reader. */
#ifndef HOTLINE_FDO_GCC_CALL_SITES_H
#define HOTLINE_FDO_GCC_CALL_SITES_H

#include "fdo/source_body.h"

/* With its own counters, GCC takes a count for hot from this fraction of the largest. */
#define HOTLINE_GCC_HOT_FRACTION 10000

/* For GCC 16 and later. `root` holds the functions. `hot_count` is the least that GCC will take for
 * hot. */
void hotline_gcc_arrange_call_sites(struct hotline_source_body *root, double hot_count);

/* Older releases inline a call again only under its mangled name, which DWARF lacks for a local C++
 * function. They do find a function under its plain name, so this adds one for the calls to each of
 * `names`, a set of interned strings. */
void hotline_gcc_add_local_functions(struct hotline_source_body *root, GHashTable *names);

/* For the same releases, names inlined constructors and destructors as they look them up. */
void hotline_gcc_rename_variants(struct hotline_source_body *root);

#endif
