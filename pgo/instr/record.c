#include "pgo/instr/record.h"

#include "pgo/instr/uniformity.h"
#include "support/sort.h"

#define SMALLER_VALUE(a, b) ((a)->value < (b)->value)
#define LARGER_COUNT(a, b) ((a)->count > (b)->count)
#define VALUE_THEN_COUNT(a, b) (SMALLER_VALUE(a, b) || ((a)->value == (b)->value && LARGER_COUNT(a, b)))

DEFINE_STABLE_SORT(sort_by_value, ValueCount, VALUE_THEN_COUNT)
DEFINE_STABLE_SORT(sort_by_count, ValueCount, LARGER_COUNT)

void site_sort_by_value(ValueSite *site)
{
    if (site->count > 1)
        sort_by_value(site->values, site->count);
}

void site_sort_by_count(ValueSite *site)
{
    if (site->count > 1)
        sort_by_count(site->values, site->count);
}

InstrRecord record_copy(const InstrRecord *record, Arena *arena)
{
    InstrRecord copy = *record;
    size_t site_count = record_total_sites(record);
    copy.name.data = arena_copy(arena, record->name.data, record->name.size);
    copy.counters = ARENA_COPY(arena, uint64_t, record->counters, record->counter_count);
    copy.bitmap = ARENA_COPY(arena, uint8_t, record->bitmap, record->bitmap_size);
    copy.uniformity = record->uniformity ? uniformity_copy(record, arena) : NULL;
    copy.sites = site_count ? ARENA_ARRAY(arena, ValueSite, site_count) : NULL;
    for (size_t i = 0; i < site_count; i++) {
        const ValueSite *site = &record->sites[i];
        copy.sites[i] = (ValueSite){ARENA_COPY(arena, ValueCount, site->values, site->count), site->count, site->count};
    }
    return copy;
}

/* sum + count * weight, stopping at `limit`. */
static inline uint64_t weighted_sum(uint64_t sum, uint64_t count, uint64_t weight, uint64_t limit, unsigned *conflicts)
{
    if (__builtin_mul_overflow(count, weight, &count) || __builtin_add_overflow(sum, count, &sum) || sum > limit) {
        *conflicts |= CONFLICT_OVERFLOW;
        return limit;
    }
    return sum;
}

unsigned record_scale(InstrRecord *record, uint64_t weight)
{
    unsigned conflicts = 0;
    if (weight == 1 || record_has_pseudo_count(record))
        return conflicts;
    for (uint32_t i = 0; i < record->counter_count; i++)
        record->counters[i] = weighted_sum(0, record->counters[i], weight, LARGEST_COUNT, &conflicts);
    if (record->uniformity)
        uniformity_scale(record, weight);
    for (size_t i = 0, site_count = record_total_sites(record); i < site_count; i++) {
        ValueSite *site = &record->sites[i];
        for (uint32_t v = 0; v < site->count; v++)
            site->values[v].count = weighted_sum(0, site->values[v].count, weight, UINT64_MAX, &conflicts);
    }
    return conflicts;
}

static void site_append(ValueSite *site, ValueCount value, Arena *arena)
{
    if (site->count == site->capacity) {
        size_t capacity = site->capacity;
        site->values = array_grow(arena, site->values, &capacity, capacity + 1, sizeof value);
        site->capacity = (uint32_t)capacity;
    }
    site->values[site->count++] = value;
}

/* A value can repeat: every target that was not instrumented reads as 0. Repeats are paired by rank, which makes the
 * sum independent of the order and grouping of the inputs. */
unsigned site_add(ValueSite *sum, ValueSite *site, uint64_t weight, Arena *arena)
{
    unsigned conflicts = 0;
    site_sort_by_value(sum);
    site_sort_by_value(site);
    uint32_t at = 0, old_count = sum->count;
    for (uint32_t i = 0; i < site->count; i++) {
        ValueCount added = site->values[i];
        while (at < old_count && sum->values[at].value < added.value)
            at++;
        bool is_new = at == old_count || sum->values[at].value != added.value;
        if (is_new)
            site_append(sum, (ValueCount){added.value, 0}, arena);
        ValueCount *total = &sum->values[is_new ? sum->count - 1 : at++];
        total->count = weighted_sum(total->count, added.count, weight, UINT64_MAX, &conflicts);
    }
    if (sum->count > old_count)
        site_sort_by_value(sum);
    return conflicts;
}

static unsigned add_values(InstrRecord *sum, InstrRecord *record, uint64_t weight, Arena *arena)
{
    unsigned conflicts = 0;
    for (ValueKind kind = 0; kind < VALUE_KIND_COUNT; kind++) {
        if (sum->site_count[kind] != record->site_count[kind]) {
            conflicts |= CONFLICT_SITES;
            continue;
        }
        ValueSite *totals = record_sites(sum, kind), *sites = record_sites(record, kind);
        for (uint32_t i = 0; i < record->site_count[kind]; i++)
            if (totals[i].count + sites[i].count > 0)
                conflicts |= site_add(&totals[i], &sites[i], weight, arena);
    }
    return conflicts;
}

/* Apart, so that the many records without any of this take a short path. */
__attribute__((noinline)) static unsigned add_all_but_counters(InstrRecord *sum, InstrRecord *record, uint64_t weight,
                                                               Arena *arena)
{
    if (sum->uniformity || record->uniformity)
        uniformity_add(sum, record, weight, arena);
    if (sum->bitmap_size != record->bitmap_size)
        return CONFLICT_BITMAP;
    for (uint32_t i = 0; i < sum->bitmap_size; i++)
        sum->bitmap[i] |= record->bitmap[i];
    return add_values(sum, record, weight, arena);
}

unsigned record_add(InstrRecord *sum, InstrRecord *record, uint64_t weight, Arena *arena)
{
    if (sum->counter_count != record->counter_count)
        return CONFLICT_COUNTERS;
    if (record_has_pseudo_count(sum) != record_has_pseudo_count(record))
        return CONFLICT_PSEUDO;
    if (record_has_pseudo_count(sum)) {
        sum->counters[0] = MAX(sum->counters[0], record->counters[0]);
        return 0;
    }
    unsigned conflicts = 0;
    UnalignedU64 *totals = sum->counters;
    const UnalignedU64 *counters = record->counters;
    size_t i = 0, count = sum->counter_count;
    for (; weight == 1 && i < count && !((totals[i] | counters[i]) >> 62); i++)
        totals[i] += counters[i]; /* these cannot overflow */
    for (; i < count; i++)
        totals[i] = weighted_sum(totals[i], counters[i], weight, LARGEST_COUNT, &conflicts);
    bool has_more =
        sum->uniformity || record->uniformity || sum->bitmap_size || record->bitmap_size || sum->sites || record->sites;
    return has_more ? conflicts | add_all_but_counters(sum, record, weight, arena) : conflicts;
}
