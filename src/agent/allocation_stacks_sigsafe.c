/* Stacks form a tree whose roots are the innermost frames, and each frame holds the offsets that
 * lead to its caller. So only a frame that is new is looked up in the unwind tables. A frame's
 * first caller is usually the next in the array, and the others are found by a hash.
 *
 * The return address and the stack's depth alone would be quicker still, but are the same for two
 * calls of one wrapper; allocation_cache.h comes close to it. libunwind and libgcc take
 * microseconds, and locks under which they call malloc. */
#include "agent/allocation_stacks.h"

#include "agent/allocation_labels.h"
#include "agent/libc.h"
#include "base/array.h"
#include "base/map.h"
#include "elf/eh_frame.h"

#include <dlfcn.h>

/* DWARF's numbers. */
#if defined(__x86_64__)
#define STACK_POINTER 7
#define FRAME_POINTER 6
#else
#define STACK_POINTER 31
#define FRAME_POINTER 29
#endif

/* Smaller blocks are made often, and get enough frames to leave an unoptimized C++ container. */
#define LARGE_BLOCK_BYTES ((size_t)32 << 10)
#define SMALL_BLOCK_DEPTH 12
/* Few pages, as each costs a short program a fault. */
#define HASH_BITS 13
#define KNOWN_CODE_SLOTS 2048
#define MOST_FIRST_MODULES 512
#define IN_REGISTER SIZE_MAX
#define WORD_BYTES sizeof(uintptr_t)
/* arm64 may sign a return address in the other bits. */
#define ADDRESS_MASK ((UINT64_C(1) << HOTLINE_MAP_ADDRESS_BITS) - 1)

HOTLINE_THREAD_LOCAL struct hotline_stack_bounds hotline_stack_bounds;

static _Atomic uint16_t by_callee[1U << HASH_BITS];
static _Atomic uint16_t by_code[KNOWN_CODE_SLOTS]; /* some frame with that return address */
static _Atomic uint32_t frame_count = HOTLINE_ALLOCATION_ROOTS;

static struct first_module {
    uintptr_t start;
    size_t size_bytes;
    uintptr_t header;
} first_modules[MOST_FIRST_MODULES];
static size_t first_module_count;

struct hotline_allocation_cache *hotline_allocation_caches;
static _Atomic uint32_t cache_users;
static _Atomic uint64_t generation; /* of the loaded code */
static HOTLINE_THREAD_LOCAL struct hotline_allocation_cache *own_cache;

/* NOLINTBEGIN(performance-no-int-to-ptr): registers and tables hold addresses as integers. */
#if __GLIBC_PREREQ(2, 35)
#define LOADER_FINDS_TABLES true
#else
#define LOADER_FINDS_TABLES (_dl_find_object != NULL)
#endif

/* The address of the module's .eh_frame_hdr, or 0. Before glibc 2.35 the loader tells it only
 * under its lock, so a stack ends in a library that was opened later. */
static uintptr_t find_header(uintptr_t ip)
{
    struct dl_find_object module;
    if (LOADER_FINDS_TABLES)
        return _dl_find_object((void *)ip, &module) ? 0 : (uintptr_t)module.dlfo_eh_frame;
    for (size_t i = 0; i < first_module_count; i++)
        if (ip - first_modules[i].start < first_modules[i].size_bytes)
            return first_modules[i].header;
    return 0;
}

void hotline_allocation_stacks_add_code(uintptr_t start, size_t size_bytes, uintptr_t header)
{
    if (!LOADER_FINDS_TABLES && first_module_count < MOST_FIRST_MODULES)
        first_modules[first_module_count++] = (struct first_module){start, size_bytes, header};
}

/* The loader gives no size. Exceptions rely on the same tables. */
static struct hotline_eh_frame loaded_table(uintptr_t address)
{
    return (struct hotline_eh_frame){
        .bytes = {(const uint8_t *)address, INT32_MAX}, address, WORD_BYTES};
}

