/* What is said about the weights that a branch or select is given. */
#pragma once

#include "analysis/weights.h"
#include "passes/instr/sweep.h"

/* Complains if the weights that `inst` still has, from __builtin_expect, promise more than the new ones keep. */
void check_expectation(const Turn *turn, const RemarkPass *pass, const IrInst *inst, BranchWeights weights);

/* How often a branch on an integer comparison was taken. `counts` are what the weights were made of. */
void remark_probability(const Turn *turn, const RemarkPass *pass, const IrInst *inst, BranchWeights weights,
                        const uint64_t *counts);
