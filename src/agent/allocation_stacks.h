/* Gives the calling thread's stack an ID in the map, in a few nanoseconds a frame. */
#ifndef HOTLINE_AGENT_ALLOCATION_STACKS_H
#define HOTLINE_AGENT_ALLOCATION_STACKS_H

#include "agent/allocation_cache.h"
#include "channel/allocation_map.h"

/* Further threads share them. In thread-local storage they would take room from each stack. */
#define HOTLINE_ALLOCATION_CACHES 32

/* Set before the map is. */
extern struct hotline_allocation_cache *hotline_allocation_caches;

/* The thread's own stack, all of which can be read. Empty if it is not known. */
struct hotline_stack_bounds {
    uintptr_t top;
    size_t size_bytes;
};

extern HOTLINE_THREAD_LOCAL struct hotline_stack_bounds hotline_stack_bounds;

/* From a caller's registers as they will be after its call. Returns `root` if the map is full. */
HOTLINE_SIGNAL_SAFE uint16_t hotline_allocation_stack_id(struct hotline_allocation_map *map,
                                                         uintptr_t return_address,
                                                         uintptr_t stack_pointer,
                                                         uintptr_t frame_pointer, size_t size_bytes,
                                                         enum hotline_allocation_root root);

/* For each segment of code that came with the program, before the map is set. `header` is the
 * address of its module's .eh_frame_hdr. */
void hotline_allocation_stacks_add_code(uintptr_t start, size_t size_bytes, uintptr_t header);

/* For code that has been unloaded: other code may come to the same addresses. */
HOTLINE_SIGNAL_SAFE void hotline_allocation_stacks_forget(uintptr_t start, uintptr_t end);

#endif
