#include "lto/summary/symbols.h"

#include "ir/layout.h"
#include "lto/summary/assembly.h"
#include "lto/summary/globals.h"
#include "lto/summary/runtime_calls.h"

#include <ctype.h>

/* The linker defines __start_NAME and __stop_NAME for a section whose name is an identifier. */
static bool section_is_iterable(Bytes name)
{
    for (size_t i = 0; i < name.size; i++)
        if (!isalnum((unsigned char)name.data[i]) && name.data[i] != '_')
            return false;
    return name.size && !isdigit((unsigned char)name.data[0]);
}

void symbols_add(ModuleSummary *module, LinkSymbol symbol, Bytes section, Arena *arena)
{
    if (section_is_iterable(section))
        ARRAY_PUSH(arena, &module->section_members,
                   (SectionMember){arena_bytes(arena, section), (uint32_t)module->symbols.count});
    ARRAY_PUSH(arena, &module->symbols, symbol);
}

static bool has_symbol(const IrGlobal *global)
{
    return !ir_linkage_is_local(global->linkage) && !bytes_starts_with(global->name, BYTES("llvm.")) &&
           !(global->value.kind == VALUE_VARIABLE && bytes_equal(global->section, BYTES("llvm.metadata")));
}

/* Mach-O and 32-bit Windows put an underscore before each name that does not start with \01. */
static Bytes mangle(const IrModule *ir, Bytes name, Arena *arena)
{
    bool underscore = bytes_contains(ir->data_layout, BYTES("m:o")) || bytes_contains(ir->data_layout, BYTES("m:x"));
    return bytes_consume(&name, BYTES("\1")) || !underscore ? name : arena_printf(arena, "_%.*s", BYTES_ARG(name));
}

static LinkSymbol describe_global(const IrGlobal *global, IrLayout *layout, const Release *release)
{
    const IrGlobal *base = global_base_object(global);
    const IrComdat *comdat = base ? base->comdat : NULL;
    bool is_common = global->linkage == LINKAGE_COMMON;
    return (LinkSymbol){
        .in_comdat = comdat && comdat->kind != COMDAT_NO_DEDUPLICATE,
        .common_size = is_common ? (uint32_t)ir_alloc_size(layout, global->value_type) : 0,
        .visibility = global->visibility,
        .is_undefined = global_is_undefined_for_linker(global),
        .is_weak = ir_linkage_is_weak(global->linkage) || ir_linkage_is_linkonce(global->linkage) ||
                   global->linkage == LINKAGE_EXTERN_WEAK,
        .is_common = is_common,
        .is_used = is_runtime_call(global->name),
        .can_be_omitted = global_can_auto_hide(global, release),
    };
}

static void add_assembly_symbols(ModuleSummary *module, const IrModule *ir, Arena *arena, Arena *scratch)
{
    module->assembly_words = assembly_operands(arena_bytes(arena, ir->assembly.text), arena);
    AsmSymbols found = assembly_symbols(ir->assembly.text, scratch);
    ARRAY_EACH (symbol, &found) {
        if (symbol->is_global)
            ARRAY_PUSH(arena, &module->symbols,
                       (LinkSymbol){.name = arena_bytes(arena, symbol->name),
                                    .value = NO_VALUE,
                                    .is_undefined = !symbol->is_defined,
                                    .is_weak = symbol->is_weak,
                                    .is_used = !symbol->is_defined});
    }
}

void symbols_from_ir(ModuleSummary *module, IrModule *ir, Arena *arena, Arena *scratch)
{
    BytesMap values = {0};
    for (size_t i = 0; i < module->values.count; i++)
        bytes_map_put(scratch, &values, module->values.items[i].name, NULL)->number = i;
    bool *used = ARENA_ZEROED(scratch, bool, ir->global_limit);
    module_mark_listed(ir, BYTES("llvm.used"), used);
    module_mark_listed(ir, BYTES("llvm.compiler.used"), used);
    IrLayout layout;
    ir_layout_init(&layout, ir);
    IrGlobalArray globals = module_globals(ir, scratch);
    ARRAY_EACH (global, &globals) {
        const MapValue *value = has_symbol(*global) ? bytes_map_find(&values, (*global)->name) : NULL;
        if (!value)
            continue;
        LinkSymbol symbol = describe_global(*global, &layout, &module->release);
        symbol.value = (uint32_t)value->number;
        symbol.name = mangle(ir, module->values.items[symbol.value].name, arena);
        symbol.is_used |= used[(*global)->value.id];
        const IrGlobal *base = global_base_object(*global);
        symbols_add(module, symbol, base ? base->section : (Bytes){0}, arena);
    }
    ir_layout_free(&layout);
    add_assembly_symbols(module, ir, arena, scratch);
}
