#include "analysis/fold/parts.h"

#include "analysis/pointer.h"
#include "support/memory.h"

IrValue *fold_resize(IrLayout *layout, IrValue *integer, const IrType *type)
{
    if (integer->type == type)
        return integer;
    bool shrinks = ir_type_scalar(type)->width < ir_type_scalar(integer->type)->width;
    return fold_cast(layout, shrinks ? OP_TRUNC : OP_ZEXT, integer, type);
}

static IrValue *cast_integer(IrModule *module, IrOpcode opcode, const IrValue *operand, const IrType *type)
{
    Wide value = wide_of(operand);
    if (type->kind == TYPE_INT && type->width <= WIDE_MAX_FOLDED_BITS) {
        value = wide_resize(&value, type->width, opcode == OP_SEXT);
        return wide_constant(module, type, &value);
    }
    if (!real_supports(type))
        return NULL;
    Real real = real_from_integer(&value, opcode == OP_SITOFP);
    return real_constant(module, type, &real);
}

static IrValue *cast_real(IrModule *module, IrOpcode opcode, const IrValue *operand, const IrType *type)
{
    Real real = real_of(operand);
    if (real_supports(type)) {
        real = real_quiet(&real);
        return real_constant(module, type, &real);
    }
    if (type->kind != TYPE_INT || type->width > WIDE_MAX_FOLDED_BITS)
        return NULL;
    Wide value;
    return real_to_integer(&real, type->width, opcode == OP_FPTOSI, &value) ? wide_constant(module, type, &value)
                                                                            : ir_const_poison(module, type);
}

/* The address of a pointer that is made from an integer, or is null plus an offset. */
static IrValue *address_of(IrLayout *layout, IrValue *pointer)
{
    if (ir_is_non_integral(layout, pointer->type))
        return NULL;
    const IrType *type = ir_type_int(layout->module, ir_pointer_bits(layout, pointer->type->address_space));
    if (pointer->opcode == OP_INTTOPTR)
        return fold_resize(layout, ir_operand((IrInst *)pointer, 0), type);
    int64_t offset = 0;
    if (pointer->opcode == OP_GEP && pointer_strip_offsets(layout, pointer, false, &offset)->kind == VALUE_ZERO)
        return ir_const_signed(layout->module, type, offset);
    return NULL;
}

/* A cast of a constant expression that undoes it or merges with it. */
static IrValue *cast_expression(IrLayout *layout, IrOpcode opcode, IrValue *operand, const IrType *type)
{
    IrValue *inner = ir_operand((IrInst *)operand, 0);
    if (opcode == OP_PTRTOINT || opcode == OP_PTRTOADDR) {
        IrValue *address = address_of(layout, operand);
        if (address)
            return fold_resize(layout, address, type);
        return operand->opcode == OP_BITCAST ? fold_cast(layout, opcode, inner, type) : NULL;
    }
    if (opcode == OP_INTTOPTR && operand->opcode == OP_PTRTOINT) {
        uint32_t space = inner->type->address_space;
        bool lossless = operand->type->width >= ir_pointer_bits(layout, space) && space == type->address_space;
        return lossless ? fold_cast(layout, OP_BITCAST, inner, type) : NULL;
    }
    if (opcode == OP_TRUNC && (operand->opcode == OP_TRUNC || operand->opcode == OP_PTRTOINT))
        return fold_cast(layout, operand->opcode, inner, type);
    if (opcode == OP_BITCAST && (operand->opcode == OP_BITCAST || operand->opcode == OP_INTTOPTR))
        return fold_cast(layout, operand->opcode, inner, type);
    return NULL;
}

