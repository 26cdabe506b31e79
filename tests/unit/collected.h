/* A collector on the scripted system, whose profile a test reads back as text. One at a time. */
#ifndef HOTLINE_TESTS_COLLECTED_H
#define HOTLINE_TESTS_COLLECTED_H

#include "collect/collector.h"

enum {
    PARENT_PID = 100,
    CHILD_PID,
};

struct hotline_collector *collected_begin(void);
struct hotline_collector *collected_begin_with(const struct hotline_event_use uses[],
                                               uint32_t count);

/* Destroys the collector. Gives a line "THREAD MODULE+0xOFFSET VALUE" for each row, sorted, with
 * "=NAME" after an offset that a JIT has named, and a line for each note.
 * A row with a region also gives "in REGION VALUE". */
const char *collected_end(struct hotline_collector *collector);

/* The same for the file so far, and goes on in a new one. */
const char *collected_rotate(struct hotline_collector *collector);

/* For the collectors that begin from now on. */
extern struct hotline_unwinder *collected_unwinder;

#endif
