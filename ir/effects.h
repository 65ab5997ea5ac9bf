/* What an instruction may do besides giving its result. Reads memory(...) and captures(...) as well as the attributes
 * that they replaced. */
#pragma once

#include "ir/call.h"

typedef struct {
    uint8_t arguments, inaccessible, other; /* each an IrAccess */
} IrEffects;

static inline IrAccess ir_effects_access(IrEffects effects)
{
    return (IrAccess)(effects.arguments | effects.inaccessible | effects.other);
}

IrEffects ir_function_effects(const IrFunction *function);
/* Of the call's attributes, its callee's and its operand bundles together. */
IrEffects ir_call_effects(const IrInst *call);

/* What the attributes of a parameter let the callee do with the pointer. */
typedef struct {
    uint8_t result, elsewhere; /* each a set of IrCapture */
} IrCaptures;

IrCaptures ir_argument_captures(const IrInst *call, uint32_t index);

bool ir_may_read(const IrInst *inst);
bool ir_may_write(const IrInst *inst);
bool ir_may_throw(const IrInst *inst);
bool ir_will_return(const IrInst *inst);

static inline bool ir_has_side_effects(const IrInst *inst)
{
    return ir_may_write(inst) || ir_may_throw(inst) || !ir_will_return(inst);
}

/* Neither volatile nor atomic beyond `unordered`. For loads and stores. */
static inline bool ir_is_unordered(const IrInst *inst)
{
    return !(inst->flags & IR_VOLATILE) && inst->ordering <= ORDER_UNORDERED;
}
