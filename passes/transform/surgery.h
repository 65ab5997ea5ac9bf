/* Edits that inlining and call promotion share, done as LLVM does them. */
#pragma once

#include "ir/build.h"
#include "ir/module.h"

/* The location without its part in key instructions. */
MdNode *surgery_plain_location(IrModule *module, MdNode *location);

/* As ir_block_split, but the debug records before `first` stay in the old block. */
IrBlock *surgery_split(IrInst *first, Bytes name);

/* The same, but it moves the shorter part, so that a block with many calls is not moved once for each. The first part
 * is the result's `previous`: it keeps the block's name and id, though perhaps not its address. */
IrBlock *surgery_split_evenly(IrInst *first, Bytes name);

/* Replaces a terminator by a branch with its location. */
IrInst *surgery_branch_instead(IrInst *terminator, IrBlock *target);

/* Makes room among a call's arguments or bundle operands. The counts in its IrCall are left to the caller. */
void surgery_insert_operands(IrInst *inst, uint32_t index, IrValue *const *values, uint32_t count);

/* The intrinsic "llvm.`stem`" for these overloaded types, declared if need be. */
IrFunction *surgery_intrinsic(IrModule *module, const char *stem, const IrType *const *overloads, uint32_t count,
                              const IrType *type);
