/* getelementptr. With opaque pointers the canonical form is one offset in bytes from a base that is no GEP. */
#include "analysis/fold/parts.h"

#include "analysis/pointer.h"

enum { WRAP_FLAGS = IR_INBOUNDS | IR_NUSW | IR_NUW };

/* Narrows the range of `whole` by that of a GEP whose result lies `offset` bytes before the result of the whole. */
static void narrow_range(IrInst *whole, const IrInst *part, int64_t offset)
{
    if (!(part->flags & IR_INRANGE))
        return;
    int64_t low = (int64_t)((uint64_t)part->range.low - (uint64_t)offset);
    int64_t high = (int64_t)((uint64_t)part->range.high - (uint64_t)offset);
    bool has_range = whole->flags & IR_INRANGE;
    whole->range.low = has_range ? MAX(whole->range.low, low) : low;
    whole->range.high = has_range ? MIN(whole->range.high, high) : high;
    whole->flags |= IR_INRANGE;
}

static bool stays_in_variable(IrLayout *layout, const IrValue *base, int64_t offset)
{
    if (base->kind != VALUE_VARIABLE || offset < 0 || ir_as_global(base)->linkage == LINKAGE_EXTERN_WEAK)
        return false;
    uint64_t size = ir_store_size(layout, ir_as_global(base)->value_type);
    return size && (uint64_t)offset <= size;
}

static IrValue *offset_from_integer(IrLayout *layout, const IrValue *base, int64_t offset, const IrType *type)
{
    const IrValue *start = base->opcode == OP_INTTOPTR ? ir_operand((const IrInst *)base, 0) : NULL;
    uint32_t bits = ir_pointer_bits(layout, type->address_space);
    if ((base->kind != VALUE_ZERO && (!start || start->kind != VALUE_INT)) || ir_is_non_integral(layout, type) ||
        bits > 64)
        return NULL;
    uint64_t address = (start ? ir_int_value(start) : 0) + (uint64_t)offset;
    return fold_cast(layout, OP_INTTOPTR, ir_const_int(layout->module, ir_type_int(layout->module, bits), address),
                     type);
}

static IrValue *canonical_gep(IrLayout *layout, const IrInst *shape, IrValue *base, int64_t offset)
{
    IrModule *module = layout->module;
    const IrType *type = shape->value.type;
    IrInst whole = {.value = {.opcode = OP_GEP, .type = type}, .flags = shape->flags & WRAP_FLAGS};
    narrow_range(&whole, shape, 0);
    for (const IrInst *inner; (inner = ir_as_op(base, OP_GEP)) && !(inner->flags & IR_INRANGE_INDEX);) {
        int64_t outer_offset = offset;
        whole.flags &= inner->flags | ~(uint32_t)WRAP_FLAGS;
        if (!pointer_gep_offset(layout, inner, NULL, &offset))
            break;
        narrow_range(&whole, inner, outer_offset);
        base = ir_operand(inner, 0);
    }
    IrValue *literal = offset_from_integer(layout, base, offset, type);
    if (literal)
        return literal;
    if (!offset && !(whole.flags & IR_INRANGE))
        return base;
    if (stays_in_variable(layout, base, offset))
        whole.flags |= IR_INBOUNDS | IR_NUSW;
    if (whole.flags & IR_NUSW && offset >= 0 && module->release.gep_wrap_flags)
        whole.flags |= IR_NUW;
    whole.subject = ir_type_int(module, 8);
    const IrType *index = ir_type_int(module, ir_index_bits(layout, type->address_space));
    IrValue *operands[] = {base, ir_const_signed(module, index, offset)};
    return ir_const_expr(module, &whole, operands, 2);
}

IrValue *fold_gep(IrLayout *layout, const IrInst *shape, IrValue *const *operands)
{
    IrModule *module = layout->module;
    const IrType *type = shape->value.type;
    IrValue *base = operands[0];
    if (ir_is_undef_or_poison(base))
        return base->kind == VALUE_POISON ? ir_const_poison(module, type) : ir_const_undef(module, type);
    bool moves = shape->flags & (IR_INRANGE | IR_INRANGE_INDEX);
    uint32_t depth = base->depth;
    for (uint32_t i = 1; i < shape->operand_count; i++) {
        moves |= !ir_is_zero(operands[i]) && !ir_is_undef_or_poison(operands[i]);
        depth = MAX(depth, operands[i]->depth);
    }
    if (!ir_type_is_sized(layout, shape->subject) || ir_type_is_scalable(layout, shape->subject) ||
        depth >= IR_MAX_NESTING / 2)
        return NULL;
    int64_t offset = 0;
    if (!module->typed_pointers && type->kind == TYPE_POINTER && !(shape->flags & IR_INRANGE_INDEX) &&
        pointer_gep_offset(layout, shape, operands, &offset))
        return canonical_gep(layout, shape, base, offset);
    return !moves && base->type == type ? base : ir_const_expr(module, shape, operands, shape->operand_count);
}
