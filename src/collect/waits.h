/* The time that threads spend off the processor, as rows of the sample table.
 *
 * A wait is looked at once, and its length is known only later. Many other waits may then be
 * credited to the same place. So a place is found first, and the source keeps it as a value. */
#ifndef HOTLINE_COLLECT_WAITS_H
#define HOTLINE_COLLECT_WAITS_H

#include "collect/labels.h"
#include "collect/stacks.h"

/* As in a row. All zero is unknown. It has no padding, so its bytes can be compared. */
struct hotline_wait_place {
    uint64_t offset;
    uint32_t module;
    uint32_t caller;
    uint32_t system_call;
    uint32_t object;
    uint32_t part; /* of the recording, whose file these IDs are of */
    uint16_t has_stack;
    uint16_t is_cut;
    uint32_t region;
    uint32_t is_paused;
};

/* One wait, or the sum of several. */
struct hotline_waited_time {
    uint64_t since_ns; /* the value is spread evenly between these */
    uint64_t until_ns;
    uint64_t value;
    uint64_t samples; /* how often the thread was seen there */
    uint32_t pid;
    uint32_t tid;
    enum hotline_state state;
    struct hotline_wait_place place;
};

struct hotline_wait_totals {
    uint64_t blocked_ns;
    uint64_t runnable_ns;
};

/* Zero it and set the first two. */
struct hotline_waits {
    struct hotline_stacks *stacks;
    struct hotline_labels *labels;
    uint32_t part;
    struct hotline_wait_totals totals;
};

/* Writes all that the place refers to. It has a stack if the sample has registers. */
struct hotline_wait_place hotline_waits_place(struct hotline_waits *waits,
                                              struct hotline_frames *frames,
                                              const struct hotline_sample *sample,
                                              const char *system_call, const char *object);

/* Adds the wait to the totals, and returns its row. */
struct hotline_sample_row hotline_waits_count(struct hotline_waits *waits,
                                              const struct hotline_waited_time *wait);

#endif
