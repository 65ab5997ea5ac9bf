/* Rules that rearrange an operation, or split it into cases, and then try all the others. */
#include "analysis/simplify/rules.h"

enum { MAX_SUBSTITUTED_OPERANDS = 8 };

bool rule_is_available_everywhere(const IrValue *value)
{
    const IrInst *inst = ir_as_inst(value);
    return !inst || (inst->block && !inst->block->previous && !ir_is_terminator(inst));
}

/* "(kept op moved) op other", if "moved op other" simplifies. */
static IrValue *regroup(Simplifier s, IrOpcode opcode, IrValue *group, uint32_t moved, IrValue *other)
{
    IrValue *part = match_operand(group, opcode, moved);
    IrValue *simpler = part ? rule_binary(s, opcode, part, other, 0) : NULL;
    if (!simpler)
        return NULL;
    return simpler == part ? group : rule_binary(s, opcode, match_operand(group, opcode, !moved), simpler, 0);
}

IrValue *rule_reassociate(Simplifier s, IrOpcode opcode, IrValue *left, IrValue *right)
{
    IrValue *result = NULL;
    for (uint32_t i = 0; i < 4 && s.budget && !result; i++)
        result = regroup(simplifier_nested(s), opcode, i % 2 ? right : left, i == 0 || i == 3, i % 2 ? left : right);
    return result;
}

static IrValue *distribute(Simplifier s, IrOpcode opcode, IrOpcode inner, IrValue *group, IrValue *other)
{
    if (group->kind != VALUE_INST || group->opcode != inner)
        return NULL;
    Simplifier twice = s;
    twice.keeps_undef = true;
    IrValue *a = match_operand(group, inner, 0), *b = match_operand(group, inner, 1);
    IrValue *x = rule_binary(twice, opcode, a, other, 0), *y = x ? rule_binary(twice, opcode, b, other, 0) : NULL;
    if (!y)
        return NULL;
    return (x == a && y == b) || (x == b && y == a) ? group : rule_binary(s, inner, x, y, 0);
}

IrValue *rule_distribute(Simplifier s, IrOpcode opcode, IrOpcode inner, IrValue *left, IrValue *right)
{
    if (!s.budget)
        return NULL;
    IrValue *result = distribute(simplifier_nested(s), opcode, inner, left, right);
    return result ? result : distribute(simplifier_nested(s), opcode, inner, right, left);
}

/* A binary operation or comparison, one of whose operands is split into cases. */
typedef struct {
    IrOpcode opcode;
    IrPredicate predicate;
    IrValue *operands[2];
    uint32_t split;
} Cases;

static IrValue *in_case(Simplifier s, Cases cases, IrValue *value)
{
    cases.operands[cases.split] = value;
    return cases.opcode == OP_ICMP ? rule_compare(s, cases.predicate, cases.operands[0], cases.operands[1], 0)
                                   : rule_binary(s, cases.opcode, cases.operands[0], cases.operands[1], 0);
}

static IrValue *over_phi(Simplifier s, Cases cases)
{
    const IrInst *phi = ir_as_inst(cases.operands[cases.split]);
    IrValue *result = NULL;
    if (!rule_is_available_everywhere(cases.operands[!cases.split]))
        return NULL;
    for (uint32_t i = 0; i < phi->operand_count; i++) {
        if (ir_operand(phi, i) == &phi->value)
            continue;
        s.context = phi->incoming[i]->last;
        IrValue *one = in_case(s, cases, ir_operand(phi, i));
        if (!one || (result && one != result))
            return NULL;
        result = one;
    }
    return result;
}

static IrValue *binary_over_select(Simplifier s, Cases cases)
{
    IrValue *select = cases.operands[cases.split];
    IrValue *arms[] = {match_operand(select, OP_SELECT, 1), match_operand(select, OP_SELECT, 2)};
    IrValue *a = in_case(s, cases, arms[0]), *b = in_case(s, cases, arms[1]);
    if (a == b || (b && rule_is_undef(s, b) && !(a && rule_is_undef(s, a))))
        return a;
    if (a && rule_is_undef(s, a))
        return b;
    if (a == arms[0] && b == arms[1])
        return select;
    /* One arm may simplify to the very instruction that computes the other. */
    IrValue *found = a && b ? NULL : a ? a : b;
    if (!found || found->kind != VALUE_INST || found->opcode != cases.opcode || facts_creates_poison(ir_as_inst(found)))
        return NULL;
    cases.operands[cases.split] = arms[a != NULL];
    return (opcode_is_commutative(cases.opcode) ? match_partner : match_left)(found, cases.opcode, cases.operands[1]) ==
                   cases.operands[0]
               ? found
               : NULL;
}

static bool is_same_comparison(const IrValue *condition, IrPredicate predicate, const IrValue *left,
                               const IrValue *right)
{
    if (condition->opcode != OP_ICMP && condition->opcode != OP_FCMP)
        return false;
    Comparison comparison = comparison_of((const IrInst *)condition);
    if (comparison.left != left)
        comparison = comparison_swapped(comparison);
    return comparison.predicate == predicate && comparison.left == left && comparison.right == right;
}

