/* The folder that lets later builds do without Hotline: the profiles, a file of flags, and a script
 * that runs a build with them. It is always a new one, so nothing of the user's is overwritten.
 * Whatever fails here has said why. */
#ifndef HOTLINE_OPTIMIZE_KEPT_FOLDER_H
#define HOTLINE_OPTIMIZE_KEPT_FOLDER_H

#include "optimize/job.h"

bool hotline_kept_folder_create(struct hotline_optimize_job *job);

/* After the first build, sets the job's profile folder, its prefix flag and whether it removes
 * counts. That folder outlasts the job, as the flags stay in the build's configuration. */
bool hotline_kept_folder_choose_for_profiles(struct hotline_optimize_job *job);

/* With what the winner needs. */
bool hotline_kept_folder_fill(struct hotline_optimize_job *job);

void hotline_kept_folder_remove(struct hotline_optimize_job *job);

#endif
