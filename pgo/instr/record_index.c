#include "pgo/instr/record_index.h"

#include "support/memory.h"

#include <assert.h>

RecordIndex record_index_create(size_t capacity, bool by_name, Arena *arena)
{
    size_t count = 16;
    while (count / 2 <= capacity)
        count *= 2;
    if (count - 1 > UINT32_MAX)
        out_of_memory();
    size_t size = count * sizeof(uint32_t);
    return (RecordIndex){memset(arena ? arena_alloc(arena, size) : checked_malloc(size), 0, size),
                         (uint32_t)(count - 1), by_name};
}

void record_index_add_all(const RecordIndex *index, const InstrRecordArray *records, uint32_t *firsts)
{
    assert(records->count <= record_index_capacity(index));
    const RecordIndex own = *index; /* a copy, which the stores cannot alias */
    for (size_t i = 0; i < records->count; i++) {
        record_index_prefetch(&own, record_ahead(records, &records->items[i]));
        uint32_t first = record_index_add(&own, records->items, &records->items[i], i);
        if (firsts)
            firsts[i] = first;
    }
}
