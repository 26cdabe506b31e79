#include "base/map.h"

#include <stdlib.h>

static struct hotline_map_slot *find_slot(const struct hotline_map *map, uint64_t key)
{
    const size_t mask = map->capacity - 1;
    size_t at = hotline_hash(key) & mask;
    while (map->slots[at].value && map->slots[at].key != key)
        at = (at + 1) & mask;
    return &map->slots[at];
}

static bool grow(struct hotline_map *map)
{
    struct hotline_map grown = {.capacity = map->capacity ? map->capacity * 2 : 16,
                                .count = map->count};
    grown.slots = calloc(grown.capacity, sizeof *grown.slots);
    if (!grown.slots)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].value)
            *find_slot(&grown, map->slots[i].key) = map->slots[i];
    free(map->slots);
    *map = grown;
    return true;
}

void hotline_map_fini(struct hotline_map *map)
{
    free(map->slots);
    *map = (struct hotline_map){0};
}

void *hotline_map_get(const struct hotline_map *map, uint64_t key)
{
    return map->count ? find_slot(map, key)->value : NULL;
}

bool hotline_map_put(struct hotline_map *map, uint64_t key, void *value)
{
    if (map->count * 2 >= map->capacity && !grow(map))
        return false;
    struct hotline_map_slot *slot = find_slot(map, key);
    map->count += !slot->value;
    *slot = (struct hotline_map_slot){key, value};
    return true;
}

void *hotline_map_remove(struct hotline_map *map, uint64_t key)
{
    void *removed = hotline_map_get(map, key);
    if (!removed)
        return NULL;
    struct hotline_map_slot *slot = find_slot(map, key);
    slot->value = NULL;
    map->count--;
    /* The rest of the probe run may have been placed past this slot: place it again. */
    const size_t mask = map->capacity - 1;
    for (size_t at = (size_t)(slot - map->slots + 1) & mask; map->slots[at].value;
         at = (at + 1) & mask) {
        const struct hotline_map_slot moved = map->slots[at];
        map->slots[at].value = NULL;
        *find_slot(map, moved.key) = moved;
    }
    return removed;
}

void *hotline_map_next(const struct hotline_map *map, size_t *position)
{
    while (*position < map->capacity) {
        void *value = map->slots[(*position)++].value;
        if (value)
            return value;
    }
    return NULL;
}
