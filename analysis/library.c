#include "analysis/library.h"

#include "ir/layout.h"

static const struct {
    const char *prototype, *names;
} families[] = {
#define LIBRARY(prototype, names) {prototype, names},
#include "analysis/library.def"
};

static bool type_fits(const IrType *type, char letter, uint32_t size_bits)
{
    switch (letter) {
    case 'v':
        return type->kind == TYPE_VOID;
    case 'p':
        return type->kind == TYPE_POINTER;
    case 'i':
        return ir_type_is_int(type, 32);
    case 'z':
        return ir_type_is_int(type, size_bits);
    case 'n':
        return type->kind == TYPE_INT;
    case 'f':
        return ir_type_is_float(type);
    default:
        return letter == '?';
    }
}

static bool prototype_fits(const IrType *type, const char *prototype, uint32_t size_bits)
{
    if (*prototype == '*')
        return true;
    if (!type_fits(type->element, *prototype++, size_bits))
        return false;
    for (uint32_t i = 0; *prototype != '.' && i < type->member_count; i++)
        if (!type_fits(type->members[i], *prototype++, size_bits))
            return false;
    return *prototype == (type->is_vararg ? '.' : '\0');
}

static uint32_t bits_of_size(IrModule *module)
{
    IrLayout layout;
    ir_layout_init(&layout, module);
    uint32_t size_bits = ir_index_bits(&layout, 0);
    ir_layout_free(&layout);
    return size_bits;
}

IrFunction *library_function(IrModule *module, Bytes name)
{
    IrFunction *function = ir_module_find_function(module, name);
    for (size_t i = 0; function && i < COUNT_OF(families); i++)
        if (bytes_in_list(name, families[i].names))
            return prototype_fits(function->global.value_type, families[i].prototype, bits_of_size(module)) ? function
                                                                                                            : NULL;
    return NULL;
}

IrFunctionArray library_definitions(IrModule *module, Arena *arena)
{
    uint32_t size_bits = bits_of_size(module);
    bool *is_library = ARENA_ZEROED(arena, bool, module->global_limit);
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        for (Bytes names = bytes_of(families[i].names); names.size;) {
            const IrFunction *function = ir_module_find_function(module, bytes_split(&names, ' '));
            if (function && prototype_fits(function->global.value_type, families[i].prototype, size_bits))
                is_library[function->global.value.id] = true;
        }
    }
    IrFunctionArray definitions = {0};
    ARRAY_EACH (function, &module->functions)
        if (is_library[(*function)->global.value.id] && ir_has_body(*function) && !(*function)->global.removed)
            ARRAY_PUSH(arena, &definitions, *function);
    return definitions;
}
