/* Integers of any width up to a limit, in two's complement. Both operands of an operation have the same width. */
#pragma once

#include "ir/constant.h"

/* Wider constants are left unfolded. Half of this is left for exact products. */
enum { WIDE_MAX_BITS = 1024, WIDE_MAX_FOLDED_BITS = WIDE_MAX_BITS / 2 };

typedef struct {
    uint32_t width;
    uint64_t words[WIDE_MAX_BITS / 64]; /* lowest first; bits past the width are zero */
} Wide;

Wide wide_make(uint32_t width, uint64_t value);
/* The bits of a VALUE_INT or VALUE_FLOAT. */
Wide wide_of(const IrValue *number);
IrValue *wide_constant(IrModule *module, const IrType *type, const Wide *value);

static inline bool wide_bit(const Wide *value, uint32_t index)
{
    return value->words[index / 64] >> (index % 64) & 1;
}

static inline void wide_set_bit(Wide *value, uint32_t index)
{
    value->words[index / 64] |= UINT64_C(1) << (index % 64);
}

static inline bool wide_is_negative(const Wide *value)
{
    return wide_bit(value, value->width - 1);
}

/* The position of the highest set bit, plus one; 0 for zero. */
uint32_t wide_length(const Wide *value);
uint32_t wide_trailing_zeros(const Wide *value);
uint32_t wide_population(const Wide *value);
int wide_compare(const Wide *a, const Wide *b, bool is_signed);

Wide wide_resize(const Wide *value, uint32_t width, bool is_signed);
Wide wide_not(const Wide *value);
Wide wide_negate(const Wide *value);
/* `opcode` is OP_AND, OP_OR or OP_XOR. */
Wide wide_logic(IrOpcode opcode, const Wide *a, const Wide *b);
Wide wide_add(const Wide *a, const Wide *b);
Wide wide_sub(const Wide *a, const Wide *b);
Wide wide_mul(const Wide *a, const Wide *b);
/* Unsigned; `b` is not zero. */
Wide wide_divide(const Wide *a, const Wide *b, Wide *remainder);
/* Any `count` is allowed. */
Wide wide_shift_left(const Wide *value, uint32_t count);
Wide wide_shift_right(const Wide *value, uint32_t count, bool is_signed);
