/* The result types that the text does not state. */
#include "ir/constant.h"
#include "ir/module.h"

static bool same_length(const IrType *a, const IrType *b)
{
    return a->kind == TYPE_VECTOR && b->kind == TYPE_VECTOR && a->length == b->length &&
           a->is_scalable == b->is_scalable;
}

static const IrType *binary_type(const IrInst *inst)
{
    IrOpcode op = ir_opcode(inst);
    bool is_float = op == OP_FADD || op == OP_FSUB || op == OP_FMUL || op == OP_FDIV || op == OP_FREM;
    const IrType *type = ir_operand_type(inst, 0), *scalar = ir_type_scalar(type);
    return type == ir_operand_type(inst, 1) && (is_float ? ir_type_is_float(scalar) : scalar->kind == TYPE_INT) ? type
                                                                                                                : NULL;
}

static const IrType *compare_type(IrModule *module, const IrInst *inst)
{
    const IrType *type = ir_operand_type(inst, 0), *scalar = ir_type_scalar(type);
    bool fits = ir_opcode(inst) == OP_FCMP ? ir_type_is_float(scalar) && inst->predicate <= FCMP_TRUE
                                           : (scalar->kind == TYPE_INT || scalar->kind == TYPE_POINTER) &&
                                                 inst->predicate >= ICMP_EQ && inst->predicate <= ICMP_SLE;
    if (!fits || !ir_types_compatible(type, ir_operand_type(inst, 1)))
        return NULL;
    return ir_type_shaped_like(module, ir_type_int(module, 1), type);
}

static const IrType *select_type(const IrInst *inst)
{
    const IrType *condition = ir_operand_type(inst, 0), *type = ir_operand_type(inst, 1);
    bool fits = ir_type_is_int(ir_type_scalar(condition), 1) && ir_types_compatible(type, ir_operand_type(inst, 2)) &&
                (condition->kind != TYPE_VECTOR || same_length(condition, type));
    return fits ? type : NULL;
}

static const IrType *gep_step(IrModule *module, const IrType *type, const IrValue *index)
{
    if (type->kind != TYPE_STRUCT)
        return ir_type_member(type, 0);
    if (index->type->kind == TYPE_VECTOR)
        index = ir_const_element(module, index, 0);
    return index && index->kind == VALUE_INT ? ir_type_member(type, ir_int_value(index)) : NULL;
}

static const IrType *gep_type(IrModule *module, const IrInst *inst)
{
    const IrType *shape = ir_operand_type(inst, 0), *pointer = ir_type_scalar(shape), *reached = inst->subject;
    if (pointer->kind != TYPE_POINTER)
        return NULL;
    for (uint32_t i = 1; i < inst->operand_count; i++) {
        const IrType *index = ir_operand_type(inst, i);
        if (ir_type_scalar(index)->kind != TYPE_INT)
            return NULL;
        if (index->kind == TYPE_VECTOR) {
            if (shape->kind == TYPE_VECTOR && !same_length(shape, index))
                return NULL;
            shape = index;
        }
        if (i > 1 && !(reached = gep_step(module, reached, ir_operand(inst, i))))
            return NULL;
    }
    if (pointer->element)
        pointer = ir_type_pointer(module, reached, pointer->address_space);
    return ir_type_shaped_like(module, pointer, shape);
}

static const IrType *indexed_member(const IrInst *inst)
{
    const IrType *type = inst->indices.count ? ir_operand_type(inst, 0) : NULL;
    for (uint32_t i = 0; type && i < inst->indices.count; i++) {
        uint32_t index = inst->indices.items[i];
        bool fits = type->kind == TYPE_STRUCT || (type->kind == TYPE_ARRAY && index < type->length);
        type = fits ? ir_type_member(type, index) : NULL;
    }
    return type;
}

static const IrType *element_operation_type(IrModule *module, const IrInst *inst)
{
    const IrType *vector = ir_operand_type(inst, 0), *second = ir_operand_type(inst, 1);
    const IrType *last = ir_operand_type(inst, inst->operand_count - 1);
    if (vector->kind != TYPE_VECTOR)
        return NULL;
    if (ir_opcode(inst) == OP_EXTRACTELEMENT)
        return last->kind == TYPE_INT ? vector->element : NULL;
    if (ir_opcode(inst) == OP_INSERTELEMENT)
        return last->kind == TYPE_INT && ir_types_compatible(vector->element, second) ? vector : NULL;
    bool fits = ir_types_compatible(vector, second) && last->kind == TYPE_VECTOR && ir_type_is_int(last->element, 32) &&
                ir_is_constant(ir_operand(inst, 2));
    return fits ? ir_type_shaped_like(module, vector->element, last) : NULL;
}

static const IrType *cmpxchg_type(IrModule *module, const IrInst *inst)
{
    const IrType *pair[] = {ir_operand_type(inst, 1), ir_type_int(module, 1)};
    bool fits =
        ir_operand_type(inst, 0)->kind == TYPE_POINTER && ir_types_compatible(pair[0], ir_operand_type(inst, 2));
    return fits ? ir_type_struct(module, pair, 2, false) : NULL;
}

const IrType *ir_infer_type(IrModule *module, const IrInst *inst)
{
    uint32_t count = inst->operand_count;
    const IrType *member;
    switch (ir_opcode(inst)) {
    case OP_GEP:
        return count >= 1 ? gep_type(module, inst) : NULL;
    case OP_ICMP:
    case OP_FCMP:
        return count == 2 ? compare_type(module, inst) : NULL;
    case OP_SELECT:
        return count == 3 ? select_type(inst) : NULL;
    case OP_FNEG:
        return count == 1 && ir_type_is_float(ir_type_scalar(ir_operand_type(inst, 0))) ? ir_operand_type(inst, 0)
                                                                                        : NULL;
    case OP_FREEZE:
        return count == 1 ? ir_operand_type(inst, 0) : NULL;
    case OP_CMPXCHG:
        return count == 3 ? cmpxchg_type(module, inst) : NULL;
    case OP_ATOMICRMW:
        return count == 2 && ir_operand_type(inst, 0)->kind == TYPE_POINTER ? ir_operand_type(inst, 1) : NULL;
    case OP_EXTRACTELEMENT:
        return count == 2 ? element_operation_type(module, inst) : NULL;
    case OP_INSERTELEMENT:
    case OP_SHUFFLEVECTOR:
        return count == 3 ? element_operation_type(module, inst) : NULL;
    case OP_EXTRACTVALUE:
        return count == 1 ? indexed_member(inst) : NULL;
    case OP_INSERTVALUE:
        member = count == 2 ? indexed_member(inst) : NULL;
        return member && ir_types_compatible(member, ir_operand_type(inst, 1)) ? ir_operand_type(inst, 0) : NULL;
    default:
        return ir_opcode_is_binary(ir_opcode(inst)) && count == 2 ? binary_type(inst) : NULL;
    }
}
