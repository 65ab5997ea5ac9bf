/* The rules of simplification, which call each other on operands that no instruction has. Each gives NULL if it finds
 * nothing. The rules for one opcode may assume that not both operands are constants, that neither is poison, and, if
 * the operation commutes, that a constant is on the right. */
#pragma once

#include "analysis/facts.h"
#include "analysis/fold/parts.h"
#include "analysis/simplify.h"

typedef struct {
    IrLayout *layout;
    const IrInst *context; /* where the result will be used, or NULL */
    uint32_t budget;       /* for rules that try others on rearranged operands */
    bool keeps_undef;      /* undef may not be taken for whatever value suits */
} Simplifier;

static inline Simplifier simplifier_nested(Simplifier s)
{
    s.budget--;
    return s;
}

static inline bool rule_is_undef(Simplifier s, const IrValue *value)
{
    return !s.keeps_undef && ir_is_undef_or_poison(value);
}

static inline IrValue *rule_zero(Simplifier s, const IrValue *like)
{
    return ir_const_zero(s.layout->module, like->type);
}

static inline IrValue *rule_all_ones(Simplifier s, const IrValue *like)
{
    return fold_integer(s.layout, like->type, -1);
}

static inline IrValue *rule_poison(Simplifier s, const IrValue *like)
{
    return ir_const_poison(s.layout->module, like->type);
}

/* The result of a comparison of `compared`, unless it is unknown. */
static inline IrValue *rule_answer(Simplifier s, const IrValue *compared, Answer answer)
{
    return answer == ANSWER_UNKNOWN ? NULL : fold_truth(s.layout, compared->type, answer);
}

/* These four take any operands. */
IrValue *rule_inst(Simplifier s, const IrInst *inst, IrValue *const *operands);
IrValue *rule_binary(Simplifier s, IrOpcode opcode, IrValue *left, IrValue *right, uint32_t flags);
IrValue *rule_compare(Simplifier s, IrPredicate predicate, IrValue *left, IrValue *right, uint32_t flags);
IrValue *rule_select(Simplifier s, IrValue *condition, IrValue *if_true, IrValue *if_false);

IrValue *rule_add(Simplifier s, IrValue *left, IrValue *right, uint32_t flags);
IrValue *rule_subtract(Simplifier s, IrValue *left, IrValue *right, uint32_t flags);
IrValue *rule_multiply(Simplifier s, IrValue *left, IrValue *right, uint32_t flags);
IrValue *rule_divide(Simplifier s, IrOpcode opcode, IrValue *left, IrValue *right, uint32_t flags);
IrValue *rule_shift(Simplifier s, IrOpcode opcode, IrValue *left, IrValue *right, uint32_t flags);
IrValue *rule_and_or(Simplifier s, IrOpcode opcode, IrValue *left, IrValue *right);
IrValue *rule_xor(Simplifier s, IrValue *left, IrValue *right);
IrValue *rule_float_binary(Simplifier s, IrOpcode opcode, IrValue *left, IrValue *right, uint32_t flags);
IrValue *rule_float_call(Simplifier s, const IrFunction *intrinsic, const IrType *type, IrValue *const *arguments,
                         uint32_t count);
IrValue *rule_float_compare(Simplifier s, IrPredicate predicate, IrValue *left, IrValue *right, uint32_t flags);
IrValue *rule_compare_operations(Simplifier s, IrPredicate predicate, IrValue *left, IrValue *right);
IrValue *rule_compare_pointers(Simplifier s, IrPredicate predicate, IrValue *left, IrValue *right);
IrValue *rule_cast(Simplifier s, IrOpcode opcode, IrValue *operand, const IrType *type);
IrValue *rule_intrinsic(Simplifier s, const IrInst *call, IrValue *const *operands);

/* Regrouping, distributing over `inner`, and trying each arm of a select or each value of a phi. */
IrValue *rule_reassociate(Simplifier s, IrOpcode opcode, IrValue *left, IrValue *right);
IrValue *rule_distribute(Simplifier s, IrOpcode opcode, IrOpcode inner, IrValue *left, IrValue *right);
IrValue *rule_binary_by_cases(Simplifier s, IrOpcode opcode, IrValue *left, IrValue *right);
IrValue *rule_compare_by_cases(Simplifier s, IrPredicate predicate, IrValue *left, IrValue *right);

/* What `value` comes to if `from` equals `to`. Unless it `may_refine`, poison stays poison. */
IrValue *rule_substitute(Simplifier s, IrValue *value, IrValue *from, IrValue *to, bool may_refine);

/* Without dominators, all that is known to be there in every predecessor of a phi. */
bool rule_is_available_everywhere(const IrValue *value);