static bool find_row(uintptr_t ip, struct hotline_eh_row *row)
{
    const uintptr_t header_address = find_header(ip);
    if (!header_address)
        return false;
    const struct hotline_eh_frame header = loaded_table(header_address);
    const struct hotline_eh_frame table = loaded_table(hotline_eh_frame_address(&header));
    const uint64_t address = hotline_eh_frame_search(&header, ip);
    uint64_t position = address - table.elf_vaddr;
    struct hotline_eh_entry entry;
    return address && table.elf_vaddr && hotline_eh_frame_next(&table, &position, &entry) &&
           ip - entry.start < entry.end - entry.start &&
           hotline_eh_frame_row(&table, &entry, ip, FRAME_POINTER, row);
}

static bool is_in_libc(uintptr_t ip)
{
    /* Before glibc 2.34, threads start in a library of their own. */
    const uintptr_t header = find_header(ip);
    return header && (header == find_header((uintptr_t)getpid) ||
                      header == find_header((uintptr_t)hotline_libc()->pthread_create));
}
/* NOLINTEND(performance-no-int-to-ptr) */

static bool fits_words(int64_t bytes)
{
    return bytes >= 0 && (uint64_t)bytes % WORD_BYTES == 0 &&
           (uint64_t)bytes / WORD_BYTES <= UINT16_MAX;
}

/* A frame whose caller cannot be found keeps a size of 0. */
static void find_offsets(struct hotline_allocation_frame *frame)
{
    struct hotline_eh_row row;
    if (!find_row(frame->return_address - 1, &row))
        return;
    if (!row.return_offset) {
        frame->flags = HOTLINE_FRAME_OUTERMOST;
    } else if ((row.base == STACK_POINTER || row.base == FRAME_POINTER) && fits_words(row.offset) &&
               row.return_offset >= -row.offset && row.frame_offset >= -row.offset &&
               fits_words(-row.return_offset) && fits_words(-row.frame_offset)) {
        frame->size_words = (uint16_t)((uint64_t)row.offset / WORD_BYTES);
        frame->return_words = (uint16_t)((uint64_t)-row.return_offset / WORD_BYTES);
        frame->pointer_words = (uint16_t)((uint64_t)-row.frame_offset / WORD_BYTES);
        frame->flags = row.base == FRAME_POINTER ? HOTLINE_FRAME_BY_POINTER : 0;
    }
}

static void copy_offsets(struct hotline_allocation_frame *frame,
                         const struct hotline_allocation_frame *from)
{
    frame->size_words = from->size_words;
    frame->return_words = from->return_words;
    frame->pointer_words = from->pointer_words;
    frame->flags = from->flags & (HOTLINE_FRAME_BY_POINTER | HOTLINE_FRAME_OUTERMOST);
}

/* As the array fills, new stacks get fewer frames, so that each call still gets its first. */
static size_t depth_allowed(bool is_large)
{
    const size_t eighths = frame_count / (HOTLINE_ALLOCATION_IDS / 8);
    static const uint8_t small[] = {SMALL_BLOCK_DEPTH, 10, 6, 4, 3, 2, 1, 0, 0};
    static const uint8_t large[] = {HOTLINE_DEEPEST_ALLOCATION, 32, 24, 16, 12, 12, 12, 6, 0};
    return (is_large ? large : small)[HOTLINE_MIN(eighths, sizeof small - 1)];
}

/* The C library's frames above main or a thread's routine are half of a short stack, and tell
 * nothing. `id` is the callee of an outermost frame. */
static void end_below_start(struct hotline_allocation_frame *frames, uint16_t id)
{
    while (id >= HOTLINE_ALLOCATION_ROOTS && is_in_libc(frames[id].return_address - 1))
        id = frames[id].callee;
    __atomic_or_fetch(&frames[id].flags, HOTLINE_FRAME_LAST_OF_SMALL, __ATOMIC_RELAXED);
}

