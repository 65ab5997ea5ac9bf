/* How the counts of a profile are distributed: what LLVM calls the profile summary. */
#pragma once

#include "support/array.h"

/* Cutoffs are in parts per million of the total count. */
enum { CUTOFF_SCALE = 1000000, DEFAULT_CUTOFF_COUNT = 16 };

extern const uint32_t default_cutoffs[DEFAULT_CUTOFF_COUNT];

/* The `num_counts` largest counts, none below `min_count`, together reach `cutoff`. */
typedef struct {
    uint32_t cutoff;
    uint64_t min_count, num_counts;
} SummaryEntry;

typedef enum { SUMMARY_INSTR, SUMMARY_CS_INSTR, SUMMARY_SAMPLE } SummaryKind;

typedef struct {
    SummaryKind kind;
    uint64_t total_count, max_count, max_internal_count, max_function_count;
    uint32_t num_counts, num_functions;
    bool is_partial;
    double partial_ratio;
    const SummaryEntry *entries; /* by ascending cutoff; borrowed */
    size_t entry_count;
} Summary;

/* The first entry whose cutoff is at least `cutoff`, or NULL. */
const SummaryEntry *summary_entry_at(const Summary *summary, uint64_t cutoff);

enum { SUMMARY_SMALL_COUNTS = 256 };

/* A histogram of counts. A zeroed one is empty. */
typedef struct {
    Summary totals;
    uint64_t small[SUMMARY_SMALL_COUNTS]; /* how often each of the commonest counts occurred */
    U64Array large;
    bool only_totals; /* spares the histogram, for a summary without cutoffs */
} SummaryBuilder;

/* One line of a sample profile. */
void summary_add_count(SummaryBuilder *builder, uint64_t count);

/* One top-level function of a sample profile. Its head count is not among the counts. */
void summary_add_function(SummaryBuilder *builder, uint64_t head_count);

/* The counters of one instrumented function. The first stands for its entry count. */
void summary_add_counters(SummaryBuilder *builder, const UnalignedU64 *counters, size_t count);

/* Frees the builder. The entries live in `arena`. `cutoffs` may come in any order. */
Summary summary_finish(SummaryBuilder *builder, SummaryKind kind, const uint32_t *cutoffs, size_t cutoff_count,
                       Arena *arena);
