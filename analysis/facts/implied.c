/* Conditions that follow from others. */
#include "analysis/facts.h"

const IrValue *facts_edge_condition(const IrBlock *from, const IrBlock *to, bool *value)
{
    const IrInst *branch = from->last;
    if (!branch || ir_opcode(branch) != OP_BR || branch->operand_count != 3 ||
        ir_successor(branch, 0) == ir_successor(branch, 1))
        return NULL;
    *value = ir_successor(branch, 0) == to;
    return ir_operand(branch, 0);
}

const IrValue *facts_guard(const IrInst *inst, bool *value)
{
    const IrBlock *from = inst && inst->block ? ir_single_predecessor(inst->block) : NULL;
    return from ? facts_edge_condition(from, inst->block, value) : NULL;
}

bool facts_comparison_with(const IrValue *condition, bool holds, const IrValue *value, Comparison *comparison)
{
    if (!match_partner(condition, OP_ICMP, value))
        return false;
    *comparison = comparison_of((const IrInst *)condition);
    if (comparison->left != value)
        *comparison = comparison_swapped(*comparison);
    if (!holds)
        comparison->predicate = predicate_inverse(comparison->predicate);
    return true;
}

Range facts_range_given(const IrValue *condition, bool holds, const IrValue *value, uint32_t width)
{
    Comparison comparison;
    Bits constant;
    return facts_comparison_with(condition, holds, value, &comparison) && match_int(comparison.right, &constant)
               ? range_satisfying(comparison.predicate, constant, width)
               : range_full(width);
}

/* a <= b, by the way in which one is computed from the other. */
static bool is_at_most(const IrValue *a, const IrValue *b, bool is_signed)
{
    if (a == b)
        return true;
    uint32_t no_wrap = is_signed ? IR_NSW : IR_NUW, width = match_width(a->type);
    Bits x, y;
    const IrValue *base = match_flags(a, no_wrap) && match_flags(b, no_wrap) ? match_with_int(a, OP_ADD, &x) : NULL;
    if (base && base == match_with_int(b, OP_ADD, &y))
        return is_signed ? bits_signed(x, width) <= bits_signed(y, width) : x <= y;
    IrPredicate relation;
    if (match_extreme_of(b, a, &relation) && relation == (is_signed ? ICMP_SGE : ICMP_UGE))
        return true;
    if (match_extreme_of(a, b, &relation) && relation == (is_signed ? ICMP_SLE : ICMP_ULE))
        return true;
    if (is_signed)
        return ((match_flags(b, IR_NSW) && match_with_int(b, OP_ADD, &x) == a) || match_with_int(b, OP_OR, &x) == a) &&
               !(x & bits_sign(width));
    return (match_flags(b, IR_NUW) && match_partner(b, OP_ADD, a)) || match_partner(b, OP_OR, a) ||
           match_partner(a, OP_AND, b) || match_operand(a, OP_LSHR, 0) == b ||
           (match_with_int(a, OP_UDIV, &x) == b && x > 1);
}

Answer facts_by_predicates(IrPredicate known, IrPredicate asked)
{
    if (predicate_is_integer(known) && !predicate_is_equality(known) && !predicate_is_equality(asked) &&
        predicate_is_signed(known) != predicate_is_signed(asked))
        return ANSWER_UNKNOWN;
    unsigned possible = predicate_outcomes(known), accepted = predicate_outcomes(asked);
    return !(possible & ~accepted) ? ANSWER_YES : !(possible & accepted) ? ANSWER_NO : ANSWER_UNKNOWN;
}

Answer facts_by_ranges(IrPredicate predicate, Range left, Range right)
{
    return range_always(predicate, left, right)                      ? ANSWER_YES
           : range_always(predicate_inverse(predicate), left, right) ? ANSWER_NO
                                                                     : ANSWER_UNKNOWN;
}

static Answer by_constants(Comparison known, Comparison asked)
{
    Range possible = range_allowed(known.predicate,
                                   facts_range(known.right, predicate_is_signed(known.predicate), FACTS_MAX_DEPTH - 1));
    Range other = facts_range(asked.right, predicate_is_signed(asked.predicate), FACTS_MAX_DEPTH - 1);
    return facts_by_ranges(asked.predicate, possible, other);
}

