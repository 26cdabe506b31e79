/* The instructions that miss, each with all that is known of it. */
#ifndef HOTLINE_EXPLAIN_ACCESSES_H
#define HOTLINE_EXPLAIN_ACCESSES_H

#include "explain/callers.h"
#include "format/pattern.h"

/* Its strings last as long as the calls, and are NULL if unknown. */
struct hotline_costly_access {
    const struct hotline_call_site *site;
    /* If the site is in a library's function: the user's line that called it, if that is known.
     * An instruction is one access for each of those. */
    const struct hotline_call_site *caller;
    bool lacks_caller; /* stacks would tell it */
    enum hotline_library_task task;
    bool is_search; /* as in struct hotline_loop_access */
    double value;
    struct hotline_pattern pattern; /* unknown unless most of the evidence agrees */
    bool is_from_code;              /* the pattern was read from the loop, and not seen to happen */
    bool is_thin; /* it was seen too rarely to rely on, and the loop does not confirm it */
    const struct hotline_datum *datum;
    const char *expression;
    const char *type; /* the struct that it is in, or that of a plain element */
    const char *field;
    uint64_t type_bytes;
    uint64_t field_bytes;
    bool is_plain_element; /* of an array of numbers or pointers */
};

static inline const struct hotline_call_site *
hotline_costly_access_place(const struct hotline_costly_access *access)
{
    return access->caller ? access->caller : access->site;
}

/* An array of those with at least `least_value` of `cost`, the costliest first. */
GArray *hotline_costly_accesses(const struct hotline_calls *calls,
                                const struct hotline_profile_event *cost, double least_value);

#endif
