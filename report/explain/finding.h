/* One thing to change in a program, with the reasons for it. */
#ifndef HOTLINE_EXPLAIN_FINDING_H
#define HOTLINE_EXPLAIN_FINDING_H

#include "query/call_sites.h"

enum hotline_finding_kind {
    HOTLINE_FINDING_POINTER_CHASE,
    HOTLINE_FINDING_SPARSE_USE,
    HOTLINE_FINDING_STRIDE,
    HOTLINE_FINDING_RANDOM_ACCESS,
    HOTLINE_FINDING_FALSE_SHARING,
    HOTLINE_FINDING_TRUE_SHARING,
};

/* It owns its strings that are not const. All but the last two may be NULL. */
struct hotline_memory_finding {
    enum hotline_finding_kind kind;
    /* The innermost, of the costliest instruction, or of the user's call that led to it. */
    const struct hotline_call_site *site;
    const struct hotline_call_site *inside; /* in the second case, that instruction's; or NULL */
    double value;                           /* at stake, in the unit of the explanation's `whole` */
    bool is_understated; /* by a busy machine, so that a small value matters too */
    char *type;
    char *field;
    char *data;       /* as the source would say it, or else the variable or kind of memory */
    char *allocation; /* where the memory was made: "orders.c:31 in load_orders" */
    char *evidence;   /* sentences */
    char *advice;     /* one piece */
};

/* As in JSON: "pointer-chase". */
const char *hotline_finding_kind_name(enum hotline_finding_kind kind);

/* An empty array of hotline_memory_finding, which frees their strings. */
GArray *hotline_findings_create(void);

/* The level of a site's inline chain to show: the innermost in the user's own code, if any is. */
const struct hotline_call_site *hotline_finding_line(const struct hotline_call_site *site);

/* Where the memory was made, for the caller to free. NULL if that or the datum is not known. */
char *hotline_finding_allocation(const struct hotline_datum *datum);

#endif
