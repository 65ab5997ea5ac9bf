/* The operand types of one instruction. */
#include "ir/verify.h"

#include "ir/call.h"

static bool is_pointer(const IrInst *inst, uint32_t index)
{
    return ir_operand_type(inst, index)->kind == TYPE_POINTER;
}

static uint64_t lanes(const IrType *type)
{
    return type->kind == TYPE_VECTOR ? type->length * 2 + type->is_scalable : 0;
}

static uint64_t total_bits(const IrType *type)
{
    if (type->kind == TYPE_X86_MMX || type->kind == TYPE_X86_AMX)
        return type->kind == TYPE_X86_MMX ? 64 : 8192;
    return ir_type_scalar_bits(ir_type_scalar(type)) * (type->kind == TYPE_VECTOR ? type->length : 1);
}

static bool bitcast_is_valid(const IrType *source, const IrType *target)
{
    const IrType *from = ir_type_scalar(source), *to = ir_type_scalar(target);
    if ((from->is_byte && to->kind == TYPE_POINTER) || (from->kind == TYPE_POINTER && to->is_byte))
        return true;
    if (from->kind == TYPE_POINTER || to->kind == TYPE_POINTER)
        return from->kind == to->kind && from->address_space == to->address_space &&
               MAX(lanes(source), 2) == MAX(lanes(target), 2);
    return source == target || (total_bits(source) && total_bits(source) == total_bits(target));
}

bool ir_cast_is_valid(IrOpcode opcode, const IrType *source, const IrType *target)
{
    if (opcode == OP_BITCAST)
        return bitcast_is_valid(source, target);
    if (lanes(source) != lanes(target))
        return false;
    const IrType *from = ir_type_scalar(source), *to = ir_type_scalar(target);
    bool ints = from->kind == TYPE_INT && to->kind == TYPE_INT, floats = ir_type_is_float(from) && ir_type_is_float(to);
    switch (opcode) {
    case OP_TRUNC:
    case OP_FPTRUNC:
        return (opcode == OP_TRUNC ? ints : floats) && ir_type_scalar_bits(from) > ir_type_scalar_bits(to);
    case OP_ZEXT:
    case OP_SEXT:
    case OP_FPEXT:
        return (opcode == OP_FPEXT ? floats : ints) && ir_type_scalar_bits(from) < ir_type_scalar_bits(to);
    case OP_FPTOUI:
    case OP_FPTOSI:
        return ir_type_is_float(from) && to->kind == TYPE_INT;
    case OP_UITOFP:
    case OP_SITOFP:
        return from->kind == TYPE_INT && ir_type_is_float(to);
    case OP_PTRTOINT:
    case OP_PTRTOADDR:
        return from->kind == TYPE_POINTER && to->kind == TYPE_INT;
    case OP_INTTOPTR:
        return from->kind == TYPE_INT && to->kind == TYPE_POINTER;
    default:
        return from->kind == TYPE_POINTER && to->kind == TYPE_POINTER && from->address_space != to->address_space;
    }
}

static const char *call_fault(const IrInst *inst)
{
    const IrType *type = inst->subject;
    uint32_t count = inst->call->argument_count;
    if (type->kind != TYPE_FUNCTION || count >= inst->operand_count || !is_pointer(inst, inst->operand_count - 1))
        return "the callee is not a pointer to a function";
    if (inst->call->skipped_arguments.size)
        return NULL;
    if (count < type->member_count || (count > type->member_count && !type->is_vararg))
        return "the number of arguments differs from that of the function type";
    for (uint32_t i = 0; i < type->member_count; i++)
        if (!ir_types_compatible(ir_operand_type(inst, i), type->members[i]))
            return "an argument's type differs from that of the function type";
    return NULL;
}

