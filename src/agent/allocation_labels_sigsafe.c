#include "agent/allocation_labels.h"

#include "agent/agent.h"
#include "base/array.h"
#include "base/clock.h"
#include "overflow/arch.h"

#include <string.h>
#include <sys/mman.h>

#define SMALLEST_CHUNK_BYTES ((size_t)64 << 10)
#define LARGEST_CHUNK_BYTES ((size_t)1 << 20)
#define MIDDLE_SHIFT (HOTLINE_MAP_PAGE_SHIFT + HOTLINE_MAP_LEVEL_BITS)

struct map_chunk {
    _Atomic size_t used_bytes;
    size_t size_bytes;
};

struct labelling {
    struct hotline_allocation_map *map;
    uint16_t id;
    uint64_t now;
    struct hotline_replaced_label *run; /* the last neighbours that had one label */
};

struct hotline_allocation_map *_Atomic hotline_own_map;
static struct map_chunk *_Atomic open_chunk;

static bool read_own(struct hotline_map_view *view, uint64_t address, void *copy, size_t size_bytes)
{
    (void)view;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the recorder reads the same addresses. */
    memcpy(copy, (const void *)address, size_bytes);
    return true;
}

struct hotline_map_view hotline_labels_view(const struct hotline_allocation_map *map)
{
    return (struct hotline_map_view){read_own, (uintptr_t)map};
}

uint64_t hotline_labels_now(void)
{
    return hotline_agent.allocations.is_read_later ? hotline_map_time(hotline_now_ns()) : 0;
}

/* Populated at once, which is faster and adds nothing to the program's page faults. The call is a
 * bare one, as what has replaced mmap or syscall may allocate. The chunks lie far from the usual
 * mappings: a program may unmap a range, and count on finding it free. */
