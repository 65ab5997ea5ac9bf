/* Calls of intrinsics whose arguments are not all constant. */
#include "analysis/simplify/rules.h"

static IrValue *of_unary(Simplifier s, IrIntrinsic intrinsic, IrValue *argument)
{
    IrIntrinsic inner = match_intrinsic(argument, 1);
    switch (intrinsic) {
    case INTRINSIC_BSWAP:
    case INTRINSIC_BITREVERSE:
        return inner == intrinsic ? match_operand(argument, OP_CALL, 0) : NULL;
    case INTRINSIC_ABS:
        return inner == intrinsic ? argument : NULL;
    case INTRINSIC_CTPOP:
        if (match_width(argument->type) && facts_is_power_of_two(s.layout, argument, false, 0))
            return fold_integer(s.layout, argument->type, 1);
        return known_greatest(facts_known_bits(s.layout, argument, 0)) == 1 ? argument : NULL;
    case INTRINSIC_CTTZ:
        return match_is(match_operand(argument, OP_SHL, 0), 1) ? match_operand(argument, OP_SHL, 1) : NULL;
    default:
        return NULL;
    }
}

/* `nested` is another extreme, which `other` is an argument of. */
static IrValue *of_nested_extreme(IrPredicate relation, IrValue *nested, IrValue *other)
{
    IrPredicate inner;
    if (!match_extreme_of(nested, other, &inner))
        return NULL;
    return inner == relation ? nested : inner == predicate_swapped(relation) ? other : NULL;
}

static IrValue *of_extreme(Simplifier s, IrPredicate relation, IrValue *a, IrValue *b)
{
    if (ir_is_constant(a) && !ir_is_constant(b))
        return of_extreme(s, relation, b, a);
    IrValue *result = of_nested_extreme(relation, a, b);
    if (result || (result = of_nested_extreme(relation, b, a)))
        return result;
    s.keeps_undef = true;
    return match_is(rule_compare(s, relation, a, b, 0), 1)   ? a
           : match_is(rule_compare(s, relation, b, a, 0), 1) ? b
                                                             : NULL;
}

static IrValue *of_three_way(Simplifier s, bool is_signed, IrValue *a, IrValue *b, const IrType *type)
{
    const IrPredicate tests[] = {is_signed ? ICMP_SLT : ICMP_ULT, ICMP_EQ, is_signed ? ICMP_SGT : ICMP_UGT};
    for (int order = -1; order <= 1; order++)
        if (match_is(rule_compare(s, tests[order + 1], a, b, 0), 1))
            return fold_integer(s.layout, type, order);
    return NULL;
}

/* For the intrinsics whose two arguments and result have one type. */
static IrValue *of_binary(Simplifier s, IrIntrinsic intrinsic, IrValue *a, IrValue *b)
{

    if (!match_width(a->type))
        return NULL;
    switch (intrinsic) {
    case INTRINSIC_UADD_SAT:
    case INTRINSIC_SADD_SAT:
        if (intrinsic == INTRINSIC_UADD_SAT && (match_all_ones(a) || match_all_ones(b)))
            return rule_all_ones(s, a);
        return match_zero(b) ? a : match_zero(a) ? b : NULL;
    case INTRINSIC_USUB_SAT:
    case INTRINSIC_SSUB_SAT:
        if (a == b || (intrinsic == INTRINSIC_USUB_SAT && (match_zero(a) || match_all_ones(b))))
            return rule_zero(s, a);
        return match_zero(b) ? a : NULL;
    default:
        return match_extreme(intrinsic) ? of_extreme(s, match_extreme(intrinsic), a, b) : NULL;
    }
}

static IrValue *of_funnel_shift(Simplifier s, IrIntrinsic intrinsic, IrValue *const *arguments)
{
    Bits count;
    if (rule_is_undef(s, arguments[0]) && rule_is_undef(s, arguments[1]))
        return ir_const_undef(s.layout->module, arguments[0]->type);
    if (rule_is_undef(s, arguments[2]) ||
        (match_int(arguments[2], &count) && count % match_width(arguments[2]->type) == 0))
        return arguments[intrinsic == INTRINSIC_FSHR];
    return arguments[0] == arguments[1] && (match_zero(arguments[0]) || match_all_ones(arguments[0])) ? arguments[0]
                                                                                                      : NULL;
}

IrValue *rule_intrinsic(Simplifier s, const IrInst *call, IrValue *const *operands)
{
    const IrFunction *callee = ir_as_function(operands[call->operand_count - 1]);
    const IrType *type = call->value.type;
    uint32_t count = call->call->argument_count;
    if (!callee || callee->intrinsic == INTRINSIC_NONE || callee->global.value_type != call->subject || !count)
        return NULL;
    for (uint32_t i = 0; i < count; i++)
        if (operands[i]->kind == VALUE_POISON && facts_passes_poison(call, i))
            return rule_poison(s, &call->value);
    if (ir_type_is_float(ir_type_scalar(type)))
        return rule_float_call(s, callee, type, operands, count);
    IrIntrinsic intrinsic = callee->intrinsic;
    IrValue *a = operands[0], *b = count > 1 && operands[1]->type == a->type ? operands[1] : NULL;
    if (!b)
        return a->type != type ? NULL
               : intrinsic == INTRINSIC_PTRMASK && (match_zero(a) || match_all_ones(operands[1]))
                   ? a
                   : of_unary(s, intrinsic, a);
    switch (intrinsic) {
    case INTRINSIC_USUB_WITH_OVERFLOW:
    case INTRINSIC_SSUB_WITH_OVERFLOW:
        return a == b || rule_is_undef(s, a) || rule_is_undef(s, b) ? rule_zero(s, &call->value) : NULL;
    case INTRINSIC_UMUL_WITH_OVERFLOW:
    case INTRINSIC_SMUL_WITH_OVERFLOW:
        return match_zero(a) || match_zero(b) || rule_is_undef(s, a) || rule_is_undef(s, b) ? rule_zero(s, &call->value)
                                                                                            : NULL;
    case INTRINSIC_SCMP:
    case INTRINSIC_UCMP:
        return match_width(type) && match_width(a->type) ? of_three_way(s, intrinsic == INTRINSIC_SCMP, a, b, type)
                                                         : NULL;
    case INTRINSIC_FSHL:
    case INTRINSIC_FSHR:
        return count == 3 && a->type == type ? of_funnel_shift(s, intrinsic, operands) : NULL;
    default:
        return a->type == type ? of_binary(s, intrinsic, a, b) : NULL;
    }
}
