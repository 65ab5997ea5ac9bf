/* Folding by opcode. */
#include "analysis/fold/parts.h"

#include "ir/call.h"
#include "support/memory.h"

enum { FEW_OPERANDS = 8 };

static bool is_subnormal(const IrValue *value)
{
    if (value->kind != VALUE_AGGREGATE && value->kind != VALUE_SPLAT)
        return real_is_constant(value) && real_classify(value) & CLASS_SUBNORMAL;
    for (uint32_t i = 0; i < ir_const_part_count(value); i++)
        if (is_subnormal(ir_const_part(value, i)))
            return true;
    return false;
}

/* Where the processor may flush subnormal numbers, results that involve one are left for it to compute. */
static IrValue *unless_flushed(const IrInst *inst, IrValue *const *operands, IrValue *result)
{
    if (!result || !inst->block || !ir_type_is_float(ir_type_scalar(operands[0]->type)))
        return result;
    const AttrSet *attrs = inst->block->function->attrs.function;
    bool may_flush = attr_has(attrs, ATTR_DENORMAL_FPENV) || attr_find_string(attrs, BYTES("denormal-fp-math")) ||
                     attr_find_string(attrs, BYTES("denormal-fp-math-f32"));
    return may_flush && (is_subnormal(operands[0]) || is_subnormal(operands[1]) || is_subnormal(result)) ? NULL
                                                                                                         : result;
}

static bool is_well_defined(const IrValue *constant)
{
    if (ir_is_undef_or_poison(constant) || constant->kind == VALUE_EXPR)
        return false;
    for (uint32_t i = 0; i < ir_const_part_count(constant); i++)
        if (!is_well_defined(ir_const_part(constant, i)))
            return false;
    return true;
}

static IrValue *fold_operands(IrLayout *layout, const IrInst *inst, IrValue *const *operands)
{
    IrOpcode opcode = ir_opcode(inst);
    if (ir_opcode_is_binary(opcode))
        return unless_flushed(inst, operands, fold_binary(layout, opcode, operands[0], operands[1]));
    if (ir_opcode_is_cast(opcode))
        return fold_cast(layout, opcode, operands[0], inst->value.type);
    if (opcode >= OP_EXTRACTELEMENT && opcode <= OP_INSERTVALUE)
        return fold_element_operation(layout, inst, operands);
    switch (opcode) {
    case OP_FNEG:
        return fold_fneg(layout, operands[0]);
    case OP_FREEZE:
        return is_well_defined(operands[0]) ? operands[0] : NULL;
    case OP_ICMP:
    case OP_FCMP:
        return unless_flushed(inst, operands, fold_compare(layout, inst->predicate, operands[0], operands[1]));
    case OP_SELECT:
        return fold_select(layout, operands[0], operands[1], operands[2]);
    case OP_GEP:
        return fold_gep(layout, inst, operands);
    case OP_LOAD:
        return inst->flags & IR_VOLATILE ? NULL : fold_load(layout, operands[0], inst->value.type);
    case OP_CALL: {
        const IrFunction *callee = ir_as_function(operands[inst->operand_count - 1]);
        return callee ? fold_call(layout, inst, callee, operands) : NULL;
    }
    default:
        return NULL;
    }
}

IrValue *fold_inst(IrLayout *layout, const IrInst *inst, IrValue *const *operands)
{
    uint32_t count = inst->operand_count;
    for (uint32_t i = 0; i < count; i++)
        if (!ir_is_constant(operands ? operands[i] : ir_operand(inst, i)))
            return NULL;
    IrValue *few[FEW_OPERANDS] = {0}, **canonical = count > FEW_OPERANDS ? checked_calloc(count, sizeof *few) : few;
    for (uint32_t i = 0; i < count; i++)
        canonical[i] = fold_constant(layout, operands ? operands[i] : ir_operand(inst, i));
    IrValue *result = count ? fold_operands(layout, inst, canonical) : NULL;
    if (canonical != few)
        free(canonical);
    return result;
}

IrValue *fold_constant(IrLayout *layout, IrValue *constant)
{
    if (constant->kind != VALUE_EXPR)
        return constant;
    /* Expressions share their parts, so without a memory the work could double with each level. */
    IrValue *folded = pointer_map_get(&layout->canonical, constant);
    if (!folded) {
        folded = fold_inst(layout, (const IrInst *)constant, NULL);
        folded = folded ? folded : constant;
        pointer_map_set(&layout->arena, &layout->canonical, constant, folded);
    }
    return folded;
}
