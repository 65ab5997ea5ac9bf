#include "pgo/instr/table_order.h"

#include "support/map.h"
#include "support/memory.h"

/* Open addressing with probe steps of 1, 2, 3 and so on. A slot holds an item's number plus one. */
typedef struct {
    const uint32_t *hashes;
    uint32_t *slots;
    size_t size;
    Arena *arena;
} Table;

static void place(Table *table, uint32_t item)
{
    size_t at = table->hashes[item];
    for (size_t step = 1; table->slots[at &= table->size - 1]; step++)
        at += step;
    table->slots[at] = item + 1;
}

static void resize(Table *table, size_t size)
{
    Table old = *table;
    table->slots = ARENA_ZEROED(table->arena, uint32_t, size);
    table->size = size;
    for (size_t i = 0; i < old.size; i++)
        if (old.slots[i])
            place(table, old.slots[i] - 1);
}

static void put_in_slot_order(const Table *table, void *items, size_t count, size_t item_size)
{
    const char *before = arena_copy(table->arena, items, count * item_size);
    char *out = items;
    for (size_t i = 0; i < table->size; i++)
        if (table->slots[i])
            out = mempcpy(out, before + (table->slots[i] - 1) * item_size, item_size);
}

static uint32_t integer_hash(uint64_t key, const Release *release)
{
    if (!release->mixed_integer_hash)
        return (uint32_t)(key * 37);
    key *= 0xbf58476d1ce4e5b9;
    return (uint32_t)(key ^ key >> 31);
}

void order_as_integer_map(const InstrRecord **records, size_t count, const Release *release)
{
    enum { INLINE_SIZE = 4, SMALLEST_HEAP_SIZE = 64 };
    Arena arena = {0};
    uint32_t *hashes = ARENA_ARRAY(&arena, uint32_t, count);
    Table table = {.hashes = hashes, .arena = &arena};
    resize(&table, INLINE_SIZE);
    for (uint32_t i = 0; i < count; i++) {
        hashes[i] = integer_hash(records[i]->hash, release);
        if (((size_t)i + 1) * 4 >= table.size * 3)
            resize(&table, MAX(table.size * 2, SMALLEST_HEAP_SIZE));
        place(&table, i);
    }
    put_in_slot_order(&table, records, count, sizeof *records);
    arena_free(&arena);
}

void order_as_string_set(BytesArray *names)
{
    enum { FIRST_SIZE = 16 };
    if (names->count == 0)
        return;
    Arena arena = {0};
    uint32_t *hashes = ARENA_ARRAY(&arena, uint32_t, names->count), count = 0;
    Table table = {.hashes = hashes, .arena = &arena};
    resize(&table, FIRST_SIZE);
    IntMap seen = {0};
    ARRAY_EACH (name, names) {
        uint64_t hash = hash_bytes(*name);
        if (!int_set_add(&arena, &seen, hash))
            continue;
        names->items[count] = *name;
        hashes[count] = (uint32_t)hash;
        place(&table, count++);
        if ((size_t)count * 4 > table.size * 3)
            resize(&table, table.size * 2);
    }
    names->count = count;
    put_in_slot_order(&table, names->items, count, sizeof(Bytes));
    arena_free(&arena);
}
