#include "analysis/references.h"

#include "analysis/global_uses.h"
#include "ir/call.h"
#include "ir/constant.h"

static void begin_round(ReferenceScanner *scanner)
{
    while (scanner->linked.count < scanner->module->global_limit) {
        ARRAY_PUSH(&scanner->arena, &scanner->linked, 0);
        ARRAY_PUSH(&scanner->arena, &scanner->seen_globals, 0);
    }
    scanner->round++;
    scanner->edges.count = 0;
}

static void link_to(ReferenceScanner *scanner, const IrFunction *function, bool is_call)
{
    uint32_t id = function->global.value.id;
    if (id >= scanner->defined_limit || !scanner->is_defined[id] || scanner->linked.items[id] == scanner->round)
        return;
    scanner->linked.items[id] = scanner->round;
    ARRAY_PUSH(&scanner->arena, &scanner->edges, (CallEdge){id, is_call});
}

static void meet(ReferenceScanner *scanner, const IrValue *value)
{
    if (!may_hold_global(value) || value->kind == VALUE_BLOCK_ADDRESS)
        return;
    if (ir_as_global(value)) {
        if (scanner->seen_globals.items[value->id] == scanner->round)
            return;
        scanner->seen_globals.items[value->id] = scanner->round;
    } else {
        MapValue *seen = int_map_put(&scanner->arena, &scanner->seen_constants, (uintptr_t)value, NULL);
        if (seen->number == scanner->round)
            return;
        seen->number = scanner->round;
    }
    ARRAY_PUSH(&scanner->arena, &scanner->pending, value);
}

static void follow_pending(ReferenceScanner *scanner)
{
    while (scanner->pending.count) {
        const IrValue *value = ARRAY_POP(&scanner->pending);
        const IrGlobal *global = ir_as_global(value);
        if (ir_as_function(value))
            link_to(scanner, ir_as_function(value), false);
        else if (global && global->initializer)
            meet(scanner, global->initializer);
        for (uint32_t i = 0, parts = ir_const_part_count(value); i < parts; i++)
            meet(scanner, ir_const_part(value, i));
    }
}

void references_of_body(ReferenceScanner *scanner, const IrFunction *function)
{
    begin_round(scanner);
    IR_EACH_BLOCK (block, function) {
        IR_EACH_INST (inst, block) {
            const IrFunction *callee = ir_is_call(inst) ? ir_called_function(inst) : NULL;
            if (callee)
                link_to(scanner, callee, true);
            for (uint32_t i = 0; i < inst->operand_count - (callee != NULL); i++)
                meet(scanner, ir_operand(inst, i));
        }
    }
    follow_pending(scanner);
    ARRAY_EACH (known, &scanner->library)
        link_to(scanner, *known, false);
}

void references_of_module(ReferenceScanner *scanner)
{
    const IrModule *module = scanner->module;
    begin_round(scanner);
    for (size_t i = 0; i < module->functions.count; i++)
        if (!ir_linkage_is_local(module->functions.items[i]->global.linkage))
            link_to(scanner, module->functions.items[i], false);
    for (size_t i = 0; i < module->aliases.count; i++) {
        const IrGlobal *alias = module->aliases.items[i];
        if (!alias->removed && !ir_linkage_is_local(alias->linkage) && ir_as_function(alias->initializer))
            link_to(scanner, ir_as_function(alias->initializer), false);
    }
    for (size_t i = 0; i < module->variables.count; i++)
        if (!module->variables.items[i]->removed && module->variables.items[i]->initializer)
            meet(scanner, module->variables.items[i]->initializer);
    follow_pending(scanner);
}
