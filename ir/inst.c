#include "ir/inst.h"

#include "ir/constant.h"
#include "ir/function.h"

const char *ir_opcode_name(IrOpcode opcode)
{
    static const char *const names[] = {
        NULL,
#define OPCODE(constant, spelling) spelling,
#include "ir/opcodes.def"
    };
    return names[opcode];
}

static uint32_t first_call_target(const IrInst *inst)
{
    const IrCall *call = inst->call;
    if (call->bundle_count == 0)
        return call->argument_count;
    const IrBundle *last = &call->bundles[call->bundle_count - 1];
    return last->first + last->count;
}

uint32_t ir_successor_count(const IrInst *inst)
{
    switch (inst->value.opcode) {
    case OP_BR:
        return inst->operand_count == 1 ? 1 : 2;
    case OP_SWITCH:
        return inst->operand_count / 2;
    case OP_INDIRECTBR:
    case OP_CLEANUPRET:
    case OP_CATCHRET:
    case OP_CATCHSWITCH:
        return inst->operand_count - 1;
    case OP_INVOKE:
        return 2;
    case OP_CALLBR:
        return inst->operand_count - 1 - first_call_target(inst);
    default:
        return 0;
    }
}

IrUse *ir_successor_use(const IrInst *inst, uint32_t slot)
{
    switch (inst->value.opcode) {
    case OP_BR:
        return &inst->operands[slot + (inst->operand_count > 1)];
    case OP_SWITCH:
        return &inst->operands[2 * slot + 1];
    case OP_INVOKE:
        return &inst->operands[inst->operand_count - 3 + slot];
    case OP_CALLBR:
        return &inst->operands[first_call_target(inst) + slot];
    default:
        return &inst->operands[slot + 1];
    }
}

uint32_t ir_phi_index(const IrInst *phi, const IrBlock *block)
{
    for (uint32_t i = 0; i < phi->operand_count; i++)
        if (phi->incoming[i] == block)
            return i;
    return IR_NO_NUMBER;
}

Bytes ir_name(const IrValue *value)
{
    switch (value->kind) {
    case VALUE_INST:
        return ((const IrInst *)value)->name;
    case VALUE_BLOCK:
        return ((const IrBlock *)value)->name;
    case VALUE_ARGUMENT:
        return ((const IrArgument *)value)->name;
    default:
        return ir_as_global(value) ? ir_as_global(value)->name : (Bytes){0};
    }
}

IrBlock *ir_successor_taken(const IrInst *terminator, const IrValue *condition)
{
    if (ir_opcode(terminator) == OP_BR)
        return ir_successor(terminator, ir_is_zero(condition));
    for (uint32_t i = 2; i < terminator->operand_count; i += 2)
        if (ir_operand(terminator, i) == condition)
            return ir_as_block(ir_operand(terminator, i + 1));
    return ir_successor(terminator, 0);
}
