/* and, or and xor. Most rules for `or` mirror those for `and`, with the constants inverted. */
#include "analysis/simplify/rules.h"

static IrOpcode dual(IrOpcode opcode)
{
    return opcode == OP_AND ? OP_OR : OP_AND;
}

/* The constant that decides the result alone. */
static IrValue *absorber(Simplifier s, IrOpcode opcode, const IrValue *like)
{
    return opcode == OP_AND ? rule_zero(s, like) : rule_all_ones(s, like);
}

static bool absorbs(IrOpcode opcode, const IrValue *value)
{
    return opcode == OP_AND ? match_zero(value) : match_all_ones(value);
}

static bool have_same_operands(const IrValue *a, IrOpcode a_opcode, const IrValue *b, IrOpcode b_opcode)
{
    return a && a->opcode == a_opcode &&
           match_partner(b, b_opcode, match_operand(a, a_opcode, 0)) == match_operand(a, a_opcode, 1);
}

/* The rules from here to combine_comparisons are tried with the operands in both orders. */
static IrValue *by_algebra(Simplifier s, IrOpcode opcode, IrValue *a, IrValue *b)
{
    IrOpcode other = dual(opcode);
    if (match_not(a) == b || (opcode == OP_OR && match_partner(match_not(a), OP_AND, b)))
        return absorber(s, opcode, a);
    if (match_partner(a, other, b))
        return b;
    for (uint32_t i = 0; i < 2 && a->opcode == other; i++) {
        IrValue *kept = match_operand(a, other, i), *inverted = match_not(match_operand(a, other, !i));
        if (inverted && opcode == OP_AND && match_partner(b, OP_OR, kept) == inverted)
            return kept;
        if (inverted && opcode == OP_OR && match_partner(b, OP_XOR, kept) == inverted)
            return b;
    }
    if (opcode == OP_OR &&
        (have_same_operands(a, OP_XOR, b, OP_OR) || have_same_operands(a, OP_AND, match_not(b), OP_XOR)))
        return b;
    if (opcode == OP_OR && have_same_operands(match_not(a), OP_XOR, b, OP_OR))
        return rule_all_ones(s, a);
    Bits x, y;
    IrValue *base = match_with_int(a, OP_XOR, &x);
    if (base && base == match_with_int(b, OP_XOR, &y) && (x ^ y) == bits_mask(match_width(a->type)))
        return absorber(s, opcode, a);
    return NULL;
}

static IrValue *by_power_of_two(Simplifier s, IrValue *a, IrValue *b)
{
    bool is_negation = match_negation(a) == b, is_predecessor = match_all_ones(match_partner(a, OP_ADD, b));
    if ((!is_negation && !is_predecessor) || !facts_is_power_of_two(s.layout, b, true, 0))
        return NULL;
    return is_negation ? b : rule_zero(s, b);
}

/* `a` is an equality: see what `b` comes to where it holds. */
static IrValue *by_equality(Simplifier s, IrOpcode opcode, IrValue *a, IrValue *b)
{
    const IrInst *test = ir_as_op(a, OP_ICMP);
    if (!test || !predicate_is_equality(test->predicate))
        return NULL;
    s.keeps_undef = true;
    IrValue *value = rule_substitute(s, b, ir_operand(test, 0), ir_operand(test, 1), true);
    if (!value && !(value = rule_substitute(s, b, ir_operand(test, 1), ir_operand(test, 0), true)))
        return NULL;
    if (test->predicate != (opcode == OP_AND ? ICMP_EQ : ICMP_NE))
        return absorbs(opcode, value) ? b : NULL;
    return absorbs(opcode, value) ? value : absorbs(dual(opcode), value) ? a : NULL;
}

/* A test for zero, beside an unsigned comparison with the same value. */
static IrValue *by_range_check(Simplifier s, IrOpcode opcode, IrValue *zero_test, IrValue *check)
{
    if (zero_test->opcode != OP_ICMP || check->opcode != OP_ICMP)
        return NULL;
    Comparison test = comparison_of((IrInst *)zero_test), bound = comparison_of((IrInst *)check);
    if (bound.right != test.left)
        bound = comparison_swapped(bound);
    if (!predicate_is_equality(test.predicate) || !match_zero(test.right) || bound.right != test.left)
        return NULL;
    if (opcode == OP_OR) {
        test.predicate = predicate_inverse(test.predicate);
        bound.predicate = predicate_inverse(bound.predicate);
    }
    bool excludes_zero =
        bound.predicate == ICMP_ULT || (bound.predicate == ICMP_ULE && facts_is_nonzero(s.layout, bound.left, 0));
    bool admits_zero =
        bound.predicate == ICMP_UGE || (bound.predicate == ICMP_UGT && facts_is_nonzero(s.layout, bound.left, 0));
    if (excludes_zero)
        return test.predicate == ICMP_NE ? check : absorber(s, opcode, check);
    return admits_zero && test.predicate == ICMP_EQ ? zero_test : NULL;
}

