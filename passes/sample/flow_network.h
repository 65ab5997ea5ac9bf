/* Minimum-cost maximum flow. Of the many optimal flows it finds the one that LLVM does. */
#pragma once

#include "support/arena.h"

/* No capacity is larger. */
#define FLOW_UNLIMITED (INT64_C(1) << 50)

typedef struct {
    uint32_t from, to;
    int64_t capacity, cost;
    int64_t flow; /* the result */
} FlowEdge;

typedef struct {
    uint32_t node_count, source, sink;
    FlowEdge *edges; /* their order breaks ties; no cost is negative */
    uint32_t edge_count;
} FlowNetwork;

/* With `spread`, flow is divided evenly among equally cheap routes. */
void flow_network_solve(FlowNetwork *network, bool spread, Arena *scratch);
