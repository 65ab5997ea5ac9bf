/* Simplifies the copy of the callee, drops the blocks that this leaves dead, and joins blocks that follow each other.
 */
#include "passes/transform/inline/site.h"

#include "analysis/simplify.h"
#include "analysis/weights.h"

static void simplify_copy(InlineSite *site)
{
    EACH_NEW_BLOCK (block, site) {
        IR_EACH_INST_SAFE (inst, block) {
            IrValue *simpler = simplify_inst(site->layout, inst, NULL);
            if (!simpler)
                continue;
            ir_replace_uses(&inst->value, simpler);
            if (simplify_is_removable(inst))
                ir_erase(inst);
        }
    }
}

/* Keeps one edge to `target`. */
static IrInst *decide(InlineSite *site, IrInst *terminator, IrBlock *target)
{
    bool kept = false;
    for (uint32_t slot = 0, count = ir_successor_count(terminator); slot < count; slot++) {
        IrBlock *successor = ir_successor(terminator, slot);
        if (successor == target && !kept)
            kept = true;
        else
            inline_remove_predecessor(site, successor, terminator->block);
    }
    return surgery_branch_instead(terminator, target);
}

static void fold_branch(InlineSite *site, IrInst *branch)
{
    const IrValue *condition = ir_operand(branch, 0);
    if (condition->kind != VALUE_INT && ir_successor(branch, 0) != ir_successor(branch, 1))
        return;
    MdNode *loop = ir_attached(branch, ATTACH_LOOP), *annotation = ir_attached(branch, ATTACH_ANNOTATION);
    IrInst *jump = decide(site, branch, ir_successor(branch, ir_is_zero(condition)));
    ir_attach(site->caller, jump, ATTACH_LOOP, loop);
    ir_attach(site->caller, jump, ATTACH_ANNOTATION, annotation);
}

/* The last case takes the place of one that goes to the default target anyway. */
static void drop_case(InlineSite *site, IrInst *choice, uint32_t slot, BranchWeights *weights)
{
    uint32_t last = ir_successor_count(choice) - 1;
    if (weights->count == last + 1) {
        weights->items[0] += weights->items[slot];
        weights->items[slot] = weights->items[--weights->count];
    }
    inline_remove_predecessor(site, ir_successor(choice, 0), choice->block);
    for (uint32_t i = 2; i--;) {
        ir_set_operand(choice, 2 * slot + i, ir_operand(choice, 2 * last + i));
        ir_remove_operand(choice, 2 * last + i);
    }
}

static IrBlock *only_target(const IrInst *choice)
{
    uint32_t count = ir_successor_count(choice);
    const IrValue *condition = ir_operand(choice, 0);
    IrBlock *only = ir_successor(choice, count > 1 && ir_block_is_only_unreachable(ir_successor(choice, 0)));
    for (uint32_t slot = 1; slot < count; slot++) {
        if (ir_operand(choice, 2 * slot) == condition)
            return ir_successor(choice, slot);
        if (ir_successor(choice, slot) != only)
            only = NULL;
    }
    return !only && condition->kind == VALUE_INT ? ir_successor(choice, 0) : only;
}

static void switch_to_branch(InlineSite *site, IrInst *choice, BranchWeights weights)
{
    IrBuilder builder = ir_builder_before(choice);
    IrValue *value = ir_operand(choice, 0), *wanted = ir_operand(choice, 2);
    IrValue *test = ir_is_constant(value) ? fold_compare(site->layout, ICMP_EQ, value, wanted) : NULL;
    if (!test)
        test = &ir_build_icmp(&builder, ICMP_EQ, value, wanted, BYTES("cond"))->value;
    IrInst *branch = ir_build_cond_br(&builder, test, ir_successor(choice, 1), ir_successor(choice, 0));
    if (weights.count == 2)
        branch_weights_set(branch, (uint32_t[]){weights.items[1], weights.items[0]}, 2);
    ir_attach(site->caller, branch, ATTACH_MAKE_IMPLICIT, ir_attached(choice, ATTACH_MAKE_IMPLICIT));
    ir_erase(choice);
}

