/* Edits of phis and results that keep the outcome's references right. */
#include "passes/transform/inline/site.h"

void inline_note_reference(InlineSite *site, IrValue *value, int32_t change)
{
    if (change && (ir_as_global(value) || value->kind >= VALUE_AGGREGATE))
        ARRAY_PUSH(site->scratch, &site->workspace->outcome.references, (InlineReference){value, change});
}

void inline_note_operands(InlineSite *site, const IrInst *inst, int32_t change)
{
    for (uint32_t i = 0; i < inst->operand_count; i++)
        inline_note_reference(site, ir_operand(inst, i), change);
}

void inline_replace(InlineSite *site, IrInst *inst, IrValue *replacement)
{
    if (replacement && site->notes_references && !ir_is_local(replacement))
        IR_EACH_USE (use, &inst->value)
            inline_note_reference(site, replacement, 1);
    if (replacement)
        ir_replace_uses(&inst->value, replacement);
    if (site->notes_references)
        inline_note_operands(site, inst, -1);
    ir_erase(inst);
}

void inline_add_incoming(InlineSite *site, IrInst *phi, IrValue *value, IrBlock *from)
{
    if (site->notes_references)
        inline_note_reference(site, value, 1);
    ir_phi_add(site->caller, phi, value, from);
}

/* The last entry takes its place. */
void inline_remove_incoming(InlineSite *site, IrInst *phi, uint32_t index)
{
    uint32_t last = phi->operand_count - 1;
    if (site->notes_references)
        inline_note_reference(site, ir_operand(phi, index), -1);
    ir_set_operand(phi, index, ir_operand(phi, last));
    ir_phi_set_block(phi, index, phi->incoming[last]);
    ir_remove_operand(phi, last);
}

/* The one value that it has besides itself. */
static IrValue *sole_value(InlineSite *site, IrInst *phi)
{
    IrValue *sole = NULL;
    for (uint32_t i = 0; i < phi->operand_count; i++) {
        IrValue *value = ir_operand(phi, i);
        if (value == &phi->value)
            continue;
        if (sole && value != sole)
            return NULL;
        sole = value;
    }
    return sole ? sole : ir_const_poison(site->module, phi->value.type);
}

void inline_remove_predecessor(InlineSite *site, IrBlock *block, const IrBlock *from)
{
    /* Of several edges from one block, the first entry goes, as in LLVM. */
    const IrInst *first = ir_first_non_phi(block);
    bool is_one_edge = first && ir_is_eh_pad(first);
    IR_EACH_INST_SAFE (phi, block) {
        if (ir_opcode(phi) != OP_PHI)
            break;
        uint32_t index = is_one_edge ? ir_phi_find(phi, from) : ir_phi_index(phi, from);
        if (index != IR_NO_NUMBER)
            inline_remove_incoming(site, phi, index);
        IrValue *sole = sole_value(site, phi);
        if (sole)
            inline_replace(site, phi, sole);
    }
}

void inline_pass_on_edges(IrBlock *block, IrBlock *replacement)
{
    for (uint32_t slot = 0, count = ir_successor_count(block->last); slot < count; slot++)
        ir_phis_move_edge(ir_successor(block->last, slot), block, replacement);
}
