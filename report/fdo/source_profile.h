/* Counts moved from machine code to the source lines and names that a compiler looks up. */
#ifndef HOTLINE_FDO_SOURCE_PROFILE_H
#define HOTLINE_FDO_SOURCE_PROFILE_H

#include "fdo/counts.h"
#include "fdo/source_body.h"

enum hotline_compiler {
    HOTLINE_COMPILER_CLANG,
    HOTLINE_COMPILER_GCC,
};

struct hotline_dialect {
    enum hotline_compiler compiler;
    bool has_discriminators;
    bool matches_calls; /* with those of the source, as GCC does from release 16 */
    bool adds_copies;   /* of a line's code; otherwise its busiest block gives the count */
};

struct hotline_source_profile {
    struct hotline_source_body
        *root; /* only holds the functions, as if they were inlined into it */
    double scale;
    /* Shares of the instructions that ran, from 0 to 1. */
    double without_lines; /* these are left out */
    double without_discriminators;
};

struct hotline_source_profile *hotline_source_profile_create(struct hotline_symbolizer *symbolizer,
                                                             const struct hotline_counts *counts,
                                                             struct hotline_dialect dialect);
void hotline_source_profile_destroy(struct hotline_source_profile *profile);

/* Once all counts are in. */
void hotline_source_profile_set_scale(struct hotline_source_profile *profile,
                                      enum hotline_evidence evidence,
                                      struct hotline_dialect dialect);

/* A count as it is written. Only 0 stays 0. */
uint64_t hotline_source_profile_count(const struct hotline_source_profile *profile, double count);

#endif
