#include "support/llvm_order/table_order.h"

enum { INLINE_SIZE = 4, FIRST_STRING_SIZE = 16, FIRST_HEAP_SIZE = 64 };

uint32_t table_hash_u64(uint64_t key, const Release *release)
{
    if (!release->mixed_integer_hash)
        return table_hash_u32((uint32_t)key);
    key *= 0xbf58476d1ce4e5b9;
    return (uint32_t)(key ^ key >> 31);
}

/* Open addressing with probe steps of 1, 2, 3 and so on. A bucket holds a key's position plus one. */
typedef struct {
    const uint32_t *hashes;
    Arena *arena;
    uint32_t *buckets;
    size_t size;
} Table;

static void place(Table *table, uint32_t position)
{
    size_t at = table->hashes[position];
    for (size_t step = 1; table->buckets[at &= table->size - 1]; step++)
        at += step;
    table->buckets[at] = position + 1;
}

static void resize(Table *table, size_t size)
{
    Table old = *table;
    table->buckets = ARENA_ZEROED(table->arena, uint32_t, size);
    table->size = size;
    for (size_t i = 0; i < old.size; i++)
        if (old.buckets[i])
            place(table, old.buckets[i] - 1);
}

static size_t first_size(TableKind kind, size_t count)
{
    if (kind != TABLE_PRESIZED)
        return kind == TABLE_SMALL ? INLINE_SIZE : kind == TABLE_OF_STRINGS ? FIRST_STRING_SIZE : FIRST_HEAP_SIZE;
    size_t size = 1;
    while (size <= count * 4 / 3 + 1)
        size *= 2;
    return size;
}

uint32_t *table_order(const uint32_t *hashes, size_t count, TableKind kind, Arena *arena)
{
    Table table = {hashes, arena};
    resize(&table, first_size(kind, count));
    /* A table of strings grows after the insertion that passes three quarters, the others before it. */
    for (size_t filled = 1; filled <= count; filled++) {
        if (kind != TABLE_OF_STRINGS && filled * 4 >= table.size * 3)
            resize(&table, MAX(table.size * 2, (size_t)FIRST_HEAP_SIZE));
        place(&table, (uint32_t)filled - 1);
        if (kind == TABLE_OF_STRINGS && filled * 4 > table.size * 3)
            resize(&table, table.size * 2);
    }
    size_t found = 0;
    for (size_t i = 0; i < table.size; i++)
        if (table.buckets[i])
            table.buckets[found++] = table.buckets[i] - 1;
    return table.buckets;
}