static bool open_chunk_after(struct map_chunk *full)
{
    const size_t size_bytes =
        full ? HOTLINE_MIN(2 * full->size_bytes, LARGEST_CHUNK_BYTES) : SMALLEST_CHUNK_BYTES;
    const uintptr_t hint = full ? (uintptr_t)full + full->size_bytes
                                : (uintptr_t)&open_chunk / 2 & -LARGEST_CHUNK_BYTES;
    const long address =
        hotline_bare_syscall(SYS_mmap, (long)hint, (long)size_bytes, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (address < 0)
        return false;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel returns an integer. */
    struct map_chunk *chunk = (struct map_chunk *)address;
    chunk->used_bytes = sizeof *chunk;
    chunk->size_bytes = size_bytes;
    if (!atomic_compare_exchange_strong(&open_chunk, &full, chunk))
        hotline_bare_syscall(SYS_munmap, address, (long)size_bytes, 0, 0, 0, 0);
    return true;
}

/* Zeroed. */
static void *take_memory(size_t size_bytes)
{
    for (;;) {
        struct map_chunk *chunk = open_chunk;
        const size_t at = chunk ? atomic_fetch_add(&chunk->used_bytes, size_bytes) : 0;
        if (chunk && at + size_bytes <= chunk->size_bytes)
            return (char *)chunk + at;
        if (!open_chunk_after(chunk))
            return NULL;
    }
}

/* What is below the entry afterwards: another thread may have come first. */
static void *attach(struct hotline_map_entry *entry, void *below)
{
    void *earlier = NULL;
    return atomic_compare_exchange_strong(&entry->below, &earlier, below) ? below : earlier;
}

static uint64_t time_of(struct labelling *work)
{
    return work->now = work->now ? work->now : hotline_labels_now();
}

/* Before the label is replaced, so that the recorder finds it in one place or the other. */
static void note_replaced(struct labelling *work, uint64_t start, uint64_t end, uint64_t label)
{
    if (!label || !hotline_agent.allocations.is_read_later)
        return;
    struct hotline_replaced_label *run = work->run;
    if (run && run->label == label && run->end == start) {
        run->end = end;
    } else {
        run = work->run = &work->map->replaced[work->map->replaced_count++ % HOTLINE_MAP_REPLACED];
        *run = (struct hotline_replaced_label){start, end, label, .until = time_of(work)};
        run->sum = hotline_replaced_sum(run);
    }
    atomic_thread_fence(memory_order_release);
}

/* The stores overlap, so that most blocks need no loop. */
static inline void fill(uint16_t *ids, size_t count, uint16_t id)
{
    const uint64_t four = id * UINT64_C(0x0001000100010001);
    if (count < 4) {
        ids[0] = ids[count / 2] = ids[count - 1] = id;
        return;
    }
    memcpy(ids, &four, sizeof four);
    memcpy(ids + count - 4, &four, sizeof four);
    for (size_t i = 4; i + 4 < count; i += 4)
        memcpy(ids + i, &four, sizeof four);
}

static size_t granule_of(uint64_t address)
{
    return (address >> HOTLINE_MAP_GRANULE_SHIFT) % HOTLINE_MAP_GRANULES;
}

static bool replaces_another(const uint16_t *ids, size_t count, uint16_t id)
{
    for (size_t i = 0; i < count; i++)
        if (ids[i] && ids[i] != id)
            return true;
    return false;
}

static bool label_granules(struct labelling *work, struct hotline_map_entry *page, uint64_t start,
                           uint64_t end)
{
    struct hotline_map_leaf *leaf = page->below;
    if (!leaf && !(leaf = attach(page, take_memory(sizeof *leaf))))
        return false;
    const uint64_t whole = page->label ? atomic_exchange(&page->label, 0) : 0;
    if (whole) {
        leaf->since = hotline_label_since(whole);
        fill(leaf->ids, HOTLINE_MAP_GRANULES, (uint16_t)whole);
        const uint64_t page_start = start - start % HOTLINE_MAP_PAGE_BYTES;
        note_replaced(work, page_start, page_start + HOTLINE_MAP_PAGE_BYTES, whole);
    }
    uint16_t *ids = &leaf->ids[granule_of(start)];
    const size_t count = granule_of(end - 1) - granule_of(start) + 1;
    if (hotline_agent.allocations.is_read_later && replaces_another(ids, count, work->id))
        atomic_store_explicit(&leaf->since, time_of(work), memory_order_relaxed);
    fill(ids, count, work->id);
    return true;
}

/* A first label holds from the beginning, which covers what the allocator itself touched. */
static void label_entry(struct labelling *work, struct hotline_map_entry *entry, uint64_t start,
                        uint64_t end)
{
    const uint64_t before = entry->label;
    if ((uint16_t)before == work->id)
        return;
    note_replaced(work, start, end, before);
    atomic_store_explicit(&entry->label,
                          hotline_label(work->id, before || entry->below ? time_of(work) : 0),
                          memory_order_relaxed);
}

static struct hotline_map_entry *entries_below(struct hotline_map_entry *entry)
{
    struct hotline_map_entry *entries = entry->below;
    if (entries || !(entries = take_memory(HOTLINE_MAP_ENTRIES * sizeof *entries)))
        return entries;
    const uint64_t label = entry->label;
    for (size_t i = 0; label && i < HOTLINE_MAP_ENTRIES; i++)
        atomic_init(&entries[i].label, label);
    return attach(entry, entries);
}

/* NOLINTNEXTLINE(misc-no-recursion): the tree has three levels */
static bool label_range(struct labelling *work, struct hotline_map_entry *entry, unsigned shift,
                        uint64_t start, uint64_t end)
{
    const uint64_t span = UINT64_C(1) << shift;
    for (uint64_t next; start < end; start = next, entry++) {
        next = HOTLINE_MIN(end, (start | (span - 1)) + 1);
        if (next - start == span && (shift == HOTLINE_MAP_PAGE_SHIFT || !entry->below)) {
            label_entry(work, entry, start, next);
        } else if (shift == HOTLINE_MAP_PAGE_SHIFT) {
            if (!label_granules(work, entry, start, next))
                return false;
        } else {
            const unsigned finer = shift - HOTLINE_MAP_LEVEL_BITS;
            struct hotline_map_entry *entries = entries_below(entry);
            if (!entries || !label_range(work, &entries[(start >> finer) % HOTLINE_MAP_ENTRIES],
                                         finer, start, next))
                return false;
        }
    }
    return true;
}

__attribute__((noinline)) static void label_any(struct hotline_allocation_map *map, uint64_t start,
                                                uint64_t end, uint16_t id, uint64_t began)
{
    struct labelling work = {.map = map, .id = id, .now = began};
    const bool is_done = label_range(&work, &map->top[start >> HOTLINE_MAP_TOP_SHIFT],
                                     HOTLINE_MAP_TOP_SHIFT, start, end);
    if (!is_done)
        hotline_labels_give_up();
}

/* NULL unless the page is already divided into granules. */
static inline struct hotline_map_leaf *leaf_at(struct hotline_allocation_map *map, uint64_t address)
{
    struct hotline_map_entry *middle = map->top[address >> HOTLINE_MAP_TOP_SHIFT].below;
    struct hotline_map_entry *pages =
        middle ? middle[(address >> MIDDLE_SHIFT) % HOTLINE_MAP_ENTRIES].below : NULL;
    if (!pages)
        return NULL;
    struct hotline_map_entry *page =
        &pages[(address >> HOTLINE_MAP_PAGE_SHIFT) % HOTLINE_MAP_ENTRIES];
    return page->label ? NULL : page->below;
}

void hotline_labels_set(struct hotline_allocation_map *map, uint64_t start, uint64_t size_bytes,
                        uint16_t id, uint64_t began)
{
    const uint64_t last = start + size_bytes - 1;
    if (!size_bytes || (start | last) >> HOTLINE_MAP_ADDRESS_BITS)
        return;
    struct hotline_map_leaf *leaf =
        (start ^ last) < HOTLINE_MAP_PAGE_BYTES ? leaf_at(map, start) : NULL;
    const size_t first = granule_of(start), count = granule_of(last) - first + 1;
    if (!leaf ||
        (hotline_agent.allocations.is_read_later && replaces_another(&leaf->ids[first], count, id)))
        label_any(map, start, last + 1, id, began);
    else
        fill(&leaf->ids[first], count, id);
}

void hotline_labels_give_up(void)
{
    struct hotline_allocation_map *map = hotline_own_map;
    if (!map || !hotline_agent_owns_process() || !atomic_exchange(&hotline_own_map, NULL))
        return;
    map->magic = 0;
    hotline_agent_fall_short(HOTLINE_SHORTFALL_NO_ALLOCATIONS);
}
