/* The events that regions count, as the environment chooses them. */
#ifndef HOTLINE_PAPI_HIGH_REGION_EVENTS_H
#define HOTLINE_PAPI_HIGH_REGION_EVENTS_H

#include "papi/high/thread_set.h"

#include <papi.h>

struct papi_region_event {
    char name[PAPI_HUGE_STR_LEN];
    bool instant; /* report its value at the region's end, not its growth */
};

struct papi_region_events {
    struct papi_region_event events[PAPI_HIGH_MAX_EVENTS];
    int count;
    bool multiplex;
};

/* Keeps the events of PAPI_EVENTS that can be counted together, and names the others on standard
 * error. PAPI_EINVAL if none is left, PAPI_EMISC if the variable says NONE. */
int papi_region_events_choose(struct papi_region_events *chosen);

/* Starts the calling thread's set. */
int papi_region_events_start(const struct papi_region_events *chosen);

/* Whether an environment variable is set to anything but nothing or 0. */
bool papi_region_switch(const char *variable);

#endif
