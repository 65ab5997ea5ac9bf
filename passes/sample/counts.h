/* From the samples of a function's blocks to counts for all its blocks and edges. These read only the CFG and its
 * terminators, so they may run on any thread. */
#pragma once

#include "analysis/cfg.h"
#include "passes/sample/flow_graph.h"

typedef struct {
    const Cfg *cfg;
    Graph edges;            /* each block's distinct successors */
    uint32_t *slot_edge;    /* by edge of `cfg->successors`: the edge here */
    bool *sampled;          /* by block */
    uint64_t *block_counts; /* the samples at first */
    uint64_t *edge_counts;
} BlockCounts;

/* All zero. */
BlockCounts counts_create(const Cfg *cfg, Arena *arena);

/* Flow inference. */
void counts_infer(BlockCounts *counts, const FlowOptions *options, Arena *scratch);

/* Equivalence classes, and then at most `sweep_limit` sweeps that fill in one unknown edge at a time. */
void counts_propagate(BlockCounts *counts, uint64_t entry_count, uint32_t sweep_limit, Arena *scratch);
