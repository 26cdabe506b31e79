/* Which call stack made each byte of a process's memory.
 *
 * A log of every allocation would outrun the recorder, and a log of some would miss the one small
 * block that is hot. So the agent keeps a map inside the process, and only the addresses of samples
 * are looked up. Freeing changes nothing: memory keeps its label until it is handed out again.
 *
 * The map is a tree like a page table, over gigabytes, 2 MB, pages and granules. A block is
 * labelled at the coarsest levels that fit, so small blocks take an eighth of their size and large
 * ones next to nothing. Nothing is ever freed, so nobody needs a lock.
 *
 * A burst's addresses are looked up at once. The kernel's samples reach the recorder some
 * milliseconds late, and it then reads the map from outside. For that, a label says since when it
 * has held, and a ring keeps the labels of pages that were replaced lately. */
#ifndef HOTLINE_CHANNEL_ALLOCATION_MAP_H
#define HOTLINE_CHANNEL_ALLOCATION_MAP_H

#include "overflow/sigsafe.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HOTLINE_ALLOCATION_MAP_MAGIC UINT64_C(0x484f544d41500001)
#define HOTLINE_MAP_ADDRESS_BITS 48
#define HOTLINE_MAP_TOP_SHIFT 30
#define HOTLINE_MAP_LEVEL_BITS 9
#define HOTLINE_MAP_PAGE_SHIFT 12
#define HOTLINE_MAP_GRANULE_SHIFT 4
#define HOTLINE_MAP_ENTRIES (1U << HOTLINE_MAP_LEVEL_BITS)
#define HOTLINE_MAP_PAGE_BYTES (1U << HOTLINE_MAP_PAGE_SHIFT)
#define HOTLINE_MAP_GRANULE_BYTES (1U << HOTLINE_MAP_GRANULE_SHIFT)
#define HOTLINE_MAP_GRANULES (HOTLINE_MAP_PAGE_BYTES >> HOTLINE_MAP_GRANULE_SHIFT)
#define HOTLINE_MAP_REPLACED 1024
#define HOTLINE_MAP_CALLS 128
#define HOTLINE_ALLOCATION_IDS (UINT16_MAX + 1)
#define HOTLINE_DEEPEST_ALLOCATION 48

struct hotline_allocation_plan {
    bool is_on;
    bool is_read_later; /* by the recorder */
    /* A process that has run this long waits at its exit until that has been done. */
    uint64_t least_awaited_cpu_ns;
};

/* A stack's ID is the index of its outermost frame. These stand for no stack, and are the callees
 * of the innermost frames. */
enum hotline_allocation_root {
    HOTLINE_UNLABELLED,
    HOTLINE_FROM_HEAP,
    HOTLINE_FROM_MMAP,
    HOTLINE_ALLOCATION_ROOTS,
};

enum hotline_allocation_frame_flag {
    HOTLINE_FRAME_BY_POINTER = 1, /* and not by the stack pointer */
    HOTLINE_FRAME_LAST_OF_SMALL = 2,
    HOTLINE_FRAME_LAST = 4,
    HOTLINE_FRAME_OUTERMOST = 8,
};

struct hotline_allocation_frame {
    _Atomic uint64_t return_address; /* 0 once its library is unloaded */
    _Atomic uint64_t largest_bytes;  /* of the blocks whose stacks end here */
    _Atomic uint16_t callee;         /* an earlier frame; written last */
    uint16_t size_words;             /* up to the caller's stack pointer, */
    uint16_t return_words;           /* and from there down to the saved registers */
    uint16_t pointer_words;          /* 0 if the frame pointer is not saved */
    uint16_t next;                   /* with the same hash */
    uint8_t flags;
    _Atomic uint32_t sent; /* a hash of what the recorder was last told */
};

/* A label is an ID in the low 16 bits, under the time since which it has held. */
struct hotline_map_entry {
    _Atomic uint64_t label;
    void *_Atomic below; /* entries, which override the label; or a leaf, which that overrides */
};

struct hotline_map_leaf {
    _Atomic uint64_t since; /* when an ID last replaced another */
    uint16_t ids[HOTLINE_MAP_GRANULES];
};

struct hotline_replaced_label {
    uint64_t start;
    uint64_t end;
    uint64_t label;
    uint64_t until;
    uint64_t sum; /* of the others but the end, which grows; it shows a torn read */
};

/* calloc and realloc can write to a block for longer than the recorder waits. */
struct hotline_open_call {
    _Atomic uint64_t tid;
    _Atomic uint64_t label; /* that the block will get; 0 once it has it */
};

struct hotline_allocation_map {
    _Atomic uint64_t magic; /* 0 once the map is no longer kept */
    uint64_t born_ns;
    _Atomic uint64_t replaced_count;
    uint64_t reserved;                                 /* keeps each frame within a cache line */
    struct hotline_open_call calls[HOTLINE_MAP_CALLS]; /* by tid */
    struct hotline_allocation_frame frames[HOTLINE_ALLOCATION_IDS];
    struct hotline_replaced_label replaced[HOTLINE_MAP_REPLACED];
    struct hotline_map_entry top[1U << (HOTLINE_MAP_ADDRESS_BITS - HOTLINE_MAP_TOP_SHIFT)];
};

struct hotline_allocation_stack {
    uint32_t id;
    uint32_t depth;
    uint32_t is_whole;
    uint32_t is_from_mmap;
    uint64_t largest_bytes;
    uint64_t return_addresses[HOTLINE_DEEPEST_ALLOCATION]; /* outermost first; 0 if unloaded */
};

/* The first member of whatever can read the process's memory. Nothing that it reads is trusted. */
struct hotline_map_view {
    bool (*read)(struct hotline_map_view *view, uint64_t address, void *copy, size_t size_bytes);
    uint64_t map_address;
};

/* The map's times count about microseconds. */
static inline uint64_t hotline_map_time(uint64_t time_ns)
{
    return time_ns >> 10;
}

static inline uint64_t hotline_label(uint16_t id, uint64_t since)
{
    return since << 16 | id;
}

static inline uint64_t hotline_label_since(uint64_t label)
{
    return label >> 16;
}

static inline uint64_t hotline_replaced_sum(const struct hotline_replaced_label *replaced)
{
    return replaced->start + replaced->label + replaced->until;
}

/* The address's present label, or 0. */
HOTLINE_SIGNAL_SAFE uint64_t hotline_allocation_map_label(struct hotline_map_view *view,
                                                          uint64_t address);

/* False if the ID stands for no stack. */
HOTLINE_SIGNAL_SAFE bool hotline_allocation_map_stack(struct hotline_map_view *view, uint16_t id,
                                                      struct hotline_allocation_stack *stack);

HOTLINE_SIGNAL_SAFE bool hotline_allocation_map_frame(struct hotline_map_view *view, uint16_t id,
                                                      struct hotline_allocation_frame *frame);

#endif
