#include "pgo/sample/build.h"

#include "support/sort.h"

void *sample_array_grow(Arena *arena, const void *items, uint32_t *capacity, size_t total, size_t item_size)
{
    size_t grown = MAX(total, (size_t)*capacity * 2);
    if (grown > UINT32_MAX)
        out_of_memory();
    void *larger = arena_alloc(arena, grown * item_size);
    if (*capacity)
        memcpy(larger, items, *capacity * item_size);
    *capacity = (uint32_t)grown;
    return larger;
}

FunctionSamples *samples_append_inlinee(Arena *arena, FunctionSamples *samples, SampleLocation location,
                                        const SampleName *callee)
{
    SampleInlinees *inlinees = &samples->inlinees;
    SAMPLE_RESERVE(arena, inlinees->items, inlinees->capacity, inlinees->count + 1);
    inlinees->items[inlinees->count] = (SampleInlinee){location, samples_create(arena, callee)};
    return inlinees->items[inlinees->count++].callee;
}

static bool target_precedes(const SampleTarget *a, const SampleTarget *b)
{
    return sample_name_compare(a->name, b->name) < 0;
}

static bool record_precedes(const SampleRecord *a, const SampleRecord *b)
{
    return a->location < b->location;
}

bool sample_inlinee_precedes(const SampleInlinee *a, const SampleInlinee *b)
{
    if (a->location != b->location)
        return a->location < b->location;
    return sample_name_compare(a->callee->name, b->callee->name) < 0;
}

DEFINE_STABLE_SORT(sort_targets, SampleTarget, target_precedes)
DEFINE_STABLE_SORT(sort_records, SampleRecord, record_precedes)
DEFINE_STABLE_SORT(sort_inlinees, SampleInlinee, sample_inlinee_precedes)

void sample_inlinees_sort(SampleInlinees *inlinees)
{
    sort_inlinees(inlinees->items, inlinees->count);
}

bool sample_record_settle(SampleRecord *record)
{
    if (record->target_count < 2)
        return true;
    sort_targets(record->targets, record->target_count);
    bool exact = true;
    SampleTarget *last = record->targets;
    for (uint32_t i = 1; i < record->target_count; i++) {
        if (record->targets[i].name == last->name)
            exact &= sample_count_add(&last->count, record->targets[i].count, 1);
        else
            *++last = record->targets[i];
    }
    record->target_count = (uint32_t)(last - record->targets) + 1;
    return exact;
}

bool sample_records_settle(Arena *arena, SampleRecords *records)
{
    if (!records->count)
        return true;
    sort_records(records->items, records->count);
    bool exact = true;
    SampleRecord *last = records->items;
    for (uint32_t i = 1; i < records->count; i++) {
        const SampleRecord *record = &records->items[i];
        if (record->location != last->location) {
            exact &= sample_record_settle(last);
            *++last = *record;
            continue;
        }
        exact &= sample_count_add(&last->count, record->count, 1);
        for (uint32_t t = 0; t < record->target_count; t++)
            sample_record_append_target(arena, last, record->targets[t].name, record->targets[t].count);
    }
    records->count = (uint32_t)(last - records->items) + 1;
    return sample_record_settle(last) && exact;
}

static void append_records(Arena *arena, SampleRecords *into, const SampleRecords *from)
{
    for (uint32_t i = 0; i < from->count; i++)
        *sample_records_append(arena, into, 0, 0) = from->items[i];
}

/* A second mention of an inlinee continues the first. */
static bool absorb(Arena *arena, FunctionSamples *into, const FunctionSamples *from)
{
    append_records(arena, &into->body, &from->body);
    append_records(arena, &into->vtables, &from->vtables);
    SampleInlinees *inlinees = &into->inlinees;
    SAMPLE_RESERVE(arena, inlinees->items, inlinees->capacity, inlinees->count + from->inlinees.count);
    for (uint32_t i = 0; i < from->inlinees.count; i++)
        inlinees->items[inlinees->count++] = from->inlinees.items[i];
    if (from->checksum)
        into->checksum = from->checksum;
    if (from->attributes)
        into->attributes = from->attributes;
    return sample_count_add(&into->total, from->total, 1);
}

bool samples_settle(Arena *arena, FunctionSamples *samples)
{
    bool exact = sample_records_settle(arena, &samples->body);
    exact &= sample_records_settle(arena, &samples->vtables);
    SampleInlinees *inlinees = &samples->inlinees;
    sample_inlinees_sort(inlinees);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < inlinees->count; i++) {
        SampleInlinee inlinee = inlinees->items[i];
        if (kept && !sample_inlinee_precedes(&inlinees->items[kept - 1], &inlinee))
            exact &= absorb(arena, inlinees->items[kept - 1].callee, inlinee.callee);
        else
            inlinees->items[kept++] = inlinee;
    }
    inlinees->count = kept;
    for (uint32_t i = 0; i < kept; i++)
        exact &= samples_settle(arena, inlinees->items[i].callee);
    return exact;
}
