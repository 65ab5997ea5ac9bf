/* Block frequencies, bit for bit as LLVM's BlockFrequencyInfo gives them in the module's release. */
#pragma once

#include "analysis/branch_prob.h"
#include "support/release.h"

typedef struct {
    uint64_t *of_block;          /* 0 for an unreachable block; the entry's is of_block[0] */
    bool *is_irreducible_header; /* by block */
    struct Scaled *real;         /* by block: relative to one entry into the function */
} BlockFreqs;

BlockFreqs *block_freqs_compute(const BranchProbs *probs, const Loops *loops, const Release *release, Arena *arena);

/* The same frequencies as another release scales them. Shares all but `of_block`. */
BlockFreqs *block_freqs_rescaled(const BlockFreqs *freqs, const Cfg *cfg, const Release *release, Arena *arena);

/* How often a block ran, given its function's entry count: rounded to nearest, and saturating. */
uint64_t block_count_from_freq(uint64_t entry_count, uint64_t entry_freq, uint64_t freq);

/* Everything about one function's flow. */
typedef struct {
    Cfg *cfg;
    DomTree *dominators;
    Loops *loops;
    BranchProbs *probs;
    BlockFreqs *freqs;
} FlowAnalysis;

/* The frequencies follow the release in `options` too. */
FlowAnalysis flow_of_cfg(Cfg *cfg, const BranchProbOptions *options, Arena *arena);

/* With the default options and the module's release. Renumbers the blocks. */
FlowAnalysis flow_analyse(IrFunction *function, Arena *arena);

/* Frequencies by block pointer, which survive edits and renumbering. A zeroed one is empty. */
typedef struct {
    IntMap by_block;
} KeptFreqs;

/* `kept` grows in `arena`, or on the heap if that is NULL (then free `by_block.entries`). */
void kept_freqs_fill(KeptFreqs *kept, const FlowAnalysis *flow, Arena *arena);

static inline void kept_freq_set(KeptFreqs *kept, const IrBlock *block, uint64_t freq, Arena *arena)
{
    int_map_put(arena, &kept->by_block, (uintptr_t)block, NULL)->number = freq;
}

/* 0 for a block that was never given one. */
static inline uint64_t kept_freq(const KeptFreqs *kept, const IrBlock *block)
{
    const MapValue *found = int_map_find(&kept->by_block, (uintptr_t)block);
    return found ? found->number : 0;
}
