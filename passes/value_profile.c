#include "passes/value_profile.h"

#include "analysis/weights.h"
#include "ir/call.h"
#include "ir/edit.h"
#include "support/memory.h"
#include "support/saturate.h"

enum { KIND_FIELD = 1, TOTAL_FIELD, FIRST_VALUE_FIELD };

static bool is_value_profile(const MdNode *node)
{
    return bytes_equal(prof_tag(node), BYTES("VP"));
}

ValueProfile value_profile_get(const IrInst *inst, ValueKind kind, uint32_t limit, bool with_promoted, Arena *arena)
{
    const MdNode *node = ir_attached(inst, ATTACH_PROF);
    uint32_t size = md_count(node);
    if (size < FIRST_VALUE_FIELD + 2 || !is_value_profile(node) || !md_is_int_constant(md_at(node, KIND_FIELD)) ||
        md_as_number(md_at(node, KIND_FIELD)) != kind || !md_is_int_constant(md_at(node, TOTAL_FIELD)))
        return (ValueProfile){0};

    ValueProfile profile = {ARENA_ARRAY(arena, ValueCount, size / 2), 0, md_as_number(md_at(node, TOTAL_FIELD))};
    for (uint32_t i = FIRST_VALUE_FIELD; i < size && profile.count < limit; i += 2) {
        MdField value = md_at(node, i), count = md_at(node, i + 1);
        if (!md_is_int_constant(value) || !md_is_int_constant(count))
            return (ValueProfile){0};
        if (with_promoted || md_as_number(count) != COUNT_ALREADY_PROMOTED)
            profile.values[profile.count++] = (ValueCount){md_as_number(value), md_as_number(count)};
    }
    return profile;
}

void value_profile_set(IrInst *inst, ValueKind kind, ValueProfile profile, uint32_t limit)
{
    if (profile.count == 0)
        return;
    IrFunction *function = inst->block->function;
    IrModule *module = function->global.module;
    /* As in LLVM, a limit of 0 is no limit. */
    uint32_t kept = limit ? MIN(limit, profile.count) : profile.count, size = 0;
    MdField *fields = checked_calloc(FIRST_VALUE_FIELD + 2 * (size_t)kept, sizeof(MdField));
    fields[size++] = md_string_field(BYTES("VP"));
    fields[size++] = md_int_field(module, 32, kind);
    fields[size++] = md_int_field(module, 64, profile.total);
    uint64_t zeros = 0;
    for (uint32_t i = 0; i < kept; i++) {
        if (!profile.values[i].value && module->release.zero_values_listed_last) {
            zeros += profile.values[i].count;
            continue;
        }
        fields[size++] = md_int_field(module, 64, profile.values[i].value);
        fields[size++] = md_int_field(module, 64, profile.values[i].count);
    }
    if (zeros) {
        fields[size++] = md_int_field(module, 64, 0);
        fields[size++] = md_int_field(module, 64, zeros);
    }
    if (size > FIRST_VALUE_FIELD)
        ir_attach(function, inst, ATTACH_PROF, md_tuple(module, fields, size));
    free(fields);
}

void prof_scale(IrInst *inst, uint64_t numerator, uint64_t denominator)
{
    const MdNode *node = ir_attached(inst, ATTACH_PROF);
    bool has_values = is_value_profile(node);
    bool is_call_count =
        ir_is_call(inst) && md_count(node) == 2 && bytes_equal(prof_tag(node), BYTES("branch_weights"));
    if (denominator == 0 || !(has_values || is_call_count))
        return;
    IrFunction *function = inst->block->function;
    IrModule *module = function->global.module;
    const MdContent *content = md_content(node);
    MdField *fields = checked_calloc(content->count, sizeof(MdField));
    for (uint32_t i = 0; i < content->count; i++) {
        fields[i] = content->fields[i];
        uint64_t count = md_as_number(fields[i]);
        if (!md_is_int_constant(fields[i]) || (has_values && (i % 2 || count == COUNT_ALREADY_PROMOTED)))
            continue;
        count = saturating_mul_div(count, numerator, denominator);
        fields[i] = has_values ? md_int_field(module, 64, count) : md_int_field(module, 32, MIN(count, UINT32_MAX));
    }
    ir_attach(function, inst, ATTACH_PROF, md_tuple(module, fields, content->count));
    free(fields);
}

/* The pointer that `inst` only casts, passes on or moves by a constant; else NULL. */
static IrValue *underlying_pointer(const IrInst *inst)
{
    IrOpcode opcode = ir_opcode(inst);
    if (opcode == OP_BITCAST || opcode == OP_ADDRSPACECAST)
        return ir_operand(inst, 0);
    for (uint32_t i = 0; ir_is_call(inst) && i < inst->call->argument_count; i++)
        if (ir_call_argument_attr(inst, i, ATTR_RETURNED))
            return ir_operand(inst, i);
    if (opcode != OP_GEP || !(inst->flags & IR_INBOUNDS))
        return NULL;
    for (uint32_t i = 1; i < inst->operand_count; i++)
        if (ir_operand(inst, i)->kind != VALUE_INT)
            return NULL;
    return ir_operand(inst, 0);
}

IrInst *value_profile_vtable(const IrInst *call)
{
    const IrInst *load = ir_as_op(ir_callee(call), OP_LOAD);
    IrInst *vtable = load ? ir_as_inst(ir_operand(load, 0)) : NULL;
    /* In unreachable code, instructions may feed each other. */
    for (uint32_t steps = call->block->function->value_limit; vtable && steps && underlying_pointer(vtable); steps--)
        vtable = ir_as_inst(underlying_pointer(vtable));
    return vtable;
}
