/* Puts the copy in the place of the call. */
#include "passes/transform/inline/site.h"

#include "analysis/simplify.h"

/* Debug info follows the result only if some instruction uses it too. */
static void replace_call(InlineSite *site, IrValue *result)
{
    bool is_wanted = ir_has_uses(&site->call->value) && result != &site->call->value;
    inline_replace(site, site->call, is_wanted ? result : NULL);
}

static IrValue *returned_value(const IrInst *ret)
{
    return ret->operand_count ? ir_operand(ret, 0) : NULL;
}

static void splice_one_block(InlineSite *site)
{
    IrInst *call = site->call, *ret = site->entry->last;
    ir_splice(site->entry->first, NULL, ir_before(call));
    ir_block_erase(site->entry);
    if (ir_opcode(call) == OP_INVOKE)
        ir_build_br(&(IrBuilder){ir_before(call), ret->location}, ir_successor(call, 0));
    replace_call(site, returned_value(ret));
    inline_replace(site, ret, NULL);
}

/* Returns the phi of the results, if the call has uses. */
static IrInst *join_returns(InlineSite *site, IrBlock *exit)
{
    IrInst *call = site->call, *phi = NULL;
    if (ir_has_uses(&call->value))
        phi = ir_build(&(IrBuilder){ir_ahead_of(exit->first), NULL}, OP_PHI, call->value.type, NULL, 0, call->name);
    ARRAY_EACH (ret, &site->returns) {
        if (phi)
            inline_add_incoming(site, phi, ir_operand(*ret, 0), (*ret)->block);
        inline_note_operands(site, *ret, -1);
        surgery_branch_instead(*ret, exit);
    }
    replace_call(site, phi ? &phi->value : NULL);
    return phi;
}

static void join_one_return(InlineSite *site, IrBlock *exit)
{
    IrInst *ret = site->returns.items[0];
    IrBlock *block = ret->block;
    ir_replace_uses(&block->value, &exit->value);
    ir_splice(block->first, NULL, ir_ahead_of(exit->first));
    replace_call(site, returned_value(ret));
    inline_replace(site, ret, NULL);
    ir_block_erase(block);
}

static void erase_unreached_exit(InlineSite *site, IrBlock *exit)
{
    IR_EACH_INST (inst, exit)
        inline_note_operands(site, inst, -1);
    ir_block_erase(exit);
}

static void splice_blocks(InlineSite *site)
{
    IrInst *call = site->call;
    uint64_t frequency = inline_call_frequency(site);
    if (ir_opcode(call) == OP_INVOKE) {
        MdNode *location = site->returns.count ? ARRAY_LAST(&site->returns)->location : NULL;
        ir_build_br(&(IrBuilder){ir_after(call), location}, ir_successor(call, 0));
    }
    Bytes callee = site->callee->global.name;
    IrBlock *exit = surgery_split_evenly(call, arena_printf(site->scratch, "%.*s.exit", BYTES_ARG(callee)));
    IrBlock *head = exit->previous;
    inline_set_frequency(site, exit, frequency);
    for (IrBlock *block = site->entry, *next; block; block = next) {
        next = block->next;
        ir_block_place(block, exit);
    }

    IrInst *phi = NULL;
    if (site->returns.count == 1)
        join_one_return(site, exit);
    else if (site->returns.count)
        phi = join_returns(site, exit);
    else
        replace_call(site, NULL);

    IrInst *branch = head->last;
    inline_pass_on_edges(site->entry, head);
    ir_splice(site->entry->first, NULL, ir_at_end(head));
    ir_erase(branch);
    ir_block_erase(site->entry);
    if (site->has_musttail && !ir_has_uses(&exit->value))
        erase_unreached_exit(site, exit);
    IrValue *simpler = phi ? simplify_inst(site->layout, phi, NULL) : NULL;
    if (simpler)
        inline_replace(site, phi, simpler);
}

void inline_splice(InlineSite *site)
{
    site->notes_references = true;
    if (site->returns.count == 1 && !site->entry->next)
        splice_one_block(site);
    else
        splice_blocks(site);
}
