/* Copies of each build's programs, which take turns in the tree. Whatever fails has said why. */
#ifndef HOTLINE_OPTIMIZE_CANDIDATE_H
#define HOTLINE_OPTIMIZE_CANDIDATE_H

#include "optimize/job.h"

struct hotline_candidate *hotline_candidate_create(const struct hotline_optimize_job *job,
                                                   const char *name);
void hotline_candidate_destroy(struct hotline_candidate *candidate);

/* Where it keeps the job's program of this index. The caller frees the path. */
char *hotline_candidate_copy_path(const struct hotline_candidate *candidate, guint index);

/* From the tree to its copies, and back. */
bool hotline_candidate_save(struct hotline_optimize_job *job, struct hotline_candidate *candidate);
bool hotline_candidate_place(struct hotline_optimize_job *job,
                             const struct hotline_candidate *candidate);

bool hotline_candidates_are_equal(const struct hotline_optimize_job *job,
                                  const struct hotline_candidate *one,
                                  const struct hotline_candidate *other);

/* Says why, too. */
void hotline_candidate_reject(struct hotline_candidate *candidate, const char *format, ...)
    G_GNUC_PRINTF(2, 3);

#endif
