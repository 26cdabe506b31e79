/* What runs when a counter of a set overflows. */
#ifndef HOTLINE_PAPI_DISPATCH_H
#define HOTLINE_PAPI_DISPATCH_H

#include "overflow/sigsafe.h"
#include "papi/sets.h"

/* Calls the handler of a papi_set. */
HOTLINE_SIGNAL_SAFE hotline_overflow_handler papi_dispatch_overflow;

/* Adds the sample to a papi_profile. */
HOTLINE_SIGNAL_SAFE hotline_overflow_handler papi_dispatch_profile;

HOTLINE_SIGNAL_SAFE bool papi_is_in_handler(void);

/* An event's bit in overflow vectors: the place of its first native event in the set. */
HOTLINE_SIGNAL_SAFE uint64_t papi_overflow_bit(const struct papi_config *config, size_t event);

#endif
