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
static inline void add_to_histogram(SummaryBuilder *builder, const UnalignedU64 *counts, size_t count)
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
static inline uint64_t add_counts(SummaryBuilder *builder, const UnalignedU64 *counts, size_t count)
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

void summary_add_counters(SummaryBuilder *builder, const UnalignedU64 *counters, size_t count)
{
    if (count == 0)
        return;
    summary_add_function(builder, counters[0]);
    uint64_t largest_internal = add_counts(builder, counters, count);
    builder->totals.max_internal_count = MAX(builder->totals.max_internal_count, largest_internal);
}

/* A large profile has millions of counts, and only the order of those near a cutoff matters. So they are put into
 * classes by their leading bits, and a class is sorted only if a cutoff falls into it. */
enum { CLASS_BITS = 5, CLASS_COUNT = 64 << CLASS_BITS, FEWEST_CLASSIFIED = 512 };

typedef struct {
    size_t first; /* among the counts; the next class has larger ones */
    uint64_t sum; /* saturated */
} CountClass;

static inline size_t class_of(uint64_t large_count)
{
    unsigned zeros = (unsigned)__builtin_clzll(large_count);
    return (63 - zeros) << CLASS_BITS | (large_count << zeros << 1) >> (64 - CLASS_BITS);
}

/* Orders the counts by class. */
static CountClass *classify(U64Array *counts)
{
    CountClass *classes = checked_calloc(CLASS_COUNT, sizeof *classes);
    ARRAY_EACH (count, counts) {
        CountClass *class = &classes[class_of(*count)];
        class->first++;
        class->sum = saturating_add(class->sum, *count);
    }
    for (size_t i = 1; i < CLASS_COUNT; i++)
        classes[i].first += classes[i - 1].first;
    uint64_t *ordered = checked_malloc(counts->count * sizeof *ordered);
    ARRAY_EACH (count, counts)
        ordered[--classes[class_of(*count)].first] = *count;
    free(counts->items);
    *counts = (U64Array){ordered, counts->count, counts->count};
    return classes;
}

/* Walks the histogram from the largest count down. */
typedef struct {
    const SummaryBuilder *builder;
    CountClass *classes; /* NULL if the counts are few */
    size_t large_left, small_left;
    size_t first_sorted; /* of the large counts */
    uint64_t count, sum, seen;
} Descent;

/* Takes in the classes that leave the sum short of `wanted`, and sorts the next. The last class is always sorted, as
 * its least count is the answer if the sum never gets there. */
static void pass_classes(Descent *d, uint64_t wanted)
{
    uint64_t *large = d->builder->large.items;
    d->first_sorted = 0;
    while (d->classes) {
        const CountClass *class = &d->classes[class_of(large[d->large_left - 1])];
        d->first_sorted = class->first;
        if (class->first == 0 || saturating_add(d->sum, class->sum) >= wanted)
            break;
        d->sum += class->sum;
        d->seen += d->large_left - class->first;
        d->large_left = class->first;
    }
    sort_u64(large + d->first_sorted, d->large_left - d->first_sorted);
}

/* Takes in all occurrences of the next distinct count that may bring the sum to `wanted`. */
static bool descend(Descent *d, uint64_t wanted)
{
    const uint64_t *large = d->builder->large.items;
    uint64_t times = 0;
    if (d->large_left) {
        if (d->large_left == d->first_sorted)
            pass_classes(d, wanted);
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
    size_t large_count = builder->large.count;
    CountClass *classes = cutoff_count && large_count >= FEWEST_CLASSIFIED ? classify(&builder->large) : NULL;

    Summary summary = builder->totals;
    SummaryEntry *entries = ARENA_ARRAY(arena, SummaryEntry, cutoff_count);
    Descent descent = {builder, classes, large_count, SUMMARY_SMALL_COUNTS, large_count};
    for (size_t i = 0; i < cutoff_count; i++) {
        uint64_t wanted = saturating_mul_div(summary.total_count, ascending[i], CUTOFF_SCALE);
        while (descent.sum < wanted && descend(&descent, wanted)) {
        }
        entries[i] = (SummaryEntry){ascending[i], descent.count, descent.seen};
    }
    summary.kind = kind;
    summary.entries = entries;
    summary.entry_count = cutoff_count;
    free(classes);
    free(builder->large.items);
    builder->large = (U64Array){0};
    return summary;
}
