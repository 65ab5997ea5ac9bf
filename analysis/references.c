#include "analysis/references.h"

#include "analysis/global_uses.h"
#include "ir/call.h"
#include "ir/constant.h"

/* A smaller variable is followed anew for each function. Tables that lead to each other hold the same values many
 * times, so together they get a limited room. */
enum { FEWEST_TABLE_PARTS = 64, TABLE_ROOM = 1 << 20, TABLE_ROOM_PER_GLOBAL = 8 };

static void begin_round(ReferenceScanner *scanner)
{
    while (scanner->linked.count < scanner->module->global_limit) {
        ARRAY_PUSH(&scanner->arena, &scanner->linked, 0);
        ARRAY_PUSH(&scanner->arena, &scanner->seen_globals, 0);
    }
    scanner->round++;
    scanner->edges.count = scanner->tables_met.count = 0;
}

static void link_to(ReferenceScanner *scanner, const IrFunction *function, bool is_call)
{
    uint32_t id = function->global.value.id;
    if (id >= scanner->defined_limit || !scanner->is_defined[id] || scanner->linked.items[id] == scanner->round)
        return;
    scanner->linked.items[id] = scanner->round;
    ARRAY_EACH (table, &scanner->tables_met)
        if (reference_table_rank(*table, function))
            return;
    ARRAY_PUSH(&scanner->arena, &scanner->edges, (CallEdge){id, is_call});
    if (scanner->new_table) {
        ARRAY_PUSH(&scanner->arena, &scanner->new_table->functions, id);
        int_map_find(&scanner->new_table->reached, (uintptr_t)&function->global.value)->number = scanner->edges.count;
    }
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

/* False if the table must be followed after all: what is pending has its turn later, which changes the order. */
static bool link_to_table(ReferenceScanner *scanner, const IrGlobal *global)
{
    enum { MOST_TABLES_MET = 16 };
    uint32_t id = global->value.id;
    const ReferenceTable *table = scanner->tables && id < scanner->defined_limit ? scanner->tables[id] : NULL;
    if (!table || scanner->pending.count > table->reached.count || scanner->tables_met.count == MOST_TABLES_MET)
        return false;
    if (!table->functions.count)
        return true;
    ARRAY_EACH (value, &scanner->pending)
        if (int_map_find(&table->reached, (uintptr_t)*value))
            return false;
    ARRAY_PUSH(&scanner->arena, &scanner->tables_met, table);
    ARRAY_PUSH(&scanner->arena, &scanner->edges, (CallEdge){id, .is_table = true});
    return true;
}

static void follow_pending(ReferenceScanner *scanner)
{
    while (scanner->pending.count) {
        const IrValue *value = ARRAY_POP(&scanner->pending);
        const IrGlobal *global = ir_as_global(value);
        if (scanner->new_table)
            int_set_add(&scanner->arena, &scanner->new_table->reached, (uintptr_t)value);
        if (ir_as_function(value))
            link_to(scanner, ir_as_function(value), false);
        else if (global && global->initializer && !link_to_table(scanner, global))
            meet(scanner, global->initializer);
        for (uint32_t i = 0, parts = ir_const_part_count(value); i < parts; i++)
            meet(scanner, ir_const_part(value, i));
    }
}

/* A virtual table is an array inside a structure. */
static bool is_large(const IrValue *initializer)
{
    uint32_t parts = ir_const_part_count(initializer), total = parts;
    for (uint32_t i = 0; i < parts && total < FEWEST_TABLE_PARTS; i++)
        total += ir_const_part_count(ir_const_part(initializer, i));
    return total >= FEWEST_TABLE_PARTS;
}

ReferenceTable **references_of_tables(ReferenceScanner *scanner)
{
    ReferenceTable **tables = ARENA_ZEROED(&scanner->arena, ReferenceTable *, scanner->defined_limit);
    size_t room = TABLE_ROOM + (size_t)TABLE_ROOM_PER_GLOBAL * scanner->defined_limit;
    for (size_t i = 0; i < scanner->module->variables.count && room; i++) {
        const IrGlobal *variable = scanner->module->variables.items[i];
        if (variable->removed || !variable->initializer || !is_large(variable->initializer))
            continue;
        begin_round(scanner);
        scanner->new_table = tables[variable->value.id] = ARENA_NEW(&scanner->arena, ReferenceTable);
        meet(scanner, &variable->value);
        follow_pending(scanner);
        room -= MIN(room, scanner->new_table->reached.count);
    }
    scanner->new_table = NULL;
    return tables;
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
