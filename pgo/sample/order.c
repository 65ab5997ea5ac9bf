#include "pgo/sample/order.h"

#include "support/hash_city.h"

typedef struct {
    uint64_t key;
    FunctionSamples *samples;
} Node;

static uint64_t table_key(const FunctionSamples *samples, Buffer *scratch)
{
    if (!samples->frame_count)
        return sample_name_guid(samples->name);
    scratch->size = 0;
    for (uint32_t i = 0; i < samples->frame_count; i++)
        buffer_le64(scratch, sample_call_site_hash(samples->frames[i].name, samples->frames[i].location));
    return hash_city(buffer_view(scratch));
}

/* libstdc++ puts a node at the front of its bucket, and a new bucket at the front of all. It grows by inserting every
 * node again in that way. */
static void insert_all(Node *nodes, size_t count, size_t bucket_count, Arena *arena)
{
    ArenaMark mark = arena_mark(arena);
    const Node *arrivals = ARENA_COPY(arena, Node, nodes, count);
    uint32_t *size = ARENA_ZEROED(arena, uint32_t, bucket_count), *end = ARENA_ARRAY(arena, uint32_t, bucket_count);
    for (size_t i = 0; i < count; i++)
        size[arrivals[i].key % bucket_count]++;
    uint32_t unplaced = (uint32_t)count;
    for (size_t i = 0; i < count; i++) {
        size_t bucket = arrivals[i].key % bucket_count;
        if (size[bucket]) {
            end[bucket] = unplaced;
            unplaced -= size[bucket];
            size[bucket] = 0;
        }
        nodes[--end[bucket]] = arrivals[i];
    }
    arena_rewind(arena, mark);
}

void sample_profile_order_as_llvm(SampleProfile *profile)
{
    static const uint32_t bucket_counts[] = {13,      29,      59,      127,      257,      541,     1109,   2357,
                                             5087,    10273,   20753,   42043,    85229,    172933,  351061, 712697,
                                             1447153, 2938679, 5967347, 12117689, 24607243, 49969847};
    size_t count = profile->functions.count;
    Arena arena = {0};
    Buffer scratch = {0};
    Node *nodes = ARENA_ARRAY(&arena, Node, count);
    for (size_t i = 0; i < count; i++)
        nodes[i] = (Node){table_key(profile->functions.items[i], &scratch), profile->functions.items[i]};
    for (size_t step = 0, placed = 0; step < COUNT_OF(bucket_counts) && placed < count; step++) {
        placed = MIN(count, (size_t)bucket_counts[step]);
        insert_all(nodes, placed, bucket_counts[step], &arena);
    }
    for (size_t i = 0; i < count; i++)
        profile->functions.items[i] = nodes[i].samples;
    buffer_free(&scratch);
    arena_free(&arena);
}
