/* Comparisons of integers of which one is computed from the other, or both from a third. */
#include "analysis/simplify/rules.h"

/* Whether the operation keeps the order that the predicate asks about. */
static bool keeps_order(const IrValue *value, IrPredicate predicate)
{
    return predicate_is_equality(predicate) || match_flags(value, predicate_is_signed(predicate) ? IR_NSW : IR_NUW);
}

/* The values with what they have in common taken away. */
static IrValue *by_common_term(Simplifier s, IrPredicate predicate, IrValue *left, IrValue *right)
{
    IrValue *rest = match_partner(left, OP_ADD, right), *other, *result;
    if (rest && keeps_order(left, predicate) && (result = rule_compare(s, predicate, rest, rule_zero(s, rest), 0)))
        return result;
    rest = match_partner(right, OP_ADD, left);
    if (rest && keeps_order(right, predicate) && (result = rule_compare(s, predicate, rule_zero(s, rest), rest, 0)))
        return result;
    for (uint32_t i = 0; i < 2 && keeps_order(left, predicate) && keeps_order(right, predicate); i++)
        if ((other = match_partner(right, OP_ADD, match_operand(left, OP_ADD, i))))
            return rule_compare(s, predicate, match_operand(left, OP_ADD, !i), other, 0);

    IrOpcode opcode = left->opcode;
    if (!ir_opcode_is_binary(opcode) || !(other = match_left(right, opcode, match_operand(left, opcode, 1))))
        return NULL;
    uint32_t flags = ((IrInst *)left)->flags & ((IrInst *)right)->flags;
    bool is_signed = predicate_is_signed(predicate);
    bool cancels = opcode == OP_SHL                         ? flags & IR_NSW || (flags & IR_NUW && !is_signed)
                   : opcode == OP_UDIV || opcode == OP_LSHR ? flags & IR_EXACT && !is_signed
                   : opcode == OP_SDIV                      ? flags & IR_EXACT && predicate_is_equality(predicate)
                                                            : opcode == OP_ASHR && flags & IR_EXACT;
    return cancels ? rule_compare(s, predicate, match_operand(left, opcode, 0), other, 0) : NULL;
}

/* How `result` relates to `source`, which it is computed from; FCMP_FALSE if that is not known. */
static IrPredicate relation_to_source(Simplifier s, const IrValue *result, const IrValue *source)
{
    Bits c;
    if (match_left(result, OP_UREM, source))
        return ICMP_ULT;
    if (match_partner(result, OP_OR, source))
        return ICMP_UGE;
    if ((match_with_int(result, OP_LSHR, &c) == source && c) ||
        (match_with_int(result, OP_UDIV, &c) == source && c != 1))
        return facts_is_nonzero(s.layout, source, 0) ? ICMP_ULT : ICMP_ULE;
    if (match_partner(result, OP_AND, source) || match_operand(result, OP_LSHR, 0) == source ||
        match_operand(result, OP_UDIV, 0) == source || match_operand(result, OP_UREM, 0) == source)
        return ICMP_ULE;
    if (match_int(match_left(result, OP_SUB, source), &c) && c & 1)
        return ICMP_NE;
    IrPredicate relation;
    if (match_extreme_of(result, source, &relation))
        return relation;
    IrIntrinsic intrinsic = match_intrinsic(result, 2);
    if (intrinsic == INTRINSIC_NONE || !match_partner(result, OP_CALL, source))
        return FCMP_FALSE;
    if (intrinsic == INTRINSIC_USUB_SAT && match_operand(result, OP_CALL, 0) == source)
        return ICMP_ULE;
    return intrinsic == INTRINSIC_UADD_SAT ? ICMP_UGE : FCMP_FALSE;
}

static IrValue *with_source(Simplifier s, IrPredicate predicate, IrValue *result, IrValue *source)
{
    IrPredicate relation = relation_to_source(s, result, source);
    if (!relation)
        return NULL;
    if (relation == ICMP_ULT && result->opcode == OP_UREM &&
        known_is_non_negative(facts_known_bits(s.layout, source, 0)))
        predicate = predicate_unsigned(predicate);
    /* Setting bits other than the sign raises a number either way. */
    if (result->opcode == OP_OR && predicate_is_signed(predicate) &&
        (known_is_negative(facts_known_bits(s.layout, source, 0)) ||
         known_is_non_negative(facts_known_bits(s.layout, match_partner(result, OP_OR, source), 0))))
        predicate = predicate_unsigned(predicate);
    Answer answer = facts_by_predicates(relation, predicate);
    IrValue *other = match_extreme_of(result, source, &relation);
    if (answer != ANSWER_UNKNOWN || !s.budget || !other)
        return rule_answer(s, source, answer);
    /* What is left to ask is whether the extreme equals this argument, which depends on the other one. */
    if (!predicate_is_equality(predicate) && predicate_is_signed(predicate) != predicate_is_signed(relation))
        return NULL;
    return rule_compare(simplifier_nested(s), predicate_accepts(predicate, 0) ? relation : predicate_inverse(relation),
                        source, other, 0);
}

/* A shifted power of two is zero or another one. */
static Answer of_shifted_power(IrPredicate predicate, const IrValue *left, const IrValue *right)
{
    Bits power, c;
    if (!predicate_is_equality(predicate) || !match_int(match_operand(left, OP_SHL, 0), &power) ||
        !bits_is_power_of_two(power) || !match_int(right, &c) || bits_is_power_of_two(c) ||
        (!c && power != 1 && !match_flags(left, IR_NUW | IR_NSW)))
        return ANSWER_UNKNOWN;
    return predicate == ICMP_NE;
}

IrValue *rule_compare_operations(Simplifier s, IrPredicate predicate, IrValue *left, IrValue *right)
{
    IrValue *result = s.budget ? by_common_term(simplifier_nested(s), predicate, left, right) : NULL;
    if (result || (result = with_source(s, predicate, left, right)) ||
        (result = with_source(s, predicate_swapped(predicate), right, left)))
        return result;
    return rule_answer(s, left, of_shifted_power(predicate, left, right));
}
