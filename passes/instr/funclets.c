#include "passes/instr/funclets.h"

/* A catchret leaves its handler and its catchswitch behind. */
static IrInst *pad_after(const IrInst *terminator, IrInst *pad)
{
    if (ir_opcode(terminator) != OP_CATCHRET)
        return pad;
    const IrInst *handler = ir_as_op(ir_operand(terminator, 0), OP_CATCHPAD);
    const IrInst *dispatch = handler ? ir_as_op(ir_operand(handler, 0), OP_CATCHSWITCH) : NULL;
    return dispatch ? ir_as_inst(ir_operand(dispatch, 0)) : NULL;
}

/* In valid IR all paths to a block agree, so the one that the walk took is enough. */
IrInst **funclet_pads(const Cfg *cfg, Arena *arena)
{
    IrInst **pads = ARENA_ZEROED(arena, IrInst *, cfg->block_count);
    for (uint32_t place = 1; place < cfg->walk.count; place++) {
        BlockId block = cfg->walk.preorder[place], from = cfg->walk.preorder[cfg->walk.parent[place]];
        IrInst *first = ir_first_non_phi(cfg->blocks[block]);
        pads[block] = ir_is_eh_pad(first) ? first : pad_after(cfg->blocks[from]->last, pads[from]);
    }
    return pads;
}
