/* Sums, products, quotients and shifts of integers. */
#include "analysis/simplify/rules.h"

#include "analysis/pointer.h"

static bool are_opposites(const IrValue *a, const IrValue *b)
{
    return match_negation(a) == b || match_negation(b) == a ||
           (a->opcode == OP_SUB && match_left(b, OP_SUB, match_operand(a, OP_SUB, 0)) == match_operand(a, OP_SUB, 1));
}

IrValue *rule_add(Simplifier s, IrValue *left, IrValue *right, uint32_t flags)
{
    if (match_zero(right))
        return left;
    if (rule_is_undef(s, right) || (flags & IR_NUW && match_all_ones(right)))
        return right;
    if (are_opposites(left, right))
        return rule_zero(s, left);
    if (match_not(left) == right || match_not(right) == left)
        return rule_all_ones(s, left);
    IrValue *result = match_left(right, OP_SUB, left);
    if (result || (result = match_left(left, OP_SUB, right)))
        return result;
    if (flags & (IR_NUW | IR_NSW) && match_is(right, bits_sign(match_width(right->type))) &&
        (result = match_left(left, OP_XOR, right)))
        return result;
    if (s.budget && match_is_boolean(left) && (result = rule_binary(simplifier_nested(s), OP_XOR, left, right, 0)))
        return result;
    return rule_reassociate(s, OP_ADD, left, right);
}

/* "(a - b) `then` c", if both steps simplify. */
static IrValue *in_two_steps(Simplifier s, IrValue *a, IrValue *b, IrOpcode then, IrValue *c)
{
    IrValue *difference = a && b ? rule_binary(s, OP_SUB, a, b, 0) : NULL;
    return difference ? rule_binary(s, then, difference, c, 0) : NULL;
}

static IrValue *regrouped_difference(Simplifier s, IrValue *left, IrValue *right)
{
    IrValue *result = NULL;
    for (uint32_t i = 0; i < 2 && !result; i++)
        result = in_two_steps(s, match_operand(left, OP_ADD, !i), right, OP_ADD, match_operand(left, OP_ADD, i));
    for (uint32_t i = 0; i < 2 && !result; i++)
        result = in_two_steps(s, left, match_operand(right, OP_ADD, i), OP_SUB, match_operand(right, OP_ADD, !i));
    if (result ||
        (result = in_two_steps(s, left, match_operand(right, OP_SUB, 0), OP_ADD, match_operand(right, OP_SUB, 1))))
        return result;
    IrValue *a = match_operand(left, OP_TRUNC, 0), *b = match_operand(right, OP_TRUNC, 0);
    if (a && b && a->type == b->type && (result = rule_binary(s, OP_SUB, a, b, 0)))
        return rule_cast(s, OP_TRUNC, result, left->type);
    return match_is_boolean(left) ? rule_binary(s, OP_XOR, left, right, 0) : NULL;
}

static IrValue *address_difference(Simplifier s, const IrValue *left, const IrValue *right)
{
    const IrValue *a = match_operand(left, OP_PTRTOINT, 0), *b = match_operand(right, OP_PTRTOINT, 0);
    int64_t from = 0, to = 0;
    if (!a || !b || pointer_strip_offsets(s.layout, a, true, &to) != pointer_strip_offsets(s.layout, b, true, &from))
        return NULL;
    return fold_integer(s.layout, left->type, (int64_t)((uint64_t)to - (uint64_t)from));
}

IrValue *rule_subtract(Simplifier s, IrValue *left, IrValue *right, uint32_t flags)
{
    if (rule_is_undef(s, left) || rule_is_undef(s, right))
        return ir_const_undef(s.layout->module, left->type);
    if (match_zero(right))
        return left;
    if (left == right || (match_zero(left) && flags & IR_NUW))
        return rule_zero(s, left);
    if (match_zero(left) && match_width(left->type)) {
        /* Zero and the least number are their own negations. */
        KnownBits known = facts_known_bits(s.layout, right, 0);
        if (known_greatest(known) == bits_sign(known.width))
            return flags & IR_NSW ? left : right;
    }
    IrValue *result = s.budget ? regrouped_difference(simplifier_nested(s), left, right) : NULL;
    if (result || (result = address_difference(s, left, right)))
        return result;
    Bits mask;
    return flags & IR_NUW && match_int(left, &mask) && !(mask & (mask + 1)) ? match_left(right, OP_XOR, left) : NULL;
}

