/* Binary operations and fneg. */
#include "analysis/fold/parts.h"

#include "analysis/pointer.h"

static bool is_division(IrOpcode opcode)
{
    return opcode == OP_UDIV || opcode == OP_SDIV || opcode == OP_UREM || opcode == OP_SREM;
}

static bool is_shift(IrOpcode opcode)
{
    return opcode >= OP_SHL && opcode <= OP_ASHR;
}

/* False if the result is poison. */
static bool divide_integers(IrOpcode opcode, Wide a, Wide b, Wide *result)
{
    bool is_signed = opcode == OP_SDIV || opcode == OP_SREM;
    bool a_negative = is_signed && wide_is_negative(&a), b_negative = is_signed && wide_is_negative(&b);
    if (!wide_length(&b) || (a_negative && wide_population(&a) == 1 && b_negative && wide_population(&b) == b.width))
        return false;
    if (a_negative)
        a = wide_negate(&a);
    if (b_negative)
        b = wide_negate(&b);
    Wide rest, quotient = wide_divide(&a, &b, &rest);
    if (opcode == OP_UDIV || opcode == OP_SDIV)
        *result = a_negative != b_negative ? wide_negate(&quotient) : quotient;
    else
        *result = a_negative ? wide_negate(&rest) : rest;
    return true;
}

static IrValue *fold_integers(IrModule *module, IrOpcode opcode, const IrValue *left, const IrValue *right)
{
    Wide a = wide_of(left), b = wide_of(right), result;
    if (is_division(opcode)) {
        if (!divide_integers(opcode, a, b, &result))
            return ir_const_poison(module, left->type);
    } else if (is_shift(opcode)) {
        if (wide_length(&b) > 32 || b.words[0] >= a.width)
            return ir_const_poison(module, left->type);
        uint32_t count = (uint32_t)b.words[0];
        result = opcode == OP_SHL ? wide_shift_left(&a, count) : wide_shift_right(&a, count, opcode == OP_ASHR);
    } else {
        result = opcode == OP_ADD   ? wide_add(&a, &b)
                 : opcode == OP_SUB ? wide_sub(&a, &b)
                 : opcode == OP_MUL ? wide_mul(&a, &b)
                                    : wide_logic(opcode, &a, &b);
    }
    return wide_constant(module, left->type, &result);
}

static bool is_right_identity(IrOpcode opcode, const IrValue *value)
{
    if (opcode == OP_MUL || opcode == OP_UDIV || opcode == OP_SDIV)
        return ir_is_one(value);
    if (opcode == OP_AND)
        return ir_is_all_ones(value);
    if (opcode == OP_FADD)
        return real_is_constant(value) && real_classify(value) == CLASS_NEGATIVE_ZERO;
    return ir_is_zero(value) && opcode != OP_FMUL && (opcode < OP_UDIV || opcode > OP_FREM);
}

/* One operand, or both, is undef. */
static IrValue *fold_undef(IrLayout *layout, IrOpcode opcode, IrValue *left, IrValue *right)
{
    const IrType *type = left->type;
    IrValue *undef = ir_const_undef(layout->module, type), *zero = ir_const_zero(layout->module, type);
    const IrValue *other = left == undef ? right : left;
    if (is_division(opcode) || is_shift(opcode))
        return right == undef || right == zero ? ir_const_poison(layout->module, type) : zero;
    if (other == undef)
        return opcode == OP_XOR ? zero : undef;
    switch (opcode) {
    case OP_ADD:
    case OP_SUB:
    case OP_XOR:
        return undef;
    case OP_MUL:
        return other->kind == VALUE_INT && ir_int_value(other) & 1 ? undef : zero;
    case OP_AND:
        return zero;
    case OP_OR:
        return fold_integer(layout, type, -1);
    default:
        return opcode == OP_FSUB && is_right_identity(OP_FADD, left) ? undef : fold_nan(layout, type);
    }
}

/* The global whose address, plus `offset`, an integer constant holds. */
static const IrValue *address_in(IrLayout *layout, const IrValue *integer, int64_t *offset)
{
    if (integer->opcode != OP_PTRTOINT && integer->opcode != OP_PTRTOADDR)
        return NULL;
    const IrValue *base = pointer_strip_offsets(layout, ir_operand((const IrInst *)integer, 0), false, offset);
    return ir_as_global(base) ? base : NULL;
}

