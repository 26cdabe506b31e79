#include "overflow/ring.h"

#include "base/array.h"

#include <string.h>

void hotline_copy_wrapped(void *to, const uint8_t *data, size_t capacity_bytes, uint64_t position,
                          size_t size_bytes)
{
    const size_t start = position & (capacity_bytes - 1);
    const size_t first = HOTLINE_MIN(size_bytes, capacity_bytes - start);
    memcpy(to, data + start, first);
    if (first < size_bytes)
        memcpy((uint8_t *)to + first, data, size_bytes - first);
}

bool hotline_ring_push(const struct hotline_ring *ring, const struct hotline_message *message)
{
    const uint64_t head = atomic_load_explicit(&ring->positions->head, memory_order_relaxed);
    /* Pairs with the release in hotline_ring_pop: bytes below the tail are free. */
    const uint64_t tail = atomic_load_explicit(&ring->positions->tail, memory_order_acquire);
    const size_t size = message->size_bytes;
    if (head - tail + size > ring->capacity_bytes)
        return false;
    const size_t start = head & (ring->capacity_bytes - 1);
    const size_t first = HOTLINE_MIN(size, ring->capacity_bytes - start);
    memcpy(ring->data + start, message, first);
    if (first < size)
        memcpy(ring->data, (const uint8_t *)message + first, size - first);
    /* Pairs with the acquire in hotline_ring_pop: the message is written first. */
    atomic_store_explicit(&ring->positions->head, head + size, memory_order_release);
    return true;
}

enum hotline_pop_result hotline_ring_pop(const struct hotline_ring *ring,
                                         struct hotline_message *message, size_t room_bytes)
{
    const uint64_t tail = atomic_load_explicit(&ring->positions->tail, memory_order_relaxed);
    /* Pairs with the release in hotline_ring_push. */
    const uint64_t head = atomic_load_explicit(&ring->positions->head, memory_order_acquire);
    if (head == tail)
        return HOTLINE_POP_EMPTY;
    struct hotline_message header;
    hotline_copy_wrapped(&header, ring->data, ring->capacity_bytes, tail, sizeof header);
    const bool valid = head - tail <= ring->capacity_bytes && header.size_bytes >= sizeof header &&
                       header.size_bytes <= HOTLINE_MIN(head - tail, room_bytes);
    if (valid) {
        hotline_copy_wrapped(message, ring->data, ring->capacity_bytes, tail, header.size_bytes);
        *message = header; /* the one that was checked, should the producer have changed it */
    }
    /* Pairs with the acquire in hotline_ring_push: the copy is made first. */
    atomic_store_explicit(&ring->positions->tail, valid ? tail + header.size_bytes : head,
                          memory_order_release);
    return valid ? HOTLINE_POP_MESSAGE : HOTLINE_POP_CORRUPT;
}

uint64_t hotline_ring_used_bytes(const struct hotline_ring *ring)
{
    const uint64_t tail = atomic_load_explicit(&ring->positions->tail, memory_order_relaxed);
    return atomic_load_explicit(&ring->positions->head, memory_order_relaxed) - tail;
}
