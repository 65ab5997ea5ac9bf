#include "analysis/simplify/rules.h"

#include "analysis/pointer.h"

static bool is_logical_with(const IrValue *value, IrOpcode opcode, const IrValue *one, const IrValue *other)
{
    IrValue *parts[2];
    return one && match_logical(value, opcode, parts) &&
           ((parts[0] == one && (!other || parts[1] == other)) || (parts[1] == one && (!other || parts[0] == other)));
}

static IrValue *of_booleans(Simplifier s, IrValue *condition, IrValue *if_true, IrValue *if_false)
{
    bool is_or = match_is(if_true, 1) || if_true == condition, is_and = match_zero(if_false) || if_false == condition;
    if (is_or && is_and)
        return condition;
    if (is_logical_with(condition, OP_AND, if_true, if_false))
        return if_false;
    if (is_logical_with(condition, OP_OR, if_true, if_false))
        return if_true;
    if ((match_zero(if_true) && (if_false == condition || is_logical_with(condition, OP_OR, if_false, NULL))))
        return if_true;
    if (match_is(if_false, 1) && if_true == condition)
        return if_false;
    if (!match_zero(if_false) && !match_is(if_true, 1))
        return NULL;
    /* The select is "condition and other", or "condition or other". */
    IrOpcode inner = match_zero(if_false) ? OP_OR : OP_AND;
    IrValue *other = inner == OP_OR ? if_true : if_false;
    if (is_logical_with(match_not(condition), inner, other, NULL) ||
        is_logical_with(match_not(other), inner, condition, NULL))
        return fold_truth(s.layout, condition->type, inner == OP_AND);
    return is_logical_with(condition, inner, other, NULL)   ? other
           : is_logical_with(other, inner, condition, NULL) ? condition
                                                            : NULL;
}

/* An equal pointer may still belong to another object. */
static bool is_interchangeable(const IrValue *from, const IrValue *to)
{
    return ir_type_scalar(from->type)->kind != TYPE_POINTER || to->kind == VALUE_ZERO ||
           (to->kind == VALUE_VARIABLE && ir_as_global(to)->linkage != LINKAGE_EXTERN_WEAK) ||
           pointer_underlying_object(from) == pointer_underlying_object(to);
}

/* Whether the arm for unequal values would do for equal ones too. */
static bool arms_agree(Simplifier s, IrValue *from, IrValue *to, IrValue *if_equal, IrValue *otherwise)
{
    if (!is_interchangeable(from, to))
        return false;
    Simplifier exact = s;
    exact.keeps_undef = true;
    IrValue *a = rule_substitute(exact, otherwise, from, to, false), *b = rule_substitute(s, if_equal, from, to, true);
    return (a ? a : otherwise) == (b ? b : if_equal);
}

/* The arms differ only in the bits that the condition tests. */
static IrValue *by_bit_test(IrValue *tested, IrValue *if_clear, IrValue *if_set)
{
    Bits mask, c;
    IrValue *value = match_with_int(tested, OP_AND, &mask);
    if (!value || (if_clear != value && if_set != value))
        return NULL;
    const IrValue *changed = if_clear == value ? if_set : if_clear;
    if (match_with_int(changed, OP_AND, &c) == value && (c ^ mask) == bits_mask(match_width(value->type)))
        return if_set;
    bool sets_bit = bits_is_power_of_two(mask) && match_with_int(changed, OP_OR, &c) == value && c == mask;
    return sets_bit && (if_clear == value || !match_flags(changed, IR_DISJOINT)) ? if_clear : NULL;
}

/* A value is clamped to the very end of its type. */
static IrValue *by_futile_clamp(const IrInst *test, IrValue *if_true, IrValue *if_false)
{
    IrValue *value = ir_operand(test, 0);
    Bits limit, bound;
    if ((if_true != value && if_false != value) || !match_int(ir_operand(test, 1), &limit) ||
        !match_int(if_true == value ? if_false : if_true, &bound))
        return NULL;
    Range replaced = range_satisfying(if_true == value ? predicate_inverse(test->predicate) : test->predicate, limit,
                                      match_width(value->type));
    return range_contains(range_between(bound, bound + 1, replaced.width), replaced) ? value : NULL;
}

static IrValue *by_comparison(Simplifier s, const IrInst *test, IrValue *if_true, IrValue *if_false)
{
    IrValue *a = ir_operand(test, 0), *b = ir_operand(test, 1);
    if (!predicate_is_equality(test->predicate))
        return by_futile_clamp(test, if_true, if_false);
    IrValue *if_equal = test->predicate == ICMP_EQ ? if_true : if_false,
            *otherwise = if_equal == if_true ? if_false : if_true;
    IrValue *result = match_zero(b) ? by_bit_test(a, if_equal, otherwise) : NULL;
    if (result)
        return result;
    return arms_agree(s, a, b, if_equal, otherwise) || arms_agree(s, b, a, if_equal, otherwise) ? otherwise : NULL;
}

static bool may_yield_to(Simplifier s, const IrValue *arm, const IrValue *other, const IrValue *condition)
{
    return arm->kind == VALUE_POISON || (rule_is_undef(s, arm) && facts_spreads_poison(other, condition, 0));
}

IrValue *rule_select(Simplifier s, IrValue *condition, IrValue *if_true, IrValue *if_false)
{
    IrValue *result = NULL;
    if (ir_is_constant(condition) && ir_is_constant(if_true) && ir_is_constant(if_false) &&
        (result = fold_select(s.layout, condition, if_true, if_false)))
        return result;
    if (condition->kind == VALUE_POISON)
        return rule_poison(s, if_true);
    if (rule_is_undef(s, condition))
        return ir_is_constant(if_false) ? if_false : if_true;
    if (match_is(condition, 1) || if_true == if_false)
        return if_true;
    if (match_zero(condition))
        return if_false;
    if (condition->type == if_true->type && (result = of_booleans(s, condition, if_true, if_false)))
        return result;
    if (may_yield_to(s, if_true, if_false, condition))
        return if_false;
    if (may_yield_to(s, if_false, if_true, condition))
        return if_true;
    if (condition->opcode == OP_ICMP && (result = by_comparison(s, (IrInst *)condition, if_true, if_false)))
        return result;
    bool taken;
    const IrValue *guard = facts_guard(s.context, &taken);
    Answer answer = guard ? facts_implies(s.layout, guard, taken, condition, 0) : ANSWER_UNKNOWN;
    return answer == ANSWER_UNKNOWN ? NULL : answer == ANSWER_YES ? if_true : if_false;
}
