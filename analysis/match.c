#include "analysis/match.h"

bool match_vector_int(const IrValue *value, Bits *bits)
{
    if (value->type->kind != TYPE_VECTOR || !match_width(value->type))
        return false;
    if (value->kind != VALUE_AGGREGATE && value->kind != VALUE_SPLAT)
        return value->kind == VALUE_ZERO;
    for (uint32_t i = 1; i < ir_const_part_count(value); i++)
        if (ir_const_part(value, i) != ir_const_part(value, 0))
            return false;
    return match_int(ir_const_part(value, 0), bits);
}

bool match_logical(const IrValue *value, IrOpcode opcode, IrValue *operands[2])
{
    if (!value || !match_is_boolean(value))
        return false;
    const IrInst *inst = (const IrInst *)value;
    bool is_or = opcode == OP_OR;
    if (value->opcode != opcode && (value->opcode != OP_SELECT || ir_operand(inst, 0)->type != value->type ||
                                    !match_is(ir_operand(inst, is_or ? 1 : 2), is_or)))
        return false;
    operands[0] = ir_operand(inst, 0);
    operands[1] = ir_operand(inst, value->opcode == OP_SELECT && is_or ? 2 : 1);
    return true;
}

IrIntrinsic match_intrinsic(const IrValue *value, uint32_t count)
{
    const IrInst *call = value ? ir_as_op(value, OP_CALL) : NULL;
    if (!call || call->call->argument_count < count)
        return INTRINSIC_NONE;
    for (uint32_t i = 0; i < count; i++)
        if (ir_operand(call, i)->type != value->type)
            return INTRINSIC_NONE;
    return ir_called_intrinsic(call);
}

IrPredicate match_extreme(IrIntrinsic intrinsic)
{
    return intrinsic == INTRINSIC_SMAX   ? ICMP_SGE
           : intrinsic == INTRINSIC_SMIN ? ICMP_SLE
           : intrinsic == INTRINSIC_UMAX ? ICMP_UGE
           : intrinsic == INTRINSIC_UMIN ? ICMP_ULE
                                         : FCMP_FALSE;
}

IrValue *match_extreme_of(const IrValue *value, const IrValue *one, IrPredicate *relation)
{
    *relation = match_extreme(match_intrinsic(value, 2));
    if (*relation)
        return match_partner(value, OP_CALL, one);
    const IrValue *test = match_operand(value, OP_SELECT, 0), *if_true = match_operand(value, OP_SELECT, 1);
    if (!test || match_partner(test, OP_ICMP, if_true) != match_operand(value, OP_SELECT, 2))
        return NULL;
    IrPredicate predicate = ((const IrInst *)test)->predicate;
    if (match_operand(test, OP_ICMP, 0) != if_true)
        predicate = predicate_swapped(predicate);
    *relation = predicate_accepts(predicate, 0) ? predicate : predicate_inverse(predicate_swapped(predicate));
    return predicate_is_equality(predicate) ? NULL : match_partner(test, OP_ICMP, one);
}
