/* How much of a function's samples found an instruction. */
#pragma once

#include "passes/sample/state.h"

/* Lives in the loader's scratch memory. */
typedef struct {
    Loader *loader;
    const SampleJob *job;
    IntMap used; /* from a FunctionSamples to an IntMap, the set of its used locations */
    uint64_t used_samples;
} Coverage;

/* True the first time for a location. */
bool coverage_use(Coverage *coverage, const FunctionSamples *owner, SampleLocation location, uint64_t samples);

/* Warns if less was used than the options demand. */
void coverage_check(const Coverage *coverage);
