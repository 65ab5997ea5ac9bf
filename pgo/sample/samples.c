#include "pgo/sample/samples.h"

#include "pgo/sample/build.h"
#include "support/saturate.h"
#include "support/search.h"
#include "support/sort.h"

void sample_location_print(SampleLocation location, Buffer *out)
{
    buffer_decimal(out, sample_location_line(location));
    if (sample_location_discriminator(location)) {
        buffer_char(out, '.');
        buffer_decimal(out, sample_location_discriminator(location));
    }
}

uint64_t sample_call_site_hash(const SampleName *callee, SampleLocation location)
{
    uint64_t discriminator_first = location << 32 | location >> 32;
    return sample_name_guid(callee) + discriminator_first * 33;
}

FunctionSamples *samples_create(Arena *arena, const SampleName *name)
{
    FunctionSamples *samples = ARENA_NEW(arena, FunctionSamples);
    samples->name = name;
    return samples;
}

/* Each of these finds the first item that does not precede the key. */

static uint32_t record_position(const SampleRecords *records, SampleLocation location)
{
    LOWER_BOUND(at, records->count, records->items[at].location < location);
    return (uint32_t)at;
}

static uint32_t target_position(const SampleRecord *record, const SampleName *name)
{
    LOWER_BOUND(at, record->target_count, sample_name_compare(record->targets[at].name, name) < 0);
    return (uint32_t)at;
}

/* A NULL `callee` precedes every name. */
static bool inlinee_precedes(const SampleInlinee *item, SampleLocation location, const SampleName *callee)
{
    return item->location < location ||
           (item->location == location && callee && sample_name_compare(item->callee->name, callee) < 0);
}

static uint32_t inlinee_position(const SampleInlinees *inlinees, SampleLocation location, const SampleName *callee)
{
    LOWER_BOUND(at, inlinees->count, inlinee_precedes(&inlinees->items[at], location, callee));
    return (uint32_t)at;
}

SampleRecord *sample_records_find(const SampleRecords *records, SampleLocation location)
{
    uint32_t at = record_position(records, location);
    return at < records->count && records->items[at].location == location ? &records->items[at] : NULL;
}

SampleTarget *sample_record_find_target(const SampleRecord *record, const SampleName *name)
{
    uint32_t at = target_position(record, name);
    return at < record->target_count && record->targets[at].name == name ? &record->targets[at] : NULL;
}

const SampleInlinee *samples_find_inlinees(const FunctionSamples *samples, SampleLocation location, uint32_t *count)
{
    const SampleInlinees *inlinees = &samples->inlinees;
    uint32_t first = inlinee_position(inlinees, location, NULL), end = first;
    while (end < inlinees->count && inlinees->items[end].location == location)
        end++;
    *count = end - first;
    return *count ? &inlinees->items[first] : NULL;
}

FunctionSamples *samples_find_inlinee(const FunctionSamples *samples, SampleLocation location, const SampleName *callee)
{
    uint32_t at = inlinee_position(&samples->inlinees, location, callee);
    if (at == samples->inlinees.count)
        return NULL;
    const SampleInlinee *found = &samples->inlinees.items[at];
    return found->location == location && found->callee->name == callee ? found->callee : NULL;
}

FunctionSamples *samples_hottest_inlinee(const FunctionSamples *samples, SampleLocation location)
{
    uint32_t count;
    const SampleInlinee *inlinees = samples_find_inlinees(samples, location, &count);
    FunctionSamples *hottest = NULL;
    for (uint32_t i = 0; i < count; i++)
        if (!hottest || inlinees[i].callee->total >= hottest->total)
            hottest = inlinees[i].callee;
    return hottest;
}

static bool is_hotter(const SampleTarget *a, const SampleTarget *b)
{
    return a->count > b->count;
}

DEFINE_STABLE_SORT(sort_hottest_first, SampleTarget, is_hotter)

void sample_record_rank_targets(const SampleRecord *record, SampleTarget *out)
{
    for (uint32_t i = 0; i < record->target_count; i++)
        out[i] = record->targets[i];
    sort_hottest_first(out, record->target_count);
}

