/* Finds out, before a recording, whether look-ahead works here and what it will cost. */
#ifndef HOTLINE_RECORD_REHEARSAL_H
#define HOTLINE_RECORD_REHEARSAL_H

#include "event/event.h"
#include "lookahead/calibration.h"

struct hotline_rehearsal {
    struct hotline_calibration calibration;
    struct hotline_calibration_errors errors;
    uint32_t signal_ns; /* for which a sample of the clock stops a thread */
};

/* In a child process, which a seccomp filter may kill. Takes some 10 ms. */
bool hotline_rehearse(const struct hotline_event *clock, struct hotline_rehearsal *rehearsal,
                      struct hotline_error *error);

#endif
