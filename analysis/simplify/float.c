/* Operations and comparisons on floating point, in the default environment. */
#include "analysis/simplify/rules.h"

/* 0 unless the value is a constant. */
static unsigned constant_class(Simplifier s, const IrValue *value)
{
    const IrValue *scalar = ir_is_constant(value) ? fold_splat(s.layout, value) : NULL;
    return scalar && real_is_constant(scalar) ? real_classify(scalar) : 0;
}

static bool is_one(Simplifier s, const IrValue *value)
{
    if (constant_class(s, value) != CLASS_POSITIVE_NORMAL)
        return false;
    Wide digits = wide_make(2, 1);
    Real one = real_from_integer(&digits, false), number = real_of(fold_splat(s.layout, value));
    return real_compare(&number, &one) == OUTCOME_EQUAL;
}

static IrValue *negated_operand(IrLayout *layout, const IrValue *value)
{
    const IrValue *minuend = match_operand(value, OP_FSUB, 0);
    if (minuend && constant_class((Simplifier){layout}, minuend) == CLASS_NEGATIVE_ZERO)
        return match_operand(value, OP_FSUB, 1);
    return match_operand(value, OP_FNEG, 0);
}

IrValue *simplify_fneg(IrLayout *layout, IrValue *operand)
{
    return ir_is_constant(operand) ? fold_fneg(layout, operand) : negated_operand(layout, operand);
}

/* An operand that decides the result alone. */
static IrValue *by_special_operand(Simplifier s, IrValue *operand, uint32_t flags)
{
    unsigned class_ = constant_class(s, operand);
    bool is_undef = rule_is_undef(s, operand);
    if ((flags & IR_NNAN && (is_undef || class_ & CLASS_NAN)) ||
        (flags & IR_NINF && (is_undef || class_ & CLASS_INFINITE)))
        return rule_poison(s, operand);
    if (class_ == CLASS_SIGNALING_NAN)
        return fold_binary(s.layout, OP_FMUL, operand, operand);
    return is_undef ? fold_nan(s.layout, operand->type) : class_ == CLASS_QUIET_NAN ? operand : NULL;
}

static IrValue *sum_rules(Simplifier s, bool subtracts, IrValue *left, IrValue *right, uint32_t flags)
{
    unsigned class_ = constant_class(s, right);
    if (class_ == (subtracts ? CLASS_POSITIVE_ZERO : CLASS_NEGATIVE_ZERO) ||
        (class_ & CLASS_ZERO && (flags & IR_NSZ || !(facts_float_classes(s.layout, left, 0) & CLASS_NEGATIVE_ZERO))))
        return left;
    if (subtracts && constant_class(s, left) & (flags & IR_NSZ ? CLASS_ZERO : CLASS_NEGATIVE_ZERO) &&
        negated_operand(s.layout, right))
        return negated_operand(s.layout, right);
    bool cancels = subtracts ? left == right
                             : negated_operand(s.layout, left) == right || negated_operand(s.layout, right) == left;
    if (flags & IR_NNAN && cancels)
        return rule_zero(s, left);
    if (!(flags & IR_NSZ) || !(flags & IR_REASSOC))
        return NULL;
    if (subtracts)
        return match_operand(right, OP_FSUB, 0) == left ? match_operand(right, OP_FSUB, 1)
                                                        : match_partner(left, OP_FADD, right);
    return match_left(left, OP_FSUB, right) ? match_operand(left, OP_FSUB, 0) : match_left(right, OP_FSUB, left);
}

static IrValue *product_rules(Simplifier s, IrValue *left, IrValue *right, uint32_t flags)
{
    if (is_one(s, right))
        return left;
    if (!(constant_class(s, right) & CLASS_ZERO))
        return NULL;
    if (flags & IR_NNAN && flags & IR_NSZ)
        return rule_zero(s, left);
    unsigned classes = facts_float_classes(s.layout, left, 0);
    if (classes & (CLASS_NAN | CLASS_INFINITE))
        return NULL;
    return flags & IR_NSZ ? rule_zero(s, left) : classes & CLASS_NEGATIVE ? NULL : right;
}

IrValue *rule_float_binary(Simplifier s, IrOpcode opcode, IrValue *left, IrValue *right, uint32_t flags)
{
    IrValue *result = by_special_operand(s, left, flags);
    if (result || (result = by_special_operand(s, right, flags)))
        return result;
    if (opcode == OP_FADD || opcode == OP_FSUB)
        return sum_rules(s, opcode == OP_FSUB, left, right, flags);
    if (opcode == OP_FMUL)
        return product_rules(s, left, right, flags);
    if (opcode == OP_FDIV && is_one(s, right))
        return left;
    if (!(flags & IR_NNAN))
        return NULL;
    if (constant_class(s, left) & CLASS_ZERO)
        return opcode == OP_FREM ? left : flags & IR_NSZ ? rule_zero(s, left) : NULL;
    if (opcode == OP_FDIV && left == right)
        return fold_cast(s.layout, OP_UITOFP, fold_truth(s.layout, left->type, true), left->type);
    return opcode == OP_FDIV && flags & IR_REASSOC ? match_partner(left, OP_FMUL, right) : NULL;
}