/* 0 if there is no room. A stack ends where it repeats, or recursion would make millions. */
static uint16_t add_frame(struct hotline_allocation_frame *frames, uint16_t callee,
                          uintptr_t return_address, bool is_large)
{
    size_t depth = 1;
    bool repeats = false;
    for (uint16_t id = callee; id >= HOTLINE_ALLOCATION_ROOTS; id = frames[id].callee, depth++)
        repeats |= frames[id].return_address == return_address;
    const size_t allowed = depth_allowed(is_large);
    const uint32_t id = depth <= allowed ? frame_count++ : HOTLINE_ALLOCATION_IDS;
    if (id >= HOTLINE_ALLOCATION_IDS)
        return 0;
    struct hotline_allocation_frame *frame = &frames[id];
    _Atomic uint16_t *known = &by_code[hotline_hash(return_address) % KNOWN_CODE_SLOTS];
    const uint16_t twin = *known;
    frame->return_address = return_address;
    if (twin && frames[twin].return_address == return_address)
        copy_offsets(frame, &frames[twin]);
    else
        find_offsets(frame);
    if (!frame->size_words || repeats || depth == HOTLINE_DEEPEST_ALLOCATION)
        frame->flags |= HOTLINE_FRAME_LAST;
    if (depth >= depth_allowed(false))
        frame->flags |= HOTLINE_FRAME_LAST_OF_SMALL;
    if (frame->flags & HOTLINE_FRAME_OUTERMOST)
        end_below_start(frames, callee);
    frame->callee = callee; /* publishes the rest to is_frame */
    *known = (uint16_t)id;
    return (uint16_t)id;
}

static inline bool is_frame(const struct hotline_allocation_frame *frame, size_t callee,
                            uintptr_t return_address)
{
    return atomic_load_explicit(&frame->callee, memory_order_acquire) == callee &&
           atomic_load_explicit(&frame->return_address, memory_order_relaxed) == return_address;
}

/* Two threads may add one frame twice, which only costs an ID. */
__attribute__((noinline)) static uint16_t add_to_list(_Atomic uint16_t *list,
                                                      struct hotline_allocation_frame *frames,
                                                      uint16_t callee, uintptr_t return_address,
                                                      bool is_large)
{
    const uint16_t id = add_frame(frames, callee, return_address, is_large);
    while (id && !atomic_compare_exchange_weak(list, &frames[id].next, id))
        ;
    return id;
}

static inline size_t frame_of(struct hotline_allocation_frame *frames, size_t callee,
                              uintptr_t return_address, bool is_large)
{
    const uint64_t hash = (return_address + (callee << 32)) * UINT64_C(0x9e3779b97f4a7c15);
    _Atomic uint16_t *list = &by_callee[hash >> (64 - HASH_BITS)];
    for (size_t id = *list; id; id = frames[id].next)
        if (is_frame(&frames[id], callee, return_address))
            return id;
    return add_to_list(list, frames, (uint16_t)callee, return_address, is_large);
}

static inline void note_read(struct hotline_walk_reads *reads, size_t offset)
{
    if (reads->count < HOTLINE_CACHED_WORDS)
        reads->offsets[reads->count] = offset;
    reads->count++;
}

/* Returns `root` if the map is full. */
static inline uint16_t walk(struct hotline_allocation_frame *frames,
                            struct hotline_walk_start start, bool is_large,
                            enum hotline_allocation_root root, struct hotline_walk_reads *reads)
{
    const unsigned last = HOTLINE_FRAME_LAST | (is_large ? 0 : HOTLINE_FRAME_LAST_OF_SMALL);
    size_t id = frame_of(frames, root, start.return_address, is_large);
    if (!id)
        return (uint16_t)root;
    /* In words from the stack pointer. */
    size_t at = 0, pointer_at = IN_REGISTER;
    for (struct hotline_allocation_frame *frame = &frames[id]; !(frame->flags & last);) {
        if (frame->flags & HOTLINE_FRAME_BY_POINTER) {
            if (pointer_at == IN_REGISTER)
                reads->has_frame_pointer = true;
            else
                note_read(reads, pointer_at);
            const uintptr_t bytes =
                (pointer_at == IN_REGISTER ? start.frame_pointer : start.stack[pointer_at]) -
                (uintptr_t)start.stack;
            if (bytes % WORD_BYTES || bytes / WORD_BYTES < at)
                break;
            at = bytes / WORD_BYTES;
        }
        at += frame->size_words;
        if (at > start.readable_words)
            break;
        note_read(reads, at - frame->return_words);
        const uintptr_t return_address = start.stack[at - frame->return_words] & ADDRESS_MASK;
        if (frame->pointer_words)
            pointer_at = at - frame->pointer_words;
        /* Past the last frame come the replaced labels, which are harmless to compare. */
        if (__builtin_expect(is_frame(frame + 1, id, return_address), true) && id < UINT16_MAX) {
            id++;
            frame++;
            continue;
        }
        const size_t caller = return_address ? frame_of(frames, id, return_address, is_large) : 0;
        if (!caller)
            break;
        frame = &frames[id = caller];
    }
    return (uint16_t)id;
}

