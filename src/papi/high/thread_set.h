/* The event set that the high-level calls keep for each thread. One family of calls has it at a
 * time. Every function acts on the calling thread, and returns PAPI's codes. */
#ifndef HOTLINE_PAPI_HIGH_THREAD_SET_H
#define HOTLINE_PAPI_HIGH_THREAD_SET_H

#include <stdbool.h>

enum {
    PAPI_HIGH_MAX_EVENTS = 64
};

enum papi_high_family {
    PAPI_HIGH_NONE,
    PAPI_HIGH_COUNTERS,
    PAPI_HIGH_RATES,
    PAPI_HIGH_REGIONS,
};

struct papi_high_set {
    enum papi_high_family family; /* with PAPI_HIGH_NONE, the rest is zero */
    int handle;
    int event_count;
    bool in_region; /* so that no other family may take over */
};

/* Initialises the library unless the program has. */
int papi_high_init(void);

/* Never NULL. A fork or PAPI_shutdown empties it. */
struct papi_high_set *papi_high_current(void);

/* Makes an empty event set, ready for its events. */
int papi_high_create_set(bool multiplex, int *handle);
void papi_high_destroy_set(int handle);

/* Starts counting from zero, in place of any rates or regions. PAPI_EINVAL within a region, or
 * while PAPI_HIGH_COUNTERS run. */
int papi_high_start(enum papi_high_family family, const int codes[], int count, bool multiplex);

/* Stops and frees the set, which must be there. `values` may be NULL. */
int papi_high_stop(long long values[]);

#endif
