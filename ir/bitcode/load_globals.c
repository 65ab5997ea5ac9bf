/* Variables, functions, aliases and ifuncs: what their records hold beyond the outline. */
#include "ir/bitcode/loader.h"

#include "ir/bitcode/global_layout.h"

#include <inttypes.h>

enum { MAX_ALIGNMENT = 33, MAX_CONVENTION = 1023, ALL_SANITIZER_FLAGS = SANITIZER_ADDRESS_DYNINIT * 2 - 1 };

static uint32_t at_most(BitReader *r, uint64_t value, uint64_t most, const char *what)
{
    return value <= most ? (uint32_t)value : bit_fail(r, "invalid %s %" PRIu64, what, value);
}

uint8_t bitcode_alignment(BitReader *r, uint64_t operand)
{
    return (uint8_t)at_most(r, operand, MAX_ALIGNMENT, "alignment");
}

static void set_type(IrGlobal *global, BitReader *r, const IrType *type, uint64_t address_space)
{
    bool is_function = type->kind == TYPE_FUNCTION;
    bool fits = global->value.kind == VALUE_FUNCTION
                    ? is_function
                    : ir_type_holds_data(type) || (is_function && global->value.kind != VALUE_VARIABLE);
    if (fits)
        ir_global_set_type(global, type, at_most(r, address_space, IR_MAX_ADDRESS_SPACE, "address space"));
    else
        bit_fail(r, "a global has an invalid type");
}

static void read_variable(const BitcodeLoader *loader, BitReader *r, IrGlobal *variable)
{
    const uint64_t *operands = r->operands;
    set_type(variable, r, bitcode_type(loader, r, operands[GLOBAL_TYPE]),
             operands[VARIABLE_FLAGS] >> VARIABLE_ADDRESS_SPACE_SHIFT);
    variable->alignment = bitcode_alignment(r, operands[VARIABLE_ALIGNMENT]);
    variable->externally_initialized = operands[VARIABLE_EXTERNALLY_INITIALIZED] != 0;
    variable->variable_attrs = bitcode_attribute_list(loader, r, operands[VARIABLE_ATTRIBUTES]).function;
    variable->sanitizer_flags =
        (uint8_t)at_most(r, operands[VARIABLE_SANITIZER], ALL_SANITIZER_FLAGS, "sanitizer flags");
    variable->code_model =
        bytes_of(bitcode_code_models[at_most(r, operands[VARIABLE_CODE_MODEL], CODE_MODEL_COUNT - 1, "code model")]);
}

static void read_function(const BitcodeLoader *loader, BitReader *r, IrFunction *function)
{
    const uint64_t *operands = r->operands;
    const BytesArray *collectors = &loader->outline.collectors;
    set_type(&function->global, r, bitcode_type(loader, r, operands[GLOBAL_TYPE]), operands[FUNCTION_ADDRESS_SPACE]);
    function->convention = at_most(r, operands[FUNCTION_CONVENTION], MAX_CONVENTION, "calling convention");
    function->attrs = bitcode_attribute_list(loader, r, operands[FUNCTION_ATTRIBUTES]);
    function->global.alignment = bitcode_alignment(r, operands[FUNCTION_ALIGNMENT]);
    function->preferred_alignment = bitcode_alignment(r, operands[FUNCTION_PREFERRED_ALIGNMENT]);
    uint32_t collector = at_most(r, operands[FUNCTION_COLLECTOR], collectors->count, "garbage collector");
    if (collector)
        function->gc = collectors->items[collector - 1];
}

static void read_alias(const BitcodeLoader *loader, BitReader *r, IrGlobal *alias)
{
    set_type(alias, r, bitcode_type(loader, r, r->operands[GLOBAL_TYPE]), r->operands[ALIAS_ADDRESS_SPACE]);
}

