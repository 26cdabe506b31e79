/* A burst's view of memory: private copies of the cache lines that it has touched.
 *
 * Each line is read from the program once, and that read may be timed. It is the only one that can
 * tell a miss, since it brings the line into the cache. Stores go only to the copy, so the program
 * is unchanged and later loads still see them. */
#ifndef HOTLINE_LOOKAHEAD_MEMORY_H
#define HOTLINE_LOOKAHEAD_MEMORY_H

#include "channel/burst.h"
#include "lookahead/guard.h"
#include "lookahead/pages.h"
#include "lookahead/timing.h"

#define HOTLINE_MEMORY_LINES 2048
#define HOTLINE_MEMORY_INDEX_ENTRIES (2 * HOTLINE_MEMORY_LINES)
#define HOTLINE_OPEN_LINES 1024
#define HOTLINE_WORD_BYTES 8
#define HOTLINE_MOST_CODE_BYTES 128 /* in one piece */
#define HOTLINE_CODE_PAGE_ENTRIES 256
#define HOTLINE_STORED_FILTER_WORDS 16
/* So many misses show that a burst has got past the lines that were fetched ahead. */
#define HOTLINE_LEADING_MISSES 2
#define HOTLINE_RECENT_MISSES 4

struct hotline_line {
    uint8_t bytes[HOTLINE_LINE_BYTES];
    uint32_t ready[HOTLINE_LINE_BYTES / HOTLINE_WORD_BYTES];
    uint64_t address;
    uint64_t unknown; /* a bit a byte */
    uint64_t absent;  /* those of them that could not be read and have not been stored to */
    bool is_clean;    /* not stored to */
    /* Only the probe keeps these. */
    _Alignas(HOTLINE_LINE_BYTES) uint64_t used;                /* a bit a byte */
    uint16_t origins[HOTLINE_LINE_BYTES / HOTLINE_WORD_BYTES]; /* see struct hotline_accesses */
    uint16_t first_load; /* the entry that has it among its lines, from 1 */
};

/* A line that is all known, for untimed accesses to reach in one step. */
struct hotline_open_line {
    uint64_t address;     /* if there is none, one that belongs in another entry */
    uint32_t copy_offset; /* in bytes, among the lines */
    bool is_stored_to;
};

/* The first access to a line. */
struct hotline_touch {
    struct hotline_line *line; /* NULL for none */
    uint64_t address;
    int32_t latency_cycles;
    bool is_store;
    bool missed;
    bool is_presumed; /* it was timed as faster than that */
};

struct hotline_recent_miss {
    uint64_t address;
    hotline_time arrival;
    uint64_t ticks;
};

struct hotline_memory {
    _Alignas(HOTLINE_LINE_BYTES) struct hotline_line lines[HOTLINE_MEMORY_LINES]; /* 0 is no line */
    struct hotline_timing *timing;
    const struct hotline_calibration *calibration;
    enum hotline_stop stop; /* why an access failed */
    uint32_t line_count;
    struct hotline_touch touch; /* for the probe to clear */
    uint32_t presumed_ticks;    /* the probe's: the least that the next line takes */
    bool is_streaming;          /* the probe's: that line follows on the last of its instruction */
    uint16_t miss_count;
    bool is_probing;
    bool is_timing;
    uint32_t misses_in_a_row; /* among the lines that were brought in */
    uint32_t leading_lines;   /* up to the last of HOTLINE_LEADING_MISSES, or 0 before that */
    struct hotline_recent_miss recent_misses[HOTLINE_RECENT_MISSES];
    int32_t hit_time; /* a running mean of timed hits, in fractions of a tick, over all bursts */
    /* Code is read in place, so no page may be both run and stored to. */
    uint32_t code_page_count;
    uint64_t code_pages[HOTLINE_CODE_PAGE_ENTRIES];      /* a hash set of their numbers, from 1 */
    uint64_t stored_filter[HOTLINE_STORED_FILTER_WORDS]; /* by the low bits of the numbers */
    uint16_t index[HOTLINE_MEMORY_INDEX_ENTRIES];
    struct hotline_pages pages;
    struct hotline_open_line open_lines[HOTLINE_OPEN_LINES];
};

