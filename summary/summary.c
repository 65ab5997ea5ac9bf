#include "summary/summary.h"

#include "support/saturate.h"
#include "support/sort.h"

const uint32_t default_cutoffs[DEFAULT_CUTOFF_COUNT] = {
    10000,  100000, 200000, 300000, 400000, 500000, 600000, 700000,
    800000, 900000, 950000, 990000, 999000, 999900, 999990, 999999,
};

const SummaryEntry *summary_entry_at(const Summary *summary, uint64_t cutoff)
{
    for (size_t i = 0; i < summary->entry_count; i++)
        if (summary->entries[i].cutoff >= cutoff)
            return &summary->entries[i];
    return NULL;
}

/* Small and large counts alternate at random, so the loop does not branch on that. */
static inline void add_to_histogram(SummaryBuilder *builder, const uint64_t *counts, size_t count)
{
    ARRAY_RESERVE(NULL, &builder->large, builder->large.count + count);
    uint64_t *next_large = builder->large.items + builder->large.count;
    for (size_t i = 0; i < count; i++) {
        uint64_t value = *next_large = counts[i];
        next_large += value >= SUMMARY_SMALL_COUNTS;
        builder->small[value % SUMMARY_SMALL_COUNTS] += value < SUMMARY_SMALL_COUNTS;
    }
    builder->large.count = (size_t)(next_large - builder->large.items);
}

/* Returns the largest count but the first. */
static inline uint64_t add_counts(SummaryBuilder *builder, const uint64_t *counts, size_t count)
{
    uint64_t sum = counts[0], largest = 0;
    for (size_t i = 1; i < count; i++) {
        sum += counts[i];
        largest = MAX(largest, counts[i]);
    }
    if (!builder->only_totals && (largest || counts[0]))
        add_to_histogram(builder, counts, count);
    else
        builder->small[0] += count;
    Summary *totals = &builder->totals;
    /* Wraps as LLVM's does: the sum is stored in files that must equal LLVM's. */
    totals->total_count += sum;
    totals->max_count = MAX(totals->max_count, MAX(largest, counts[0]));
    totals->num_counts += (uint32_t)count;
    return largest;
}

void summary_add_count(SummaryBuilder *builder, uint64_t count)
{
    add_counts(builder, &count, 1);
}

void summary_add_function(SummaryBuilder *builder, uint64_t head_count)
{
    builder->totals.num_functions++;
    builder->totals.max_function_count = MAX(builder->totals.max_function_count, head_count);
}

void summary_add_counters(SummaryBuilder *builder, const uint64_t *counters, size_t count)
{
    if (count == 0)
        return;
    summary_add_function(builder, counters[0]);
    uint64_t largest_internal = add_counts(builder, counters, count);
    builder->totals.max_internal_count = MAX(builder->totals.max_internal_count, largest_internal);
}

/* A large profile has millions of counts with few significant bits, which suits a radix sort. */
static void sort_counts(U64Array *counts, uint64_t largest)
{
    enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };
    if (counts->count < DIGITS) {
        sort_u64(counts->items, counts->count);
        return;
    }
    uint64_t *from = counts->items, *to = checked_malloc(counts->count * sizeof *to);
    for (unsigned shift = 0; shift < 64 && largest >> shift; shift += DIGIT_BITS) {
        size_t starts[DIGITS + 1] = {0};
        for (size_t i = 0; i < counts->count; i++)
            starts[(from[i] >> shift) % DIGITS + 1]++;
        for (size_t digit = 1; digit < DIGITS; digit++)
            starts[digit] += starts[digit - 1];
        for (size_t i = 0; i < counts->count; i++)
            to[starts[(from[i] >> shift) % DIGITS]++] = from[i];
        uint64_t *sorted = to;
        to = from;
        from = sorted;
    }
    free(to);
    *counts = (U64Array){from, counts->count, counts->count};
}

/* Walks the histogram from the largest count down. */
typedef struct {
    const SummaryBuilder *builder;
    size_t large_left, small_left;
    uint64_t count, sum, seen;
} Descent;

/* Takes in all occurrences of the next distinct count. */
static bool descend(Descent *d)
{
    const uint64_t *large = d->builder->large.items;
    uint64_t times = 0;
    if (d->large_left) {
        d->count = large[d->large_left - 1];
        for (; d->large_left && large[d->large_left - 1] == d->count; d->large_left--)
            times++;
    }
    while (times == 0 && d->small_left) {
        times = d->builder->small[--d->small_left];
        d->count = times ? d->small_left : d->count;
    }
    d->sum += d->count * times;
    d->seen += times;
    return times != 0;
}

Summary summary_finish(SummaryBuilder *builder, SummaryKind kind, const uint32_t *cutoffs, size_t cutoff_count,
                       Arena *arena)
{
    uint32_t *ascending = ARENA_COPY(arena, uint32_t, cutoffs, cutoff_count);
    sort_u32(ascending, cutoff_count);
    if (cutoff_count)
        sort_counts(&builder->large, builder->totals.max_count);

    Summary summary = builder->totals;
    SummaryEntry *entries = ARENA_ARRAY(arena, SummaryEntry, cutoff_count);
    Descent descent = {builder, builder->large.count, SUMMARY_SMALL_COUNTS};
    for (size_t i = 0; i < cutoff_count; i++) {
        uint64_t wanted = saturating_mul_div(summary.total_count, ascending[i], CUTOFF_SCALE);
        while (descent.sum < wanted && descend(&descent)) {
        }
        entries[i] = (SummaryEntry){ascending[i], descent.count, descent.seen};
    }
    summary.kind = kind;
    summary.entries = entries;
    summary.entry_count = cutoff_count;
    free(builder->large.items);
    builder->large = (U64Array){0};
    return summary;
}
