/* A module's summary block: decode.c in reverse. */
#include "lto/summary/encode.h"

#include "ir/bitcode/write.h"
#include "lto/summary/compute.h"
#include "lto/summary/globals.h"
#include "lto/summary/symbol_table.h"
#include "lto/summary/symbols.h"
#include "lto/summary/vtables.h"
#include "support/sort.h"

typedef struct {
    IrModule *ir;
    ModuleSummary module;
    IrGlobal **globals; /* by id, which is also the value in `module` */
    bool is_thin;       /* else the module asks for full LTO */

    BitWriter *w;
    const uint32_t *numbers;
    U64Array record;
} SummaryWriter;

static void push(SummaryWriter *s, uint64_t operand)
{
    ARRAY_PUSH(&s->ir->arena, &s->record, operand);
}

/* What only a profile mentions keeps its value, which lies past the numbers of all globals. */
static void push_value(SummaryWriter *s, uint32_t value)
{
    push(s, value < s->ir->global_limit ? s->numbers[value] : value);
}

static void emit(SummaryWriter *s, uint32_t code)
{
    bit_write_record(s->w, code, s->record.items, s->record.count);
    s->record.count = 0;
}

static void write_profiled_values(SummaryWriter *s)
{
    for (uint32_t value = s->ir->global_limit; value < s->module.values.count; value++) {
        uint64_t guid = s->module.values.items[value].guid;
        bool split = s->ir->dialect.summary_version >= FIRST_SUMMARY_VERSION_WITH_SPLIT_GUIDS;
        push_value(s, value);
        if (split)
            push(s, guid >> 32);
        push(s, split ? (uint32_t)guid : guid);
        emit(s, BC_SUMMARY_VALUE_GUID);
    }
}

static void begin_definition(SummaryWriter *s, Definition definition)
{
    definition.not_eligible |= !s->is_thin;
    push_value(s, definition.value);
    push(s, definition_pack_flags(&definition));
}

static void push_references(SummaryWriter *s, const Definition *definition)
{
    for (uint32_t i = 0; i < definition->ref_count; i++)
        push_value(s, definition->edges[i].target);
}

static void write_function(SummaryWriter *s, const Definition *function)
{
    begin_definition(s, *function);
    push(s, function->inst_count);
    push(s, function->flags);
    push(s, function->ref_count);
    push(s, s->is_thin ? function->read_only_refs : 0);
    push(s, s->is_thin ? function->write_only_refs : 0);
    push_references(s, function);
    const SummaryEdge *calls = definition_calls(function);
    for (uint32_t i = 0; i < function->call_count; i++) {
        push_value(s, calls[i].target);
        push(s, (uint64_t)(calls[i].hotness | calls[i].is_tail_call << CALL_TAIL_BIT));
    }
    emit(s, BC_SUMMARY_PERMODULE_PROFILE);
}

static void write_variable(SummaryWriter *s, const Definition *variable)
{
    VtableSlots slots = {0};
    if (!(s->module.index_flags & INDEX_SPLIT_UNITS))
        slots = vtable_slots(s->globals[variable->value], &s->ir->arena);
    begin_definition(s, *variable);
    push(s, variable->flags);
    if (slots.count)
        push(s, variable->ref_count);
    push_references(s, variable);
    sort_u64(s->record.items + s->record.count - variable->ref_count, variable->ref_count); /* as LLVM does */
    ARRAY_EACH (slot, &slots) {
        push_value(s, slot->function->value.id);
        push(s, slot->offset);
    }
    emit(s, slots.count ? BC_SUMMARY_PERMODULE_VTABLE_GLOBALVAR_INIT_REFS : BC_SUMMARY_PERMODULE_GLOBALVAR_INIT_REFS);
}

static void write_class_vtables(SummaryWriter *s, Buffer *strings)
{
    ClassVtables vtables = class_vtables(s->ir, &s->ir->arena);
    ARRAY_EACH (vtable, &vtables) {
        if (!s->record.count) {
            push(s, strings->size);
            push(s, vtable->class_name.size);
            buffer_bytes(strings, vtable->class_name);
        }
        push(s, vtable->offset);
        push_value(s, vtable->variable->value.id);
        if (vtable == &ARRAY_LAST(&vtables) || !bytes_equal(vtable[1].class_name, vtable->class_name))
            emit(s, BC_SUMMARY_TYPE_ID_METADATA);
    }
}

