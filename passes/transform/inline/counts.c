/* Block frequencies, entry counts and the counts of calls. */
#include "passes/transform/inline/site.h"

#include "analysis/pointer.h"
#include "analysis/weights.h"
#include "passes/value_profile.h"
#include "support/saturate.h"

void inline_set_frequency(InlineSite *site, const IrBlock *block, uint64_t frequency)
{
    U64Array *frequencies = site->request->caller_frequencies;
    if (!frequencies)
        return;
    while (frequencies->count < site->caller->block_limit)
        ARRAY_PUSH(NULL, frequencies, 0);
    frequencies->items[block->value.id] = frequency;
}

uint64_t inline_call_frequency(const InlineSite *site)
{
    const U64Array *frequencies = site->request->caller_frequencies;
    uint32_t id = site->call->block->value.id;
    return frequencies && id < frequencies->count ? frequencies->items[id] : 0;
}

static void scale_calls(const IrBlock *block, uint64_t numerator, uint64_t denominator)
{
    IR_EACH_INST (inst, block) {
        if (ir_opcode(inst) != OP_CALL && ir_opcode(inst) != OP_INVOKE)
            continue;
        IrInst *vtable = value_profile_vtable(inst);
        if (inst->attachments)
            prof_scale(inst, numerator, denominator);
        if (vtable && vtable->attachments)
            prof_scale(vtable, numerator, denominator);
    }
}

void inline_move_counts(InlineSite *site)
{
    if (site->frequencies) {
        uint64_t of_call = inline_call_frequency(site);
        uint64_t of_entry = site->frequencies[site->entry->value.id - site->first_block];
        EACH_NEW_BLOCK (block, site) {
            uint64_t in_callee = site->frequencies[block->value.id - site->first_block];
            inline_set_frequency(site, block, of_entry ? saturating_mul_div(in_callee, of_call, of_entry) : of_call);
        }
    }
    uint64_t before;
    if (!entry_count_get(site->callee, &before) || !before)
        return;
    uint64_t moved = MIN(site->request->call_count, before);
    EACH_NEW_BLOCK (block, site)
        scale_calls(block, moved, before);
    if (!moved)
        return;
    entry_count_set(site->callee, before - moved);
    /* Calls that this call site never reaches lose nothing. */
    EACH_CALLEE_BLOCK (block, site)
        if (site->cloner.blocks[block->value.id])
            scale_calls(block, before - moved, before);
}

void inline_adjust_entry_count(IrFunction *function, int64_t change)
{
    uint64_t before;
    if (!change || !entry_count_get(function, &before))
        return;
    uint64_t after = change < 0 ? saturating_sub(before, -(uint64_t)change) : before + (uint64_t)change;
    entry_count_set(function, after);
    for (const IrBlock *block = function->first; block && before; block = block->next)
        scale_calls(block, after, before);
}
