/* What the regions of one thread have measured. */
#ifndef HOTLINE_PAPI_HIGH_REGION_LOG_H
#define HOTLINE_PAPI_HIGH_REGION_LOG_H

#include "base/array.h"

#include <pthread.h>

/* A row of values has these columns, and then one for each event. */
enum papi_region_column {
    PAPI_REGION_CYCLES,
    PAPI_REGION_REAL_NS,
    PAPI_REGION_EVENTS
};

enum {
    PAPI_NO_REGION = -1
};

/* Recursive, as the report is also written when a debug or signal handler exits amid a call. */
#define PAPI_REGION_LOCK PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP

/* One pass through a region. */
struct papi_region {
    char *name;
    long parent; /* an index in the same log */
    bool ended;
    /* The first row is the readings at the beginning until the region ends, and then its result.
     * One row follows for each PAPI_hl_read. */
    long long *rows;
    size_t row_count;
};

struct papi_region_log {
    pthread_mutex_t lock; /* the thread may still be at work when the program exits */
    HOTLINE_ARRAY(struct papi_region) regions;
    long innermost; /* of the open regions */
    struct papi_region_log *next;
};

#endif
