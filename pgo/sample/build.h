/* For readers and merges: append in any order, then restore the order once. Inserting would be quadratic. */
#pragma once

#include "pgo/sample/samples.h"

#define SAMPLE_RESERVE(arena, items, capacity, total)                                                                \
    ((total) > (capacity)                                                                                            \
         ? (void)((items) = (__typeof__(items))sample_array_grow(arena, items, &(capacity), total, sizeof *(items))) \
         : (void)0)

void *sample_array_grow(Arena *arena, const void *items, uint32_t *capacity, size_t total, size_t item_size);

static inline SampleRecord *sample_records_append(Arena *arena, SampleRecords *records, SampleLocation location,
                                                  uint64_t count)
{
    SAMPLE_RESERVE(arena, records->items, records->capacity, records->count + 1);
    SampleRecord record = {location, count, NULL, 0, 0};
    records->items[records->count] = record;
    return &records->items[records->count++];
}

static inline void sample_record_append_target(Arena *arena, SampleRecord *record, const SampleName *name,
                                               uint64_t count)
{
    SAMPLE_RESERVE(arena, record->targets, record->target_capacity, record->target_count + 1);
    SampleTarget target = {name, count};
    record->targets[record->target_count++] = target;
}

FunctionSamples *samples_append_inlinee(Arena *arena, FunctionSamples *samples, SampleLocation location,
                                        const SampleName *callee);

/* These sort, and add up what occurs twice. They return false if a count saturated. */
bool sample_record_settle(SampleRecord *record);
bool sample_records_settle(Arena *arena, SampleRecords *records);
/* Settles everything in the function and in its inlinees. */
bool samples_settle(Arena *arena, FunctionSamples *samples);

bool sample_inlinee_precedes(const SampleInlinee *a, const SampleInlinee *b);
/* Only sorts. */
void sample_inlinees_sort(SampleInlinees *inlinees);

/* `*sum += count * weight`. False if that saturated. */
static inline bool sample_count_add(uint64_t *sum, uint64_t count, uint64_t weight)
{
    if (!__builtin_mul_overflow(count, weight, &count) && !__builtin_add_overflow(*sum, count, sum))
        return true;
    *sum = UINT64_MAX;
    return false;
}
