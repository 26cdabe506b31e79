/* Runs the training or the timing command, and holds a candidate's run against the plain build's.
 */
#ifndef HOTLINE_OPTIMIZE_WORKLOAD_H
#define HOTLINE_OPTIMIZE_WORKLOAD_H

#include "optimize/job.h"
#include "optimize/process.h"

/* The first run of the plain build, which is in place. Says why if it fails. */
bool hotline_workload_begin(struct hotline_optimize_job *job, struct hotline_workload *workload);

/* Runs whatever is in place, and looks only at the status. Says why if it fails. */
bool hotline_workload_run(const struct hotline_optimize_job *job,
                          const struct hotline_workload *workload, struct hotline_outcome *outcome);

/* After a failure that may not be the build's fault. Silent if the command never succeeded. */
void hotline_workload_say_must_repeat(const struct hotline_workload *workload);

/* Puts the candidate in place and runs it. One that fails or behaves differently is rejected. False
 * only if the job cannot go on, as when the plain build fails. */
bool hotline_workload_try(struct hotline_optimize_job *job, struct hotline_workload *workload,
                          struct hotline_candidate *candidate, struct hotline_outcome *outcome);

#endif
