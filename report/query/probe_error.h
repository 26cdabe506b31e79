/* How far to trust the probe's estimates. */
#ifndef HOTLINE_QUERY_PROBE_ERROR_H
#define HOTLINE_QUERY_PROBE_ERROR_H

#include "load/profile.h"

struct hotline_probe_estimate {
    struct hotline_tally all;
    struct hotline_tally steady; /* a part of that; see struct hotline_sample_row */
    double modelled_percent;
};

/* How far the truth is at most from the estimate, nine times in ten, as a share of it. */
double hotline_probe_error_percent(const struct hotline_profile_event *event,
                                   struct hotline_probe_estimate estimate);

#endif
