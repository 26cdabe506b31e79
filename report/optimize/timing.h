/* Times the candidates against the plain build. False if the job cannot go on. */
#ifndef HOTLINE_OPTIMIZE_TIMING_H
#define HOTLINE_OPTIMIZE_TIMING_H

#include "optimize/job.h"

/* Gives each candidate that is not rejected a speed-up, and finds the best of them, or NULL. */
bool hotline_timing_select(struct hotline_optimize_job *job, struct hotline_candidate **best);

/* Measures the best one's speed-up anew, as it was chosen for its luck too. */
bool hotline_timing_confirm(struct hotline_optimize_job *job, struct hotline_candidate *best);

#endif
