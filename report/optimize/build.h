/* Runs the build command with a candidate's flags. Whatever fails here has said why. */
#ifndef HOTLINE_OPTIMIZE_BUILD_H
#define HOTLINE_OPTIMIZE_BUILD_H

#include "optimize/job.h"

extern const char *const hotline_flags_variable_names[HOTLINE_FLAGS_VARIABLES];

/* Gives the candidate the recipe's flags and BOLT's, spelled so that build systems pass them on. */
void hotline_build_choose_flags(const struct hotline_optimize_job *job,
                                struct hotline_candidate *candidate, struct hotline_recipe recipe);

/* The flags that the variable gets while the user has not set it. The caller frees these two. */
char *hotline_build_default_flags(const struct hotline_optimize_job *job,
                                  enum hotline_flags_variable variable);
char *hotline_build_added_flags(const struct hotline_optimize_job *job,
                                const struct hotline_candidate *candidate);

/* The plain build is the user's command as it stands. Any other fails if its flags are ignored. */
bool hotline_build(struct hotline_optimize_job *job, const struct hotline_candidate *candidate);

/* Whether the last build wrote the file. The context is the job. */
hotline_module_filter hotline_build_made;

void hotline_build_say_flags_ignored(const struct hotline_optimize_job *job);

#endif