static IrValue *by_implication(Simplifier s, IrOpcode opcode, IrValue *a, IrValue *b)
{
    bool open = opcode == OP_AND;
    Answer answer = facts_implies(s.layout, a, open, b, 0);
    return answer == ANSWER_UNKNOWN ? NULL : answer == (Answer)open ? a : absorber(s, opcode, a);
}

static IrValue *combine_comparisons(Simplifier s, IrOpcode opcode, IrValue *left, IrValue *right)
{
    Bits x, y;
    IrValue *result = by_range_check(s, opcode, left, right);
    if (result || (result = by_range_check(s, opcode, right, left)))
        return result;
    const IrValue *compared = match_with_int(left, OP_ICMP, &x);
    if (!compared || compared != match_with_int(right, OP_ICMP, &y))
        return NULL;
    Range a = range_satisfying(((IrInst *)left)->predicate, x, match_width(compared->type));
    Range b = range_satisfying(((IrInst *)right)->predicate, y, a.width);
    if (opcode == OP_AND ? range_contains(range_inverse(a), b) : range_contains(b, range_inverse(a)))
        return absorber(s, opcode, left);
    if (range_contains(a, b))
        return opcode == OP_AND ? right : left;
    return !range_contains(b, a) ? NULL : opcode == OP_AND ? left : right;
}

/* A mask that keeps all that a shift leaves, or just one half of a pair. */
static IrValue *by_mask(Simplifier s, IrValue *value, Bits mask)
{
    uint32_t width = match_width(value->type);
    Bits all = bits_mask(width), count;
    if ((match_with_int(value, OP_SHL, &count) && count < width && !(~mask & all << count & all)) ||
        (match_with_int(value, OP_LSHR, &count) && count < width && !(~mask & all >> count)))
        return value;
    for (uint32_t i = 0; i < 2 && value->opcode == OP_OR; i++) {
        IrValue *upper = match_operand(value, OP_OR, i), *lower = match_operand(value, OP_OR, !i);
        const IrValue *shifted = match_flags(upper, IR_NUW) ? match_with_int(upper, OP_SHL, &count) : NULL;
        if (!shifted || count >= width)
            continue;
        Bits low = bits_mask(bits_length(known_greatest(facts_known_bits(s.layout, lower, 0))));
        Bits high = bits_mask(bits_length(known_greatest(facts_known_bits(s.layout, shifted, 0)))) << count & all;
        if (bits_length(low) > count)
            continue;
        if (!(low & ~mask) && !(high & mask))
            return lower;
        if (!(high & ~mask) && !(low & mask))
            return upper;
    }
    return NULL;
}

static IrValue *boolean_rules(Simplifier s, IrOpcode opcode, IrValue *left, IrValue *right)
{
    IrValue *result = by_equality(s, opcode, left, right), *parts[2];
    if (result || (result = by_equality(s, opcode, right, left)) ||
        (result = combine_comparisons(s, opcode, left, right)))
        return result;
    if (right->opcode == OP_SELECT && match_logical(right, opcode, parts) && parts[0] == left)
        return right;
    return left->opcode == OP_SELECT && match_logical(left, opcode, parts) && parts[0] == right ? left : NULL;
}

IrValue *rule_and_or(Simplifier s, IrOpcode opcode, IrValue *left, IrValue *right)
{
    if (rule_is_undef(s, right) || absorbs(opcode, right))
        return absorber(s, opcode, left);
    if (left == right || absorbs(dual(opcode), right))
        return left;
    IrValue *result = by_algebra(s, opcode, left, right);
    if (result || (result = by_algebra(s, opcode, right, left)))
        return result;
    Bits mask;
    if (opcode == OP_AND && ((result = by_power_of_two(s, left, right)) || (result = by_power_of_two(s, right, left)) ||
                             (match_int(right, &mask) && (result = by_mask(s, left, mask)))))
        return result;
    bool is_boolean = match_is_boolean(left);
    if ((is_boolean && (result = boolean_rules(s, opcode, left, right))) ||
        (result = rule_reassociate(s, opcode, left, right)) ||
        (result = rule_distribute(s, opcode, dual(opcode), left, right)) ||
        (opcode == OP_AND && (result = rule_distribute(s, opcode, OP_XOR, left, right))) ||
        (result = rule_binary_by_cases(s, opcode, left, right)) || !is_boolean)
        return result;
    result = by_implication(s, opcode, left, right);
    return result ? result : by_implication(s, opcode, right, left);
}

IrValue *rule_xor(Simplifier s, IrValue *left, IrValue *right)
{
    if (rule_is_undef(s, right))
        return right;
    if (match_zero(right))
        return left;
    if (left == right)
        return rule_zero(s, left);
    if (match_not(left) == right || match_not(right) == left)
        return rule_all_ones(s, left);
    Bits mask;
    if (match_flags(left, IR_NUW) && match_operand(left, OP_SUB, 0) == right && match_int(right, &mask) &&
        !(mask & (mask + 1)))
        return match_operand(left, OP_SUB, 1);
    return rule_reassociate(s, OP_XOR, left, right);
}
