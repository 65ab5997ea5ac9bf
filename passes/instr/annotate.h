/* Putting one function's counts into its body. Its header is left to the caller. */
#pragma once

#include "passes/instr/counts.h"
#include "passes/instr/job.h"

typedef struct {
    Thresholds thresholds;
    RemarkPass remarks, misexpect_remarks;
} AnnotateContext;

/* Splits the counted critical edges, and adds branch weights, value profiles and the weights of irreducible loops.
 * Returns the function's entry count. */
uint64_t annotate_counts(const InstrJob *job, const AnnotateContext *context, const InstrCounts *counts,
                         const InstrRecord *record);

/* The same for block coverage. `record` has a counter for each counted block. */
uint64_t annotate_coverage(const InstrJob *job, const InstrFunction *function, const InstrRecord *record);
