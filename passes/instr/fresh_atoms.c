#include "passes/instr/fresh_atoms.h"

#include "ir/edit.h"

static uint64_t largest_group_in(const IrFunction *function)
{
    uint64_t largest = 0;
    IR_EACH_BLOCK (block, function)
        IR_EACH_INST (inst, block)
            largest = MAX(largest, ir_location(inst->location).atom_group);
    return largest;
}

void fresh_atoms_assign(FreshAtoms *atoms, IrBlock *copy, Arena *arena)
{
    IntMap groups = {0}; /* by the location that stands for an old group and the call that it was inlined at */
    IrModule *module = copy->function->global.module;
    IR_EACH_INST (inst, copy) {
        IrLocation location = ir_location(inst->location);
        if (!location.atom_group)
            continue;
        if (!atoms->largest_own)
            atoms->largest_own = largest_group_in(copy->function);
        IrLocation key = {.scope = location.inlined_at, .atom_group = location.atom_group};
        bool is_new;
        MapValue *group = int_map_put(arena, &groups, (uintptr_t)ir_location_node(module, key, false), &is_new);
        if (is_new)
            group->number = atoms->group_count++;
        location.atom_group = group->number;
        inst->location = md_reserve(module);
        ir_touch(inst);
        ARRAY_PUSH(arena, &atoms->locations, (FreshAtom){inst->location, location});
    }
}

static uint64_t largest_listed_group(IrModule *module)
{
    uint64_t largest = 0;
    Arena scratch = {0};
    for (size_t i = 0; i < module->node_count; i++) {
        const MdContent *content = md_peek(module, &module->nodes[i], &scratch);
        for (uint32_t field = 0; content->kind == DI_LOCATION && field < content->count; field++)
            if (content->fields[field].key == KEY_ATOM_GROUP)
                largest = MAX(largest, md_as_number(content->fields[field]));
        arena_reset(&scratch);
    }
    arena_free(&scratch);
    return largest;
}

void fresh_atoms_define(const FreshAtoms *atoms, IrModule *module, uint64_t *next_group)
{
    if (!atoms->group_count)
        return;
    if (!*next_group)
        *next_group = largest_listed_group(module) + 1;
    *next_group = MAX(*next_group, atoms->largest_own + 1);
    ARRAY_EACH (atom, &atoms->locations) {
        IrLocation location = atom->location;
        location.atom_group += *next_group;
        const MdContent *content = md_content(ir_location_node(module, location, false));
        md_define(module, atom->node, DI_LOCATION, false, content->fields, content->count);
    }
    *next_group += atoms->group_count;
}