/* Tables can be wrong. Of a coroutine's stack, only the page in use is known to exist. */
static inline struct hotline_walk_start start_at(uintptr_t return_address, uintptr_t stack_pointer,
                                                 uintptr_t frame_pointer)
{
    const size_t depth_bytes = hotline_stack_bounds.top - stack_pointer;
    const size_t readable_bytes = depth_bytes < hotline_stack_bounds.size_bytes
                                      ? depth_bytes
                                      : -stack_pointer % HOTLINE_MAP_PAGE_BYTES;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): a register holds the address. */
    return (struct hotline_walk_start){return_address, (const uintptr_t *)stack_pointer,
                                       frame_pointer, readable_bytes / WORD_BYTES};
}

static inline uint16_t note_size(struct hotline_allocation_map *map, uint16_t id, size_t size_bytes)
{
    _Atomic uint64_t *largest_bytes = &map->frames[id].largest_bytes;
    if (size_bytes > atomic_load_explicit(largest_bytes, memory_order_relaxed))
        atomic_store_explicit(largest_bytes, size_bytes, memory_order_relaxed);
    return id;
}

static inline bool is_cached(size_t size_bytes, enum hotline_allocation_root root)
{
    return size_bytes < LARGE_BLOCK_BYTES && root == HOTLINE_FROM_HEAP;
}

__attribute__((noinline)) static uint16_t walk_and_cache(struct hotline_allocation_map *map,
                                                         uintptr_t return_address,
                                                         uintptr_t stack_pointer,
                                                         uintptr_t frame_pointer, size_t size_bytes,
                                                         enum hotline_allocation_root root)
{
    const struct hotline_walk_start start = start_at(return_address, stack_pointer, frame_pointer);
    const uint64_t key = hotline_cache_key(start, generation);
    struct hotline_walk_reads reads;
    reads.count = 0;
    reads.has_frame_pointer = false;
    const uint16_t id = walk(map->frames, start, size_bytes >= LARGE_BLOCK_BYTES, root, &reads);
    if (is_cached(size_bytes, root)) {
        own_cache =
            own_cache ?: &hotline_allocation_caches[cache_users++ % HOTLINE_ALLOCATION_CACHES];
        hotline_cache_add(own_cache, key, start, &reads, id);
    }
    return note_size(map, id, size_bytes);
}

uint16_t hotline_allocation_stack_id(struct hotline_allocation_map *map, uintptr_t return_address,
                                     uintptr_t stack_pointer, uintptr_t frame_pointer,
                                     size_t size_bytes, enum hotline_allocation_root root)
{
    const struct hotline_walk_start start = start_at(return_address, stack_pointer, frame_pointer);
    const uint16_t id =
        own_cache && is_cached(size_bytes, root)
            ? hotline_cache_find(own_cache, hotline_cache_key(start, generation), start)
            : 0;
    return id ? note_size(map, id, size_bytes)
              : walk_and_cache(map, return_address, stack_pointer, frame_pointer, size_bytes, root);
}

void hotline_allocation_stacks_forget(uintptr_t start, uintptr_t end)
{
    struct hotline_allocation_map *map = hotline_own_map;
    const uint32_t count = frame_count;
    for (size_t id = 0; map && id < HOTLINE_MIN(count, HOTLINE_ALLOCATION_IDS); id++)
        if (map->frames[id].return_address - 1 - start < end - start)
            map->frames[id].return_address = 0;
    for (size_t i = 0; i < first_module_count; i++)
        if (first_modules[i].start == start)
            first_modules[i].size_bytes = 0;
    generation++;
}