HOTLINE_SIGNAL_SAFE void hotline_memory_begin(struct hotline_memory *memory,
                                              struct hotline_timing *timing,
                                              const struct hotline_calibration *calibration);

/* After that, if the burst will use open lines. */
HOTLINE_SIGNAL_SAFE void hotline_memory_close_lines(struct hotline_memory *memory);

/* Both take any size, and the time at which the address and any data are ready. They return the
 * time of the result, or 0 if the burst must stop. */
HOTLINE_SIGNAL_SAFE hotline_time hotline_memory_read(struct hotline_memory *memory,
                                                     uint64_t address, void *to, size_t size,
                                                     hotline_time time);
HOTLINE_SIGNAL_SAFE hotline_time hotline_memory_write(struct hotline_memory *memory,
                                                      uint64_t address, const void *from,
                                                      size_t size, hotline_time time);

/* Makes it an open line, and returns the copy of the bytes to read or to store to. NULL if they
 * span lines, if a part of the line is unknown, or if the access would stop the burst. */
HOTLINE_SIGNAL_SAFE uint8_t *hotline_memory_open(struct hotline_memory *memory, uint64_t address,
                                                 size_t size, bool is_store);

/* A load that follows then finds its line, and is no miss. */
HOTLINE_SIGNAL_SAFE void hotline_memory_prefetch(struct hotline_memory *memory, uint64_t address,
                                                 hotline_time time);

/* Times a read of the line and keeps nothing. 0 if it is not safe to read, or was read before. */
HOTLINE_SIGNAL_SAFE uint32_t hotline_memory_scout(struct hotline_memory *memory, uint64_t address);

/* NULL unless the burst has touched it. */
HOTLINE_SIGNAL_SAFE struct hotline_line *hotline_memory_find(struct hotline_memory *memory,
                                                             uint64_t address);

/* Makes the bytes unknown. False if the burst must stop. */
HOTLINE_SIGNAL_SAFE bool hotline_memory_spoil(struct hotline_memory *memory, uint64_t address,
                                              size_t size);

/* Copies code, as far as it is readable, and returns how many bytes that was. From then on a store
 * into those pages stops the burst. */
HOTLINE_SIGNAL_SAFE size_t hotline_memory_fetch(struct hotline_memory *memory, uint64_t address,
                                                uint8_t *to, size_t size);

/* The same, but compares it with `code`. */
HOTLINE_SIGNAL_SAFE bool hotline_memory_holds_code(struct hotline_memory *memory, uint64_t address,
                                                   const uint8_t *code, size_t size);

/* The builtin would call a library, unless the compiler may count on the instruction. */
static inline uint32_t hotline_line_used_bytes(const struct hotline_line *line)
{
    uint64_t sums = line->used - (line->used >> 1 & UINT64_MAX / 3);
    sums = (sums & UINT64_MAX / 5) + (sums >> 2 & UINT64_MAX / 5);
    return (uint32_t)(((sums + (sums >> 4)) & UINT64_MAX / 17) * (UINT64_MAX / 255) >> 56);
}

static inline size_t hotline_memory_first_slot(uint64_t address)
{
    const uint32_t hash = (uint32_t)(address / HOTLINE_LINE_BYTES) * 0x9e3779b1U;
    return hash / (UINT32_MAX / HOTLINE_MEMORY_INDEX_ENTRIES + 1);
}

static inline struct hotline_open_line *hotline_memory_open_line(struct hotline_memory *memory,
                                                                 uint64_t address)
{
    return &memory->open_lines[address / HOTLINE_LINE_BYTES % HOTLINE_OPEN_LINES];
}

/* The quick look, which may find another line. */
static inline struct hotline_line *hotline_memory_line(struct hotline_memory *memory,
                                                       uint64_t address)
{
    struct hotline_line *line = &memory->lines[memory->index[hotline_memory_first_slot(address)]];
    /* Or GCC would work the address out again for each member. */
    __asm__("" : "+r"(line));
    return line;
}

#endif
