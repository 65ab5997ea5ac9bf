#include "analysis/simplify.h"

#include "ir/effects.h"

bool simplify_is_removable(const IrInst *inst)
{
    if (ir_is_terminator(inst) || ir_is_eh_pad(inst) || ir_is_debug_call(inst))
        return false;
    if (ir_opcode(inst) == OP_LOAD && !(inst->flags & IR_VOLATILE)) {
        const IrGlobal *global = ir_as_global(ir_strip_pointer_casts(ir_operand(inst, 0)));
        if (global && global->is_constant)
            return true;
    }
    IrIntrinsic intrinsic = ir_called_intrinsic(inst);
    return intrinsic == INTRINSIC_LAUNDER_INVARIANT_GROUP || intrinsic == INTRINSIC_STACKSAVE ||
           (intrinsic == INTRINSIC_OTHER && ir_call_has_attr(inst, ATTR_SPECULATABLE)) || !ir_has_side_effects(inst);
}
