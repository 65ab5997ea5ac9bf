/* Constant folding, as LLVM 22 does it with a data layout and without knowledge of the C library. Each function gives a
 * constant, which may be an expression, or NULL if it cannot fold. Values passed in are constants. */
#pragma once

#include "ir/constant.h"
#include "ir/layout.h"

/* `inst` as if it had these operands (all of them: a call's callee too). With NULL it has its own, and the result is
 * NULL unless they are all constant. */
IrValue *fold_inst(IrLayout *layout, const IrInst *inst, IrValue *const *operands);

/* The canonical form of a constant. Never NULL. */
IrValue *fold_constant(IrLayout *layout, IrValue *constant);

IrValue *fold_binary(IrLayout *layout, IrOpcode opcode, IrValue *left, IrValue *right);
IrValue *fold_fneg(IrLayout *layout, IrValue *operand);
IrValue *fold_cast(IrLayout *layout, IrOpcode opcode, IrValue *operand, const IrType *type);
IrValue *fold_compare(IrLayout *layout, IrPredicate predicate, IrValue *left, IrValue *right);
IrValue *fold_select(IrLayout *layout, IrValue *condition, IrValue *if_true, IrValue *if_false);

/* A load through a pointer into a constant global. Here the pointer may also be an instruction. */
IrValue *fold_load(IrLayout *layout, IrValue *pointer, const IrType *type);
IrValue *fold_load_at(IrLayout *layout, const IrGlobal *global, int64_t offset, const IrType *type);

/* Whether constant arguments could be enough: LLVM's canConstantFoldCallTo. */
bool fold_call_is_possible(const IrInst *call, const IrFunction *callee);
/* `arguments` has one constant for each of the call's arguments. */
IrValue *fold_call(IrLayout *layout, const IrInst *call, const IrFunction *callee, IrValue *const *arguments);