static void fold_switch(InlineSite *site, IrInst *choice)
{
    BranchWeights weights = branch_weights_get(choice, site->scratch);
    uint32_t weight_count = weights.count;
    for (uint32_t slot = 1; slot < ir_successor_count(choice);) {
        if (ir_successor(choice, slot) == ir_successor(choice, 0))
            drop_case(site, choice, slot, &weights);
        else
            slot++;
    }
    IrBlock *only = only_target(choice);
    if (only)
        decide(site, choice, only);
    else if (ir_successor_count(choice) == 2)
        switch_to_branch(site, choice, weights);
    else if (weights.count != weight_count)
        ir_attach(site->caller, choice, ATTACH_PROF, branch_weights_node(site->module, weights));
}

static void drop_dead_blocks(InlineSite *site)
{
    uint32_t limit = site->caller->block_limit - site->first_block, count = 1;
    bool *reached = ARENA_ZEROED(site->scratch, bool, limit);
    IrBlock **found = ARENA_ARRAY(site->scratch, IrBlock *, limit);
    found[0] = site->entry;
    reached[site->entry->value.id - site->first_block] = true;
    for (uint32_t next = 0; next < count; next++) {
        for (uint32_t slot = 0, slots = ir_successor_count(found[next]->last); slot < slots; slot++) {
            IrBlock *target = ir_successor(found[next]->last, slot);
            if (!reached[target->value.id - site->first_block])
                found[count++] = target;
            reached[target->value.id - site->first_block] = true;
        }
    }
    for (IrBlock *block = site->entry, *next; block && count < limit; block = next) {
        next = block->next;
        if (reached[block->value.id - site->first_block])
            continue;
        for (uint32_t slot = 0, slots = ir_successor_count(block->last); slot < slots; slot++)
            inline_remove_predecessor(site, ir_successor(block->last, slot), block);
        ir_block_erase(block);
    }
}

static void absorb_successors(InlineSite *site, IrBlock *block)
{
    while (ir_opcode(block->last) == OP_BR && block->last->operand_count == 1) {
        IrInst *branch = block->last;
        IrBlock *next = ir_successor(branch, 0);
        if (next == block || !ir_single_predecessor(next))
            return;
        while (ir_opcode(next->first) == OP_PHI) {
            IrValue *value = ir_operand(next->first, 0);
            inline_replace(site, next->first, value == &next->first->value ? NULL : value);
        }
        inline_pass_on_edges(next, block);
        ir_splice(next->first, NULL, ir_at_end(block));
        ir_erase(branch);
        ir_block_erase(next);
        if (site->frequencies) {
            uint64_t *frequency = &site->frequencies[block->value.id - site->first_block];
            *frequency = MAX(*frequency, site->frequencies[next->value.id - site->first_block]);
        }
    }
}

static void take_frequencies(InlineSite *site)
{
    InlineFrequencies known = site->request->callee_frequencies;
    site->frequencies = ARENA_ZEROED(site->scratch, uint64_t, site->caller->block_limit - site->first_block);
    EACH_CALLEE_BLOCK (block, site) {
        const IrBlock *copy = site->cloner.blocks[block->value.id];
        if (copy && block->value.id < known.count)
            site->frequencies[copy->value.id - site->first_block] = known.items[block->value.id];
    }
}

void inline_tidy_copy(InlineSite *site)
{
    if (site->request->update_profile && site->request->caller_frequencies && site->request->callee_frequencies.count)
        take_frequencies(site);
    simplify_copy(site);
    EACH_NEW_BLOCK (block, site) {
        if (ir_opcode(block->last) == OP_SWITCH)
            fold_switch(site, block->last);
        else if (ir_opcode(block->last) == OP_BR && block->last->operand_count > 1)
            fold_branch(site, block->last);
    }
    if (site->entry->next)
        drop_dead_blocks(site);
    EACH_NEW_BLOCK (block, site)
        absorb_successors(site, block);
    EACH_NEW_BLOCK (block, site)
        if (ir_opcode(block->last) == OP_RET)
            ARRAY_PUSH(site->scratch, &site->returns, block->last);
}
