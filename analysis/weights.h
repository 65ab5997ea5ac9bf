/* The `!prof` attachments that analyses read: branch weights and entry counts. Any thread may use these on its own
 * function. Value profiles and the module's summary are in passes/. */
#pragma once

#include "ir/module.h"

typedef struct {
    uint32_t *items;
    uint32_t count;   /* 0 if there are none */
    bool is_expected; /* tagged "expected": from __builtin_expect, not from a profile */
} BranchWeights;

/* The string that a `!prof` node starts with. Accepts NULL. */
Bytes prof_tag(const MdNode *node);

/* Whether a terminator is of a kind that the release gives branch weights to. */
bool takes_branch_weights(const IrInst *terminator, const Release *release);

/* As they stand: their number need not fit the instruction. */
BranchWeights branch_weights_get(const IrInst *inst, Arena *arena);
MdNode *branch_weights_node(IrModule *module, BranchWeights weights);
void branch_weights_set(IrInst *inst, const uint32_t *weights, uint32_t count);

static inline uint64_t branch_weights_sum(BranchWeights weights)
{
    uint64_t sum = 0;
    for (uint32_t slot = 0; slot < weights.count; slot++)
        sum += weights.items[slot];
    return sum;
}

/* What counts up to `largest` are divided by to fit 32 bits. */
static inline uint64_t branch_weight_divisor(uint64_t largest)
{
    return largest < UINT32_MAX ? 1 : largest / UINT32_MAX + 1;
}

/* The sum of the branch weights, or the total of a value profile. False if there is neither. */
bool prof_total_weight(const IrInst *inst, uint64_t *total);

/* False if there is none, if it is synthetic, or if it is 2^64-1, by which sample profiles mean "unknown". */
bool entry_count_get(const IrFunction *function, uint64_t *count);

/* The GUIDs after the entry count: the functions to import for this one. */
U64Array entry_count_imports(const IrFunction *function, Arena *arena);

/* Keeps the GUIDs that are there. */
void entry_count_set(IrFunction *function, uint64_t count);
/* Replaces them. They are sorted in place, and repeats are dropped. */
void entry_count_set_with_imports(IrFunction *function, uint64_t count, uint64_t *guids, size_t guid_count);

/* `!irr_loop` on a block's terminator. */
bool irreducible_weight_get(const IrBlock *block, uint64_t *weight);
void irreducible_weight_set(IrBlock *block, uint64_t weight);
