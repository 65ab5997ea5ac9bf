/* A walk that the threshold cannot cut short costs the callee's whole size at each call. Calls that tell the callee the
 * same about its arguments get the same result, so it is kept until the callee changes. */
#pragma once

#include "passes/inline/simulation.h"

typedef struct {
    int64_t cost;
    WalkTotals totals;
} Walk;

typedef struct WalkMemory WalkMemory;

/* All that the walk can learn from the call, once the arguments are bound. In scratch; empty if the walk is not to be
 * remembered. */
Bytes walk_key(const Simulation *sim);

/* NULL if there has been no such walk. */
const Walk *walk_recall(const Simulation *sim, Bytes key);
void walk_remember(const Simulation *sim, Bytes key, int64_t cost);

void walk_memory_free(WalkMemory *memory);