static bool is_whole_number(const IrValue *value)
{
    return value->opcode == OP_SITOFP || value->opcode == OP_UITOFP ||
           (match_intrinsic(value, 1) &&
            fold_float_call_rounds(fold_intrinsic_stem(ir_called_function(ir_as_inst(value)))));
}

static IrValue *of_extreme(Simplifier s, unsigned prefers, IrValue *a, IrValue *b)
{
    if (ir_is_constant(a) && !ir_is_constant(b))
        return of_extreme(s, prefers, b, a);
    if (a == b || rule_is_undef(s, b))
        return a;
    unsigned class_ = constant_class(s, b);
    if (class_ == CLASS_QUIET_NAN)
        return prefers & OUTCOME_UNORDERED ? b : a;
    return class_ && class_ == (prefers == OUTCOME_LESS      ? CLASS_NEGATIVE_INFINITE
                                : prefers == OUTCOME_GREATER ? CLASS_POSITIVE_INFINITE
                                                             : 0)
               ? b
               : NULL;
}

IrValue *rule_float_call(Simplifier s, const IrFunction *intrinsic, const IrType *type, IrValue *const *arguments,
                         uint32_t count)
{
    IrValue *first = arguments[0], *result = NULL;
    for (uint32_t i = 0; i < count; i++)
        if (arguments[i]->type != type)
            return NULL;
    switch (intrinsic->intrinsic) {
    case INTRINSIC_FABS:
        return match_intrinsic(first, 1) == INTRINSIC_FABS ||
                       !(facts_float_classes(s.layout, first, 0) & (CLASS_NEGATIVE | CLASS_NAN))
                   ? first
                   : NULL;
    case INTRINSIC_COPYSIGN:
        return count == 2 && first == arguments[1] ? first : NULL;
    case INTRINSIC_FMA:
    case INTRINSIC_FMULADD:
        for (uint32_t i = 0; i < count && !result; i++)
            result = by_special_operand(s, arguments[i], 0);
        return result;
    default: {
        Bytes stem = fold_intrinsic_stem(intrinsic);
        if (count == 2 && fold_float_call_prefers(stem))
            return of_extreme(s, fold_float_call_prefers(stem), first, arguments[1]);
        return fold_float_call_rounds(stem) && is_whole_number(first) ? first : NULL;
    }
    }
}

/* The classes in ascending order. Subnormal numbers may be flushed, so they count as zero too. */
static unsigned ranks_of(unsigned classes)
{
    return (classes | (classes & (CLASS_ZERO | CLASS_SUBNORMAL) ? CLASS_ZERO : 0)) & ~CLASS_NAN;
}

static unsigned possible_outcomes(unsigned left, unsigned right)
{
    unsigned outcomes = (left | right) & CLASS_NAN ? OUTCOME_UNORDERED : 0, a = ranks_of(left), b = ranks_of(right);
    const unsigned single = CLASS_ZERO | CLASS_INFINITE;
    if (a & b)
        outcomes |= a & b & ~single ? OUTCOME_EQUAL | OUTCOME_LESS | OUTCOME_GREATER : OUTCOME_EQUAL;
    a &= ~CLASS_NEGATIVE_ZERO;
    b &= ~CLASS_NEGATIVE_ZERO;
    if (a && b && bits_length(a) > bits_length(b & -b))
        outcomes |= OUTCOME_GREATER;
    if (a && b && bits_length(b) > bits_length(a & -a))
        outcomes |= OUTCOME_LESS;
    return outcomes;
}

IrValue *rule_float_compare(Simplifier s, IrPredicate predicate, IrValue *left, IrValue *right, uint32_t flags)
{
    unsigned possible = FCMP_TRUE, accepted = predicate;
    if (rule_is_undef(s, left) || rule_is_undef(s, right))
        possible = OUTCOME_UNORDERED;
    else if (ir_is_constant(right) || predicate == FCMP_ORD || predicate == FCMP_UNO)
        possible = possible_outcomes(facts_float_classes(s.layout, left, 0), facts_float_classes(s.layout, right, 0));
    if (left == right)
        possible &= OUTCOME_EQUAL | OUTCOME_UNORDERED;
    if (flags & IR_NNAN && (predicate == FCMP_ORD || predicate == FCMP_UNO))
        possible &= ~(unsigned)OUTCOME_UNORDERED;
    if (!(possible & accepted) || !(possible & ~accepted))
        return fold_truth(s.layout, left->type, possible & accepted);
    return rule_compare_by_cases(s, predicate, left, right);
}
