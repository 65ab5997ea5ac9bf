/* The module's own records: its properties, comdats and globals. load_globals.c and outline.c in reverse. */
#include "ir/bitcode/module_draft.h"

#include "ir/bitcode/global_layout.h"

/* Names that records refer to by their place + 1. */
typedef struct {
    uint32_t code;
    BytesMap numbers;
} NameList;

typedef struct {
    ModuleDraft *m;
    Draft *d;
    NameList sections, collectors;
    uint32_t *comdat_numbers; /* by id: the place + 1 */
    uint32_t comdat_count;
} GlobalWriter;

/* Drafts the name's record when it is new. */
static uint64_t listed_name(Draft *d, NameList *list, Bytes name)
{
    MapValue *slot = name.size ? bytes_map_put(d->arena, &list->numbers, name, NULL) : NULL;
    if (slot && !slot->number) {
        slot->number = list->numbers.count;
        draft_text_record(d, list->code, name);
    }
    return slot ? slot->number : 0;
}

static void set_text(ModuleDraft *m, DraftOperand *operands, Bytes text)
{
    operands[0].number = text.size ? m->string_table.size : 0;
    operands[1].number = text.size;
    buffer_bytes(&m->string_table, text);
}

/* Most comdats have the name of their first member, which is at `name` in the string table. */
static uint64_t listed_comdat(GlobalWriter *g, const IrGlobal *member, const DraftOperand *name)
{
    const IrComdat *comdat = member->comdat;
    if (comdat && !g->comdat_numbers[comdat->id]) {
        DraftOperand record[] = {name[0], name[1], {(uint64_t)comdat->kind + 1}};
        if (!bytes_equal(comdat->name, member->name))
            set_text(g->m, record, comdat->name);
        draft_operands(g->d, record, COUNT_OF(record));
        draft_record(g->d, BC_MODULE_COMDAT);
        g->comdat_numbers[comdat->id] = ++g->comdat_count;
    }
    return comdat ? g->comdat_numbers[comdat->id] : 0;
}

static DraftOperand optional_constant(Draft *d, const IrValue *constant)
{
    return gap_operand(draft_constant(d, constant), FORM_PLUS_ONE);
}

static void set_variable(Draft *d, const IrGlobal *variable, DraftOperand *operands)
{
    operands[VARIABLE_FLAGS].number = (variable->is_constant ? VARIABLE_IS_CONSTANT : 0U) | VARIABLE_HAS_TYPE |
                                      variable->value.type->address_space << VARIABLE_ADDRESS_SPACE_SHIFT;
    operands[GLOBAL_DEFINITION] = optional_constant(d, variable->initializer);
    operands[VARIABLE_ALIGNMENT].number = variable->alignment;
    operands[VARIABLE_EXTERNALLY_INITIALIZED].number = variable->externally_initialized;
    operands[VARIABLE_ATTRIBUTES] =
        gap_operand(draft_attr_list(d, &(AttrList){variable->variable_attrs}), FORM_PLUS_ONE);
    operands[VARIABLE_SANITIZER].number = variable->sanitizer_flags;
    draft_require(d, !variable->sanitizer_flags || d->module->dialect.variables_have_sanitizer_flags,
                  "a variable's sanitizer flags");
    uint32_t model = 0;
    while (model < CODE_MODEL_COUNT && !bytes_equal(variable->code_model, bytes_of(bitcode_code_models[model])))
        model++;
    operands[VARIABLE_CODE_MODEL].number = model;
    draft_require(d, !model || (model < CODE_MODEL_COUNT && d->module->dialect.variables_have_code_models),
                  "this code model");
}

static void set_function(GlobalWriter *g, const IrFunction *function, DraftOperand *operands)
{
    Draft *d = g->d;
    operands[FUNCTION_CONVENTION].number = function->convention;
    operands[GLOBAL_DEFINITION].number = !ir_has_body(function);
    operands[FUNCTION_ATTRIBUTES] = gap_operand(draft_attr_list(d, &function->attrs), FORM_PLUS_ONE);
    operands[FUNCTION_ALIGNMENT].number = function->global.alignment;
    operands[FUNCTION_PREFERRED_ALIGNMENT].number = function->preferred_alignment;
    draft_require(d, !function->preferred_alignment || d->module->dialect.has_preferred_alignments, "prefalign");
    operands[FUNCTION_COLLECTOR].number = listed_name(d, &g->collectors, function->gc);
    operands[FUNCTION_PROLOGUE] = optional_constant(d, function->prologue);
    operands[FUNCTION_PREFIX] = optional_constant(d, function->prefix);
    operands[FUNCTION_PERSONALITY] = optional_constant(d, function->personality);
    operands[FUNCTION_ADDRESS_SPACE].number = function->global.value.type->address_space;
}

