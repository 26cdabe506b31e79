/* Each wrapper calls the original and then labels the block. It holds no state meanwhile, so an
 * exception, a signal handler or a fork may pass through at any point. */
#include "agent/wrap_allocation.h"

#include "agent/agent.h"
#include "agent/allocation_labels.h"
#include "agent/allocation_stacks.h"

#include <sys/mman.h>

#define WORDS uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e, uintptr_t f
/* Each wrapper has a frame pointer, which leads to its caller's. */
#define CALLER                                                                 \
    (uintptr_t) __builtin_return_address(0), (uintptr_t)__builtin_dwarf_cfa(), \
        *(const uintptr_t *)__builtin_frame_address(0)
#define OF_CALLER uintptr_t return_address, uintptr_t stack_pointer, uintptr_t frame_pointer

typedef uintptr_t three_words(uintptr_t, uintptr_t, uintptr_t);

struct hotline_allocator hotline_allocator;
static _Atomic bool packs_granules; /* a block has been seen to start within one */

/* No function of the heap has more than three arguments. */
static inline uintptr_t call(hotline_allocator_function *function, uintptr_t a, uintptr_t b,
                             uintptr_t c)
{
    return ((three_words *)(void (*)(void))function)(a, b, c);
}

/* What the allocator touches of a large block, such as by copying, is then the block's. */
static inline uint64_t begin(size_t size_bytes)
{
    return size_bytes >= HOTLINE_MAP_PAGE_BYTES && hotline_own_map ? hotline_labels_now() : 0;
}

/* A large block is labelled to its real end, so that realloc can go on from there. */
static inline size_t extent_of(uintptr_t block, size_t size_bytes)
{
    return size_bytes >= HOTLINE_MAP_PAGE_BYTES && hotline_allocator.usable_size
               ? call(hotline_allocator.usable_size, block, 0, 0)
               : size_bytes;
}

/* jemalloc and tcmalloc put two such blocks in a granule. If their stacks differ, it gets neither.
 */
__attribute__((noinline)) static uint16_t id_for_half_granule(struct hotline_allocation_map *map,
                                                              uintptr_t block, uint16_t id)
{
    if (!packs_granules)
        packs_granules = true;
    struct hotline_map_view view = hotline_labels_view(map);
    const uint16_t other = (uint16_t)hotline_allocation_map_label(&view, block);
    return other && other != id ? HOTLINE_FROM_HEAP : id;
}

static inline void track(uintptr_t block, size_t size_bytes, uint64_t began, OF_CALLER)
{
    struct hotline_allocation_map *map = hotline_own_map;
    if (!map || !block)
        return;
    uint16_t id = hotline_allocation_stack_id(map, return_address, stack_pointer, frame_pointer,
                                              size_bytes, HOTLINE_FROM_HEAP);
    if ((block % HOTLINE_MAP_GRANULE_BYTES || packs_granules) &&
        size_bytes <= HOTLINE_MAP_GRANULE_BYTES / 2)
        id = id_for_half_granule(map, block, id);
    hotline_labels_set(map, block, extent_of(block, size_bytes), id, began);
}

/* NULL unless the recorder needs to know. */
static inline struct hotline_open_call *open_call(size_t size_bytes, uint64_t began, OF_CALLER)
{
    struct hotline_allocation_map *map = began ? hotline_own_map : NULL;
    if (!map || !hotline_this_thread)
        return NULL;
    const uint32_t tid = hotline_this_thread->slot->tid;
    struct hotline_open_call *open = &map->calls[tid % HOTLINE_MAP_CALLS];
    const uint16_t id = hotline_allocation_stack_id(map, return_address, stack_pointer,
                                                    frame_pointer, size_bytes, HOTLINE_FROM_HEAP);
    open->tid = tid;
    open->label = hotline_label(id, began);
    return open;
}

static inline void close_call(struct hotline_open_call *open)
{
    if (open)
        open->label = 0;
}

#define WRAPPER(name)                                   \
    static hotline_allocator_function *original_##name; \
    static uintptr_t wrap_##name(WORDS)

