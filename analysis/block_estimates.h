/* How seldom blocks run, judged from what they lead to: unreachable code, unwinding and cold calls. For branch_prob.c.
 */
#pragma once

#include "analysis/branch_prob.h"

enum {
    ESTIMATE_NEVER = 0,
    ESTIMATE_LEAST = 1,
    ESTIMATE_COLD = 0xffff,
    ESTIMATE_DEFAULT = 0xfffff,
};

#define NO_ESTIMATE UINT32_MAX

/* A block's cycle is its innermost natural loop or, outside all of those, its strongly connected component. Components
 * are numbered after the loops. */
typedef struct {
    const Loops *loops;
    uint32_t *cycle; /* by block, or NO_LOOP */
    uint32_t *of_block, *of_cycle;
} BlockEstimates;

/* `options` name a release. */
BlockEstimates block_estimates_compute(const Cfg *cfg, const DomTree *dominators, const Loops *loops,
                                       const BranchProbOptions *options, Arena *arena);

/* Whether going from a block of cycle `from` to one of cycle `to` enters a cycle. Reversed: whether it leaves one. */
static inline bool cycle_is_entered(const BlockEstimates *estimates, uint32_t from, uint32_t to)
{
    if (to == NO_LOOP || to == from)
        return false;
    return to >= estimates->loops->count || !loop_contains(estimates->loops, to, from);
}

static inline uint32_t estimate_of_edge(const BlockEstimates *estimates, uint32_t from_cycle, BlockId target)
{
    uint32_t cycle = estimates->cycle[target];
    return cycle_is_entered(estimates, from_cycle, cycle) ? estimates->of_cycle[cycle] : estimates->of_block[target];
}
