/* How often a source line ran whose code lies in several blocks. The blocks may be pieces of it,
 * which run one after the other, or copies from jump threading, tail duplication or unswitching,
 * which run instead of each other. Only copies add up, and the flow between them tells which. */
#ifndef HOTLINE_FDO_COPIES_H
#define HOTLINE_FDO_COPIES_H

#include "fdo/counts.h"

struct hotline_copy {
    guint block;        /* its index in the function */
    uint32_t factor;    /* runs of the line for each run of the block */
    guint instructions; /* how many of the block's are the line's */
    bool branches;      /* the block ends in a conditional branch of the line */
};

struct hotline_copies;

/* Borrows the function. */
struct hotline_copies *hotline_copies_create(const struct hotline_counted_function *function);
void hotline_copies_destroy(struct hotline_copies *copies);

/* Counts the flow that reaches one of the blocks without having passed another since it last went
 * round a loop. That is 0 if the function has no edges to tell. */
double hotline_copies_count(struct hotline_copies *copies, const struct hotline_copy *blocks,
                            size_t count);

/* Whether a branch of the line often skips the rest of it, as in `if (rare) return;` or in a macro.
 * The test of a loop does not count. The blocks must be in rising order. */
bool hotline_copies_are_uneven(const struct hotline_copies *copies,
                               const struct hotline_copy *blocks, size_t count);

#endif
