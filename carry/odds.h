/* What can be said of a function's flow without a profile. */
#pragma once

#include "analysis/block_freq.h"

typedef struct {
    /* Of an edge, the share that the compiler expects. Of a block, the turns of the loop that it heads, if constants
     * fix that, and else 0. */
    float value;
    bool is_counted; /* an edge that ends or continues such a loop */
} Odds;

/* For each edge, and then for each block. */
Odds *odds_of_flow(const FlowAnalysis *flow, Arena *arena);
