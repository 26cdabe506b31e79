/* Records the build that is in place. Whatever fails here has said why. */
#ifndef HOTLINE_OPTIMIZE_TRAINING_H
#define HOTLINE_OPTIMIZE_TRAINING_H

#include "optimize/job.h"

struct hotline_training {
    struct hotline_recordings recordings;
    GPtrArray *modules; /* that the build made, with their counts, the hottest first */
    double seconds;
    bool is_stable;
};

/* Adds to the job's programs those that the workload runs and the plain build made. */
bool hotline_training_find_programs(struct hotline_optimize_job *job,
                                    const struct hotline_workload *workload);

/* Trains until the profile is stable, or for as long as is allowed. Finish it even on failure. */
bool hotline_training_run(struct hotline_optimize_job *job, struct hotline_training *training);
void hotline_training_fini(struct hotline_training *training);

#endif