uint64_t samples_entry_estimate(const FunctionSamples *samples, bool context_sensitive)
{
    if (context_sensitive && samples->head)
        return samples->head;
    const SampleInlinees *inlinees = &samples->inlinees;
    uint64_t count = 0;
    if (samples->body.count && (!inlinees->count || samples->body.items[0].location < inlinees->items[0].location)) {
        count = samples->body.items[0].count;
    } else {
        /* An indirect call may have become several inlined ones. */
        for (uint32_t i = 0; i < inlinees->count && inlinees->items[i].location == inlinees->items[0].location; i++)
            count = saturating_add(count, samples_entry_estimate(inlinees->items[i].callee, context_sensitive));
    }
    return count ? count : samples->total > 0;
}

uint64_t samples_max_count(const FunctionSamples *samples, bool with_inlinees)
{
    uint64_t largest = 0;
    for (uint32_t i = 0; i < samples->body.count; i++)
        largest = MAX(largest, samples->body.items[i].count);
    for (uint32_t i = 0; with_inlinees && i < samples->inlinees.count; i++) {
        uint64_t inside = samples_max_count(samples->inlinees.items[i].callee, true);
        largest = MAX(largest, inside);
    }
    return largest;
}

void samples_print_context(const FunctionSamples *samples, Buffer *out)
{
    for (uint32_t i = 0; i + 1 < samples->frame_count; i++) {
        sample_name_print(samples->frames[i].name, out);
        buffer_char(out, ':');
        sample_location_print(samples->frames[i].location, out);
        BUFFER_LITERAL(out, " @ ");
    }
    sample_name_print(samples->name, out);
}

int samples_compare_contexts(const FunctionSamples *a, const FunctionSamples *b)
{
    if (!a->frame_count && !b->frame_count)
        return sample_name_compare(a->name, b->name);
    for (uint32_t i = 0; i < MIN(a->frame_count, b->frame_count); i++) {
        const SampleFrame *left = &a->frames[i], *right = &b->frames[i];
        if (left->name != right->name)
            return sample_name_compare(left->name, right->name);
        if (left->location != right->location)
            return left->location < right->location ? -1 : 1;
    }
    return (a->frame_count > b->frame_count) - (a->frame_count < b->frame_count);
}

/* Moves the last of `count` items to index `at`. */
#define MOVE_LAST_TO(items, count, at)                                                     \
    do {                                                                                   \
        __typeof__(*(items)) last_ = (items)[(count) - 1];                                 \
        memmove((items) + (at) + 1, (items) + (at), ((count) - 1 - (at)) * sizeof(last_)); \
        (items)[at] = last_;                                                               \
    } while (0)

SampleTarget *sample_record_target(Arena *arena, SampleRecord *record, const SampleName *name)
{
    uint32_t at = target_position(record, name);
    if (at == record->target_count || record->targets[at].name != name) {
        sample_record_append_target(arena, record, name, 0);
        MOVE_LAST_TO(record->targets, record->target_count, at);
    }
    return &record->targets[at];
}

FunctionSamples *samples_inlinee_at(Arena *arena, FunctionSamples *samples, SampleLocation location,
                                    const SampleName *callee)
{
    FunctionSamples *found = samples_find_inlinee(samples, location, callee);
    if (!found) {
        uint32_t at = inlinee_position(&samples->inlinees, location, callee);
        found = samples_append_inlinee(arena, samples, location, callee);
        MOVE_LAST_TO(samples->inlinees.items, samples->inlinees.count, at);
    }
    return found;
}

uint64_t samples_remove_call(FunctionSamples *samples, SampleLocation location, const SampleName *callee)
{
    SampleRecord *record = sample_records_find(&samples->body, location);
    if (!record)
        return 0;
    uint64_t removed = 0;
    SampleTarget *target = sample_record_find_target(record, callee);
    if (target) {
        removed = MIN(target->count, record->count);
        memmove(target, target + 1, (size_t)(record->targets + --record->target_count - target) * sizeof *target);
    }
    record->count -= removed;
    if (!record->count)
        memmove(record, record + 1, (size_t)(samples->body.items + --samples->body.count - record) * sizeof *record);
    return removed;
}
