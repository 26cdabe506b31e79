/* The cache lines that threads took from one another, and whether they needed the same bytes. */
#ifndef HOTLINE_EXPLAIN_SHARED_LINES_H
#define HOTLINE_EXPLAIN_SHARED_LINES_H

#include "query/calls.h"

struct hotline_shared_use {
    const struct hotline_profile_line_use *seen;
    const struct hotline_call_series *series;
    uint32_t node;
    const struct hotline_call_site *site;
    /* The innermost of the user's own code, among the callers too. `site` if there is none. */
    const struct hotline_call_site *own_site;
    double value; /* to rank by: what it lost, or a part of its time if the line was interleaved */
    double lost;
    double frequency; /* 1 for what its thread does on every visit to the line */
};

enum hotline_sharing {
    HOTLINE_SHARING_FALSE,
    HOTLINE_SHARING_TRUE,
    HOTLINE_SHARING_KINDS,
};

struct hotline_shared_line {
    GArray *uses; /* of hotline_shared_use, the costliest first */
    double values[HOTLINE_SHARING_KINDS];
    double lost[HOTLINE_SHARING_KINDS];
    /* If the line is one of many that an instruction ranges over: another thread's use of those. */
    const struct hotline_profile_line_use *partner;
};

/* An array of the lines that have some of `cost`, the costliest first. It frees their uses. */
GArray *hotline_shared_lines(const struct hotline_calls *calls,
                             const struct hotline_profile_event *cost);

static inline const struct hotline_shared_use *
hotline_shared_line_use(const struct hotline_shared_line *line, size_t index)
{
    return &g_array_index(line->uses, struct hotline_shared_use, index);
}

static inline uint64_t hotline_line_use_bytes(const struct hotline_profile_line_use *use)
{
    return use->read_bytes | use->written_bytes;
}

#endif
