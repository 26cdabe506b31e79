/* Remembers what walks of the stack gave, since most allocations repeat a recent one.
 *
 * A walk is slow because each word that it reads says where the next one is. But its result depends
 * only on the registers that it starts from and on those words. So the cache keeps their places for
 * each call site and stack pointer, and the result under a hash of the places and the words. Places
 * that are out of date, or half written by a handler or another thread, give a hash that is not
 * there. Hence nothing is locked. 59 bits of the hash are compared. */
#ifndef HOTLINE_AGENT_ALLOCATION_CACHE_H
#define HOTLINE_AGENT_ALLOCATION_CACHE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HOTLINE_CACHED_SITE_BITS 8
#define HOTLINE_CACHED_ID_BITS 11
#define HOTLINE_CACHED_WORDS 29 /* fills a cache line */
#define HOTLINE_CACHE_MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)

/* A caller's registers as they will be after its call. */
struct hotline_walk_start {
    uintptr_t return_address;
    const uintptr_t *stack;
    uintptr_t frame_pointer;
    size_t readable_words; /* of the stack */
};

/* What a walk has depended on. */
struct hotline_walk_reads {
    size_t count; /* may exceed the array */
    bool has_frame_pointer;
    size_t offsets[HOTLINE_CACHED_WORDS]; /* in words from the stack pointer */
};

struct hotline_cached_site {
    _Atomic uint32_t key;
    _Atomic uint8_t count;
    _Atomic bool has_frame_pointer;
    _Atomic uint16_t offsets[HOTLINE_CACHED_WORDS];
};

/* All zero is new. */
struct hotline_allocation_cache {
    _Alignas(64) struct hotline_cached_site sites[1U << HOTLINE_CACHED_SITE_BITS];
    _Atomic uint64_t ids[1U << HOTLINE_CACHED_ID_BITS]; /* under the low 48 bits of a hash */
};

#define HOTLINE_RELAXED(field) atomic_load_explicit(&(field), memory_order_relaxed)

static inline uint64_t hotline_cache_mix(uint64_t hash, uint64_t word, size_t offset)
{
    return (hash + word) * (HOTLINE_CACHE_MULTIPLIER + 2 * offset);
}

/* Nothing that was added under another generation is found. */
static inline uint64_t hotline_cache_key(struct hotline_walk_start start, uint64_t generation)
{
    return hotline_cache_mix(hotline_cache_mix(generation, (uintptr_t)start.stack, 0),
                             start.return_address, 0);
}

/* 0 if it is not known. */
static inline uint16_t hotline_cache_find(const struct hotline_allocation_cache *cache,
                                          uint64_t key, struct hotline_walk_start start)
{
    const struct hotline_cached_site *site = &cache->sites[key >> (64 - HOTLINE_CACHED_SITE_BITS)];
    if (HOTLINE_RELAXED(site->key) != (uint32_t)key)
        return 0;
    uint64_t hash =
        hotline_cache_mix(key, HOTLINE_RELAXED(site->has_frame_pointer) * start.frame_pointer, 0);
    for (size_t i = 0, count = HOTLINE_RELAXED(site->count); i < count; i++) {
        const size_t offset = HOTLINE_RELAXED(site->offsets[i]);
        if (offset >= start.readable_words)
            return 0;
        hash = hotline_cache_mix(hash, start.stack[offset], offset);
    }
    const uint64_t id =
        HOTLINE_RELAXED(cache->ids[hash >> (64 - HOTLINE_CACHED_ID_BITS)]) ^ hash << 16;
    return id <= UINT16_MAX ? (uint16_t)id : 0;
}

static inline void hotline_cache_add(struct hotline_allocation_cache *cache, uint64_t key,
                                     struct hotline_walk_start start,
                                     const struct hotline_walk_reads *reads, uint16_t id)
{
    if (reads->count > HOTLINE_CACHED_WORDS ||
        (reads->count && reads->offsets[reads->count - 1] > UINT16_MAX))
        return;
    struct hotline_cached_site *site = &cache->sites[key >> (64 - HOTLINE_CACHED_SITE_BITS)];
    uint64_t hash = hotline_cache_mix(key, reads->has_frame_pointer * start.frame_pointer, 0);
    for (size_t i = 0; i < reads->count; i++) {
        const size_t offset = reads->offsets[i];
        atomic_store_explicit(&site->offsets[i], (uint16_t)offset, memory_order_relaxed);
        hash = hotline_cache_mix(hash, start.stack[offset], offset);
    }
    atomic_store_explicit(&site->count, (uint8_t)reads->count, memory_order_relaxed);
    atomic_store_explicit(&site->has_frame_pointer, reads->has_frame_pointer, memory_order_relaxed);
    atomic_store_explicit(&site->key, (uint32_t)key, memory_order_relaxed);
    atomic_store_explicit(&cache->ids[hash >> (64 - HOTLINE_CACHED_ID_BITS)], hash << 16 | id,
                          memory_order_relaxed);
}

#endif
