/* What one run of the passes made of a whole module, to hold a run with other flags against. */
#pragma once

#include "passes/inline/decision.h"
#include "support/map.h"

/* Calls that cannot be told apart from run to run. */
typedef struct {
    uint64_t key;
    uint32_t inlined;
    bool is_overruled, was_inlined; /* the record differs from the model, and what it says */
} TalliedCalls;

/* A zeroed one is empty. */
typedef struct {
    ARRAY(TalliedCalls) calls;
    IntMap positions;
    uint64_t instructions; /* that are left at the end */
    bool is_complete;
    Arena arena;
} Tally;

uint64_t tally_key(const InlineDecision *decision, Buffer *scratch);
/* Valid until the next one is added. */
TalliedCalls *tally_put(Tally *tally, uint64_t key);
/* NULL if there are none. */
const TalliedCalls *tally_find(const Tally *tally, uint64_t key);

/* After the inliner, which has loaded the bodies. */
void tally_finish(Tally *tally, const IrModule *ir);

/* How many calls are inlined in only one of the runs. */
uint64_t tally_changes(const Tally *before, const Tally *after);
