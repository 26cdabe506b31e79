/* A lock-free ring of messages with one producer and one consumer, which may be in different
 * processes. The consumer trusts nothing that the producer can write. */
#ifndef HOTLINE_OVERFLOW_RING_H
#define HOTLINE_OVERFLOW_RING_H

#include "overflow/sigsafe.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HOTLINE_CACHE_LINE_BYTES 64

/* The shared part. Both count bytes and never wrap. */
struct hotline_ring_positions {
    alignas(HOTLINE_CACHE_LINE_BYTES) _Atomic uint64_t head;
    alignas(HOTLINE_CACHE_LINE_BYTES) _Atomic uint64_t tail;
};

/* Each side's private description of the ring. */
struct hotline_ring {
    struct hotline_ring_positions *positions;
    uint8_t *data;
    size_t capacity_bytes; /* a power of two */
};

/* Starts every message. */
struct hotline_message {
    uint32_t size_bytes; /* of the whole message */
    uint32_t kind;
};

enum hotline_pop_result {
    HOTLINE_POP_MESSAGE,
    HOTLINE_POP_EMPTY,
    HOTLINE_POP_CORRUPT, /* all that was queued has been discarded */
};

/* Producer only. Fails rather than waits when the message does not fit. */
HOTLINE_SIGNAL_SAFE bool hotline_ring_push(const struct hotline_ring *ring,
                                           const struct hotline_message *message);

/* Consumer only. Copies the oldest message out; one over `room_bytes` counts as corrupt. */
HOTLINE_SIGNAL_SAFE enum hotline_pop_result hotline_ring_pop(const struct hotline_ring *ring,
                                                             struct hotline_message *message,
                                                             size_t room_bytes);

HOTLINE_SIGNAL_SAFE uint64_t hotline_ring_used_bytes(const struct hotline_ring *ring);

/* Copies out of a circular buffer whose capacity is a power of two. */
HOTLINE_SIGNAL_SAFE void hotline_copy_wrapped(void *to, const uint8_t *data, size_t capacity_bytes,
                                              uint64_t position, size_t size_bytes);

#endif
