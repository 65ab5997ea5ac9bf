/* The control flow of one body. */
#include "ir/verify.h"

#include "support/memory.h"

/* `balance` is all zero before and, if the phi is right, after. */
static bool phi_lists_predecessors(const IrInst *phi, int32_t *balance)
{
    uint32_t edges = 0;
    IR_EACH_USE (use, &phi->block->value) {
        balance[use->user->block->value.id]++;
        edges++;
    }
    for (uint32_t i = 0; i < phi->operand_count; i++)
        if (--balance[phi->incoming[i]->value.id] < 0)
            return false;
    return edges == phi->operand_count;
}

static bool is_unwind_edge(const IrInst *from, uint32_t slot)
{
    return ir_opcode(from) == OP_INVOKE ? slot == 1
                                        : ir_opcode(from) == OP_CLEANUPRET || ir_opcode(from) == OP_CATCHSWITCH;
}

static const char *terminator_fault(const IrInst *inst)
{
    for (uint32_t slot = 0, count = ir_successor_count(inst); slot < count; slot++) {
        const IrBlock *target = ir_successor(inst, slot);
        const IrInst *first = target->last ? ir_first_non_phi(target) : NULL;
        if (target == target->function->first)
            return "the entry block cannot be a target";
        if (first && ir_is_eh_pad(first) != is_unwind_edge(inst, slot))
            return ir_is_eh_pad(first) ? "an exception pad can be reached only by unwinding"
                                       : "the unwind target is not an exception pad";
    }
    return NULL;
}

static const char *placement_fault(const IrInst *inst, int32_t *balance)
{
    if (ir_is_terminator(inst) != !inst->next)
        return "a block must end with its only terminator";
    bool leads = !inst->previous || ir_opcode(inst->previous) == OP_PHI;
    if (ir_opcode(inst) == OP_PHI) {
        if (!leads)
            return "a phi must come before the other instructions of its block";
        return phi_lists_predecessors(inst, balance) ? NULL
                                                     : "a phi must have one entry for each predecessor of its block";
    }
    if (ir_is_eh_pad(inst) && !leads)
        return "an exception pad must be the first instruction after the phis";
    return inst->next ? NULL : terminator_fault(inst);
}

const IrInst *ir_body_fault(const IrFunction *function, const char **why)
{
    int32_t *balance = checked_calloc(function->block_limit, sizeof(int32_t));
    const IrInst *faulty = NULL;
    for (const IrBlock *block = function->first; block && !faulty; block = block->next)
        for (const IrInst *inst = block->first; inst && !faulty; inst = inst->next)
            if ((*why = placement_fault(inst, balance)))
                faulty = inst;
    free(balance);
    return faulty;
}
