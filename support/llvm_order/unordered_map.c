#include "support/llvm_order/unordered_map.h"

/* libstdc++ puts a node at the front of its bucket, and a new bucket at the front of all. It grows by inserting every
 * node again in that way. */
static void insert_all(const uint64_t *hashes, uint32_t *nodes, size_t count, size_t bucket_count, Arena *arena)
{
    ArenaMark mark = arena_mark(arena);
    const uint32_t *arrivals = ARENA_COPY(arena, uint32_t, nodes, count);
    uint32_t *size = ARENA_ZEROED(arena, uint32_t, bucket_count), *end = ARENA_ARRAY(arena, uint32_t, bucket_count);
    for (size_t i = 0; i < count; i++)
        size[hashes[arrivals[i]] % bucket_count]++;
    uint32_t unplaced = (uint32_t)count;
    for (size_t i = 0; i < count; i++) {
        size_t bucket = hashes[arrivals[i]] % bucket_count;
        if (size[bucket]) {
            end[bucket] = unplaced;
            unplaced -= size[bucket];
            size[bucket] = 0;
        }
        nodes[--end[bucket]] = arrivals[i];
    }
    arena_rewind(arena, mark);
}

uint32_t *unordered_map_order(const uint64_t *hashes, size_t count, Arena *arena)
{
    static const uint32_t bucket_counts[] = {13,      29,      59,      127,      257,      541,     1109,   2357,
                                             5087,    10273,   20753,   42043,    85229,    172933,  351061, 712697,
                                             1447153, 2938679, 5967347, 12117689, 24607243, 49969847};
    uint32_t *nodes = ARENA_ARRAY(arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        nodes[i] = i;
    for (size_t step = 0, placed = 0; step < COUNT_OF(bucket_counts) && placed < count; step++) {
        placed = MIN(count, (size_t)bucket_counts[step]);
        insert_all(hashes, nodes, placed, bucket_counts[step], arena);
    }
    return nodes;
}
