/* Counts samples whose addresses have been turned into modules and offsets. */
#ifndef HOTLINE_COLLECT_TALLY_H
#define HOTLINE_COLLECT_TALLY_H

#include "collect/frames.h"
#include "collect/slices.h"

/* Modules and threads go by their IDs in the present file. */
struct hotline_code_place {
    uint32_t module;
    uint64_t offset;
};

struct hotline_data_place {
    enum hotline_data_kind kind;
    uint32_t module;     /* for GLOBAL and FILE */
    uint64_t elf_vaddr;  /* for GLOBAL */
    uint32_t allocation; /* a frame, or 0 */
    uint64_t allocation_bytes;
};

struct hotline_placed_sample {
    uint64_t elapsed_ns; /* since the file began */
    uint64_t samples;    /* how many it stands for */
    uint64_t weight;
    uint32_t thread;
    uint32_t event;
    uint32_t region; /* a label, or 0 */
    enum hotline_state state;
    struct hotline_code_place code;
    bool is_modelled;
    bool is_steady;
    bool has_stack;
    bool is_cut;                              /* the outermost callers are missing */
    const struct hotline_code_place *callers; /* outermost first */
    size_t caller_count;
    const struct hotline_code_place *kernel_functions; /* likewise, down to the one that ran */
    size_t kernel_function_count;
    uint64_t pattern;
    bool has_data;
    struct hotline_data_place data;
    uint64_t latency_cycles;
};

/* The sample's row. Writes the frames that are new. */
struct hotline_sample_row hotline_tally_row(struct hotline_frames *frames,
                                            struct hotline_writer *writer,
                                            const struct hotline_placed_sample *sample);

/* Adds that row to its slice. False when memory runs out. */
bool hotline_tally_sample(struct hotline_slices *slices, struct hotline_frames *frames,
                          struct hotline_writer *writer,
                          const struct hotline_placed_sample *sample);

#endif
