/* Block coverage: the fewest blocks that tell whether each of the others ran. The method is that of Chen, Hoag, Lee,
 * Mestre and Pupyrev, "Minimum Coverage Instrumentation", 2022. */
#pragma once

#include "analysis/dominators.h"

typedef struct {
    const Cfg *cfg;
    U32Array counted; /* in layout order */
    Graph implies;    /* from a block to those that must have run if it did */
} BlockCoverage;

BlockCoverage *block_coverage_plan(const Cfg *cfg, bool count_entry, Arena *arena);

/* Whether each block ran, given a counter for each counted one. */
bool *block_coverage_infer(const BlockCoverage *coverage, const UnalignedU64 *counters, Arena *arena);
