/* Where poison and undef can come from. */
#include "analysis/facts.h"

enum { MAX_SPREAD_DEPTH = 2 };

/* Intrinsics whose result is poison exactly if an argument is. */
static bool is_transparent(const IrInst *call)
{
    IrIntrinsic intrinsic = ir_called_intrinsic(call);
    if (ir_intrinsic_is(intrinsic, HAS_POISON_FLAG))
        return match_zero(ir_operand(call, call->call->argument_count > 0));
    return ir_intrinsic_is(intrinsic, PASSES_POISON);
}

bool facts_creates_poison(const IrInst *inst)
{
    const uint32_t promises = IR_NUW | IR_NSW | IR_EXACT | IR_DISJOINT | IR_NNEG | IR_SAMESIGN | IR_INBOUNDS | IR_NUSW |
                              IR_NNAN | IR_NINF | IR_INRANGE;
    if (inst->flags & promises)
        return true;
    IrOpcode opcode = ir_opcode(inst);
    Bits count;
    switch (opcode) {
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR:
        return !match_int(ir_operand(inst, 1), &count) || count >= match_width(inst->value.type);
    case OP_FPTOSI:
    case OP_FPTOUI:
    case OP_ADDRSPACECAST:
        return true;
    case OP_CALL:
    case OP_INVOKE:
        return (!is_transparent(inst) && !ir_call_result_attr(inst, ATTR_NOUNDEF)) ||
               attr_has(inst->call->attrs.result, ATTR_RANGE) || attr_has(inst->call->attrs.result, ATTR_NONNULL);
    case OP_GEP:
    case OP_EXTRACTVALUE:
    case OP_INSERTVALUE:
        return false;
    default:
        return opcode < OP_ADD || opcode > OP_PHI;
    }
}

static bool is_defined_constant(const IrValue *constant, bool undef_too)
{
    if (constant->kind == VALUE_POISON || (undef_too && constant->kind == VALUE_UNDEF) || constant->kind == VALUE_ALIAS)
        return false;
    for (uint32_t i = 0; constant->kind == VALUE_AGGREGATE && i < ir_const_part_count(constant); i++)
        if (ir_const_part(constant, i)->kind == VALUE_EXPR ||
            !is_defined_constant(ir_const_part(constant, i), undef_too))
            return false;
    return constant->kind != VALUE_SPLAT || is_defined_constant(ir_const_part(constant, 0), undef_too);
}

static bool attrs_define(const AttrSet *attrs)
{
    return attr_has(attrs, ATTR_NOUNDEF) || attr_has(attrs, ATTR_DEREFERENCEABLE) ||
           attr_has(attrs, ATTR_DEREFERENCEABLE_OR_NULL);
}

static bool is_defined_by_promise(const IrInst *inst)
{
    if (ir_is_call(inst))
        return attrs_define(inst->call->attrs.result) ||
               (ir_called_function(inst) && attrs_define(ir_called_function(inst)->attrs.result));
    return ir_opcode(inst) == OP_FREEZE || ir_opcode(inst) == OP_ALLOCA ||
           (ir_opcode(inst) == OP_LOAD &&
            (md_attached(inst->attachments, ATTACH_NOUNDEF) || md_attached(inst->attachments, ATTACH_DEREFERENCEABLE) ||
             md_attached(inst->attachments, ATTACH_DEREFERENCEABLE_OR_NULL)));
}

bool facts_is_defined(const IrValue *value, bool undef_too, uint32_t depth)
{
    if (depth >= FACTS_MAX_DEPTH)
        return false;
    if (value->kind == VALUE_ARGUMENT)
        return attrs_define(attr_list_parameter(&ir_as_argument(value)->function->attrs, value->id));
    if (value->opcode == OP_NONE)
        return ir_is_constant(value) && is_defined_constant(value, undef_too);
    const IrInst *inst = (const IrInst *)value;
    if (is_defined_by_promise(inst))
        return true;
    if (facts_creates_poison(inst))
        return false;
    /* Wide phis at every level would multiply the work. */
    uint32_t next = inst->operand_count > 8 ? MAX(depth + 1, FACTS_MAX_DEPTH - 2) : depth + 1;
    for (uint32_t i = 0; i < inst->operand_count; i++)
        if (ir_operand(inst, i) != value && !facts_is_defined(ir_operand(inst, i), undef_too, next))
            return false;
    return true;
}

bool facts_passes_poison(const IrInst *inst, uint32_t index)
{
    IrOpcode opcode = ir_opcode(inst);
    if (opcode == OP_SELECT)
        return index == 0;
    if (opcode == OP_CALL)
        return is_transparent(inst);
    return opcode == OP_GEP || (opcode >= OP_ADD && opcode <= OP_FCMP && opcode != OP_FREEZE);
}

static bool spreads_directly(const IrValue *cause, const IrValue *value, uint32_t depth)
{
    const IrInst *inst = ir_as_inst(value);
    for (uint32_t i = 0; cause != value && inst && depth < MAX_SPREAD_DEPTH && i < inst->operand_count; i++)
        if (facts_passes_poison(inst, i) && spreads_directly(cause, ir_operand(inst, i), depth + 1))
            return true;
    return cause == value;
}

bool facts_spreads_poison(const IrValue *cause, const IrValue *value, uint32_t depth)
{
    if (facts_is_defined(cause, false, 0) || spreads_directly(cause, value, 0))
        return true;
    const IrInst *inst = ir_as_inst(cause);
    if (!inst || depth >= MAX_SPREAD_DEPTH || facts_creates_poison(inst))
        return false;
    for (uint32_t i = 0; i < inst->operand_count; i++)
        if (!facts_spreads_poison(ir_operand(inst, i), value, depth + 1))
            return false;
    return true;
}
