/* Corrects an instrumentation profile where a sample profile shows that its training missed something. */
#pragma once

#include "pgo/instr/record.h"
#include "pgo/sample/profile.h"
#include "summary/thresholds.h"

typedef struct {
    uint32_t fewest_counters; /* smaller functions are inlined before instrumentation, and are left alone */
    double most_zero_share;   /* with a larger share of zeros, counts are dropped and not scaled */
    uint32_t cold_threshold;  /* for the instrumentation profile; 0 takes it from the counts */
    SummaryOptions summary;
} SupplementOptions;

/* Functions that are cold in `records` but warm or hot in `samples` are scaled up, or marked with a pseudo count. */
bool sample_supplement(InstrRecord *records, size_t count, const SampleProfile *samples,
                       const SupplementOptions *options, const Diagnostics *diagnostics, Error *err);
