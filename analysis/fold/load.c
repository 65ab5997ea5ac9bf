/* Loads from constant globals. */
#include "analysis/fold/parts.h"

#include "analysis/pointer.h"

enum { MAX_LOADED_BYTES = 32 };

static IrValue *load_uniform(IrLayout *layout, IrValue *contents, const IrType *type)
{
    if (contents->kind == VALUE_POISON)
        return ir_const_poison(layout->module, type);
    if (contents->kind == VALUE_UNDEF)
        return ir_const_undef(layout->module, type);
    if (ir_size_in_bits(layout, contents->type) % 8 || type->kind == TYPE_X86_AMX)
        return NULL;
    if (ir_is_zero(contents))
        return ir_const_zero(layout->module, type);
    return ir_is_all_ones(contents) && ir_type_scalar(type)->kind == TYPE_INT ? fold_integer(layout, type, -1) : NULL;
}

/* The index of the member that holds `offset`, which becomes relative to it. False in a scalar or past the end. */
static bool member_at(IrLayout *layout, const IrType *type, uint64_t *offset, uint64_t *index)
{
    if (type->kind == TYPE_STRUCT) {
        if (*offset >= ir_store_size(layout, type))
            return false;
        *index = ir_field_at(layout, type, *offset);
        *offset -= ir_field_offset(layout, type, (uint32_t)*index);
        return true;
    }
    if (type->kind != TYPE_ARRAY && type->kind != TYPE_VECTOR)
        return false;
    uint64_t size = ir_alloc_size(layout, type->element);
    if (!size || (type->kind == TYPE_VECTOR && size * 8 != ir_size_in_bits(layout, type->element)))
        return false;
    *index = *offset / size;
    *offset %= size;
    return *index < type->length;
}

/* The same bits as another type of the same size. */
static IrValue *reinterpret(IrLayout *layout, IrValue *value, const IrType *type)
{
    const IrType *from = value->type;
    if (ir_type_is_aggregate(from) || ir_type_is_aggregate(type) ||
        ir_is_non_integral(layout, from) != ir_is_non_integral(layout, type))
        return NULL;
    if (from->kind == TYPE_INT && type->kind == TYPE_POINTER)
        return fold_cast(layout, OP_INTTOPTR, value, type);
    if (from->kind == TYPE_POINTER && type->kind == TYPE_INT)
        return fold_cast(layout, OP_PTRTOINT, value, type);
    bool has_pointers = ir_type_scalar(from)->kind == TYPE_POINTER || ir_type_scalar(type)->kind == TYPE_POINTER;
    return !has_pointers || ir_types_compatible(from, type) ? fold_cast(layout, OP_BITCAST, value, type) : NULL;
}

/* A load that starts where some member starts and takes just that member. */
static IrValue *load_member(IrLayout *layout, IrValue *value, uint64_t offset, const IrType *type)
{
    uint64_t wanted = ir_size_in_bits(layout, type), index;
    while (value) {
        if (!offset) {
            if (value->type == type)
                return value;
            uint64_t available = ir_size_in_bits(layout, value->type);
            if (available < wanted)
                return NULL;
            IrValue *result = load_uniform(layout, value, type);
            if (!result && available == wanted)
                result = reinterpret(layout, value, type);
            if (result)
                return result;
        }
        if (!member_at(layout, value->type, &offset, &index))
            return NULL;
        value = ir_const_element(layout->module, value, index);
    }
    return NULL;
}

/* Padding and undefined bytes read as zero. False if the byte is part of an address. */
static bool read_byte(IrLayout *layout, const IrValue *value, uint64_t offset, uint8_t *byte)
{
    *byte = 0;
    while (value && offset < ir_store_size(layout, value->type)) {
        uint64_t index, bits = ir_type_scalar_bits(value->type);
        if (value->kind == VALUE_ZERO || ir_is_undef_or_poison(value))
            return true;
        if (value->kind == VALUE_STRING) {
            *byte = (uint8_t)((const IrString *)value)->bytes.data[offset];
            return true;
        }
        if (value->kind == VALUE_INT || value->kind == VALUE_FLOAT) {
            uint64_t at = layout->big_endian ? (bits + 7) / 8 - 1 - offset : offset;
            *byte = (uint8_t)(((const IrNumber *)value)->words[at / 8] >> (at % 8 * 8));
            return bits % 8 == 0 && value->type->kind != TYPE_PPC_FP128;
        }
        if (value->opcode == OP_INTTOPTR) {
            const IrValue *address = ir_operand((const IrInst *)value, 0);
            value = address->type->width == ir_size_in_bits(layout, value->type) ? address : NULL;
        } else if (member_at(layout, value->type, &offset, &index)) {
            value = ir_const_element(layout->module, value, index);
        } else {
            return false;
        }
    }
    return value != NULL;
}

static IrValue *load_bytes(IrLayout *layout, const IrValue *contents, int64_t offset, const IrType *type)
{
    uint64_t size = ir_store_size(layout, type);
    if (!size || size > MAX_LOADED_BYTES || ir_type_is_aggregate(type) || type->is_scalable)
        return NULL;
    if (offset <= -(int64_t)size)
        return ir_const_poison(layout->module, type);
    Wide bits = {(uint32_t)size * 8};
    for (uint64_t i = offset < 0 ? (uint64_t)-offset : 0; i < size; i++) {
        uint8_t byte;
        if (!read_byte(layout, contents, (uint64_t)offset + i, &byte))
            return NULL;
        uint64_t at = layout->big_endian ? size - 1 - i : i;
        bits.words[at / 8] |= (uint64_t)byte << (at % 8 * 8);
    }
    const IrType *integer = ir_type_int(layout->module, (uint32_t)ir_size_in_bits(layout, type));
    IrValue *value = wide_constant(layout->module, integer, &bits);
    return ir_is_zero(value) ? ir_const_zero(layout->module, type) : reinterpret(layout, value, type);
}

static IrValue *constant_contents(const IrGlobal *global)
{
    return global && global->is_constant ? pointer_definitive_initializer(global) : NULL;
}

IrValue *fold_load_at(IrLayout *layout, const IrGlobal *global, int64_t offset, const IrType *type)
{
    IrValue *contents = constant_contents(global);
    if (!contents)
        return NULL;
    IrValue *result = offset >= 0 ? load_member(layout, contents, (uint64_t)offset, type) : NULL;
    if (result)
        return result;
    if (offset >= 0 && (uint64_t)offset >= ir_alloc_size(layout, contents->type))
        return ir_const_poison(layout->module, type);
    result = load_uniform(layout, contents, type);
    return result ? result : load_bytes(layout, contents, offset, type);
}

IrValue *fold_load(IrLayout *layout, IrValue *pointer, const IrType *type)
{
    const IrGlobal *global = ir_as_global(pointer_underlying_object(pointer));
    IrValue *contents = constant_contents(global);
    if (!contents)
        return NULL;
    int64_t offset = 0;
    if (pointer_strip_offsets(layout, pointer, false, &offset) == &global->value)
        return fold_load_at(layout, global, offset, type);
    return load_uniform(layout, contents, type);
}