static IrValue *cast_scalar(IrLayout *layout, const void *context, const IrType *type, IrValue *const *operands)
{
    IrModule *module = layout->module;
    IrOpcode opcode = *(const IrOpcode *)context;
    IrValue *operand = operands[0];
    bool bounded = opcode == OP_ZEXT || opcode == OP_SEXT || opcode == OP_UITOFP || opcode == OP_SITOFP;
    if (operand->kind == VALUE_POISON)
        return ir_const_poison(module, type);
    if (operand->kind == VALUE_UNDEF)
        return bounded ? ir_const_zero(module, type) : ir_const_undef(module, type);
    if (ir_is_zero(operand) && opcode != OP_ADDRSPACECAST)
        return ir_const_zero(module, type);
    if (opcode == OP_BITCAST && (operand->kind == VALUE_INT || operand->kind == VALUE_FLOAT))
        return ir_type_scalar_bits(type) ? ir_const_number(module, type, ((IrNumber *)operand)->words,
                                                           ir_word_count(ir_type_scalar_bits(type)))
                                         : NULL;
    if (operand->kind == VALUE_INT && opcode != OP_INTTOPTR)
        return fold_is_integer(operand) ? cast_integer(module, opcode, operand, type) : NULL;
    if (operand->kind == VALUE_FLOAT)
        return real_is_constant(operand) ? cast_real(module, opcode, operand, type) : NULL;
    IrValue *merged = operand->kind == VALUE_EXPR ? cast_expression(layout, opcode, operand, type) : NULL;
    /* The other casts are no constant expressions in recent releases. */
    if (merged || (opcode != OP_TRUNC && opcode < OP_PTRTOINT) || operand->depth >= IR_MAX_NESTING / 2)
        return merged;
    return ir_const_cast(module, opcode, operand, type);
}

static uint32_t lane_count(const IrType *type)
{
    return type->kind == TYPE_VECTOR ? (uint32_t)type->length : 1;
}

/* Where a lane starts among the bits of the whole. */
static uint32_t lane_position(const IrLayout *layout, const IrType *type, uint32_t lane)
{
    return (layout->big_endian ? lane_count(type) - 1 - lane : lane) * ir_type_scalar_bits(ir_type_scalar(type));
}

/* A bitcast that changes the number of lanes. */
static IrValue *regroup_bits(IrLayout *layout, IrValue *operand, const IrType *type)
{
    const IrType *from = operand->type, *scalar = ir_type_scalar(type);
    uint64_t bits = ir_size_in_bits(layout, from);
    if (bits > WIDE_MAX_BITS || from->is_scalable || !ir_type_scalar_bits(scalar))
        return NULL;
    Wide whole = {(uint32_t)bits};
    for (uint32_t i = 0; i < lane_count(from); i++) {
        const IrValue *lane = from->kind == TYPE_VECTOR ? ir_const_element(layout->module, operand, i) : operand;
        if (!lane || (lane->kind != VALUE_INT && lane->kind != VALUE_FLOAT))
            return NULL;
        Wide part = wide_of(lane);
        part = wide_resize(&part, whole.width, false);
        part = wide_shift_left(&part, lane_position(layout, from, i));
        whole = wide_logic(OP_OR, &whole, &part);
    }
    IrValue **lanes = checked_calloc(lane_count(type), sizeof *lanes);
    for (uint32_t i = 0; i < lane_count(type); i++) {
        Wide part = wide_shift_right(&whole, lane_position(layout, type, i), false);
        lanes[i] = wide_constant(layout->module, scalar, &part);
    }
    IrValue *result = type == scalar ? lanes[0] : ir_const_aggregate(layout->module, type, lanes, lane_count(type));
    free(lanes);
    return result;
}

IrValue *fold_cast(IrLayout *layout, IrOpcode opcode, IrValue *operand, const IrType *type)
{
    const IrType *from = operand->type;
    if (from == type)
        return operand;
    if (type->kind == TYPE_X86_AMX || type->kind == TYPE_X86_MMX)
        return NULL;
    bool same_lanes =
        (from->kind == TYPE_VECTOR) == (type->kind == TYPE_VECTOR) && lane_count(from) == lane_count(type);
    if (ir_is_undef_or_poison(operand) || operand->kind == VALUE_ZERO)
        return cast_scalar(layout, &opcode, type, &operand);
    return same_lanes ? fold_lanes(layout, type, &operand, 1, cast_scalar, &opcode)
                      : regroup_bits(layout, operand, type);
}
