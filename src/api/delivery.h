/* Calls the handlers of a set of counters.
 *
 * Signals merge, so they only prompt a look at the rings, which hold every sample. A handler causes
 * events itself, and at a short period would never let the program run. So counting may pause
 * during the calls, and only one thread at a time makes them. */
#ifndef HOTLINE_API_DELIVERY_H
#define HOTLINE_API_DELIVERY_H

#include "api/set.h"

HOTLINE_SIGNAL_SAFE void hotline_counters_on_signal(struct hotline_listener *listener,
                                                    const siginfo_t *info, ucontext_t *context);

/* Delivers the waiting samples from outside the signal handler, unless that is under way. */
HOTLINE_SIGNAL_SAFE void hotline_counters_flush(struct hotline_counters *counters);

/* Tells the observer, if there is one. */
HOTLINE_SIGNAL_SAFE void hotline_counters_show_counts(const struct hotline_counters *counters,
                                                      const int64_t values[]);

/* For the end of the process, from any thread: gives the observer what a stop would, and drops it.
 * No handler is called, as what that uses may be gone. */
HOTLINE_SIGNAL_SAFE void hotline_counters_show_the_rest(struct hotline_counters *counters);

#endif