static Answer comparison_implies(Comparison known, Comparison asked)
{
    if (known.left->type != asked.left->type ||
        predicate_is_integer(known.predicate) != predicate_is_integer(asked.predicate))
        return ANSWER_UNKNOWN;
    if (known.left == asked.right)
        asked = comparison_swapped(asked);
    if (asked.left == known.right)
        known = comparison_swapped(known);
    if (known.right == asked.right &&
        (known.left == asked.left ? ir_is_constant(known.left) : !ir_is_constant(known.right))) {
        known = comparison_swapped(known);
        asked = comparison_swapped(asked);
    }
    if (known.left == asked.left && match_width(known.left->type) &&
        (ir_is_constant(known.right) || ir_is_constant(asked.right))) {
        Answer answer = by_constants(known, asked);
        if (answer != ANSWER_UNKNOWN)
            return answer;
    }
    if (known.left == asked.left && known.right == asked.right)
        return facts_by_predicates(known.predicate, asked.predicate);
    if (known.predicate != asked.predicate || !predicate_is_integer(known.predicate) ||
        predicate_is_equality(known.predicate))
        return ANSWER_UNKNOWN;
    if (predicate_accepts(known.predicate, 1)) {
        known = comparison_swapped(known);
        asked = comparison_swapped(asked);
    }
    bool is_signed = predicate_is_signed(known.predicate);
    return is_at_most(asked.left, known.left, is_signed) && is_at_most(known.right, asked.right, is_signed)
               ? ANSWER_YES
               : ANSWER_UNKNOWN;
}

static Comparison with_signedness_of(Comparison comparison, IrPredicate other)
{
    if (comparison.same_sign)
        comparison.predicate =
            (predicate_is_signed(other) ? predicate_signed : predicate_unsigned)(comparison.predicate);
    return comparison;
}

/* A comparison, or a lossless trunc to i1, which tests for zero. */
static bool as_comparison(IrLayout *layout, const IrValue *condition, Comparison *comparison)
{
    if (condition->opcode == OP_ICMP || condition->opcode == OP_FCMP) {
        *comparison = comparison_of((const IrInst *)condition);
        return true;
    }
    const IrValue *source = match_flags(condition, IR_NUW) ? match_operand(condition, OP_TRUNC, 0) : NULL;
    if (source)
        *comparison = (Comparison){ICMP_NE, source, ir_const_zero(layout->module, source->type)};
    return source;
}

Answer facts_implies_comparison(IrLayout *layout, const IrValue *known, bool value, Comparison comparison,
                                uint32_t depth)
{
    if (depth >= FACTS_MAX_DEPTH || (known->type->kind == TYPE_VECTOR) != (comparison.left->type->kind == TYPE_VECTOR))
        return ANSWER_UNKNOWN;
    if (match_not(known)) {
        known = match_not(known);
        value = !value;
    }
    Comparison fact;
    if (as_comparison(layout, known, &fact)) {
        if (!value)
            fact.predicate = predicate_inverse(fact.predicate);
        Answer answer = comparison_implies(fact, comparison);
        if (answer != ANSWER_UNKNOWN || (!fact.same_sign && !comparison.same_sign))
            return answer;
        fact = with_signedness_of(fact, comparison.predicate);
        return comparison_implies(fact, with_signedness_of(comparison, fact.predicate));
    }
    IrValue *parts[2];
    if (!match_logical(known, value ? OP_AND : OP_OR, parts))
        return ANSWER_UNKNOWN;
    Answer answer = facts_implies_comparison(layout, parts[0], value, comparison, depth + 1);
    return answer != ANSWER_UNKNOWN ? answer : facts_implies_comparison(layout, parts[1], value, comparison, depth + 1);
}

Answer facts_implies(IrLayout *layout, const IrValue *known, bool value, const IrValue *condition, uint32_t depth)
{
    if (known == condition)
        return (Answer)value;
    if (depth >= FACTS_MAX_DEPTH)
        return ANSWER_UNKNOWN;
    if (match_not(condition))
        return answer_negated(facts_implies(layout, known, value, match_not(condition), depth + 1));
    Comparison comparison;
    if (as_comparison(layout, condition, &comparison))
        return facts_implies_comparison(layout, known, value, comparison, depth);
    IrValue *parts[2];
    Answer decisive = match_logical(condition, OP_OR, parts)    ? ANSWER_YES
                      : match_logical(condition, OP_AND, parts) ? ANSWER_NO
                                                                : ANSWER_UNKNOWN;
    for (uint32_t i = 0; i < 2 && decisive != ANSWER_UNKNOWN; i++)
        if (facts_implies(layout, known, value, parts[i], depth + 1) == decisive)
            return decisive;
    return ANSWER_UNKNOWN;
}
