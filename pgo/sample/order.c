#include "pgo/sample/order.h"

#include "support/llvm_order/hash_city.h"
#include "support/llvm_order/unordered_map.h"

static uint64_t table_key(const FunctionSamples *samples, Buffer *scratch)
{
    if (!samples->frame_count)
        return sample_name_guid(samples->name);
    scratch->size = 0;
    for (uint32_t i = 0; i < samples->frame_count; i++)
        buffer_le64(scratch, sample_call_site_hash(samples->frames[i].name, samples->frames[i].location));
    return hash_city(buffer_view(scratch));
}

void sample_profile_order_as_llvm(SampleProfile *profile)
{
    size_t count = profile->functions.count;
    Arena arena = {0};
    Buffer scratch = {0};
    FunctionSamples **arrivals = ARENA_COPY(&arena, FunctionSamples *, profile->functions.items, count);
    uint64_t *keys = ARENA_ARRAY(&arena, uint64_t, count);
    for (size_t i = 0; i < count; i++)
        keys[i] = table_key(arrivals[i], &scratch);
    const uint32_t *order = unordered_map_order(keys, count, &arena);
    for (size_t i = 0; i < count; i++)
        profile->functions.items[i] = arrivals[order[i]];
    buffer_free(&scratch);
    arena_free(&arena);
}