static void draft_global(GlobalWriter *g, const IrGlobal *global)
{
    Draft *d = g->d;
    const GlobalLayout *layout = global_layout(global->value.kind);
    DraftOperand operands[GLOBAL_MOST_OPERANDS] = {{0}}, name[2] = {{0}};
    set_text(g->m, name, global->name);
    /* A property that this kind lacks lands in operand 0, which the name then takes back. */
    operands[layout->visibility].number = global->visibility;
    operands[layout->dll_storage].number = global->dll_storage;
    operands[layout->thread_local_mode].number = global->thread_local_mode;
    operands[layout->unnamed_addr].number = global->unnamed_addr;
    operands[layout->dso_local].number = ir_is_dso_local(global);
    operands[layout->section].number = listed_name(d, &g->sections, global->section);
    operands[layout->comdat].number = listed_comdat(g, global, name);
    memcpy(&operands[GLOBAL_NAME], name, sizeof name);
    set_text(g->m, &operands[layout->partition], global->partition);
    draft_entry(d, ENTRY_TYPE, global->value.type); /* tells a reader whether pointers are typed */
    operands[GLOBAL_TYPE].gap = draft_entry(d, ENTRY_TYPE, global->value_type);
    operands[GLOBAL_LINKAGE].number = bitcode_linkage_codes[global->linkage];
    if (global->value.kind == VALUE_VARIABLE) {
        set_variable(d, global, operands);
    } else if (global->value.kind == VALUE_FUNCTION) {
        set_function(g, ir_as_function(&global->value), operands);
    } else {
        operands[ALIAS_ADDRESS_SPACE].number = global->value.type->address_space;
        operands[GLOBAL_DEFINITION].gap = draft_constant(d, global->initializer);
    }
    draft_operands(d, operands,
                   d->module->dialect.has_preferred_alignments
                       ? layout->count
                       : MIN(layout->count, (uint8_t)FUNCTION_PREFERRED_ALIGNMENT));
    draft_record(d, layout->code);
}

static void draft_property(Draft *d, uint32_t code, Bytes text)
{
    if (text.size)
        draft_text_record(d, code, text);
}

static void draft_module_assembly(Draft *d, const IrAssembly *assembly)
{
    ARRAY_EACH (part, &assembly->parts) {
        for (size_t i = 0; i < ASSEMBLY_PROPERTY_COUNT; i++) {
            if (!part->target.properties[i].size)
                continue;
            draft_require(d, d->module->dialect.assembly_has_targets, "the target of module-level assembly");
            draft_text(d, ir_assembly_property_names[i]);
            draft_number(d, 0);
            draft_text(d, part->target.properties[i]);
            draft_record(d, BC_MODULE_ASM_PROPERTY);
        }
        draft_text_record(d, BC_MODULE_ASM, ir_assembly_part_text(assembly, part));
    }
}

/* For readers that load no metadata. What cannot have !guid goes by its name. */
static void draft_guids(Draft *d)
{
    IR_EACH_GLOBAL (global, d->module) {
        if (global->removed)
            continue;
        uint64_t guid = ir_global_stated_guid(global);
        if (!guid && (ir_is_declaration(global) || global->value.kind == VALUE_ALIAS))
            guid = ir_global_guid_by_name(global, d->arena);
        draft_number(d, guid >> 32);
        draft_number(d, (uint32_t)guid);
    }
    draft_record(d, BC_MODULE_GUIDS);
}

void draft_globals(ModuleDraft *m)
{
    Draft *d = &m->d;
    const IrModule *module = d->module;
    draft_property(d, BC_MODULE_TRIPLE, module->triple);
    draft_property(d, BC_MODULE_DATA_LAYOUT, module->data_layout);
    draft_module_assembly(d, &module->assembly);
    draft_text_record(d, BC_MODULE_SOURCE_FILENAME, module->source_filename);
    if (module->dialect.globals_have_guids)
        draft_guids(d);
    GlobalWriter g = {
        m, d, {BC_MODULE_SECTION_NAME}, {BC_MODULE_GC_NAME}, ARENA_ZEROED(d->arena, uint32_t, module->comdats.count)};
    m->global_numbers = ARENA_ARRAY(d->arena, uint32_t, module->global_limit);
    m->name_offsets = ARENA_ARRAY(d->arena, uint32_t, module->global_limit);
    IR_EACH_GLOBAL (global, module) {
        if (global->removed)
            continue;
        m->global_numbers[global->value.id] = m->value_count++;
        m->name_offsets[global->value.id] = (uint32_t)m->string_table.size;
        draft_global(&g, global);
    }
}
