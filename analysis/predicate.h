/* Relations between comparison predicates. */
#pragma once

#include "ir/inst.h"

static inline bool predicate_is_integer(IrPredicate predicate)
{
    return predicate >= ICMP_EQ;
}

static inline bool predicate_is_equality(IrPredicate predicate)
{
    return predicate == ICMP_EQ || predicate == ICMP_NE;
}

static inline bool predicate_is_signed(IrPredicate predicate)
{
    return predicate >= ICMP_SGT;
}

static inline bool predicate_is_unsigned(IrPredicate predicate)
{
    return predicate >= ICMP_UGT && predicate <= ICMP_ULE;
}

/* The same order with the other signedness; equalities stay. */
static inline IrPredicate predicate_signed(IrPredicate predicate)
{
    return predicate_is_unsigned(predicate) ? (IrPredicate)(predicate + 4) : predicate;
}

static inline IrPredicate predicate_unsigned(IrPredicate predicate)
{
    return predicate_is_signed(predicate) ? (IrPredicate)(predicate - 4) : predicate;
}

/* The outcomes that a predicate accepts, as the bits of an fcmp predicate. */
typedef enum { OUTCOME_EQUAL = 1, OUTCOME_GREATER = 2, OUTCOME_LESS = 4, OUTCOME_UNORDERED = 8 } Outcome;

static inline unsigned predicate_outcomes(IrPredicate predicate)
{
    static const uint8_t of_integers[] = {FCMP_OEQ, FCMP_ONE, FCMP_OGT, FCMP_OGE, FCMP_OLT, FCMP_OLE};
    return predicate_is_integer(predicate) ? of_integers[predicate_unsigned(predicate) - ICMP_EQ] : (unsigned)predicate;
}

/* `order` is negative, zero or positive. */
static inline bool predicate_accepts(IrPredicate predicate, int order)
{
    return predicate_outcomes(predicate) & (order == 0 ? OUTCOME_EQUAL : order > 0 ? OUTCOME_GREATER : OUTCOME_LESS);
}

/* Holds exactly when `predicate` does not. */
static inline IrPredicate predicate_inverse(IrPredicate predicate)
{
    if (!predicate_is_integer(predicate))
        return (IrPredicate)(predicate ^ FCMP_TRUE);
    return (IrPredicate)(predicate_is_equality(predicate) ? predicate ^ 1 : ICMP_UGT + ((predicate - ICMP_UGT) ^ 3));
}

/* For the operands in the other order. */
static inline IrPredicate predicate_swapped(IrPredicate predicate)
{
    if (!predicate_is_integer(predicate))
        return (IrPredicate)((predicate & 9) | (predicate & 2) << 1 | (predicate & 4) >> 1);
    return predicate_is_equality(predicate) ? predicate : (IrPredicate)(ICMP_UGT + ((predicate - ICMP_UGT) ^ 2));
}

static inline bool opcode_is_commutative(IrOpcode opcode)
{
    return opcode == OP_ADD || opcode == OP_MUL || opcode == OP_FADD || opcode == OP_FMUL ||
           (opcode >= OP_AND && opcode <= OP_XOR);
}
