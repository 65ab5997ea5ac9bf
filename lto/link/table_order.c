#include "lto/link/table_order.h"

#include "support/hash.h"
#include "support/hash_city.h"

uint32_t table_hash_path(Bytes path, const Release *release)
{
    if (release->module_table_hash == PATH_HASH_XXH3)
        return (uint32_t)hash_bytes(path);
    if (release->module_table_hash == PATH_HASH_CITY)
        return (uint32_t)hash_city(path);
    uint32_t hash = 0;
    for (size_t i = 0; i < path.size; i++)
        hash = hash * 33 + (uint8_t)path.data[i];
    return hash;
}

uint32_t table_hash_guid(uint64_t guid, const Release *release)
{
    if (!release->guid_tables_mix_bits)
        return (uint32_t)(guid * 37);
    uint64_t product = guid * 0xbf58476d1ce4e5b9;
    return (uint32_t)(product ^ product >> 31);
}

/* A bucket holds a key's position + 1. */
typedef struct {
    uint32_t *buckets;
    size_t size;
} Table;

static void place(Table *table, const uint32_t *hashes, uint32_t position)
{
    size_t at = hashes[position] & (table->size - 1);
    for (size_t step = 1; table->buckets[at]; step++)
        at = (at + step) & (table->size - 1);
    table->buckets[at] = position + 1;
}

static void grow(Table *table, const uint32_t *hashes, Arena *arena)
{
    Table old = *table;
    *table = (Table){ARENA_ZEROED(arena, uint32_t, old.size * 2), old.size * 2};
    for (size_t i = 0; i < old.size; i++)
        if (old.buckets[i])
            place(table, hashes, old.buckets[i] - 1);
}

uint32_t *table_order(const uint32_t *hashes, size_t count, bool presized, Arena *arena)
{
    Table table = {NULL, presized ? 1 : 64};
    while (presized && table.size <= count * 4 / 3 + 1)
        table.size *= 2;
    table.buckets = ARENA_ZEROED(arena, uint32_t, table.size);
    for (uint32_t i = 0; i < count; i++) {
        if (((size_t)i + 1) * 4 >= table.size * 3)
            grow(&table, hashes, arena);
        place(&table, hashes, i);
    }
    size_t found = 0;
    for (size_t i = 0; i < table.size; i++)
        if (table.buckets[i])
            table.buckets[found++] = table.buckets[i] - 1;
    return table.buckets;
}
