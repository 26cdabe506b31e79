/* Whole counts that are conserved exactly. GCC derives half of the counts from the others, and
 * stops with an error if one comes out negative. */
#ifndef HOTLINE_FDO_GCOV_ROUNDING_H
#define HOTLINE_FDO_GCOV_ROUNDING_H

#include "fdo/gcov_file.h"

/* The shortest ways from the entry to each block, and on to the exit. Borrows the function. */
struct hotline_gcov_paths *hotline_gcov_paths_create(const struct hotline_gcov_function *function);
void hotline_gcov_paths_destroy(struct hotline_gcov_paths *paths);

/* Whether the block has both. */
bool hotline_gcov_paths_pass(const struct hotline_gcov_paths *paths, guint block);

/* From a flow for each arc, which is 0 unless the paths pass both its ends. The entry leads to
 * every arc with a count. The caller frees the result. */
uint64_t *hotline_gcov_round(const struct hotline_gcov_paths *paths, const double *flows);

#endif
