/* What an instrumentation profile holds about one function. */
#pragma once

#include "support/array.h"
#include "support/hash.h"

#include "support/saturate.h"
#include <assert.h>

/* The upper half of a profile's version word. */
#define VARIANT_LOOP_ENTRIES (UINT64_C(1) << 55)
#define VARIANT_IR (UINT64_C(1) << 56) /* without it, a front end placed the counters */
#define VARIANT_CONTEXT_SENSITIVE (UINT64_C(1) << 57)
#define VARIANT_ENTRY_FIRST (UINT64_C(1) << 58)
#define VARIANT_DEBUG_INFO_CORRELATED (UINT64_C(1) << 59)
#define VARIANT_BYTE_COVERAGE (UINT64_C(1) << 60)
#define VARIANT_ENTRY_ONLY (UINT64_C(1) << 61)
#define VARIANT_MEMORY_PROFILE (UINT64_C(1) << 62)
#define VARIANT_TEMPORAL (UINT64_C(1) << 63)
#define VARIANT_MASK (~UINT64_C(0) << 32)

/* Set in the hash of a record that was instrumented after inlining. */
#define HASH_CONTEXT_SENSITIVE (UINT64_C(1) << 60)

/* As counter 0, these say that a sample profile found the function hot or warm. Real counts stop below them. */
#define PSEUDO_COUNT_HOT UINT64_MAX
#define PSEUDO_COUNT_WARM (UINT64_MAX - 1)
#define LARGEST_COUNT (UINT64_MAX - 2)

typedef enum { VALUE_CALL_TARGET, VALUE_MEMOP_SIZE, VALUE_VTABLE, VALUE_KIND_COUNT } ValueKind;

/* The most that the binary formats can store for one site. */
enum { MAX_VALUES_PER_SITE = 255 };

/* A call target or a vtable is the hash_md5 of its profile name, or 0 if it was not instrumented. */
typedef struct {
    uint64_t value, count;
} ValueCount;

typedef struct {
    ValueCount *values;
    uint32_t count, capacity;
} ValueSite;

typedef struct Uniformity Uniformity;

typedef struct {
    Bytes name;
    uint64_t name_hash; /* hash_md5 of the name */
    uint64_t hash;      /* of the control flow */
    UnalignedU64 *counters;
    uint8_t *bitmap;        /* MC/DC test vectors */
    ValueSite *sites;       /* those of all kinds, in the order of the kinds */
    Uniformity *uniformity; /* mostly NULL; whoever moves the counters sets it to that */
    uint32_t counter_count, bitmap_size;
    uint32_t site_count[VALUE_KIND_COUNT];
} InstrRecord;

typedef ARRAY(InstrRecord) InstrRecordArray;

/* Makes a record without data. Compilers would clear a whole one with an instruction that takes longer than reading it.
 */
static inline void record_start(InstrRecord *record, Bytes name, uint64_t name_hash, uint64_t hash)
{
    static_assert(sizeof(InstrRecord) == sizeof(Bytes) + 4 * sizeof(void *) + 40, "a new field needs a line here");
    record->name = name;
    record->name_hash = name_hash;
    record->hash = hash;
    record->counters = NULL;
    record->bitmap = NULL;
    record->sites = NULL;
    record->uniformity = NULL;
    record->counter_count = record->bitmap_size = 0;
    memset(record->site_count, 0, sizeof record->site_count);
}

/* The first of the `site_count[kind]` sites of that kind. */
static inline ValueSite *record_sites(const InstrRecord *record, ValueKind kind)
{
    size_t before = 0;
    for (int earlier = 0; earlier < (int)kind; earlier++)
        before += record->site_count[earlier];
    return before ? record->sites + before : record->sites;
}

static inline size_t record_total_sites(const InstrRecord *record)
{
    return (size_t)record->site_count[VALUE_CALL_TARGET] + record->site_count[VALUE_MEMOP_SIZE] +
           record->site_count[VALUE_VTABLE];
}

static inline bool record_is_context_sensitive(const InstrRecord *record)
{
    return (record->hash & HASH_CONTEXT_SENSITIVE) != 0;
}

static inline bool record_has_pseudo_count(const InstrRecord *record)
{
    return record->counter_count > 0 && record->counters[0] > LARGEST_COUNT;
}

static inline bool record_has_counts(const InstrRecord *record)
{
    for (uint32_t i = 0; i < record->counter_count; i++)
        if (record->counters[i])
            return true;
    return false;
}

static inline uint64_t record_largest_count(const InstrRecord *record)
{
    uint64_t largest = 0;
    for (uint32_t i = 0; i < record->counter_count; i++)
        largest = MAX(largest, record->counters[i]);
    return largest;
}

/* The sum of its real counters: its part in the profile. */
static inline uint64_t record_weight(const InstrRecord *record)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < record->counter_count; i++)
        sum = saturating_add(sum, record->counters[i]);
    return record_has_pseudo_count(record) ? 0 : sum;
}

/* Fewer are not worth a thread. */
enum { RECORDS_PER_WORKER = 4096 };

/* How many records ahead a loop asks for the memory that it will need. */
enum { RECORD_LOOKAHEAD = 12 };

static inline const InstrRecord *record_ahead(const InstrRecordArray *records, const InstrRecord *record)
{
    return records->items + MIN((size_t)(record - records->items) + RECORD_LOOKAHEAD, records->count - 1);
}

static inline void record_prefetch_counters(const InstrRecord *record)
{
    prefetch_short(record->counters, record->counter_count * sizeof *record->counters);
}

/* For loops that visit records out of order: starts to load one that is far ahead, and the data of a nearer one. */
static inline void record_prefetch(const InstrRecord *far, const InstrRecord *near)
{
    prefetch(far);
    prefetch(&far->site_count[VALUE_KIND_COUNT - 1]);
    prefetch(near->name.data);
    prefetch(near->name.data + near->name.size / 3);
    prefetch(near->name.data + near->name.size / 3 * 2);
    prefetch(near->name.data + near->name.size);
    record_prefetch_counters(near);
    prefetch(near->sites);
}

/* Stands for the name and the hash together, in tables. */
static inline uint64_t record_key_of(uint64_t name_hash, uint64_t hash)
{
    return hash_mix(hash_mix(0, name_hash), hash);
}

static inline uint64_t record_key(const InstrRecord *record)
{
    return record_key_of(record->name_hash, record->hash);
}

/* A copy that shares nothing with `record`. */
InstrRecord record_copy(const InstrRecord *record, Arena *arena);

typedef enum {
    CONFLICT_COUNTERS = 1, /* nothing was added */
    CONFLICT_PSEUDO = 2,   /* one record has real counts and the other does not; nothing was added */
    CONFLICT_BITMAP = 4,   /* only the counters were added */
    CONFLICT_SITES = 8,    /* the values of some kind were not added */
    CONFLICT_OVERFLOW = 16,
} Conflict;

/* Both return a set of Conflict bits. */
unsigned record_scale(InstrRecord *record, uint64_t weight);
/* Sites grow in `arena`. Leaves the values of both records ordered by value. */
unsigned record_add(InstrRecord *sum, InstrRecord *record, uint64_t weight, Arena *arena);

/* The same for one site. */
unsigned site_add(ValueSite *sum, ValueSite *site, uint64_t weight, Arena *arena);

/* Ascending; of equal values, the larger count comes first. */
void site_sort_by_value(ValueSite *site);
/* Descending; equal counts keep their order. */
void site_sort_by_count(ValueSite *site);
