/* Whether the training was long enough. */
#ifndef HOTLINE_FDO_VERDICT_H
#define HOTLINE_FDO_VERDICT_H

#include "fdo/modules.h"

enum hotline_grade {
    HOTLINE_GRADE_THIN,
    HOTLINE_GRADE_FAIR,
    HOTLINE_GRADE_GOOD,
    HOTLINE_GRADE_EXACT,
};

struct hotline_fdo_verdict {
    enum hotline_grade grade;
    double times_longer; /* all the training that `good` would take, over that so far; at least 1 */
    char text[320];      /* one line, such as "density: good; ...", with no advice */
};

/* Of modules that have their counts, the hottest first. */
struct hotline_fdo_verdict hotline_fdo_verdict(const GPtrArray *modules);

/* For an optimizer that reads only calls, from the samples of each. */
struct hotline_fdo_verdict hotline_verdict_of_calls(const uint64_t *samples, size_t call_count);

#endif
