/* Comparisons of integers. */
#include "analysis/simplify/rules.h"

static IrValue *of_booleans(Simplifier s, IrPredicate predicate, IrValue *left, IrValue *right)
{
    /* As a signed number, true is below false. */
    if (predicate_is_signed(predicate))
        predicate = predicate_swapped(predicate_unsigned(predicate));
    Bits c;
    if (match_int(right, &c)) {
        bool if_false = predicate_accepts(predicate, 0 - (int)c), if_true = predicate_accepts(predicate, 1 - (int)c);
        return if_false == if_true ? fold_truth(s.layout, left->type, if_true) : if_true ? left : match_not(left);
    }
    bool follows = (predicate == ICMP_ULE && facts_implies(s.layout, left, true, right, 0) == ANSWER_YES) ||
                   (predicate == ICMP_UGE && facts_implies(s.layout, right, true, left, 0) == ANSWER_YES);
    return follows ? fold_truth(s.layout, left->type, true) : NULL;
}

static Answer with_zero(Simplifier s, IrPredicate predicate, const IrValue *value)
{
    unsigned possible = OUTCOME_EQUAL | OUTCOME_GREATER, accepted = predicate_outcomes(predicate);
    if (predicate_is_signed(predicate)) {
        KnownBits known = facts_known_bits(s.layout, value, 0);
        if (known_is_negative(known))
            return (Answer)predicate_accepts(predicate, -1);
        if (!known_is_non_negative(known))
            return ANSWER_UNKNOWN;
    }
    if (possible & accepted && possible & ~accepted && facts_is_nonzero(s.layout, value, 0))
        possible = OUTCOME_GREATER;
    return !(possible & accepted) ? ANSWER_NO : !(possible & ~accepted) ? ANSWER_YES : ANSWER_UNKNOWN;
}

static Answer with_constant(IrPredicate predicate, const IrValue *value, Bits c)
{
    uint32_t width = match_width(value->type);
    Bits factor;
    if (predicate_is_equality(predicate) && match_flags(value, IR_NUW | IR_NSW) &&
        match_with_int(value, OP_MUL, &factor) && factor &&
        !bits_is_multiple(c, factor, !match_flags(value, IR_NUW), width))
        return predicate == ICMP_NE;
    return facts_by_ranges(predicate, facts_range(value, predicate_is_signed(predicate), 0),
                           range_between(c, c + 1, width));
}

static Answer by_values(Simplifier s, IrPredicate predicate, const IrValue *left, const IrValue *right)
{
    Bits c;
    Answer answer = match_zero(right) ? with_zero(s, predicate, left) : ANSWER_UNKNOWN;
    if (answer != ANSWER_UNKNOWN || !match_width(left->type))
        return answer;
    if (predicate == ICMP_UGE && match_is(right, 1) && facts_is_nonzero(s.layout, left, 0))
        return ANSWER_YES;
    if (match_int(right, &c))
        return with_constant(predicate, left, c);
    Range stated = facts_stated_range(right);
    return range_is_full(stated) || range_is_full(facts_stated_range(left))
               ? ANSWER_UNKNOWN
               : facts_by_ranges(predicate, facts_stated_range(left), stated);
}

static IrValue *of_extension(Simplifier s, IrPredicate predicate, IrValue *left, IrValue *right)
{
    IrOpcode opcode = left->opcode;
    IrValue *source = match_operand(left, opcode, 0), *other = match_operand(right, opcode, 0);
    IrPredicate narrow = opcode == OP_ZEXT ? predicate_unsigned(predicate) : predicate;
    Bits c;
    if (match_int(right, &c)) {
        other = fold_cast(s.layout, OP_TRUNC, right, source->type);
        if (other && fold_cast(s.layout, opcode, other, right->type) != right) {
            uint32_t width = match_width(right->type);
            Bits count = bits_mask(match_width(source->type)) + 1, least = opcode == OP_SEXT ? -(count / 2) : 0;
            Answer answer =
                facts_by_ranges(predicate, range_between(least, least + count, width), range_between(c, c + 1, width));
            if (answer != ANSWER_UNKNOWN)
                return rule_answer(s, left, answer);
            /* The constant lies between the images of the positive and of the negative numbers. */
            other = rule_zero(s, source);
            narrow = predicate_accepts(predicate, 1) ? ICMP_SLT : ICMP_SGE;
        }
    }
    return s.budget && other && other->type == source->type
               ? rule_compare(simplifier_nested(s), narrow, source, other, 0)
               : NULL;
}

static IrValue *of_addresses(Simplifier s, IrPredicate predicate, IrValue *left, IrValue *right)
{
    IrValue *pointer = match_operand(left, OP_PTRTOINT, 0);
    if (!s.budget || ir_size_in_bits(s.layout, pointer->type) != ir_size_in_bits(s.layout, left->type))
        return NULL;
    IrValue *other = ir_is_constant(right) ? fold_cast(s.layout, OP_INTTOPTR, right, pointer->type)
                                           : match_operand(right, OP_PTRTOINT, 0);
    return other && other->type == pointer->type ? rule_compare(simplifier_nested(s), predicate, pointer, other, 0)
                                                 : NULL;
}

static IrValue *of_integers(Simplifier s, IrPredicate predicate, IrValue *left, IrValue *right)
{
    IrValue *result = match_is_boolean(left) ? of_booleans(s, predicate, left, right) : NULL;
    if (result || (result = rule_answer(s, left, by_values(s, predicate, left, right))))
        return result;
    if (left->opcode == OP_ZEXT || left->opcode == OP_SEXT)
        result = of_extension(s, predicate, left, right);
    else if (left->opcode == OP_PTRTOINT)
        result = of_addresses(s, predicate, left, right);
    if (result || (match_width(left->type) && (result = rule_compare_operations(s, predicate, left, right))))
        return result;
    if (predicate_is_equality(predicate) && !match_zero(right) && facts_differ(s.layout, left, right, 0))
        return fold_truth(s.layout, left->type, predicate == ICMP_NE);
    bool taken;
    const IrValue *guard = facts_guard(s.context, &taken);
    if (guard &&
        (result = rule_answer(
             s, left, facts_implies_comparison(s.layout, guard, taken, (Comparison){predicate, left, right}, 0))))
        return result;
    if (left->type->kind == TYPE_POINTER && (result = rule_compare_pointers(s, predicate, left, right)))
        return result;
    return rule_compare_by_cases(s, predicate, left, right);
}

IrValue *rule_compare(Simplifier s, IrPredicate predicate, IrValue *left, IrValue *right, uint32_t flags)
{
    if (ir_is_constant(left))
        return ir_is_constant(right) ? fold_compare(s.layout, predicate, left, right)
                                     : rule_compare(s, predicate_swapped(predicate), right, left, flags);
    if (right->kind == VALUE_POISON && predicate != FCMP_FALSE && predicate != FCMP_TRUE)
        return rule_poison(s, fold_truth(s.layout, left->type, false));
    if (!predicate_is_integer(predicate))
        return rule_float_compare(s, predicate, left, right, flags);
    if (rule_is_undef(s, right) && predicate_is_equality(predicate))
        return ir_const_undef(s.layout->module, fold_truth(s.layout, left->type, false)->type);
    if (left == right || rule_is_undef(s, right))
        return fold_truth(s.layout, left->type, predicate_accepts(predicate, 0));
    return of_integers(s, predicate, left, right);
}
