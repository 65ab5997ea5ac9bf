/* Which functions and variables each module imports, and what the others must export for that. */
#pragma once

#include "lto/link/index.h"

/* The factors are rounded to single precision, in which LLVM computes thresholds. */
typedef struct {
    uint32_t instruction_limit;
    double evolution_factor, hot_evolution_factor; /* shrink the limit at each further level of calls */
    double hot_multiplier, cold_multiplier, critical_multiplier;
    bool constants_with_references;
    bool keep_decisions;
} ImportOptions;

/* Fills each module's `imports` and `decisions`, and marks the exported definitions. */
void import_plan(LinkIndex *index, const ImportOptions *options);
