/* The events that the probe estimates for a set of counters. The kernel does not know them. */
#ifndef HOTLINE_EVENT_PROBED_H
#define HOTLINE_EVENT_PROBED_H

#include "event/request.h"

/* In the `config` of the event's attributes. */
enum hotline_probed_kind {
    HOTLINE_PROBED_LOAD_MISSES,
    HOTLINE_PROBED_STORE_MISSES,
};

#define HOTLINE_PROBED_KINDS (HOTLINE_PROBED_STORE_MISSES + 1)

const char *hotline_probed_name(enum hotline_probed_kind kind);

/* Whether the name starts with "probe::". */
bool hotline_probed_is_named(const struct hotline_request *request);

bool hotline_probed_encode(const struct hotline_request *request, struct hotline_event *event,
                           struct hotline_error *error);

const char *hotline_probed_description(const struct hotline_event *event);

#endif
