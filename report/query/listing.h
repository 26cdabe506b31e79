/* The samples of a function by source line and by address. */
#ifndef HOTLINE_QUERY_LISTING_H
#define HOTLINE_QUERY_LISTING_H

#include "query/calls.h"

/* Arrays of these have one for each event. */
struct hotline_heat {
    uint64_t self;     /* includes inlined code */
    uint64_t total;    /* includes callees too, and recursion once */
    size_t last_entry; /* the number of the one counted last */
};

/* A source line, or else an address. */
struct hotline_spot {
    const char *file;
    uint64_t number;    /* of the line, or the address */
    GPtrArray *inlined; /* of hotline_listing: the functions inlined at this line, or NULL */
    struct hotline_heat heat[];
};

struct hotline_listing {
    const struct hotline_call_function *function;
    GTree *lines;     /* a set of spots, by file and line. Those without a line come first. */
    GTree *addresses; /* likewise. A call has the address of its last byte. */
    struct hotline_heat heat[];
};

/* Listings of the named functions that pass the filter, hottest first. An inlined function passes
 * only a filter that names functions, and with `machine_only` stands for those that hold it. */
GPtrArray *hotline_listings_create(const struct hotline_calls *calls,
                                   const struct hotline_filter *filter, bool machine_only);

/* That of one of the calls' functions. */
struct hotline_listing *hotline_listing_create(const struct hotline_calls *calls,
                                               const struct hotline_call_function *function);
void hotline_listing_destroy(struct hotline_listing *listing);

/* The few sampled functions whose names are most like the pattern, in one string that
 * the caller frees. NULL if none is near. */
char *hotline_listings_suggest(const struct hotline_calls *calls, const char *pattern);

#endif
