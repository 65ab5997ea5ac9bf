#include "analysis/global_uses.h"

#include "ir/call.h"
#include "ir/constant.h"
#include "support/memory.h"

static void note_global(GlobalUses *uses, uint32_t id, int delta)
{
    while (uses->counts.count <= id)
        ARRAY_PUSH(NULL, &uses->counts, 0);
    uses->counts.items[id] += (uint32_t)delta;
}

void global_uses_note_value(GlobalUses *uses, const IrValue *value, int delta)
{
    if (!value || !may_hold_global(value))
        return;
    if (ir_as_global(value)) {
        note_global(uses, value->id, delta);
        return;
    }
    uint64_t *count = &int_map_put(NULL, &uses->constants, (uintptr_t)value, NULL)->number;
    bool was_live = *count != 0;
    *count += (uint64_t)(int64_t)delta;
    if (was_live == (*count != 0))
        return;
    for (uint32_t i = 0, parts = ir_const_part_count(value); i < parts; i++)
        global_uses_note_value(uses, ir_const_part(value, i), was_live ? -1 : 1);
}

void global_uses_note_inst(GlobalUses *uses, const IrInst *inst, int delta)
{
    for (uint32_t i = 0; i < inst->operand_count; i++)
        if (may_hold_global(ir_operand(inst, i)))
            global_uses_note_value(uses, ir_operand(inst, i), delta);
}

void global_uses_note_addresses(GlobalUses *uses, const IrInst *inst)
{
    uint32_t count = inst->operand_count - (ir_is_call(inst) && ir_called_function(inst));
    for (uint32_t i = 0; i < count; i++)
        if (may_hold_global(ir_operand(inst, i)))
            global_uses_note_value(uses, ir_operand(inst, i), 1);
}

void global_uses_forget_block_addresses(GlobalUses *uses, const IrModule *module)
{
    ARRAY_EACH (function, &module->functions)
        for (const IrBlockAddress *address = (*function)->block_addresses; address; address = address->next)
            if (int_map_find(&uses->constants, (uintptr_t)address))
                global_uses_note_value(uses, &(*function)->global.value, -1);
}

void global_uses_note_body(GlobalUses *uses, const IrFunction *function, int delta)
{
    IR_EACH_BLOCK (block, function)
        IR_EACH_INST (inst, block)
            global_uses_note_inst(uses, inst, delta);
}

void global_uses_note_header(GlobalUses *uses, const IrFunction *function, int delta)
{
    global_uses_note_value(uses, function->personality, delta);
    global_uses_note_value(uses, function->prefix, delta);
    global_uses_note_value(uses, function->prologue, delta);
}

void global_uses_count_headers(GlobalUses *uses, const IrModule *module)
{
    const IrGlobalArray *lists[] = {&module->variables, &module->aliases, &module->ifuncs};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        ARRAY_EACH (global, lists[i])
            if (!(*global)->removed)
                global_uses_note_value(uses, (*global)->initializer, 1);
    ARRAY_EACH (function, &module->functions)
        if (!(*function)->global.removed)
            global_uses_note_header(uses, *function, 1);
}

void global_uses_count_module(GlobalUses *uses, const IrModule *module)
{
    global_uses_count_headers(uses, module);
    ARRAY_EACH (function, &module->functions)
        if ((*function)->state == BODY_LOADED && !(*function)->global.removed)
            global_uses_note_body(uses, *function, 1);
}

void global_uses_free(GlobalUses *uses)
{
    free(uses->counts.items);
    free(uses->constants.entries);
    *uses = (GlobalUses){0};
}
