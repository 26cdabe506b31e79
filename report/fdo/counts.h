/* How often each part of one binary ran: what count inference gives the compilers' formats.
 * All addresses are ELF addresses. */
#ifndef HOTLINE_FDO_COUNTS_H
#define HOTLINE_FDO_COUNTS_H

#include "fdo/evidence.h"
#include "fdo/inference.h"

struct hotline_counted_block {
    const uint64_t *instructions; /* at least one, rising */
    size_t instruction_count;
    uint64_t end; /* just past the last instruction; past its first byte at HOTLINE_STEP_RAW */
    uint64_t count;
    uint64_t branch_target; /* 0 unless it ends in a conditional branch */
    bool calls;
    bool is_guess; /* its small count is only what the samples could have missed */
};

enum hotline_transfer {
    HOTLINE_TRANSFER_FALL, /* into the next block, with no branch taken */
    HOTLINE_TRANSFER_JUMP, /* a taken branch within the function */
    HOTLINE_TRANSFER_CALL, /* a call or tail call, to a function or PLT stub of this binary */
};

struct hotline_counted_edge {
    uint64_t from; /* an instruction */
    uint64_t to;
    enum hotline_transfer transfer;
    uint64_t count;   /* above 0 */
    bool is_indirect; /* a call through a pointer */
};

/* With its cold part, if it has one. */
struct hotline_counted_function {
    uint64_t entry;
    uint64_t entry_count;
    uint64_t observations; /* the samples or branch records in it */
    GArray *blocks;        /* by address, also those that never ran; padding is left out */
    GArray *edges;         /* by `from`, then `to` */
};

/* Counts estimate executions in the recorded runs. From samples, they do so only up to a factor
 * that the whole binary shares. */
struct hotline_counts {
    enum hotline_evidence evidence;
    enum hotline_inference_step step; /* the last that could be taken */
    uint64_t observations;
    uint64_t bursts;      /* about how many, if look-ahead made the branch records; else 0 */
    GPtrArray *functions; /* by entry; only those that were seen to run or to be called */
    GPtrArray *notes;     /* strings that the user must be told */
};

/* All inputs are recordings of the symbolizer's binary. Their evidence is weighted and added up
 * before inference. Fails, naming the remedy, if they hold none or kinds that cannot be added. */
struct hotline_counts *hotline_counts_infer(struct hotline_symbolizer *symbolizer,
                                            const struct hotline_fdo_input *inputs,
                                            size_t input_count, enum hotline_inference_step step,
                                            struct hotline_error *error);
void hotline_counts_destroy(struct hotline_counts *counts);

/* The index of the last of a function's blocks that starts at or before the address. */
guint hotline_counted_block_at(const GArray *blocks, uint64_t elf_vaddr);

double hotline_instructions_run(const struct hotline_counted_function *function);

/* The sum over basic blocks of the lesser of the two shares, from 0 to 1. */
struct hotline_overlap {
    double per_function; /* shares within each function, weighted by its exact count */
    double global;
};

struct hotline_overlap hotline_counts_overlap(const struct hotline_counts *estimate,
                                              const struct hotline_counts *exact);

#endif
