/* Branch probabilities, bit for bit as LLVM's BranchProbabilityInfo gives them. */
#pragma once

#include "analysis/loops.h"
#include "analysis/probability.h"
#include "support/release.h"

/* A zeroed one is LLVM's usual analysis. */
typedef struct {
    const Release *release;    /* NULL for the module's */
    bool ignore_library_calls; /* know nothing about strcmp and its kin */
    /* Optional: says whether a function that has the `cold` attribute should still count as cold. */
    bool (*still_cold)(const void *context, const IrFunction *callee);
    const void *context;
} BranchProbOptions;

typedef struct {
    const Cfg *cfg;
    Probability *of_edge;   /* by edge of `cfg->successors`; a block's need not add up to one */
    Probability *to_target; /* by edge: that of all the block's slots with the same target together */
    bool *is_decided;       /* by block; if not, its slots are equally likely */
} BranchProbs;

BranchProbs *branch_probs_compute(const Cfg *cfg, const DomTree *dominators, const Loops *loops,
                                  const BranchProbOptions *options, Arena *arena);

/* With room for every edge, and nothing decided. After filling `of_edge`, call branch_probs_sum_by_target. */
BranchProbs *branch_probs_create(const Cfg *cfg, Arena *arena);
void branch_probs_sum_by_target(BranchProbs *probs, Arena *scratch);
