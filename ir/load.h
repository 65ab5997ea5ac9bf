/* What the loaders, and code that fills a new body, need: appending without the bookkeeping of ir/edit.h. */
#pragma once

#include "ir/edit.h"

/* The name is borrowed, and the caller makes sure that it is unique. */
static inline void ir_load_append(IrBlock *block, IrInst *inst)
{
    inst->block = block;
    inst->previous = block->last;
    *(block->last ? &block->last->next : &block->first) = inst;
    block->last = inst;
}

extern const IrInst ir_blank_inst;

static inline IrInst *ir_load_blank_inst(IrFunction *function)
{
    /* Copied, since compilers clear this much with a string instruction that is slow to start. */
    return ARENA_COPY(&function->arena, IrInst, &ir_blank_inst, 1);
}

/* Gives an instruction its first operands. `values` may be NULL. */
static inline void ir_load_operands(IrFunction *function, IrInst *inst, IrValue *const *values, uint32_t count)
{
    inst->operands = ARENA_ARRAY(&function->arena, IrUse, count);
    inst->operand_count = inst->operand_capacity = count;
    for (uint32_t i = 0; i < count; i++)
        ir_use_init(&inst->operands[i], inst, values ? values[i] : NULL);
}

/* Stands for a value that is defined later. Give it to ir_replace_uses then. */
IrValue *ir_load_placeholder(IrFunction *function, const IrType *type);

/* Applies a use-list order: the use at position i moves to position order[i]. Positions past the list's end are those
 * of block addresses, which are not listed here. False if `order` is no permutation or is too short. */
bool ir_load_order_uses(IrValue *value, const uint32_t *order, uint32_t count);

/* Sets the module's release, unless the user chose one. Fails, without naming the file, if it is newer than ours. */
bool ir_load_set_release(IrModule *module, uint32_t number, Error *err);

/* The release that !llvm.ident or a compile unit's producer names, or 0. */
uint32_t ir_release_named_by(const IrModule *module);
/* The same for one version string. */
uint32_t ir_release_of_producer(Bytes producer);