static IrValue *exact_dividend(const IrValue *quotient, const IrValue *divisor)
{
    bool is_division = quotient->opcode == OP_UDIV || quotient->opcode == OP_SDIV;
    return is_division && match_flags(quotient, IR_EXACT) ? match_left(quotient, quotient->opcode, divisor) : NULL;
}

IrValue *rule_multiply(Simplifier s, IrValue *left, IrValue *right, uint32_t flags)
{
    if (rule_is_undef(s, right) || match_zero(right))
        return rule_zero(s, left);
    if (match_is(right, 1))
        return left;
    IrValue *result = exact_dividend(left, right);
    if (result || (result = exact_dividend(right, left)))
        return result;
    if (match_is_boolean(left) && flags & IR_NSW)
        return rule_zero(s, left);
    if (match_is_boolean(left) && s.budget && (result = rule_binary(simplifier_nested(s), OP_AND, left, right, 0)))
        return result;
    if ((result = rule_reassociate(s, OP_MUL, left, right)) ||
        (result = rule_distribute(s, OP_MUL, OP_ADD, left, right)))
        return result;
    return rule_binary_by_cases(s, OP_MUL, left, right);
}

static bool holds(Simplifier s, IrPredicate predicate, IrValue *left, IrValue *right)
{
    return match_is(rule_compare(s, predicate, left, right, 0), 1);
}

/* The dividend is nearer to zero than the divisor. */
static bool quotient_is_zero(Simplifier s, IrValue *left, IrValue *right, bool is_signed)
{
    uint32_t width = match_width(left->type);
    Bits c;
    if (!is_signed)
        return (match_int(right, &c) && known_greatest(facts_known_bits(s.layout, left, 0)) < c) ||
               holds(s, ICMP_ULT, left, right);
    if (match_left(left, OP_SREM, right))
        return true;
    bool limits_divisor = match_int(left, &c);
    if (!limits_divisor && !match_int(right, &c))
        return false;
    if (c == bits_sign(width))
        return !limits_divisor && holds(s, ICMP_NE, left, right);
    IrValue *size = limits_divisor ? left : right, *opposite = fold_binary(s.layout, OP_SUB, rule_zero(s, size), size);
    IrValue *high = c & bits_sign(width) ? opposite : size, *low = high == size ? opposite : size;
    return limits_divisor ? holds(s, ICMP_SLT, right, low) || holds(s, ICMP_SGT, right, high)
                          : holds(s, ICMP_SGT, left, low) && holds(s, ICMP_SLT, left, high);
}

static IrValue *remainder_rules(Simplifier s, IrOpcode opcode, IrValue *left, IrValue *right)
{
    bool is_signed = opcode == OP_SREM, cannot_wrap = match_flags(left, is_signed ? IR_NSW : IR_NUW);
    uint32_t width = match_width(left->type);
    Bits factor, divisor;
    if (match_left(left, opcode, right))
        return left;
    if (cannot_wrap && match_operand(left, OP_SHL, 0) == right)
        return rule_zero(s, left);
    if (cannot_wrap && match_with_int(left, OP_MUL, &factor) && match_int(right, &divisor) &&
        bits_is_multiple(factor, divisor, is_signed, width))
        return rule_zero(s, left);
    const IrValue *extended = match_operand(right, OP_SEXT, 0);
    return is_signed && ((extended && match_is_boolean(extended)) || are_opposites(left, right)) ? rule_zero(s, left)
                                                                                                 : NULL;
}

