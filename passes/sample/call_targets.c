/* The value profiles of indirect calls, which also remember what was promoted. */
#include "passes/sample/annotation.h"
#include "support/saturate.h"
#include "support/sort.h"

static bool ranks_higher(const ValueCount *a, const ValueCount *b)
{
    return a->count != b->count ? a->count > b->count : a->value > b->value;
}

DEFINE_STABLE_SORT(rank_targets, ValueCount, ranks_higher)

static ValueCount *find_target(ValueCount *values, uint32_t count, uint64_t target)
{
    for (uint32_t i = 0; i < count; i++)
        if (values[i].value == target)
            return &values[i];
    return NULL;
}

static void store(IrInst *call, ValueProfile profile, uint32_t limit)
{
    rank_targets(profile.values, profile.count);
    value_profile_set(call, VALUE_CALL_TARGET, profile, limit);
}

bool call_targets_forbid(const IrInst *call, uint64_t target, uint32_t limit, Arena *scratch)
{
    ValueProfile old = value_profile_get(call, VALUE_CALL_TARGET, limit, true, scratch);
    uint32_t promoted = 0;
    for (uint32_t i = 0; i < old.count; i++) {
        if (old.values[i].count == COUNT_ALREADY_PROMOTED && old.values[i].value == target)
            return true;
        promoted += old.values[i].count == COUNT_ALREADY_PROMOTED;
    }
    return promoted >= limit;
}

void call_targets_mark_promoted(IrInst *call, uint64_t target, uint32_t limit, Arena *scratch)
{
    ValueProfile old = value_profile_get(call, VALUE_CALL_TARGET, limit, true, scratch);
    ValueProfile marked = {ARENA_ARRAY(scratch, ValueCount, old.count + 1), 0, old.count ? old.total : 0};
    marked.values[marked.count++] = (ValueCount){target, COUNT_ALREADY_PROMOTED};
    for (uint32_t i = 0; i < old.count; i++) {
        if (old.values[i].value == target)
            marked.total = saturating_sub(marked.total, old.values[i].count);
        else
            marked.values[marked.count++] = old.values[i];
    }
    store(call, marked, limit);
}

void call_targets_set(IrInst *call, ValueProfile targets, uint32_t limit, Arena *scratch)
{
    if (!limit)
        return;
    ValueProfile old = value_profile_get(call, VALUE_CALL_TARGET, limit, true, scratch);
    ValueProfile joined = {ARENA_ARRAY(scratch, ValueCount, old.count + targets.count), 0, targets.total};
    for (uint32_t i = 0; i < old.count; i++)
        if (old.values[i].count == COUNT_ALREADY_PROMOTED)
            joined.values[joined.count++] = old.values[i];
    uint32_t promoted = joined.count;
    for (uint32_t i = 0; i < targets.count; i++) {
        if (find_target(joined.values, promoted, targets.values[i].value))
            joined.total = saturating_sub(joined.total, targets.values[i].count);
        else
            joined.values[joined.count++] = targets.values[i];
    }
    store(call, joined, limit);
}
