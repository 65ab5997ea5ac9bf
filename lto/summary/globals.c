#include "lto/summary/globals.h"

#include "ir/constant.h"

#include <inttypes.h>

IrGlobalArray module_globals(const IrModule *module, Arena *arena)
{
    IrGlobalArray globals = {0};
    ARRAY_RESERVE(arena, &globals, module->global_limit);
    ARRAY_EACH (function, &module->functions)
        if (!(*function)->global.removed)
            ARRAY_PUSH(arena, &globals, &(*function)->global);
    const IrGlobalArray *const lists[] = {&module->variables, &module->aliases, &module->ifuncs};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        ARRAY_EACH (global, lists[i])
            if (!(*global)->removed)
                ARRAY_PUSH(arena, &globals, *global);
    return globals;
}

void module_name_anonymous_globals(IrModule *module, uint64_t tag)
{
    Arena scratch = {0};
    IrGlobalArray globals = module_globals(module, &scratch);
    uint32_t count = 0;
    ARRAY_EACH (global, &globals)
        if (!(*global)->name.size)
            ir_module_rename(module, *global, arena_printf(&scratch, "anon.%016" PRIx64 ".%u", tag, count++));
    arena_free(&scratch);
}

void module_mark_listed(const IrModule *module, Bytes array_name, bool *listed)
{
    const IrGlobal *array = ir_module_find(module, array_name);
    if (!array || !array->initializer)
        return;
    for (uint32_t i = 0; i < ir_const_part_count(array->initializer); i++) {
        const IrGlobal *global = ir_as_global(ir_strip_pointer_casts(ir_const_part(array->initializer, i)));
        if (global)
            listed[global->value.id] = true;
    }
}

IrGlobal *global_base_object(const IrGlobal *global)
{
    const IrValue *value = &global->value;
    /* The limit ends a cycle of aliases. */
    for (unsigned steps = 0; value && steps < IR_MAX_NESTING; steps++) {
        if (value->kind == VALUE_ALIAS)
            value = ir_as_global(value)->initializer;
        else if (value->kind == VALUE_EXPR)
            value = ir_const_part(value, 0);
        else
            return ir_as_global(value);
    }
    return NULL;
}

bool global_can_auto_hide(const IrGlobal *global, const Release *release)
{
    bool is_mutable = global->value.kind == VALUE_VARIABLE && !global->is_constant;
    return global->linkage == LINKAGE_LINKONCE_ODR &&
           (global->unnamed_addr == UNNAMED_ADDR_GLOBAL ||
            (global->unnamed_addr == UNNAMED_ADDR_LOCAL && !is_mutable && release->local_unnamed_addr_auto_hides));
}
