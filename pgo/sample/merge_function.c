/* Adds one function's samples to another's. What is missing is appended and sorted into place afterwards. */
#include "pgo/sample/build.h"

static bool merge_record(Arena *arena, SampleRecord *into, const SampleRecord *from, uint64_t weight)
{
    /* Inserting a few moves a long list quickly; sorting would compare every name in it. */
    enum { MOST_TO_INSERT = 64 };
    bool exact = sample_count_add(&into->count, from->count, weight);
    bool in_bulk = from->target_count > MOST_TO_INSERT;
    SAMPLE_RESERVE(arena, into->targets, into->target_capacity, from->target_count);
    for (uint32_t i = 0; i < from->target_count; i++) {
        const SampleTarget *source = &from->targets[i];
        SampleTarget *target;
        if (i < into->target_count && into->targets[i].name == source->name) {
            target = &into->targets[i];
        } else if (in_bulk) {
            sample_record_append_target(arena, into, source->name, 0);
            target = &into->targets[into->target_count - 1];
        } else {
            target = sample_record_target(arena, into, source->name);
        }
        exact &= sample_count_add(&target->count, source->count, weight);
    }
    return (!in_bulk || sample_record_settle(into)) && exact;
}

bool sample_records_merge(Arena *arena, SampleRecords *into, const SampleRecords *from, uint64_t weight)
{
    bool exact = true;
    uint32_t known = into->count;
    SAMPLE_RESERVE(arena, into->items, into->capacity, from->count);
    for (uint32_t i = 0; i < from->count; i++) {
        const SampleRecord *source = &from->items[i];
        SampleRecords sorted = {.items = into->items, .count = known};
        SampleRecord *record = i < known && into->items[i].location == source->location
                                   ? &into->items[i]
                                   : sample_records_find(&sorted, source->location);
        if (!record)
            record = sample_records_append(arena, into, source->location, 0);
        exact &= merge_record(arena, record, source, weight);
    }
    if (known && into->count > known)
        sample_records_settle(arena, into);
    return exact;
}

static FunctionSamples *find_counterpart(const FunctionSamples *into, uint32_t likely, const SampleInlinee *source)
{
    if (likely < into->inlinees.count) {
        const SampleInlinee *item = &into->inlinees.items[likely];
        if (item->location == source->location && item->callee->name == source->callee->name)
            return item->callee;
    }
    return samples_find_inlinee(into, source->location, source->callee->name);
}

static void add_missing_inlinees(Arena *arena, FunctionSamples *into, const FunctionSamples *from)
{
    uint32_t known = into->inlinees.count;
    SAMPLE_RESERVE(arena, into->inlinees.items, into->inlinees.capacity, from->inlinees.count);
    for (uint32_t i = 0; i < from->inlinees.count; i++) {
        const SampleInlinee *source = &from->inlinees.items[i];
        uint32_t appended = into->inlinees.count;
        into->inlinees.count = known;
        bool found = find_counterpart(into, i, source);
        into->inlinees.count = appended;
        if (found)
            continue;
        FunctionSamples *added = samples_append_inlinee(arena, into, source->location, source->callee->name);
        added->attributes = source->callee->attributes;
        added->state = source->callee->state;
    }
    if (known && into->inlinees.count > known)
        sample_inlinees_sort(&into->inlinees);
}

static SampleMergeResult merge_inlinees(Arena *arena, FunctionSamples *into, const FunctionSamples *from,
                                        uint64_t weight)
{
    SampleMergeResult first_problem = SAMPLE_MERGED;
    add_missing_inlinees(arena, into, from);
    for (uint32_t i = 0; i < from->inlinees.count; i++) {
        SampleInlinee source = from->inlinees.items[i];
        FunctionSamples *target = find_counterpart(into, i, &source);
        /* When `from` is an inlinee of `into`, it gains inlinees on the way. */
        if (!target)
            target = samples_inlinee_at(arena, into, source.location, source.callee->name);
        SampleMergeResult result = samples_merge(arena, target, source.callee, weight);
        if (first_problem == SAMPLE_MERGED)
            first_problem = result;
        while (from->inlinees.items[i].callee != source.callee)
            i++;
    }
    return first_problem;
}

SampleMergeResult samples_merge(Arena *arena, FunctionSamples *into, const FunctionSamples *from, uint64_t weight)
{
    if (into->checksum && into->checksum != from->checksum)
        return SAMPLE_MERGE_OTHER_CHECKSUM;
    into->checksum = from->checksum;
    bool exact = sample_count_add(&into->total, from->total, weight);
    exact &= sample_count_add(&into->head, from->head, weight);
    exact &= sample_records_merge(arena, &into->body, &from->body, weight);
    if (from->vtables.count)
        exact &= sample_records_merge(arena, &into->vtables, &from->vtables, weight);
    SampleMergeResult inside = from->inlinees.count ? merge_inlinees(arena, into, from, weight) : SAMPLE_MERGED;
    return exact ? inside : SAMPLE_MERGE_SATURATED;
}