IrValue *rule_divide(Simplifier s, IrOpcode opcode, IrValue *left, IrValue *right, uint32_t flags)
{
    bool wants_quotient = opcode == OP_UDIV || opcode == OP_SDIV, is_signed = opcode == OP_SDIV || opcode == OP_SREM;
    if (rule_is_undef(s, right) || match_zero(right))
        return rule_poison(s, left);
    if (rule_is_undef(s, left) || match_zero(left))
        return rule_zero(s, left);
    if (left == right)
        return fold_integer(s.layout, left->type, wants_quotient);
    KnownBits divisor = facts_known_bits(s.layout, right, 0);
    if (divisor.width && !known_greatest(divisor))
        return rule_poison(s, left);
    if (known_greatest(divisor) == 1)
        return wants_quotient ? left : rule_zero(s, left);
    IrValue *result = match_partner(left, OP_MUL, right);
    if (result &&
        (match_flags(left, is_signed ? IR_NSW : IR_NUW) || match_left(result, is_signed ? OP_SDIV : OP_UDIV, right)))
        return wants_quotient ? result : rule_zero(s, left);
    if (s.budget && divisor.width && quotient_is_zero(simplifier_nested(s), left, right, is_signed))
        return wants_quotient ? rule_zero(s, left) : left;
    if ((result = rule_binary_by_cases(s, opcode, left, right)))
        return result;
    if (!wants_quotient)
        return remainder_rules(s, opcode, left, right);
    bool leaves_remainder =
        flags & IR_EXACT && ir_is_constant(right) &&
        facts_known_bits(s.layout, left, 0).one & bits_mask(bits_trailing_zeros(~divisor.zero, divisor.width));
    return leaves_remainder ? rule_poison(s, left) : NULL;
}

static IrValue *shift_left_rules(Simplifier s, IrValue *left, IrValue *right, uint32_t flags)
{
    uint32_t width = match_width(left->type);
    Bits c;
    if (match_flags(left, IR_EXACT) && (match_left(left, OP_LSHR, right) || match_left(left, OP_ASHR, right)))
        return match_operand(left, left->opcode, 0);
    if (flags & IR_NUW && match_int(left, &c) && c & bits_sign(width))
        return left;
    return flags & IR_NUW && flags & IR_NSW && match_is(right, width - 1) ? rule_zero(s, left) : NULL;
}

static IrValue *shift_right_rules(Simplifier s, IrOpcode opcode, IrValue *left, IrValue *right, uint32_t flags)
{
    if (left == right)
        return rule_zero(s, left);
    if (flags & IR_EXACT && facts_known_bits(s.layout, left, 0).one & 1)
        return left;
    IrValue *shifted = match_left(left, OP_SHL, right);
    if (shifted &&
        (match_flags(left, opcode == OP_LSHR ? IR_NUW : IR_NSW) || (opcode == OP_ASHR && match_all_ones(shifted))))
        return shifted;
    if (opcode == OP_ASHR)
        return facts_sign_bits(s.layout, left, 0) == ir_type_scalar(left->type)->width ? left : NULL;
    /* Takes the upper half back out of a pair. */
    Bits count;
    for (uint32_t i = 0; i < 2 && left->opcode == OP_OR && match_int(right, &count); i++) {
        const IrValue *upper = match_operand(left, OP_OR, i), *lower = match_operand(left, OP_OR, !i);
        if (match_flags(upper, IR_NUW) && (shifted = match_left(upper, OP_SHL, right)) &&
            bits_length(known_greatest(facts_known_bits(s.layout, lower, 0))) <= count)
            return shifted;
    }
    return NULL;
}

IrValue *rule_shift(Simplifier s, IrOpcode opcode, IrValue *left, IrValue *right, uint32_t flags)
{
    const IrValue *extended = match_operand(right, OP_SEXT, 0);
    if (match_zero(left) || match_zero(right) || (extended && match_is_boolean(extended)))
        return left;
    KnownBits count = facts_known_bits(s.layout, right, 0);
    if (rule_is_undef(s, right) || (count.width && count.one >= count.width))
        return rule_poison(s, left);
    IrValue *result = rule_binary_by_cases(s, opcode, left, right);
    if (result || !count.width)
        return result;
    if (!(known_greatest(count) & bits_mask(bits_length(count.width - 1))))
        return left;
    if (rule_is_undef(s, left))
        return flags & (IR_NUW | IR_NSW | IR_EXACT) ? left : rule_zero(s, left);
    return opcode == OP_SHL ? shift_left_rules(s, left, right, flags)
                            : shift_right_rules(s, opcode, left, right, flags);
}
