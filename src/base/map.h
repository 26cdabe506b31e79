/* A hash map from 64-bit keys to objects. Like the arrays, it never aborts. */
#ifndef HOTLINE_BASE_MAP_H
#define HOTLINE_BASE_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct hotline_map_slot {
    uint64_t key;
    void *value; /* NULL in a free slot */
};

/* All zero is the empty map. It does not own its values. */
struct hotline_map {
    struct hotline_map_slot *slots;
    size_t capacity; /* zero or a power of two */
    size_t count;
};

/* Spreads every bit of the key over the low bits (the finaliser of SplitMix64). */
static inline uint64_t hotline_hash(uint64_t key)
{
    key = (key ^ (key >> 30)) * 0xbf58476d1ce4e5b9;
    key = (key ^ (key >> 27)) * 0x94d049bb133111eb;
    return key ^ (key >> 31);
}

/* Folds more bytes into a hash (FNV-1a). */
static inline uint64_t hotline_hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    hash ^= 0xcbf29ce484222325;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3;
    return hash;
}

void hotline_map_fini(struct hotline_map *map);
void *hotline_map_get(const struct hotline_map *map, uint64_t key);
/* Adds or replaces; `value` is not NULL. False when memory runs out. */
bool hotline_map_put(struct hotline_map *map, uint64_t key, void *value);
/* Returns the value that was there, or NULL. */
void *hotline_map_remove(struct hotline_map *map, uint64_t key);
/* Start `position` at 0; NULL marks the end. The map must not change meanwhile. */
void *hotline_map_next(const struct hotline_map *map, size_t *position);

#endif
