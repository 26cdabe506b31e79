/* The program's side of channel/marks.h: the memory, and writing to a log in it. */
#ifndef HOTLINE_API_MARK_WRITER_H
#define HOTLINE_API_MARK_WRITER_H

#include "base/clock.h"
#include "channel/marks.h"

#include <stdbool.h>

/* One thread at a time may use the functions that take this, and they may change errno. */
struct hotline_mark_memory {
    struct hotline_marks_header *header;
    int fd;
    ino_t inode;          /* the program may close the descriptor, and reuse its number */
    bool has_false_clock; /* the program has replaced clock_gettime */
    _Atomic uint64_t *rings[HOTLINE_MARK_LOGS];
    uint16_t free_logs[HOTLINE_MARK_LOGS]; /* a queue */
    uint32_t freed_count;
    uint32_t reused_count;
};

/* One thread at a time. */
struct hotline_mark_writer {
    struct hotline_mark_log *log; /* NULL if none could be had */
    _Atomic uint64_t *ring;
    uint64_t last_ticks;
    uint32_t unwatched_marks; /* how many more to log for a recorder that may be on its way */
    bool is_logging;
    bool follows_brief_stay;
};

/* `memory` is all zero, or has been finished. */
bool hotline_mark_memory_init(struct hotline_mark_memory *memory);
void hotline_mark_memory_fini(struct hotline_mark_memory *memory);

/* For the log of pauses. */
void hotline_mark_writer_init_pauses(struct hotline_mark_writer *writer,
                                     struct hotline_mark_memory *memory);
/* For the calling thread. Without a log it writes nothing, and its regions are unknown. */
void hotline_mark_writer_init(struct hotline_mark_writer *writer,
                              struct hotline_mark_memory *memory);
void hotline_mark_writer_fini(struct hotline_mark_writer *writer,
                              struct hotline_mark_memory *memory);

/* Adds a mark, whether or not anybody watches. Needs no lock on the memory. */
void hotline_mark_writer_log(struct hotline_mark_writer *writer,
                             const struct hotline_mark_memory *memory, uint32_t region);

/* Likewise, but spares the clock while nobody does. */
static inline void hotline_mark_writer_enter(struct hotline_mark_writer *writer,
                                             const struct hotline_mark_memory *memory,
                                             uint32_t region)
{
    if (!writer->log)
        return;
    if (writer->unwatched_marks ||
        atomic_load_explicit(&memory->header->watchers, memory_order_relaxed)) {
        writer->unwatched_marks -= writer->unwatched_marks != 0;
        hotline_mark_writer_log(writer, memory, region);
        return;
    }
    atomic_store_explicit(&writer->log->unlogged_region, region, memory_order_release);
    if (writer->is_logging)
        hotline_mark_writer_log(writer, memory, HOTLINE_REGION_UNLOGGED);
}

#endif
