/* A control-flow graph with counts: what flow inference works on. */
#pragma once

#include "analysis/graph.h"

/* Node 0 is the entry, and nothing leads to it. Every node lies on a path from there to a node without edges. No node
 * repeats a target. */
typedef struct {
    Graph graph;
    const bool *sampled;     /* by node: whether its weight is known */
    const uint64_t *weights; /* by node; 0 where unknown */
    const bool *unlikely;    /* by edge */
    uint64_t *node_flow, *edge_flow;
} FlowGraph;

/* What it costs to move a count by one. The defaults and the rest are LLVM's -sample-profile-* flags. */
typedef struct {
    uint32_t raise, lower, raise_entry, lower_entry, raise_zero, raise_unknown;
    bool even_distribution, rebalance_unknown, join_islands;
} FlowOptions;

#define FLOW_UNLIKELY_COST (INT64_C(1) << 30)

/* Fills the flows, so that they balance at every node and stray from the weights as cheaply as can be. Needs two nodes.
 */
void flow_infer(FlowGraph *flow, const FlowOptions *options, Arena *scratch);

/* Sends one unit from the entry through each cycle that has flow but gets none. */
void flow_join_islands(FlowGraph *flow, Arena *scratch);

/* Divides flow evenly wherever it crosses an acyclic region without samples. */
void flow_rebalance_unknown(FlowGraph *flow, Arena *scratch);
