/* Recognising small patterns of instructions and constant expressions. Each accepts NULL, so that they nest. */
#pragma once

#include "analysis/range.h"
#include "ir/call.h"
#include "ir/constant.h"

/* The width of an integer type, or of a vector's integers, if Bits can hold it; else 0. */
static inline uint32_t match_width(const IrType *type)
{
    type = ir_type_scalar(type);
    return type->kind == TYPE_INT && type->width <= BITS_MAX_WIDTH ? type->width : 0;
}

bool match_vector_int(const IrValue *value, Bits *bits);

/* An integer constant, or a vector that has the same one in each lane. */
static inline bool match_int(const IrValue *value, Bits *bits)
{
    *bits = 0;
    if (!value || value->kind < VALUE_INT)
        return false;
    if (value->kind != VALUE_INT || value->type->width > BITS_MAX_WIDTH)
        return match_vector_int(value, bits);
    *bits = value->type->width <= 64 ? ir_int_value(value) : bits_of(value);
    return true;
}

/* `wanted` is cut to the value's width. */
static inline bool match_is(const IrValue *value, Bits wanted)
{
    Bits bits;
    return match_int(value, &bits) && bits == (wanted & bits_mask(match_width(value->type)));
}

static inline bool match_zero(const IrValue *value)
{
    return value && value->kind >= VALUE_INT && ir_is_zero(value);
}

static inline bool match_all_ones(const IrValue *value)
{
    return match_is(value, ~(Bits)0);
}

static inline bool match_is_boolean(const IrValue *value)
{
    return ir_type_is_int(ir_type_scalar(value->type), 1);
}

/* The operand at `index`, if the value has this opcode. */
static inline IrValue *match_operand(const IrValue *value, IrOpcode opcode, uint32_t index)
{
    return value && value->opcode == opcode ? ir_operand((const IrInst *)value, index) : NULL;
}

/* The left operand of "left OPCODE right". */
static inline IrValue *match_left(const IrValue *value, IrOpcode opcode, const IrValue *right)
{
    return right && match_operand(value, opcode, 1) == right ? match_operand(value, opcode, 0) : NULL;
}

/* What `one` is combined with, in either order. */
static inline IrValue *match_partner(const IrValue *value, IrOpcode opcode, const IrValue *one)
{
    return one && match_operand(value, opcode, 0) == one ? match_operand(value, opcode, 1)
                                                         : match_left(value, opcode, one);
}

/* X, of "X OPCODE constant". */
static inline IrValue *match_with_int(const IrValue *value, IrOpcode opcode, Bits *constant)
{
    return match_int(match_operand(value, opcode, 1), constant) ? match_operand(value, opcode, 0) : NULL;
}

/* X, of ~X and of 0 - X. */
static inline IrValue *match_not(const IrValue *value)
{
    return match_all_ones(match_operand(value, OP_XOR, 1))   ? match_operand(value, OP_XOR, 0)
           : match_all_ones(match_operand(value, OP_XOR, 0)) ? match_operand(value, OP_XOR, 1)
                                                             : NULL;
}

static inline IrValue *match_negation(const IrValue *value)
{
    return match_zero(match_operand(value, OP_SUB, 0)) ? match_operand(value, OP_SUB, 1) : NULL;
}

/* Any of these flags, on an instruction or expression. */
static inline bool match_flags(const IrValue *value, uint32_t flags)
{
    return value && value->opcode != OP_NONE && ((const IrInst *)value)->flags & flags;
}

/* A boolean `and` or `or`, also in the form of a select. */
bool match_logical(const IrValue *value, IrOpcode opcode, IrValue *operands[2]);

/* The intrinsic that the value is a call of, if that has at least `count` arguments of the result's own type. */
IrIntrinsic match_intrinsic(const IrValue *value, uint32_t count);

/* For smax, smin, umax and umin: how the result relates to each argument. Else FCMP_FALSE. */
IrPredicate match_extreme(IrIntrinsic intrinsic);

/* If the value is the greater or lesser of `one` and another, by an intrinsic or a select: that other. */
IrValue *match_extreme_of(const IrValue *value, const IrValue *one, IrPredicate *relation);