static const char *switch_fault(const IrInst *inst)
{
    if (inst->operand_count < 2 || inst->operand_count % 2 || ir_operand_type(inst, 0)->kind != TYPE_INT)
        return "a switch needs an integer condition";
    for (uint32_t i = 2; i < inst->operand_count; i += 2)
        if (ir_operand(inst, i)->kind != VALUE_INT || ir_operand_type(inst, i) != ir_operand_type(inst, 0))
            return "a case is not an integer constant of the condition's type";
    return NULL;
}

static const char *phi_fault(const IrInst *inst)
{
    for (uint32_t i = 0; i < inst->operand_count; i++)
        if (!ir_types_compatible(ir_operand_type(inst, i), inst->value.type))
            return "an incoming value's type differs from the phi's";
    return ir_type_holds_data(inst->value.type) ? NULL : "a phi cannot have this type";
}

static const char *unless(bool holds, const char *fault)
{
    return holds ? NULL : fault;
}

static const char *opcode_fault(const IrFunction *function, const IrInst *inst)
{
    uint32_t count = inst->operand_count;
    const IrType *result = function->global.value_type->element;
    switch (ir_opcode(inst)) {
    case OP_RET:
        return unless(count ? count == 1 && ir_types_compatible(ir_operand_type(inst, 0), result)
                            : result->kind == TYPE_VOID,
                      "the value does not match the function's result type");
    case OP_BR:
        return unless(count == 1 || (count == 3 && ir_type_is_int(ir_operand_type(inst, 0), 1)),
                      "a branch needs an i1 condition");
    case OP_SWITCH:
        return switch_fault(inst);
    case OP_INDIRECTBR:
        return unless(count >= 1 && is_pointer(inst, 0), "the address is not a pointer");
    case OP_CLEANUPRET:
    case OP_CATCHRET:
    case OP_CATCHSWITCH:
    case OP_CATCHPAD:
    case OP_CLEANUPPAD:
        return unless(count >= 1 && ir_operand_type(inst, 0)->kind == TYPE_TOKEN, "the pad is not a token");
    case OP_INVOKE:
    case OP_CALLBR:
        return count < inst->call->argument_count + (ir_opcode(inst) == OP_INVOKE ? 3 : 2) ? "a target is missing"
                                                                                           : call_fault(inst);
    case OP_CALL:
        return call_fault(inst);
    case OP_PHI:
        return phi_fault(inst);
    case OP_ALLOCA:
        return unless(count == 1 && ir_operand_type(inst, 0)->kind == TYPE_INT && ir_type_holds_data(inst->subject) &&
                          !inst->subject->is_opaque,
                      "an alloca needs a sized type and an integer count");
    case OP_LOAD:
    case OP_VA_ARG:
        return unless(count == 1 && is_pointer(inst, 0) && ir_type_holds_data(inst->value.type),
                      "a value can be read only through a pointer");
    case OP_STORE:
        return unless(count == 2 && is_pointer(inst, 1) && ir_type_holds_data(ir_operand_type(inst, 0)),
                      "a value can be stored only through a pointer");
    default:
        return unless(!ir_opcode_is_cast(ir_opcode(inst)) ||
                          (count == 1 && ir_cast_is_valid(ir_opcode(inst), ir_operand_type(inst, 0), inst->value.type)),
                      "the cast cannot convert between these types");
    }
}

const char *ir_operand_type_fault(const IrFunction *function, const IrInst *inst)
{
    return inst->value.type ? opcode_fault(function, inst) : "the operands' types do not fit the instruction";
}

const char *ir_inst_fault(const IrFunction *function, const IrInst *inst)
{
    const char *fault = ir_operand_type_fault(function, inst);
    if (fault)
        return fault;
    uint32_t labels = 0, successors = ir_is_terminator(inst) ? ir_successor_count(inst) : 0;
    for (uint32_t i = 0; i < inst->operand_count; i++)
        labels += ir_operand_type(inst, i)->kind == TYPE_LABEL;
    for (uint32_t slot = 0; slot < successors; slot++)
        if (ir_successor_use(inst, slot)->value->kind != VALUE_BLOCK)
            return "a target is not a label";
    return unless(labels == successors, "a label can only be the target of a terminator");
}