static void write_summary(void *context, BitWriter *w, const uint32_t *numbers, Buffer *strings)
{
    SummaryWriter *s = context;
    s->w = w;
    s->numbers = numbers;
    static const BitField function[] = {
        {BIT_LITERAL, BC_SUMMARY_PERMODULE_PROFILE}, {BIT_VBR, 8}, {BIT_VBR, 6}, {BIT_ARRAY, 0}, {BIT_VBR, 5}};
    BitCatalog catalog = {0};
    bit_catalog_add(&catalog, function, COUNT_OF(function));
    bit_write_enter(w, s->is_thin ? BLOCK_SUMMARY : BLOCK_FULL_LTO_SUMMARY, &catalog);
    bit_write_number(w, BC_SUMMARY_VERSION, s->ir->dialect.summary_version);
    bit_write_number(w, BC_SUMMARY_FLAGS, s->module.index_flags);
    bit_write_define(w, &catalog);
    write_profiled_values(s);
    ARRAY_EACH (definition, &s->module.definitions) {
        if (definition->kind == VALUE_FUNCTION) {
            write_function(s, definition);
        } else if (definition->kind == VALUE_VARIABLE) {
            write_variable(s, definition);
        } else {
            begin_definition(s, *definition);
            push_value(s, definition->base->value);
            emit(s, BC_SUMMARY_ALIAS);
        }
    }
    if (!(s->module.index_flags & INDEX_SPLIT_UNITS))
        write_class_vtables(s, strings);
    if (s->module.block_count)
        bit_write_number(w, BC_SUMMARY_BLOCK_COUNT, s->module.block_count);
    bit_write_leave(w);
}

static void write_symbols(void *context, Buffer *symbols, Buffer *strings, const uint32_t *names)
{
    const SummaryWriter *s = context;
    symbol_table_write(&s->module, s->ir, s->globals, names, symbols, strings);
}

static bool has_flag(const IrModule *ir, Bytes name)
{
    return md_as_number(ir_module_flag(ir, name)) != 0;
}

/* A link would draw wrong conclusions from a summary that left these out. */
static bool check_supported(const IrModule *ir, bool is_split, Error *err)
{
    ARRAY_EACH (function, &ir->functions)
        if (ir_intrinsic_is((*function)->intrinsic, TESTS_TYPE) && !(*function)->global.removed)
            return error_set(
                err,
                "%s: cannot write the summary of a module that tests types (-fwhole-program-vtables, -fsanitize=cfi)",
                ir->path);
    IR_EACH_GLOBAL (global, ir)
        if (is_split && md_attached(global->attachments, ATTACH_TYPE))
            return error_set(err, "%s: cannot write a split LTO unit; compile with -fno-split-lto-unit", ir->path);
    return true;
}

/* A back end finds a definition's summary by this number alone. */
static void state_guid(IrGlobal *global, Arena *scratch)
{
    if (ir_is_declaration(global) || global->value.kind == VALUE_ALIAS || ir_global_stated_guid(global))
        return;
    MdField guid = md_int_field(global->module, 64, ir_global_guid_by_name(global, scratch));
    ir_global_attach(global, ATTACH_GUID, md_tuple(global->module, &guid, 1));
}

static bool summarise(SummaryWriter *s, const SummaryOptions *options, Arena *scratch, Error *err)
{
    IrModule *ir = s->ir;
    module_name_anonymous_globals(ir, hash_md5(ir->source_filename));
    s->globals = ARENA_ZEROED(&ir->arena, IrGlobal *, ir->global_limit);
    IR_EACH_GLOBAL (global, ir) {
        s->globals[global->value.id] = global;
        if (ir->dialect.globals_have_guids)
            state_guid(global, scratch);
    }
    if (!summary_compute(&s->module, ir, options, &ir->arena, scratch, err))
        return false;
    symbols_from_ir(&s->module, ir, &ir->arena, scratch);
    return true;
}

bool summary_add_to_bitcode(IrModule *ir, const SummaryOptions *options, bool with_hash, Error *err)
{
    SummaryWriter *s = ARENA_NEW(&ir->arena, SummaryWriter);
    s->ir = ir;
    s->is_thin = ir_module_flag(ir, BYTES("ThinLTO")).kind == MD_NULL || has_flag(ir, BYTES("ThinLTO"));
    s->module.index_flags = (has_flag(ir, BYTES("EnableSplitLTOUnit")) ? INDEX_SPLIT_UNITS : 0U) |
                            (has_flag(ir, BYTES("UnifiedLTO")) ? INDEX_UNIFIED : 0U);
    Arena scratch = {0};
    bool ok = check_supported(ir, s->is_thin && (s->module.index_flags & INDEX_SPLIT_UNITS), err) &&
              summarise(s, options, &scratch, err);
    arena_free(&scratch);
    /* Only an assembler could list the symbols of module-level assembly exactly. */
    if (ok)
        bitcode_set_extras(ir,
                           (BitcodeExtras){s, write_summary, ir->assembly.text.size ? NULL : write_symbols, with_hash});
    return ok;
}