/* The select is on the left. */
static IrValue *compare_over_select(Simplifier s, Cases cases)
{
    const IrInst *select = ir_as_inst(cases.operands[0]);
    IrValue *condition = ir_operand(select, 0), *results[2];
    for (uint32_t i = 0; i < 2; i++) {
        IrValue *arm = ir_operand(select, i + 1);
        results[i] = in_case(s, cases, arm);
        if (results[i] == condition ||
            (!results[i] && is_same_comparison(condition, cases.predicate, arm, cases.operands[1])))
            results[i] = fold_truth(s.layout, arm->type, i == 0);
        if (!results[i])
            return NULL;
    }
    if (results[0] == results[1])
        return results[0];
    if (condition->type != results[0]->type)
        return NULL;
    IrValue *result = NULL;
    if (match_zero(results[1]) && facts_spreads_poison(results[0], condition, 0))
        result = rule_binary(s, OP_AND, condition, results[0], 0);
    if (!result && match_is(results[0], 1) && facts_spreads_poison(results[1], condition, 0))
        result = rule_binary(s, OP_OR, condition, results[1], 0);
    if (!result && match_zero(results[0]) && match_is(results[1], 1))
        result = rule_binary(s, OP_XOR, condition, results[1], 0);
    return result;
}

static bool split_at(Cases *cases, IrOpcode opcode)
{
    cases->split = cases->operands[0]->opcode != opcode;
    return cases->operands[cases->split]->opcode == opcode;
}

IrValue *rule_binary_by_cases(Simplifier s, IrOpcode opcode, IrValue *left, IrValue *right)
{
    Cases cases = {.opcode = opcode, .operands = {left, right}};
    IrValue *result = s.budget && split_at(&cases, OP_SELECT) ? binary_over_select(simplifier_nested(s), cases) : NULL;
    return !result && s.budget && split_at(&cases, OP_PHI) ? over_phi(simplifier_nested(s), cases) : result;
}

IrValue *rule_compare_by_cases(Simplifier s, IrPredicate predicate, IrValue *left, IrValue *right)
{
    Cases cases = {OP_ICMP, predicate, {left, right}}, swapped = {OP_ICMP, predicate_swapped(predicate), {right, left}};
    IrValue *result = s.budget && split_at(&cases, OP_SELECT)
                          ? compare_over_select(simplifier_nested(s), cases.split ? swapped : cases)
                          : NULL;
    return !result && s.budget && split_at(&cases, OP_PHI) ? over_phi(simplifier_nested(s), cases) : result;
}

/* The few results that are as poisonous as the instruction. */
static IrValue *exact_result(Simplifier s, const IrInst *inst, IrValue *const *operands, IrValue *from, IrValue *to)
{
    IrOpcode opcode = ir_opcode(inst);
    if (opcode == OP_GEP && inst->operand_count == 2 && match_zero(operands[1]) &&
        operands[0]->type == inst->value.type)
        return operands[0];
    if (ir_opcode_is_binary(opcode) && match_width(inst->value.type)) {
        Bits identity = opcode == OP_AND ? ~(Bits)0 : opcode == OP_MUL || opcode == OP_UDIV || opcode == OP_SDIV;
        if (opcode != OP_UREM && opcode != OP_SREM && match_is(operands[1], identity))
            return operands[0];
        if (opcode_is_commutative(opcode) && match_is(operands[0], identity))
            return operands[1];
        if (operands[0] == operands[1] && (opcode == OP_AND || (opcode == OP_OR && !(inst->flags & IR_DISJOINT))))
            return operands[0];
        if (operands[0] == to && operands[1] == to && (opcode == OP_SUB || opcode == OP_XOR))
            return rule_zero(s, to);
        for (uint32_t i = 0; i < 2 && (opcode == OP_AND || opcode == OP_OR || opcode == OP_MUL); i++)
            if (match_is(operands[i], opcode == OP_OR ? ~(Bits)0 : 0) && facts_spreads_poison(&inst->value, from, 0))
                return operands[i];
    }
    return facts_creates_poison(inst) ? NULL : fold_inst(s.layout, inst, operands);
}

static bool mixes_lanes(const IrInst *inst)
{
    return inst->value.type->kind != TYPE_VECTOR || ir_opcode(inst) == OP_SHUFFLEVECTOR ||
           ir_opcode(inst) == OP_BITCAST || ir_is_call(inst);
}

IrValue *rule_substitute(Simplifier s, IrValue *value, IrValue *from, IrValue *to, bool may_refine)
{
    if (ir_is_constant(from))
        return NULL;
    if (value == from)
        return to;
    const IrInst *inst = ir_as_inst(value);
    if (!s.budget || !inst || ir_opcode(inst) == OP_PHI || ir_opcode(inst) == OP_FREEZE ||
        ir_called_intrinsic(inst) == INTRINSIC_IS_CONSTANT || inst->operand_count > MAX_SUBSTITUTED_OPERANDS ||
        (from->type->kind == TYPE_VECTOR && mixes_lanes(inst)))
        return NULL;
    s = simplifier_nested(s);
    IrValue *operands[MAX_SUBSTITUTED_OPERANDS] = {0};
    bool changed = false;
    for (uint32_t i = 0; i < inst->operand_count; i++) {
        IrValue *replaced = rule_substitute(s, ir_operand(inst, i), from, to, may_refine);
        operands[i] = replaced ? replaced : ir_operand(inst, i);
        changed |= operands[i] != ir_operand(inst, i);
        if (s.keeps_undef && ir_is_undef_or_poison(operands[i]))
            return NULL;
    }
    IrValue *result = !changed     ? NULL
                      : may_refine ? rule_inst(s, inst, operands)
                                   : exact_result(s, inst, operands, from, to);
    return result == value ? NULL : result;
}
