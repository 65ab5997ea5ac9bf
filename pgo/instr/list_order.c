#include "pgo/instr/list_order.h"

#include "support/llvm_order/table_order.h"
#include "support/map.h"

void order_as_integer_map(const InstrRecord *records, uint32_t *positions, size_t count, const Release *release)
{
    Arena arena = {0};
    uint32_t *hashes = ARENA_ARRAY(&arena, uint32_t, count);
    for (size_t i = 0; i < count; i++)
        hashes[i] = table_hash_u64(records[positions[i]].hash, release);
    const uint32_t *order = table_order(hashes, count, TABLE_SMALL, &arena);
    const uint32_t *arrivals = ARENA_COPY(&arena, uint32_t, positions, count);
    for (size_t i = 0; i < count; i++)
        positions[i] = arrivals[order[i]];
    arena_free(&arena);
}

void order_as_string_set(BytesArray *names)
{
    if (names->count == 0)
        return;
    Arena arena = {0};
    Bytes *distinct = ARENA_ARRAY(&arena, Bytes, names->count);
    uint32_t *hashes = ARENA_ARRAY(&arena, uint32_t, names->count);
    size_t count = 0;
    IntMap seen = {0};
    ARRAY_EACH (name, names) {
        uint64_t hash = hash_bytes(*name);
        if (int_set_add(&arena, &seen, hash)) {
            distinct[count] = *name;
            hashes[count++] = (uint32_t)hash;
        }
    }
    const uint32_t *order = table_order(hashes, count, TABLE_OF_STRINGS, &arena);
    for (size_t i = 0; i < count; i++)
        names->items[i] = distinct[order[i]];
    names->count = count;
    arena_free(&arena);
}
