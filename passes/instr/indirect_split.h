/* An edge from an indirectbr cannot be split, so its target is: the block's body moves on, and its other predecessors
 * reach that through a copy of the block's phis. */
#pragma once

#include "analysis/block_freq.h"
#include "passes/instr/fresh_atoms.h"

bool has_indirect_branch(const Cfg *cfg);

/* Edits the function, and returns its new CFG. All the `flows` describe the function as it is; they are patched as LLVM
 * patches them, and lose their dominators and real frequencies. */
Cfg *indirect_targets_split(FlowAnalysis *flows, uint32_t flow_count, const Release *release, FreshAtoms *atoms,
                            Arena *arena);
