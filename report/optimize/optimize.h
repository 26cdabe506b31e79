/* From a build command and a training command to the fastest build that behaves like the plain one.
 * Progress and failures are said on standard error. */
#ifndef HOTLINE_OPTIMIZE_OPTIMIZE_H
#define HOTLINE_OPTIMIZE_OPTIMIZE_H

#include "optimize/job.h"

void hotline_optimize_init(struct hotline_optimize_job *job,
                           struct hotline_optimize_request request);
void hotline_optimize_fini(struct hotline_optimize_job *job);

/* On success the winner is in place. Otherwise it has said why, and what is in place. */
bool hotline_optimize_run(struct hotline_optimize_job *job);

#endif
