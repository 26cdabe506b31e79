/* Instructions per cycle and miss rates. */
#ifndef HOTLINE_EVENT_RATIO_H
#define HOTLINE_EVENT_RATIO_H

#include "event/count.h"

struct hotline_ratio {
    const char *name; /* "instructions-per-cycle" */
    const struct hotline_count *divisor;
    bool is_rate; /* best shown as a percentage */
    double value;
};

/* The ratio that has `dividend` on top, if `counts` holds its divisor with the same scope. Counts
 * are known by what the processor counted, whatever they are called. */
bool hotline_ratio_find(const struct hotline_count *dividend, const struct hotline_count counts[],
                        size_t count, struct hotline_ratio *ratio);

#endif
