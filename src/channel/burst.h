/* Look-ahead: runs the instructions that an interrupted thread is about to run, with no side
 * effects. This is all that the agent and the recorder know of the interpreter, which is a library
 * of its own so that other recordings do not bring Zydis into the program. */
#ifndef HOTLINE_CHANNEL_BURST_H
#define HOTLINE_CHANNEL_BURST_H

#include "channel/sharing.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

#define HOTLINE_LOOKAHEAD_LIBRARY "libhotline-lookahead.so"

#define HOTLINE_BURST_MAX_STRETCHES 1024
#define HOTLINE_BURST_MAX_LOADS 320 /* so that a message fits the smallest ring */
#define HOTLINE_BURST_MAX_CALLS 128
#define HOTLINE_BURST_MAX_COUNTERS 12
#define HOTLINE_BURST_TIMED_INSTRUCTIONS 1024
#define HOTLINE_BURST_FRAME_BYTES 12288 /* of the stack that it runs on */

/* Why a burst ended, or never began. */
enum hotline_stop {
    HOTLINE_STOP_LENGTH, /* it ran as far as it was asked to, or had room for */
    HOTLINE_STOP_SYSTEM_CALL,
    HOTLINE_STOP_UNKNOWN_BRANCH,
    HOTLINE_STOP_UNKNOWN_STORE, /* to an unknown address, so it could have changed anything */
    HOTLINE_STOP_UNSAFE_MEMORY,
    HOTLINE_STOP_UNSUPPORTED, /* a trap, a store into code, or effects that cannot be bounded */
    HOTLINE_STOP_DECLINED,    /* no interpreter was free, or faults could not be caught */
    HOTLINE_STOP_LIMIT,
};

/* This processor, as the recorder measured it. Ticks are those of its time-stamp counter. */
struct hotline_calibration {
    uint64_t ticks_per_second;
    uint64_t cycles_per_second;
    uint32_t timing_ticks;     /* a timed load that hits the first level */
    uint32_t threshold_ticks;  /* a slower one has missed the last level */
    uint32_t miss_ticks;       /* one of those, when memory is not busy */
    uint32_t miss_gap_ticks;   /* between misses that do not depend on each other */
    uint32_t stream_gap_ticks; /* between adjacent lines, which a prefetcher brings from memory */
    uint32_t window_instructions; /* two loads that are further apart do not overlap */
    uint32_t first_level_bytes;
    uint32_t second_level_bytes;
    uint32_t second_level_cycles; /* of a load that hits it */
};

struct hotline_burst_request {
    uint32_t least_instructions; /* whatever the time */
    uint32_t most_instructions;  /* passed by less than a basic block, as is the deadline */
    uint32_t timed_instructions; /* stretches: in each of the parts that give the pace */
    uint64_t most_ticks;
    bool counts_loads;  /* and stores, in place of stretches */
    bool follows_calls; /* and counts an instruction apart for each way of reaching it */
    bool watches_lines; /* for other cores' stores */
};

/* Code that ran straight through, and where its last instruction went. */
struct hotline_burst_stretch {
    uint64_t first;
    uint64_t target; /* 0 in the burst's last stretch */
    uint32_t last_offset;
    uint32_t repeats;
};

/* One instruction's loads and stores. Latencies are beyond that of the first level. */
struct hotline_burst_load {
    uint64_t ip;
    uint64_t address; /* of one of the misses, picked at random, or else of the last access */
    int64_t stride;   /* between its last two addresses */
    uint32_t loads;
    uint32_t stores;
    uint32_t load_misses;
    uint32_t store_misses;
    uint32_t strided;       /* accesses that repeated the stride before */
    uint32_t dependent;     /* misses whose address came from another miss */
    uint32_t chained;       /* those in a chain of misses; see lookahead/chains.h */
    uint32_t unchained;     /* those that are known not to be */
    uint32_t chain_links;   /* the sum, over the chained, of the misses that led to each */
    uint32_t jumps;         /* accesses that were far from the last, and broke the stride */
    uint32_t lines;         /* that it was the first to touch, but for a prefetched scan's */
    uint32_t used_bytes;    /* of those lines, by any instruction */
    int32_t latency_cycles; /* the sum over those lines */
    int32_t miss_cycles;    /* the misses' part of that */
    /* A conditional branch that follows it, with which the processor may fuse it: how far its
     * target is from `ip`, and its length, which is 0 if there is none. */
    int32_t branch_distance;
    uint8_t branch_bytes;
    uint8_t instruction_bytes;
    uint8_t size_bytes;
    bool is_atomic;
    uint16_t call;         /* in which it ran */
    uint16_t allocation;   /* of the address; the agent adds it */
    uint16_t recent_lines; /* those of `lines` that the program has in the first level */
    uint16_t hit_cycles;   /* the mean of the whole latency of its other hits, */
    uint8_t hit_level;     /* and their enum hotline_level */
};

/* A function's activation. Those that the burst did not call itself have no `return_ip`. */
struct hotline_burst_call {
    uint64_t return_ip;
    uint16_t caller;  /* an earlier one in the table */
    uint16_t returns; /* how many frames of the stack that the burst began with are gone */
};

/* An instruction whose result moved by the same step each time, modulo its width. */
struct hotline_burst_counter {
    uint64_t ip;
    uint64_t first; /* its first result in the burst */
    uint64_t step;
    uint64_t mask; /* the bits of a result */
    uint64_t runs; /* in the counted part */
};

/* What the probe needs to know of a burst as a whole. */
struct hotline_burst_path {
    uint32_t lines; /* that it touched */
    uint32_t counter_count;
    uint32_t call_count;
    struct hotline_burst_counter counters[HOTLINE_BURST_MAX_COUNTERS];
    struct hotline_burst_call calls[HOTLINE_BURST_MAX_CALLS];
};

struct hotline_burst {
    enum hotline_stop stop;
    uint32_t instructions;
    /* The instructions that the counts below cover, and the time that the processor would take for
     * them. Loads are counted only beyond those that it had already begun. */
    uint32_t counted_instructions;
    uint64_t counted_cycles;
    uint32_t stretch_count;
    uint32_t load_count;
    struct hotline_burst_path path; /* only with loads */
    struct hotline_line_uses line_uses;
    union {
        struct hotline_burst_stretch stretches[HOTLINE_BURST_MAX_STRETCHES];
        struct hotline_burst_load loads[HOTLINE_BURST_MAX_LOADS];
    };
};

struct hotline_interpreter;

/* All but `start` are safe in a signal handler. */
struct hotline_lookahead {
    /* The agent and each library may call it; the first call counts. False if it cannot run here.
     */
    bool (*start)(const struct hotline_calibration *calibration);
    /* NULL if all are in use. */
    struct hotline_interpreter *(*claim)(void);
    void (*release)(struct hotline_interpreter *interpreter);
    /* In a handler that blocks every signal. The result lasts until the release. */
    const struct hotline_burst *(*run)(struct hotline_interpreter *interpreter,
                                       const ucontext_t *context,
                                       const struct hotline_burst_request *request);
    /* From `pause` until `resume` no burst runs, and SIGSEGV and SIGBUS have the program's own
     * actions. They nest. */
    void (*pause)(void);
    void (*resume)(void);
    /* In the child of a fork that was made during a pause. It ends the pause. */
    void (*forked)(void);
};

/* The library's only export. */
extern const struct hotline_lookahead hotline_lookahead;

#endif
