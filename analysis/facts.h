/* What can be told about a value from the instructions that compute it. A fact about a vector holds for each lane.
 * `depth` starts at 0; the search ends where LLVM's does. */
#pragma once

#include "analysis/match.h"
#include "ir/layout.h"

enum { FACTS_MAX_DEPTH = 6 };

typedef enum { ANSWER_NO, ANSWER_YES, ANSWER_UNKNOWN } Answer;

static inline Answer answer_negated(Answer answer)
{
    return answer == ANSWER_UNKNOWN ? answer : (Answer)!answer;
}

typedef struct {
    Bits zero, one;
    uint32_t width; /* 0 if the value is too wide, or neither an integer nor a pointer */
} KnownBits;

static inline Bits known_greatest(KnownBits known)
{
    return ~known.zero & bits_mask(known.width);
}

static inline bool known_is_negative(KnownBits known)
{
    return known.one & bits_sign(known.width);
}

static inline bool known_is_non_negative(KnownBits known)
{
    return known.zero & bits_sign(known.width);
}

/* The position of the highest set bit, plus one; and the zeros below the lowest, at most `width`. */
uint32_t bits_length(Bits bits);
uint32_t bits_trailing_zeros(Bits bits, uint32_t width);

static inline bool bits_is_power_of_two(Bits bits)
{
    return bits && !(bits & (bits - 1));
}

/* `factor` is not zero. */
static inline bool bits_is_multiple(Bits value, Bits factor, bool is_signed, uint32_t width)
{
    if (is_signed && value & bits_sign(width))
        value = -value & bits_mask(width);
    return value % (is_signed && factor & bits_sign(width) ? -factor & bits_mask(width) : factor) == 0;
}

KnownBits facts_known_bits(IrLayout *layout, const IrValue *value, uint32_t depth);
/* How many of the highest bits are alike; at least 1. */
uint32_t facts_sign_bits(IrLayout *layout, const IrValue *value, uint32_t depth);
bool facts_is_power_of_two(IrLayout *layout, const IrValue *value, bool or_zero, uint32_t depth);
bool facts_is_nonzero(IrLayout *layout, const IrValue *value, uint32_t depth);
bool facts_differ(IrLayout *layout, const IrValue *a, const IrValue *b, uint32_t depth);

/* Both take a value for which match_width is not 0. The first reads only attributes and metadata. */
Range facts_stated_range(const IrValue *value);
Range facts_range(const IrValue *value, bool is_signed, uint32_t depth);

/* The RealClassBits that a floating-point value may have. */
unsigned facts_float_classes(IrLayout *layout, const IrValue *value, uint32_t depth);

/* Whether the instruction can give poison although its operands are not. */
bool facts_creates_poison(const IrInst *inst);
/* Whether it gives poison if this operand is poison. */
bool facts_passes_poison(const IrInst *inst, uint32_t index);
bool facts_is_defined(const IrValue *value, bool undef_too, uint32_t depth);
/* If `cause` is poison, so is `value`. */
bool facts_spreads_poison(const IrValue *cause, const IrValue *value, uint32_t depth);

typedef struct {
    IrPredicate predicate;
    const IrValue *left, *right;
    bool same_sign;
} Comparison;

static inline Comparison comparison_of(const IrInst *compare)
{
    Comparison comparison = {(IrPredicate)compare->predicate, ir_operand(compare, 0), ir_operand(compare, 1),
                             (compare->flags & IR_SAMESIGN) != 0};
    return comparison;
}

static inline Comparison comparison_swapped(Comparison comparison)
{
    Comparison swapped = {predicate_swapped(comparison.predicate), comparison.right, comparison.left,
                          comparison.same_sign};
    return swapped;
}

/* What one comparison says about another of the same operands, and what the operands' ranges say. */
Answer facts_by_predicates(IrPredicate known, IrPredicate asked);
Answer facts_by_ranges(IrPredicate predicate, Range left, Range right);

/* What follows for a condition where `known` has this value. */
Answer facts_implies(IrLayout *layout, const IrValue *known, bool value, const IrValue *condition, uint32_t depth);
Answer facts_implies_comparison(IrLayout *layout, const IrValue *known, bool value, Comparison comparison,
                                uint32_t depth);

/* A condition that came out as `holds`, as a true comparison with `value` on its left, and the range that follows. */
bool facts_comparison_with(const IrValue *condition, bool holds, const IrValue *value, Comparison *comparison);
Range facts_range_given(const IrValue *condition, bool holds, const IrValue *value, uint32_t width);

/* The condition that decides whether an edge is taken, and the value that it then has; or NULL. */
const IrValue *facts_edge_condition(const IrBlock *from, const IrBlock *to, bool *value);
/* The condition of the one branch that leads to the instruction's block, and the value that it had; or NULL. */
const IrValue *facts_guard(const IrInst *inst, bool *value);
