/* What the run time measured about the allocations that came from one call stack. The numbers stay packed as they are
 * in a file, and a Schema says which ones are there. */
#pragma once

#include "support/cursor.h"

typedef enum {
#define STAT(name, text, size) STAT_##name,
#include "pgo/memory/stats.def"
    STAT_COUNT
} Stat;

extern const char *const stat_names[STAT_COUNT];

/* Sets of statistics, with a bit for each. */
enum {
    STATS_ALL = (1 << STAT_COUNT) - 1,
    STATS_BEFORE_HISTOGRAMS = (1 << STAT_HISTOGRAM_SIZE) - 1,
    STATS_OF_HEAT = /* all that the compiler reads */
    1 << STAT_ALLOC_COUNT | 1 << STAT_TOTAL_SIZE | 1 << STAT_TOTAL_LIFETIME | 1 << STAT_TOTAL_LIFETIME_DENSITY,
};

enum { ALL_STATS_SIZE = 144 };

typedef struct {
    uint32_t present, size;
    uint8_t offset[STAT_COUNT], width[STAT_COUNT]; /* the width of one that is absent is 0 */
} Schema;

/* `stat` must not be there yet. */
void schema_add(Schema *schema, Stat stat);
Schema schema_of(uint32_t stats);

/* 0 if it is absent. */
static inline uint64_t stat_get(const Schema *schema, const char *packed, Stat stat)
{
    const char *at = packed + schema->offset[stat];
    return schema->width[stat] == 8 ? load_le64(at) : schema->width[stat] ? load_le32(at) : 0;
}

/* The largest value that the schema can hold. */
static inline uint64_t stat_limit(const Schema *schema, Stat stat)
{
    return schema->width[stat] == 4 ? UINT32_MAX : UINT64_MAX;
}

/* Stops at the limit. Does nothing if it is absent. */
void stat_set(const Schema *schema, char *packed, Stat stat, uint64_t value);

/* Repacks the statistics as if the run had happened `weight` times. Where a total would overflow, the weight is
 * lowered for all of them, so that the averages stay right; the result is then false. */
bool stats_repack(const Schema *from, const char *packed, uint64_t weight, const Schema *to, char *out);

/* Adds the allocations of a later period of the same process. */
void stats_add_period(const Schema *schema, char *sum, const char *later);

/* Adds those of another process. False, having added nothing, if a total would overflow. */
bool stats_add_run(const Schema *schema, char *sum, const char *other);

/* Bits, so that a set of them can be kept. */
typedef enum { HEAT_NOT_COLD = 1, HEAT_COLD = 2, HEAT_HOT = 4 } Heat;

typedef struct {
    double cold_density;    /* in accesses for each byte and second; an allocation below it may be cold */
    uint32_t cold_lifetime; /* if on average it also lives for this many seconds */
    uint32_t hot_density;
    bool finds_hot;
} HeatThresholds;

static inline HeatThresholds heat_default_thresholds(void)
{
    HeatThresholds thresholds = {0.05, 200, 1000, false};
    return thresholds;
}

Heat stats_heat(const Schema *schema, const char *packed, const HeatThresholds *thresholds);

/* Says on which side of each default threshold the averages are. A sum of one band stays in it. */
unsigned stats_band(const Schema *schema, const char *packed);
