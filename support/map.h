/* Hash maps. A zeroed one is empty. They grow in `arena`, or on the heap if that is NULL (then free `entries`).
 * There is no iteration, so that output cannot depend on hash order: keep an array beside the map.
 * A returned slot is valid until the next insertion. */
#pragma once

#include "support/arena.h"
#include "support/hash.h"

typedef union {
    uint64_t number;
    void *pointer;
} MapValue;

typedef struct {
    uint64_t key;
    MapValue value;
} IntMapEntry;

typedef struct {
    IntMapEntry *entries; /* key 0 marks a free entry, so that key lives in `zero` */
    size_t count, capacity;
    MapValue zero;
    bool has_zero;
} IntMap;

/* NULL if absent. */
MapValue *int_map_find(const IntMap *map, uint64_t key);
/* The key's slot, zeroed if it is new. `added` may be NULL. */
MapValue *int_map_put(Arena *arena, IntMap *map, uint64_t key, bool *added);
void int_map_reserve(Arena *arena, IntMap *map, size_t count);

/* Starts to load the place of a key that will be needed soon. */
static inline void int_map_prefetch(const IntMap *map, uint64_t key)
{
    if (map->capacity)
        prefetch(&map->entries[hash_mix(0, key) & (map->capacity - 1)]);
}

/* An IntMap from pointer to pointer. */
static inline void *pointer_map_get(const IntMap *map, const void *key)
{
    const MapValue *found = int_map_find(map, (uintptr_t)key);
    return found ? found->pointer : NULL;
}

static inline void pointer_map_set(Arena *arena, IntMap *map, const void *key, const void *value)
{
    int_map_put(arena, map, (uintptr_t)key, NULL)->pointer = (void *)value;
}

/* An IntMap as a set: true if `key` was not in it yet. */
static inline bool int_set_add(Arena *arena, IntMap *set, uint64_t key)
{
    bool added;
    int_map_put(arena, set, key, &added);
    return added;
}

typedef struct {
    const char *key;
    uint32_t key_size, hash; /* hash 0 marks a free entry */
    MapValue value;
} BytesMapEntry;

/* Borrows its keys. */
typedef struct {
    BytesMapEntry *entries;
    size_t count, capacity;
} BytesMap;

MapValue *bytes_map_find(const BytesMap *map, Bytes key);
MapValue *bytes_map_put(Arena *arena, BytesMap *map, Bytes key, bool *added);
void bytes_map_reserve(Arena *arena, BytesMap *map, size_t count);

static inline void *bytes_map_get(const BytesMap *map, Bytes key)
{
    const MapValue *found = bytes_map_find(map, key);
    return found ? found->pointer : NULL;
}

/* A BytesMap as a set of texts: the one copy of `text`, which is made in `copies` the first time. */
Bytes bytes_set_keep(Arena *arena, BytesMap *set, Bytes text, Arena *copies);
