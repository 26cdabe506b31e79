/* Keeps a perf descriptor for a short while where the program will not meet it: at the top of the
 * range that select(2) can use, and never more than a few at once. The program may still close it
 * and reuse the number, so it is identified again before use. */
#ifndef HOTLINE_OVERFLOW_PARKING_H
#define HOTLINE_OVERFLOW_PARKING_H

#include "overflow/sigsafe.h"

#include <stdbool.h>

/* Where a descriptor is parked; HOTLINE_NOT_PARKED if nowhere. */
typedef unsigned hotline_parking_place;
#define HOTLINE_NOT_PARKED 0

/* Parks a duplicate of `fd`, if there is room. */
HOTLINE_SIGNAL_SAFE hotline_parking_place hotline_park(int fd);

/* Frees the place and hands the descriptor back; -1 if the program has closed it. */
HOTLINE_SIGNAL_SAFE int hotline_unpark(hotline_parking_place place);

/* For the child of a fork, which inherits the descriptors but not their use. */
HOTLINE_SIGNAL_SAFE void hotline_parking_clear(void);

#endif
