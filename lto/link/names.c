#include "lto/link/names.h"

#include <stdlib.h>

enum { BATCH = 32 };

static uint32_t add_hash(NameTable *names, uint64_t hash)
{
    bool added;
    MapValue *id = int_map_put(NULL, &names->ids, hash, &added);
    if (added)
        id->number = names->ids.count - 1;
    return (uint32_t)id->number;
}

uint32_t names_add(NameTable *names, Bytes name)
{
    return add_hash(names, hash_bytes(name));
}

/* The table of a large link is far larger than the cache, so several places are fetched at a time. */
void names_add_symbols(NameTable *names, const LinkSymbols *symbols)
{
    for (size_t first = 0; first < symbols->count; first += BATCH) {
        uint64_t hashes[BATCH];
        size_t count = MIN(symbols->count - first, (size_t)BATCH);
        for (size_t i = 0; i < count; i++) {
            hashes[i] = hash_bytes(symbols->items[first + i].name);
            int_map_prefetch(&names->ids, hashes[i]);
        }
        for (size_t i = 0; i < count; i++)
            symbols->items[first + i].name_id = add_hash(names, hashes[i]);
    }
}

uint32_t names_find(const NameTable *names, Bytes name)
{
    const MapValue *id = int_map_find(&names->ids, hash_bytes(name));
    return id ? (uint32_t)id->number : NO_NAME;
}

void names_free(NameTable *names)
{
    free(names->ids.entries);
    *names = (NameTable){0};
}