#define DEFINE_HEAP_WRAPPER(name, size_bytes)                   \
    WRAPPER(name)                                               \
    {                                                           \
        (void)d, (void)e, (void)f;                              \
        const uint64_t began = begin(size_bytes);               \
        const uintptr_t block = call(original_##name, a, b, c); \
        track(block, size_bytes, began, CALLER);                \
        return block;                                           \
    }

DEFINE_HEAP_WRAPPER(malloc, a)
DEFINE_HEAP_WRAPPER(valloc, a)
DEFINE_HEAP_WRAPPER(memalign, b)
DEFINE_HEAP_WRAPPER(aligned_alloc, b)

/* jemalloc's own, and each form of C++'s new. */
/* clang-format off */
#define OPTIONAL_FUNCTIONS(X) \
    X(mallocx, a) X(rallocx, b) X(_Znwm, a) X(_Znam, a) X(_ZnwmRKSt9nothrow_t, a) \
    X(_ZnamRKSt9nothrow_t, a) X(_ZnwmSt11align_val_t, a) X(_ZnamSt11align_val_t, a) \
    X(_ZnwmSt11align_val_tRKSt9nothrow_t, a) X(_ZnamSt11align_val_tRKSt9nothrow_t, a)
OPTIONAL_FUNCTIONS(DEFINE_HEAP_WRAPPER)
/* clang-format on */

WRAPPER(calloc)
{
    (void)d, (void)e, (void)f;
    const uint64_t began = begin(a * b);
    struct hotline_open_call *open = open_call(a * b, began, CALLER);
    const uintptr_t block = call(original_calloc, a, b, c);
    track(block, a * b, began, CALLER);
    close_call(open);
    return block;
}

WRAPPER(posix_memalign)
{
    (void)d, (void)e, (void)f;
    const uint64_t began = begin(c);
    const uintptr_t failure = call(original_posix_memalign, a, b, c);
    if (!(int)failure)
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): the first argument is a pointer. */
        track(*(const uintptr_t *)a, c, began, CALLER);
    return failure;
}

/* A block that grows a little where it is keeps its label. Labelling all of it each time would make
 * a loop that appends to it quadratic. */
static bool extend(uintptr_t block, size_t old_bytes, size_t new_bytes, uint64_t began)
{
    struct hotline_allocation_map *map = hotline_own_map;
    if (!map || old_bytes < (size_t)2 * HOTLINE_MAP_PAGE_BYTES ||
        new_bytes > old_bytes + old_bytes / 8)
        return false;
    if (new_bytes <= old_bytes)
        return true;
    struct hotline_map_view view = hotline_labels_view(map);
    const uint16_t id = (uint16_t)hotline_allocation_map_label(&view, block);
    if (id < HOTLINE_ALLOCATION_ROOTS)
        return false;
    hotline_labels_set(map, block + old_bytes, new_bytes - old_bytes, id, began);
    if (new_bytes > map->frames[id].largest_bytes)
        map->frames[id].largest_bytes = new_bytes;
    return true;
}

WRAPPER(realloc)
{
    (void)d, (void)e, (void)f;
    const size_t old_bytes = a && hotline_allocator.usable_size ? extent_of(a, b) : 0;
    const uint64_t began = begin(b);
    struct hotline_open_call *open = open_call(b, began, CALLER);
    const uintptr_t block = call(original_realloc, a, b, c);
    if (!a || block != a || !extend(block, old_bytes, extent_of(block, b), began))
        track(block, b, began, CALLER);
    close_call(open);
    return block;
}

static void track_mapping(uintptr_t start, size_t size_bytes, uint64_t began, OF_CALLER)
{
    struct hotline_allocation_map *map = hotline_own_map;
    if (!map || start == (uintptr_t)MAP_FAILED ||
        return_address - hotline_allocator.code_start < hotline_allocator.code_bytes)
        return;
    const uint16_t id = hotline_allocation_stack_id(map, return_address, stack_pointer,
                                                    frame_pointer, size_bytes, HOTLINE_FROM_MMAP);
    hotline_labels_set(map, start,
                       (size_bytes + HOTLINE_MAP_PAGE_BYTES - 1) & -(size_t)HOTLINE_MAP_PAGE_BYTES,
                       id, began);
}

#define DEFINE_MAPPING_WRAPPER(name, size_bytes)                   \
    WRAPPER(name)                                                  \
    {                                                              \
        const uint64_t began = begin(HOTLINE_MAP_PAGE_BYTES);      \
        const uintptr_t start = original_##name(a, b, c, d, e, f); \
        track_mapping(start, size_bytes, began, CALLER);           \
        return start;                                              \
    }

DEFINE_MAPPING_WRAPPER(mmap, b)
DEFINE_MAPPING_WRAPPER(mmap64, b)
DEFINE_MAPPING_WRAPPER(mremap, c)

/* clang-format off */
#define USUAL(name) {#name, wrap_##name, &original_##name, HOTLINE_ALLOCATES},
#define MAPPING(name) {#name, wrap_##name, &original_##name, HOTLINE_MAPS_MEMORY},
#define OPTIONAL(name, size_bytes) {#name, wrap_##name, &original_##name, HOTLINE_MAY_CALL_MALLOC},
const struct hotline_allocator_wrapper hotline_allocator_wrappers[] = {
    USUAL(malloc) USUAL(calloc) USUAL(realloc) USUAL(posix_memalign) USUAL(memalign)
    USUAL(aligned_alloc) USUAL(valloc) MAPPING(mmap) MAPPING(mmap64) MAPPING(mremap)
    OPTIONAL_FUNCTIONS(OPTIONAL)
    {0},
};
/* clang-format on */
