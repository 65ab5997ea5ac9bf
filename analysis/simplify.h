/* Instruction simplification: finds a constant or an existing value that equals a result, and makes no instruction.
 * It goes as deep as LLVM 22 does without dominators, assumptions or knowledge of the C library. Each function gives
 * NULL if it finds nothing. */
#pragma once

#include "analysis/fold.h"

/* `inst` as if it had these operands (all of them), or its own if `operands` is NULL. */
IrValue *simplify_inst(IrLayout *layout, const IrInst *inst, IrValue *const *operands);

/* `flags` are an instruction's IrFlags. LLVM's cost model passes only the fast-math ones. */
IrValue *simplify_binary(IrLayout *layout, IrOpcode opcode, IrValue *left, IrValue *right, uint32_t flags);
IrValue *simplify_fneg(IrLayout *layout, IrValue *operand);
IrValue *simplify_compare(IrLayout *layout, IrPredicate predicate, IrValue *left, IrValue *right, uint32_t flags);

/* Whether the instruction could be erased if nothing used it. */
bool simplify_is_removable(const IrInst *inst);
