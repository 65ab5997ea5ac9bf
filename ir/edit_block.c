/* Making, placing, splitting and erasing blocks. */
#include "ir/build.h"

#include "ir/module.h"

IrBlock *ir_block_create(IrFunction *function, Bytes name)
{
    IrBlock *block = ARENA_NEW(&function->arena, IrBlock);
    block->value = (IrValue){
        .kind = VALUE_BLOCK, .id = function->block_limit++, .type = &function->global.module->simple_types[TYPE_LABEL]};
    block->function = function;
    block->origin = IR_NO_NUMBER;
    if (name.size)
        ir_set_name(function, &block->value, name);
    return block;
}

static void take_out(IrBlock *block)
{
    IrFunction *function = block->function;
    if (!ir_block_is_placed(block))
        return;
    *(block->previous ? &block->previous->next : &function->first) = block->next;
    *(block->next ? &block->next->previous : &function->last) = block->previous;
    block->previous = block->next = NULL;
    ir_invalidate_spans(function);
}

void ir_block_place(IrBlock *block, IrBlock *before)
{
    IrFunction *function = block->function;
    if (block == before)
        return;
    take_out(block);
    block->previous = before ? before->previous : function->last;
    block->next = before;
    *(block->previous ? &block->previous->next : &function->first) = block;
    *(before ? &before->previous : &function->last) = block;
    function->edited = true;
    function->spans_stale |= block->name.size == 0;
}

void ir_block_erase(IrBlock *block)
{
    while (block->last)
        ir_erase(block->last);
    take_out(block);
    ir_set_name(block->function, &block->value, (Bytes){0});
}

IrBlock *ir_block_split(IrInst *first, Bytes name)
{
    IrBlock *head = first->block, *tail = ir_block_create(head->function, name);
    ir_block_place(tail, head->next);
    ir_splice(first, NULL, ir_at_end(tail));
    ir_build_br(&(IrBuilder){ir_at_end(head), first->location}, tail);
    for (uint32_t slot = 0, count = ir_successor_count(tail->last); slot < count; slot++)
        ir_phis_move_edge(ir_successor(tail->last, slot), head, tail);
    return tail;
}
