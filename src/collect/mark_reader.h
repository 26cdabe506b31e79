/* A recorder's side of channel/marks.h. Whatever the program writes there, it only gets wrong
 * regions for it. Times may be asked for in any order, as long as they are past. */
#ifndef HOTLINE_COLLECT_MARK_READER_H
#define HOTLINE_COLLECT_MARK_READER_H

#include "base/array.h"
#include "channel/marks.h"

#define HOTLINE_MOST_STAYS 8
#define HOTLINE_REGION_PATH_BYTES \
    ((size_t)HOTLINE_DEEPEST_REGION * (HOTLINE_LONGEST_REGION_NAME + 1))

struct hotline_read_ring {
    const _Atomic uint64_t *marks; /* NULL until it is needed */
    uint64_t seen_head;
};

/* With all zero but `created_ns` it stands for marks that cannot be read: regions are unknown. */
struct hotline_mark_reader {
    uint64_t created_ns;
    uint64_t watched_ns; /* since when */
    struct hotline_marks_header *header;
    int fd;
    HOTLINE_ARRAY(struct hotline_read_ring) rings; /* by log */
};

/* All of a span's time in one region. */
struct hotline_stay {
    uint32_t region;
    uint64_t length_ns;
    uint64_t first_ns;
    uint64_t last_ns;
};

/* The first few that are known. Time that none of them covers may have been in any region. */
struct hotline_stays {
    struct hotline_stay items[HOTLINE_MOST_STAYS];
    size_t count;
};

/* Keeps a copy of the descriptor. False if it is not of marks in this release's layout. */
bool hotline_mark_reader_init(struct hotline_mark_reader *reader, int fd, uint64_t now_ns);
void hotline_mark_reader_fini(struct hotline_mark_reader *reader);

/* The log of a thread that lived in this span, or 0. */
uint32_t hotline_mark_reader_find_log(const struct hotline_mark_reader *reader, uint32_t tid,
                                      uint64_t since_ns, uint64_t until_ns);

/* Whether a thread without a log may still have been in a region since then. */
bool hotline_mark_reader_has_forgotten(const struct hotline_mark_reader *reader, uint64_t since_ns,
                                       uint64_t until_ns);

/* An empty span has the one stay of that moment, if that is known. */
struct hotline_stays hotline_mark_reader_stays(struct hotline_mark_reader *reader, uint32_t log,
                                               uint64_t since_ns, uint64_t until_ns);

/* The names from the outermost on, with slashes between. NULL for a bad ID. */
const char *hotline_mark_reader_path(const struct hotline_mark_reader *reader, uint32_t region,
                                     char room[HOTLINE_REGION_PATH_BYTES]);

/* The most marks that any ring has got since the last call. */
uint64_t hotline_mark_reader_progress(struct hotline_mark_reader *reader);

#endif
