#include "support/map.h"

#include "support/memory.h"

/* Tables have a power of two of entries, probe linearly, and stay at most two thirds full. */
static bool has_room(size_t capacity, size_t count)
{
    return count * 3 <= capacity * 2;
}

static void *new_entries(Arena *arena, size_t *capacity, size_t count, size_t entry_size)
{
    *capacity = MAX(*capacity, (size_t)16);
    while (!has_room(*capacity, count))
        *capacity *= 2;
    /* Fresh pages from calloc would each fault twice: when a probe reads them, and when it writes. */
    size_t size = *capacity * entry_size;
    return arena ? arena_zeroed(arena, size) : memset(checked_malloc(size), 0, size);
}

static IntMapEntry *int_map_probe(const IntMap *map, uint64_t key)
{
    for (size_t at = hash_mix(0, key);; at++) {
        IntMapEntry *entry = &map->entries[at & (map->capacity - 1)];
        if (entry->key == key || entry->key == 0)
            return entry;
    }
}

void int_map_reserve(Arena *arena, IntMap *map, size_t count)
{
    if (has_room(map->capacity, count))
        return;
    IntMap old = *map;
    map->entries = new_entries(arena, &map->capacity, count, sizeof(IntMapEntry));
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key)
            *int_map_probe(map, old.entries[i].key) = old.entries[i];
    if (!arena)
        free(old.entries);
}

MapValue *int_map_find(const IntMap *map, uint64_t key)
{
    if (key == 0)
        return map->has_zero ? (MapValue *)&map->zero : NULL;
    if (map->capacity == 0)
        return NULL;
    IntMapEntry *entry = int_map_probe(map, key);
    return entry->key ? &entry->value : NULL;
}

MapValue *int_map_put(Arena *arena, IntMap *map, uint64_t key, bool *added)
{
    MapValue *value = &map->zero;
    bool is_new = !map->has_zero;
    if (key == 0) {
        map->has_zero = true;
    } else {
        int_map_reserve(arena, map, map->count + 1);
        IntMapEntry *entry = int_map_probe(map, key);
        is_new = entry->key == 0;
        entry->key = key;
        value = &entry->value;
    }
    map->count += is_new;
    if (added)
        *added = is_new;
    return value;
}

static uint32_t key_hash(Bytes key)
{
    return (uint32_t)hash_bytes(key) | 0x80000000U;
}

static BytesMapEntry *bytes_map_probe(const BytesMap *map, Bytes key, uint32_t hash)
{
    for (size_t at = hash;; at++) {
        BytesMapEntry *entry = &map->entries[at & (map->capacity - 1)];
        if (entry->hash == 0 || (entry->hash == hash && bytes_equal(bytes_make(entry->key, entry->key_size), key)))
            return entry;
    }
}

void bytes_map_reserve(Arena *arena, BytesMap *map, size_t count)
{
    if (has_room(map->capacity, count))
        return;
    BytesMap old = *map;
    map->entries = new_entries(arena, &map->capacity, count, sizeof(BytesMapEntry));
    for (size_t i = 0; i < old.capacity; i++) {
        const BytesMapEntry *entry = &old.entries[i];
        if (entry->hash)
            *bytes_map_probe(map, bytes_make(entry->key, entry->key_size), entry->hash) = *entry;
    }
    if (!arena)
        free(old.entries);
}

MapValue *bytes_map_find(const BytesMap *map, Bytes key)
{
    if (map->capacity == 0)
        return NULL;
    BytesMapEntry *entry = bytes_map_probe(map, key, key_hash(key));
    return entry->hash ? &entry->value : NULL;
}

MapValue *bytes_map_put(Arena *arena, BytesMap *map, Bytes key, bool *added)
{
    bytes_map_reserve(arena, map, map->count + 1);
    uint32_t hash = key_hash(key);
    BytesMapEntry *entry = bytes_map_probe(map, key, hash);
    if (added)
        *added = entry->hash == 0;
    if (entry->hash == 0) {
        *entry = (BytesMapEntry){key.data, (uint32_t)key.size, hash, {0}};
        map->count++;
    }
    return &entry->value;
}

Bytes bytes_set_keep(Arena *arena, BytesMap *set, Bytes text, Arena *copies)
{
    const char *copy = bytes_map_get(set, text);
    if (!copy) {
        text = arena_bytes(copies, text);
        copy = bytes_map_put(arena, set, text, NULL)->pointer = (void *)text.data;
    }
    return bytes_make(copy, text.size);
}
