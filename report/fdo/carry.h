/* Moves a compiler's profile from the build that it was made for to a later one. */
#ifndef HOTLINE_FDO_CARRY_H
#define HOTLINE_FDO_CARRY_H

#include "fdo/outline.h"

/* Why counts would not have fitted the later build as they were. */
enum hotline_misfit {
    HOTLINE_MISFIT_NONE,
    HOTLINE_MISFIT_MOVED,   /* to another line */
    HOTLINE_MISFIT_RENAMED, /* by the hash of a path */
    /* These cannot be carried over. */
    HOTLINE_MISFIT_LINE_GONE,
    HOTLINE_MISFIT_BRANCHES, /* the checksum of the pseudo-probes differs */
    HOTLINE_MISFIT_GONE,
    HOTLINE_MISFIT_KINDS,
};

/* The counts of a call that was inlined are blamed on its caller if the call moved. */
struct hotline_function_fit {
    const char *name; /* interned */
    double counts[HOTLINE_MISFIT_KINDS];
    double unfit; /* all but the first of those */
};

struct hotline_fit {
    double counts[HOTLINE_MISFIT_KINDS];
    double total;
    GHashTable *functions; /* of hotline_function_fit, by name */
};

void hotline_fit_init(struct hotline_fit *fit);
void hotline_fit_fini(struct hotline_fit *fit);
/* The share of the counts, from 0 to 1, that have this misfit or one listed after it. */
double hotline_fit_share_from(const struct hotline_fit *fit, enum hotline_misfit first);
/* Those with unfit counts, the most first. The array borrows them. */
GPtrArray *hotline_fit_worst_functions(const struct hotline_fit *fit);

/* Changes the profile in place, and adds to `fit`. `recorded` is the build that it was made for, or
 * NULL if only the profile is left, which is enough to judge the fit. Fails, with the profile as it
 * was, if the later build has not the lines or pseudo-probes that the profile goes by. */
bool hotline_carry_over(struct hotline_source_body *root, struct hotline_symbolizer *recorded,
                        struct hotline_outline *after, struct hotline_fit *fit,
                        struct hotline_error *error);

#endif
