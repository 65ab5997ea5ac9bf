#include "passes/instr/comdat.h"

#include "ir/triple.h"
#include "support/memory.h"

#include <inttypes.h>

void comdat_renamer_init(ComdatRenamer *renamer, IrModule *module)
{
    *renamer = (ComdatRenamer){0};
    global_uses_count_headers(&renamer->other_uses, module);
    ARRAY_EACH (function, &module->functions)
        IR_EACH_BLOCK (block, *function)
            IR_EACH_INST (inst, block)
                global_uses_note_addresses(&renamer->other_uses, inst);
    global_uses_forget_block_addresses(&renamer->other_uses, module);
    IR_EACH_GLOBAL (global, module) {
        if (!global->comdat || global->removed)
            continue;
        while (renamer->member_counts.count < module->comdats.count)
            ARRAY_PUSH(NULL, &renamer->member_counts, 0);
        renamer->member_counts.items[global->comdat->id]++;
    }
}

void comdat_renamer_free(ComdatRenamer *renamer)
{
    global_uses_free(&renamer->other_uses);
    free(renamer->member_counts.items);
}

/* Addresses may be compared, and the other members of a comdat would have to change their names too. */
static bool can_rename(const ComdatRenamer *renamer, const IrGlobal *global)
{
    if (!renamer->member_counts.count || !global->name.size || !ir_linkage_is_discardable(global->linkage) ||
        global_use_count(&renamer->other_uses, global))
        return false;
    if (global->comdat)
        return renamer->member_counts.items[global->comdat->id] == 1;
    return global->linkage == LINKAGE_AVAILABLE_EXTERNALLY && triple_supports_comdats(global->module->triple);
}

static Bytes with_hash(const InstrFunction *function, Bytes name)
{
    return arena_printf(function->arena, "%.*s.%" PRIu64, BYTES_ARG(name), function->hash);
}

void comdat_rename(const ComdatRenamer *renamer, InstrFunction *function)
{
    IrGlobal *global = &function->function->global;
    IrModule *module = global->module;
    if (!can_rename(renamer, global))
        return;
    IrGlobal *alias =
        ir_global_create(module, VALUE_ALIAS, global->name, global->value_type, global->value.type->address_space);
    alias->linkage = LINKAGE_WEAK;
    alias->initializer = &global->value;
    ir_module_rename(module, global, with_hash(function, global->name));
    ir_module_add(module, alias);

    /* The unrenamed profile name stays as the one to fall back on. */
    if (!function->legacy_name.size && module->release.semicolon_in_local_names)
        function->legacy_name = function->name;
    function->name = with_hash(function, function->name);

    const IrComdat *old = global->comdat;
    global->comdat = ir_module_comdat(module, with_hash(function, old ? old->name : alias->name));
    if (old)
        global->comdat->kind = old->kind;
    else
        global->linkage = LINKAGE_LINKONCE_ODR; /* no other module defines the new name */
    ir_global_touch(global);
}
