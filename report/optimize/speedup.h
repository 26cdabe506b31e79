/* A speed-up and its 95 % interval, from pairs of times. */
#ifndef HOTLINE_OPTIMIZE_SPEEDUP_H
#define HOTLINE_OPTIMIZE_SPEEDUP_H

#include <stddef.h>

#define HOTLINE_LEAST_PAIRS 3

struct hotline_speedup {
    double estimate, low, high; /* 1.2 is 20 % faster */
    size_t pairs;               /* 0 if it was not measured */
};

/* From the logarithms of the ratios, of which there are at least HOTLINE_LEAST_PAIRS. */
struct hotline_speedup hotline_speedup_of(const double log_ratios[], size_t pairs);

/* Half the interval's width, as a logarithm. */
double hotline_speedup_margin(struct hotline_speedup speedup);

#endif
