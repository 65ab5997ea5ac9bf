/* Looking into constants. */
#include "ir/constant.h"
#include "ir/global.h"

#include "ir/function.h"

/* Whether the lowest word is `low` and the others are `rest`, within the number's width. */
static bool has_words(const IrValue *value, uint64_t low, uint64_t rest)
{
    uint32_t bits = ir_type_scalar_bits(value->type);
    for (uint32_t i = 0; i * 64 < bits; i++) {
        uint64_t mask = bits - i * 64 >= 64 ? UINT64_MAX : (UINT64_C(1) << bits % 64) - 1;
        if (((const IrNumber *)value)->words[i] != ((i ? rest : low) & mask))
            return false;
    }
    return true;
}

bool ir_is_zero(const IrValue *value)
{
    return value->kind == VALUE_ZERO ||
           ((value->kind == VALUE_INT || value->kind == VALUE_FLOAT) && has_words(value, 0, 0));
}

bool ir_is_one(const IrValue *value)
{
    return value->kind == VALUE_INT && has_words(value, 1, 0);
}

bool ir_is_all_ones(const IrValue *value)
{
    return value->kind == VALUE_INT && has_words(value, UINT64_MAX, UINT64_MAX);
}

IrValue *ir_const_element(IrModule *module, const IrValue *aggregate, uint64_t index)
{
    const IrType *type = aggregate->type, *member = ir_type_member(type, index);
    if (!member || (type->kind != TYPE_STRUCT && index >= type->length))
        return NULL;
    switch (aggregate->kind) {
    case VALUE_ZERO:
        return ir_const_zero(module, member);
    case VALUE_UNDEF:
        return ir_const_undef(module, member);
    case VALUE_POISON:
        return ir_const_poison(module, member);
    case VALUE_STRING:
        return ir_const_int(module, member, (uint8_t)((const IrString *)aggregate)->bytes.data[index]);
    case VALUE_AGGREGATE:
        return ((const IrCompound *)aggregate)->elements[index];
    case VALUE_SPLAT:
        return ((const IrCompound *)aggregate)->elements[0];
    default:
        return NULL;
    }
}

uint32_t ir_const_part_count(const IrValue *constant)
{
    if (constant->kind == VALUE_EXPR)
        return ((const IrInst *)constant)->operand_count;
    if (constant->kind == VALUE_BLOCK_ADDRESS)
        return 1;
    return constant->kind >= VALUE_AGGREGATE ? ((const IrCompound *)constant)->count : 0;
}

IrValue *ir_const_part(const IrValue *constant, uint32_t index)
{
    if (constant->kind == VALUE_EXPR)
        return ir_operand((const IrInst *)constant, index);
    if (constant->kind == VALUE_BLOCK_ADDRESS)
        return &((const IrBlockAddress *)constant)->function->global.value;
    return ((const IrCompound *)constant)->elements[index];
}

static bool keeps_address(const IrValue *value)
{
    const IrInst *inst = (const IrInst *)value;
    if (value->opcode != OP_GEP)
        return value->opcode == OP_BITCAST || value->opcode == OP_ADDRSPACECAST;
    for (uint32_t i = 1; i < inst->operand_count; i++)
        if (!ir_is_zero(ir_operand(inst, i)))
            return false;
    return true;
}

IrValue *ir_strip_pointer_casts(const IrValue *value)
{
    /* Bounded, since unreachable code may refer to itself. */
    for (int steps = 0; steps < IR_MAX_NESTING && value->type->kind == TYPE_POINTER && keeps_address(value); steps++)
        value = ir_operand((const IrInst *)value, 0);
    return (IrValue *)value;
}

bool ir_names_removed_global(const IrValue *value)
{
    if (ir_as_global(value))
        return ir_as_global(value)->removed;
    for (uint32_t i = 0; ir_is_constant(value) && i < ir_const_part_count(value); i++)
        if (ir_names_removed_global(ir_const_part(value, i)))
            return true;
    return false;
}
