/* Questions about a call, invoke or callbr. */
#pragma once

#include "ir/function.h"

static inline IrValue *ir_callee(const IrInst *call)
{
    return ir_operand(call, call->operand_count - 1);
}

/* The callee, if it is a function of the type that the call expects. */
static inline IrFunction *ir_called_function(const IrInst *call)
{
    IrFunction *function = ir_as_function(ir_callee(call));
    return function && ir_types_compatible(function->global.value_type, call->subject) ? function : NULL;
}

/* Neither a constant nor inline assembly. */
static inline bool ir_call_is_indirect(const IrInst *call)
{
    return ir_is_local(ir_callee(call));
}

/* INTRINSIC_NONE for any instruction that does not call one. */
static inline IrIntrinsic ir_called_intrinsic(const IrInst *inst)
{
    const IrFunction *function = ir_is_call(inst) ? ir_called_function(inst) : NULL;
    return function ? function->intrinsic : INTRINSIC_NONE;
}

/* Where LLVM passes over intrinsics, it still takes an invoke of one, as coroutines have, for an ordinary call. */
static inline bool ir_is_intrinsic_call(const IrInst *inst)
{
    return ir_opcode(inst) == OP_CALL && ir_called_intrinsic(inst) != INTRINSIC_NONE;
}

/* A call of llvm.dbg.*, which older releases use in place of debug records. */
static inline bool ir_is_debug_call(const IrInst *inst)
{
    return ir_intrinsic_is(ir_called_intrinsic(inst), DEBUG_INFO);
}

/* Neither kind of call becomes code. */
static inline bool ir_is_debug_or_probe(const IrInst *inst)
{
    return ir_is_debug_call(inst) || ir_called_intrinsic(inst) == INTRINSIC_PSEUDOPROBE;
}

/* Nothing but phis and such calls precedes its `unreachable`. */
bool ir_block_is_only_unreachable(const IrBlock *block);

/* Each looks at the call, and then at the function that it calls. */
bool ir_call_has_attr(const IrInst *call, AttrKind kind);
const Attr *ir_call_string_attr(const IrInst *call, Bytes key);
const Attr *ir_call_result_attr(const IrInst *call, AttrKind kind);
const Attr *ir_call_argument_attr(const IrInst *call, uint32_t index, AttrKind kind);

const IrBundle *ir_call_bundle(const IrInst *call, Bytes tag);
