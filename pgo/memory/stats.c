#include "pgo/memory/stats.h"

#include "support/saturate.h"

#include <assert.h>

const char *const stat_names[STAT_COUNT] = {
#define STAT(name, text, size) text,
#include "pgo/memory/stats.def"
};

enum {
    TOTALS = STATS_OF_HEAT | 1 << STAT_TOTAL_ACCESSES | 1 << STAT_TOTAL_DENSITY,
    EVENTS = 1 << STAT_MIGRATIONS | 1 << STAT_OVERLAPS | 1 << STAT_SAME_ALLOC_CPU | 1 << STAT_SAME_DEALLOC_CPU,
    MINIMA = 1 << STAT_MIN_ACCESSES | 1 << STAT_MIN_SIZE | 1 << STAT_MIN_LIFETIME | 1 << STAT_MIN_DENSITY |
             1 << STAT_MIN_LIFETIME_DENSITY,
    MAXIMA = MINIMA << 1 | 1 << STAT_HISTOGRAM_SIZE,
    LATEST = 1 << STAT_ALLOC_TIME | 1 << STAT_DEALLOC_TIME | 1 << STAT_ALLOC_CPU | 1 << STAT_DEALLOC_CPU,
};

#define EACH_STAT(stat, set) \
    for (uint32_t left_ = (set), stat = 0; left_ && (stat = (uint32_t)__builtin_ctz(left_), true); left_ &= left_ - 1)

void schema_add(Schema *schema, Stat stat)
{
    static const uint8_t widths[STAT_COUNT] = {
#define STAT(name, text, size) size,
#include "pgo/memory/stats.def"
    };
    assert(!schema->width[stat]);
    schema->present |= 1U << stat;
    schema->offset[stat] = (uint8_t)schema->size;
    schema->size += schema->width[stat] = widths[stat];
    assert(schema->size <= ALL_STATS_SIZE);
}

Schema schema_of(uint32_t stats)
{
    Schema schema = {0};
    EACH_STAT (stat, stats)
        schema_add(&schema, stat);
    return schema;
}

void stat_set(const Schema *schema, char *packed, Stat stat, uint64_t value)
{
    if (schema->width[stat] == 8)
        store_le64(packed + schema->offset[stat], value);
    else if (schema->width[stat])
        store_le32(packed + schema->offset[stat], (uint32_t)MIN(value, UINT32_MAX));
}

bool stats_repack(const Schema *from, const char *packed, uint64_t weight, const Schema *to, char *out)
{
    uint64_t factor = weight;
    EACH_STAT (stat, weight > 1 ? TOTALS & to->present : 0)
        factor = MIN(factor, stat_limit(to, stat) / MAX(stat_get(from, packed, stat), 1));
    EACH_STAT (stat, to->present)
        stat_set(to, out, stat,
                 saturating_mul(stat_get(from, packed, stat), (TOTALS | EVENTS) >> stat & 1 ? factor : 1));
    return factor == weight;
}

static void fold(const Schema *schema, char *sum, const char *other, uint32_t added)
{
    EACH_STAT (stat, (added | MINIMA | MAXIMA | LATEST) & schema->present) {
        uint64_t a = stat_get(schema, sum, stat), b = stat_get(schema, other, stat), bit = 1U << stat;
        stat_set(schema, sum, stat,
                 bit & added    ? saturating_add(a, b)
                 : bit & MINIMA ? MIN(a, b)
                 : bit & MAXIMA ? MAX(a, b)
                                : b);
    }
}

static void count_event(const Schema *schema, char *sum, Stat stat, bool happened)
{
    stat_set(schema, sum, stat, stat_get(schema, sum, stat) + happened);
}

void stats_add_period(const Schema *schema, char *sum, const char *later)
{
    count_event(schema, sum, STAT_OVERLAPS,
                stat_get(schema, later, STAT_ALLOC_TIME) < stat_get(schema, sum, STAT_DEALLOC_TIME));
    count_event(schema, sum, STAT_SAME_ALLOC_CPU,
                stat_get(schema, later, STAT_ALLOC_CPU) == stat_get(schema, sum, STAT_ALLOC_CPU));
    count_event(schema, sum, STAT_SAME_DEALLOC_CPU,
                stat_get(schema, later, STAT_DEALLOC_CPU) == stat_get(schema, sum, STAT_DEALLOC_CPU));
    fold(schema, sum, later, TOTALS);
}

bool stats_add_run(const Schema *schema, char *sum, const char *other)
{
    EACH_STAT (stat, TOTALS & schema->present)
        if (stat_get(schema, other, stat) > stat_limit(schema, stat) - stat_get(schema, sum, stat))
            return false;
    fold(schema, sum, other, TOTALS | EVENTS);
    return true;
}

enum { IS_SPARSE = 1, IS_DENSE = 2, IS_LONG_LIVED = 4 };

/* In single precision, as LLVM computes it. With no allocations the averages are not numbers, and compare false. */
static unsigned band_by(const Schema *schema, const char *packed, const HeatThresholds *thresholds)
{
    float count = (float)stat_get(schema, packed, STAT_ALLOC_COUNT);
    float density = (float)stat_get(schema, packed, STAT_TOTAL_LIFETIME_DENSITY) / count / 100;
    float lifetime = (float)stat_get(schema, packed, STAT_TOTAL_LIFETIME) / count;
    return (density < (float)thresholds->cold_density ? IS_SPARSE : 0) |
           (density > (float)thresholds->hot_density ? IS_DENSE : 0) |
           (lifetime >= (float)(thresholds->cold_lifetime * 1000) ? IS_LONG_LIVED : 0);
}

Heat stats_heat(const Schema *schema, const char *packed, const HeatThresholds *thresholds)
{
    unsigned band = band_by(schema, packed, thresholds);
    if ((band & IS_SPARSE) && (band & IS_LONG_LIVED))
        return HEAT_COLD;
    return thresholds->finds_hot && (band & IS_DENSE) ? HEAT_HOT : HEAT_NOT_COLD;
}

unsigned stats_band(const Schema *schema, const char *packed)
{
    HeatThresholds thresholds = heat_default_thresholds();
    return band_by(schema, packed, &thresholds);
}