static IrGlobal *create_global(const BitcodeLoader *loader, const BitcodeSymbol *symbol, IrComdat *const *comdats)
{
    IrGlobal *global = ir_global_create(loader->module, symbol->kind, symbol->name, NULL, 0);
    global->linkage = symbol->linkage;
    global->visibility = symbol->visibility;
    global->dll_storage = symbol->dll_storage;
    global->thread_local_mode = symbol->thread_local_mode;
    global->unnamed_addr = symbol->unnamed_addr;
    global->is_constant = symbol->is_constant;
    global->dso_local = symbol->dso_local && !ir_is_implicitly_dso_local(global);
    if (symbol->section)
        global->section = loader->outline.sections.items[symbol->section - 1];
    if (symbol->comdat)
        global->comdat = comdats[symbol->comdat - 1];
    return global;
}

static IrComdat **create_comdats(const BitcodeLoader *loader, Arena *scratch)
{
    IrComdat **comdats = ARENA_ARRAY(scratch, IrComdat *, loader->outline.comdats.count);
    ARRAY_EACH (listed, &loader->outline.comdats) {
        comdats[listed->id] = ir_module_comdat(loader->module, listed->name);
        comdats[listed->id]->kind = listed->kind;
    }
    return comdats;
}

void bitcode_read_globals(BitcodeLoader *loader, BitReader *module)
{
    const BitcodeOutline *outline = &loader->outline;
    IrComdat **comdats = create_comdats(loader, module->arena);
    size_t definitions = 0, arguments = 0;
    ARRAY_EACH (symbol, &outline->symbols) {
        if (!bit_record_at(module, symbol->record_at))
            return;
        IrGlobal *global = create_global(loader, symbol, comdats);
        IrFunction *function = ir_as_function(&global->value);
        bit_allow(module, global_layout(symbol->kind)->count);
        global->partition = bitcode_table_text(outline, module, global_layout(symbol->kind)->partition);
        if (function)
            read_function(loader, module, function);
        else if (symbol->kind == VALUE_VARIABLE)
            read_variable(loader, module, global);
        else
            read_alias(loader, module, global);
        /* Functions share their types, but each has its own arguments. */
        if (function && (arguments += function->argument_count) > outline->stream.bytes.size * 8)
            bit_fail(module, "the functions have more parameters than the file has bits");
        if (module->fault)
            return;
        if (function && !symbol->is_declaration) {
            function->state = BODY_UNLOADED;
            function->stored.at = ++definitions;
        }
        ir_module_add(loader->module, global);
        if (global->name.size != symbol->name.size)
            bit_fail(module, "two globals have the same name");
        ARRAY_PUSH(&loader->arena, &loader->constants.values, &global->value);
    }
    if (definitions != outline->bodies.count)
        bit_fail(module, "%zu functions are defined, but there are %zu bodies", definitions, outline->bodies.count);
}

static IrValue *optional_constant(const BitcodeLoader *loader, BitReader *r, uint64_t number_plus_one)
{
    return number_plus_one ? bitcode_constant(loader, r, number_plus_one - 1) : NULL;
}

void bitcode_link_globals(BitcodeLoader *loader, BitReader *module)
{
    for (size_t i = 0; i < loader->outline.symbols.count; i++) {
        const BitcodeSymbol *symbol = &loader->outline.symbols.items[i];
        IrGlobal *global = ir_as_global(loader->constants.values.items[i]);
        IrFunction *function = ir_as_function(&global->value);
        if (!bit_record_at(module, symbol->record_at))
            return;
        if (function) {
            function->prologue = optional_constant(loader, module, module->operands[FUNCTION_PROLOGUE]);
            function->prefix = optional_constant(loader, module, module->operands[FUNCTION_PREFIX]);
            function->personality = optional_constant(loader, module, module->operands[FUNCTION_PERSONALITY]);
        } else if ((global->initializer = optional_constant(loader, module, symbol->target))) {
            const IrType *type = global->initializer->type;
            if (symbol->kind == VALUE_VARIABLE ? type != global->value_type : type->kind != TYPE_POINTER)
                bit_fail(module, "a global's initializer has the wrong type");
        }
    }
}
