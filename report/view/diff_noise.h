/* How far two sampled values can differ by chance. docs/diff.md gives the formula. */
#ifndef HOTLINE_VIEW_DIFF_NOISE_H
#define HOTLINE_VIEW_DIFF_NOISE_H

#include "model/profile.h"

/* That no row of a table is called a change by sampling alone. */
#define HOTLINE_DIFF_CONFIDENCE_PERCENT 99

enum hotline_side {
    HOTLINE_BEFORE,
    HOTLINE_AFTER,
    HOTLINE_SIDES,
};

struct hotline_noise {
    const struct hotline_profile_event *events[HOTLINE_SIDES];
    double deviations; /* the standard errors that a change must pass */
    bool is_exact;     /* both sides counted every event */
};

struct hotline_noise hotline_noise_of(const struct hotline_profile_event *before,
                                      const struct hotline_profile_event *after,
                                      size_t comparison_count);

/* In the events' unit. */
double hotline_noise_margin(const struct hotline_noise *noise,
                            const struct hotline_tally tallies[HOTLINE_SIDES]);

#endif
