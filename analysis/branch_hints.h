/* What the condition of a two-way branch suggests about its direction. For branch_prob.c. */
#pragma once

#include "analysis/loops.h"
#include "analysis/probability.h"

#define NO_GUESS UINT32_MAX

/* How likely the first slot is, going by the comparison alone; or NO_GUESS. Accepts any terminator. */
Probability branch_comparison_guess(const IrInst *terminator, bool knows_library_calls);

/* A bit for each slot whose target makes the branch go the other way next time round the loop, as in
 * `if (++n == 10) n = 0;`. Accepts any terminator inside a loop. */
unsigned branch_self_defeating_slots(const IrInst *terminator, const Loops *loops, Arena *scratch);
