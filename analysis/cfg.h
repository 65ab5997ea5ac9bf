/* A function's control flow as arrays. It is a snapshot: editing the function does not update it, nor any analysis
 * made from it. All analyses live in the arena that they are given, and none of them recurses. */
#pragma once

#include "analysis/graph.h"
#include "ir/function.h"

/* A block's place in the layout, which cfg_build makes its `value.id`. The entry is 0. */
typedef uint32_t BlockId;

typedef struct {
    IrFunction *function;
    uint32_t block_count;
    IrBlock **blocks;
    Graph successors;    /* one edge for each slot of the terminator, in order */
    Graph predecessors;  /* one edge for each incoming slot, in use-list order */
    DepthFirstWalk walk; /* from the entry */
} Cfg;

/* The body must be loaded. Renumbers its blocks. */
Cfg *cfg_build(IrFunction *function, Arena *arena);

static inline BlockId block_id(const IrBlock *block)
{
    return block->value.id;
}

static inline bool cfg_is_reachable(const Cfg *cfg, BlockId block)
{
    return cfg->walk.number[block] != NO_NODE;
}

/* The block at `place` in reverse post-order; `place` is below `walk.count`. */
static inline BlockId cfg_reverse_postorder(const Cfg *cfg, uint32_t place)
{
    return cfg->walk.postorder[cfg->walk.count - 1 - place];
}

/* Whether a coroutine that has not been split yet suspends by this edge, on which no code may be put. */
bool is_coroutine_exit(const IrInst *terminator, const IrBlock *target);

/* Counts slots, not distinct blocks: two cases into one block are both critical. */
static inline bool cfg_is_critical(const Cfg *cfg, BlockId source, BlockId target)
{
    return graph_degree(&cfg->successors, source) > 1 && graph_degree(&cfg->predecessors, target) > 1;
}
