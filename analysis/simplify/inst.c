#include "analysis/simplify.h"

IrValue *simplify_inst(IrLayout *layout, const IrInst *inst, IrValue *const *operands)
{
    if (ir_opcode(inst) == OP_PHI)
        return inst->operand_count == 1 && !operands && ir_operand(inst, 0) != &inst->value ? ir_operand(inst, 0)
                                                                                            : NULL;
    return fold_inst(layout, inst, operands);
}

IrValue *simplify_binary(IrLayout *layout, IrOpcode opcode, IrValue *left, IrValue *right, uint32_t flags)
{
    (void)flags;
    return ir_is_constant(left) && ir_is_constant(right) ? fold_binary(layout, opcode, left, right) : NULL;
}

IrValue *simplify_fneg(IrLayout *layout, IrValue *operand)
{
    return ir_is_constant(operand) ? fold_fneg(layout, operand) : NULL;
}

IrValue *simplify_compare(IrLayout *layout, IrPredicate predicate, IrValue *left, IrValue *right, uint32_t flags)
{
    (void)flags;
    return ir_is_constant(left) && ir_is_constant(right) ? fold_compare(layout, predicate, left, right) : NULL;
}

IrValue *simplify_implied(IrLayout *layout, const IrValue *known, bool known_value, const IrValue *condition)
{
    return known == condition ? ir_const_bool(layout->module, known_value) : NULL;
}