/* At least one operand is an expression; of a commutative operation, the left one. */
static IrValue *fold_symbolic(IrLayout *layout, IrOpcode opcode, IrValue *left, IrValue *right)
{
    IrModule *module = layout->module;
    if (((opcode == OP_MUL || opcode == OP_AND) && ir_is_zero(right)) || (opcode == OP_OR && ir_is_all_ones(right)))
        return right;
    if (is_division(opcode) && ir_is_zero(right))
        return ir_const_poison(module, left->type);
    if ((is_division(opcode) || is_shift(opcode)) && ir_is_zero(left))
        return ir_const_zero(module, left->type);

    int64_t offset = 0, other_offset = 0;
    const IrValue *base = address_in(layout, left, &offset);
    if (base && opcode == OP_SUB && base == address_in(layout, right, &other_offset))
        return ir_const_signed(module, left->type, (int64_t)((uint64_t)offset - (uint64_t)other_offset));
    if (base && opcode == OP_AND && right->kind == VALUE_INT && right->type->width <= 64) {
        /* A pointer to a member function tells by its lowest bit that it is not virtual. */
        bool is_code = base->kind == VALUE_FUNCTION && !layout->function_pointer_alignment;
        uint64_t stated = is_code ? MIN(ir_alignment_bytes(ir_as_global(base)->alignment), 4) : 0;
        uint64_t known = MAX(pointer_alignment(layout, base), stated) - 1, mask = ir_int_value(right);
        if (!(mask & ~known))
            return ir_const_int(module, left->type, mask & (uint64_t)offset);
        if (!(~(uint64_t)ir_int_signed(right) & (~known | (uint64_t)offset)))
            return left;
    }
    return NULL;
}

static IrValue *fold_scalars(IrLayout *layout, const void *context, const IrType *type, IrValue *const *operands)
{
    IrOpcode opcode = *(const IrOpcode *)context;
    IrValue *left = operands[0], *right = operands[1];
    if (is_right_identity(opcode, right))
        return left;
    if (opcode_is_commutative(opcode) && is_right_identity(opcode, left))
        return right;
    if (left->kind == VALUE_POISON || right->kind == VALUE_POISON)
        return ir_const_poison(layout->module, type);
    if (left->kind == VALUE_UNDEF || right->kind == VALUE_UNDEF)
        return fold_undef(layout, opcode, left, right);
    if ((opcode == OP_UREM || opcode == OP_SREM) && ir_is_one(right))
        return ir_const_zero(layout->module, type);
    if (fold_is_integer(left) && fold_is_integer(right))
        return fold_integers(layout->module, opcode, left, right);
    if (real_is_constant(left) && real_is_constant(right)) {
        Real a = real_of(left), b = real_of(right), result = real_binary(opcode, &a, &b);
        return real_constant(layout->module, type, &result);
    }
    if (type->kind != TYPE_INT || (left->kind == VALUE_INT && right->kind == VALUE_INT))
        return NULL;
    bool swaps = left->kind == VALUE_INT && opcode_is_commutative(opcode);
    IrValue *ordered[] = {swaps ? right : left, swaps ? left : right};
    IrValue *result = fold_symbolic(layout, opcode, ordered[0], ordered[1]);
    /* The only operations that every release still has as constant expressions. */
    if (result || (opcode != OP_ADD && opcode != OP_SUB && opcode != OP_XOR) ||
        MAX(left->depth, right->depth) >= IR_MAX_NESTING / 2)
        return result;
    IrInst shape = {.value = {.opcode = opcode, .type = type}};
    return ir_const_expr(layout->module, &shape, ordered, 2);
}

IrValue *fold_binary(IrLayout *layout, IrOpcode opcode, IrValue *left, IrValue *right)
{
    IrValue *operands[] = {left, right};
    return fold_lanes(layout, left->type, operands, 2, fold_scalars, &opcode);
}

static IrValue *negate_scalar(IrLayout *layout, const void *context, const IrType *type, IrValue *const *operands)
{
    (void)context;
    if (!real_is_constant(operands[0]))
        return ir_is_undef_or_poison(operands[0]) ? operands[0] : NULL;
    Real value = real_of(operands[0]);
    value.negative = !value.negative;
    return real_constant(layout->module, type, &value);
}

IrValue *fold_fneg(IrLayout *layout, IrValue *operand)
{
    return fold_lanes(layout, operand->type, &operand, 1, negate_scalar, NULL);
}
