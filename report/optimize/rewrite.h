/* Lays programs out anew with BOLT. */
#ifndef HOTLINE_OPTIMIZE_REWRITE_H
#define HOTLINE_OPTIMIZE_REWRITE_H

#include "optimize/job.h"

/* The path of a BOLT that can be trusted, which the caller frees. Otherwise says why not. */
char *hotline_rewrite_find_bolt(const char *scratch);

/* Makes the candidate from its compiled build, which is in place and whose modules these are.
 * Rejects it if BOLT fails. */
void hotline_rewrite_programs(struct hotline_optimize_job *job, struct hotline_candidate *candidate,
                              const GPtrArray *modules);

#endif
