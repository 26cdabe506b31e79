/* Counts for the arcs of one of GCC's flow graphs, from the evidence of it. */
#ifndef HOTLINE_FDO_GCOV_FLOW_H
#define HOTLINE_FDO_GCOV_FLOW_H

#include "fdo/gcov_evidence.h"

/* The most runs that any line or branch of it shows. */
double hotline_gcov_evidence_largest(const struct hotline_gcov_evidence *evidence);

/* A count for each arc, which is `scale` times its runs, for the caller to free. They are conserved
 * exactly, as GCC stops with an error otherwise. NULL if it did not run, or is too complex. */
uint64_t *hotline_gcov_solve(const struct hotline_gcov_evidence *evidence, double scale);

#endif
