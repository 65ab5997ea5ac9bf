/* Each profile name gets an array of counters (__profc_), perhaps a bitmap (__profbm_) and a head for each value site's
 * list (__profvp_), and a data record (__profd_) that leads the run-time library to them. They share a comdat, so that
 * the linker keeps or drops them together. */
#include "passes/lower/state.h"

#include "passes/instr/function.h"
#include "support/hash.h"

#include <assert.h>
#include <inttypes.h>

enum { RECORD_ALIGNMENT = 8, MAX_RECORD_FIELDS = 12 };

/* Whether other modules may have a copy, so that the counters must be merged as the copies are. */
static bool needs_comdat(const IrGlobal *owner)
{
    return owner->comdat || (triple_supports_comdats(owner->module->triple) &&
                             (owner->linkage == LINKAGE_EXTERN_WEAK || owner->linkage == LINKAGE_AVAILABLE_EXTERNALLY));
}

static bool names_have_hash(const Lowering *lowering, const IrGlobal *function)
{
    return lowering->options->hash_in_names && lowering->is_ir_level && function->name.size && needs_comdat(function) &&
           ir_linkage_is_discardable(function->linkage);
}

static Bytes variable_name(Lowering *lowering, const char *prefix, const Probe *probe)
{
    Bytes stem = probe->name->name, suffix = BYTES("");
    bytes_consume(&stem, BYTES(NAME_VARIABLE_PREFIX));
    if (names_have_hash(lowering, &probe_function(probe)->global))
        suffix = arena_printf(&lowering->arena, ".%" PRIu64, probe_number(probe, PROBE_HASH));
    return arena_printf(&lowering->arena, "%s%.*s%s", prefix, BYTES_ARG(stem),
                        bytes_ends_with(stem, suffix) ? "" : suffix.data);
}

/* Not the owner's own comdat, since inlined copies of it may outlive that. */
static void put_in_comdat(const Lowering *lowering, IrGlobal *variable, const IrGlobal *owner, Bytes group)
{
    bool is_coff = lowering->format == OBJECT_COFF;
    if (!needs_comdat(owner) && lowering->format != OBJECT_ELF)
        return;
    /* Microsoft's linker refuses duplicates of a visible symbol that does not lead its comdat. */
    variable->comdat = ir_module_comdat(lowering->module, is_coff && lowering->code_uses_data ? variable->name : group);
    if (!needs_comdat(owner))
        variable->comdat->kind = COMDAT_NO_DEDUPLICATE;
    if (is_coff && variable->linkage == LINKAGE_PRIVATE) /* a leader needs a symbol */
        variable->linkage = LINKAGE_INTERNAL;
}

/* As visible as the probe's name variable. XCOFF's linker keeps duplicates of weak symbols, so there all are private.
 */
static IrGlobal *add_variable(Lowering *lowering, const Probe *probe, const char *prefix, const IrType *type,
                              ProfileSection section, uint32_t alignment)
{
    IrGlobal *variable =
        runtime_add_variable(lowering, variable_name(lowering, prefix, probe), type, section, alignment);
    if (lowering->format != OBJECT_XCOFF) {
        variable->linkage = probe->name->linkage;
        variable->visibility = probe->name->visibility;
    }
    if (lowering->correlation == CORRELATE_DEBUG_INFO && lowering->format == OBJECT_MACHO &&
        variable->linkage == LINKAGE_PRIVATE)
        variable->linkage = LINKAGE_INTERNAL;
    return variable;
}

static const IrType *array_of_ints(const Lowering *lowering, uint32_t width, uint64_t length)
{
    return ir_type_array(lowering->module, ir_type_int(lowering->module, width), length);
}

static IrValue *no_address(const Lowering *lowering)
{
    return ir_const_zero(lowering->module, ir_type_pointer(lowering->module, NULL, 0));
}

/* A recorded address names the target of an indirect call, but keeps a function that was inlined everywhere alive. */
static bool records_address(const Lowering *lowering, const IrFunction *function)
{
    const IrGlobal *global = &function->global;
    if (!lowering->code_uses_data || (ir_linkage_is_local(global->linkage) && global->comdat) ||
        (global->linkage == LINKAGE_AVAILABLE_EXTERNALLY && ir_function_has_attr(function, ATTR_ALWAYSINLINE)))
        return false;
    /* Another module's vtable may hold the address of an inline function. */
    return !ir_linkage_is_discardable(global->linkage) || ir_linkage_is_linkonce(global->linkage) ||
           lower_is_address_taken(lowering, global);
}

/* Through a local alias where that saves the dynamic linker a relocation. */
static IrValue *function_address(Lowering *lowering, IrFunction *function)
{
    IrGlobal *global = &function->global;
    if (!records_address(lowering, function))
        return no_address(lowering);
    if (!lowering->module->release.records_use_local_aliases || global->linkage == LINKAGE_AVAILABLE_EXTERNALLY ||
        ir_linkage_is_local(global->linkage) || md_attached(global->attachments, ATTACH_TYPE) ||
        (global->comdat && global->visibility == VISIBILITY_HIDDEN))
        return runtime_address(lowering, global);
    Bytes name = arena_printf(&lowering->arena, "%.*s.local", BYTES_ARG(global->name));
    IrGlobal *alias =
        ir_global_create(lowering->module, VALUE_ALIAS, name, global->value_type, global->value.type->address_space);
    alias->initializer = &global->value;
    /* A private alias would point into a section that the linker may drop. */
    alias->linkage = global->comdat ? global->linkage : LINKAGE_PRIVATE;
    alias->visibility = global->comdat ? VISIBILITY_HIDDEN : VISIBILITY_DEFAULT;
    ir_module_add(lowering->module, alias);
    return runtime_address(lowering, alias);
}

/* A record's fields, in order. */
typedef struct {
    IrValue *values[MAX_RECORD_FIELDS];
    uint32_t count;
} Fields;

static uint32_t append(Fields *fields, IrValue *value)
{
    assert(fields->count < MAX_RECORD_FIELDS);
    fields->values[fields->count] = value;
    return fields->count++;
}

static const IrType *type_of_fields(IrModule *module, const Fields *fields)
{
    const IrType *types[MAX_RECORD_FIELDS];
    for (uint32_t i = 0; i < fields->count; i++)
        types[i] = fields->values[i]->type;
    return ir_type_struct(module, types, fields->count, false);
}

/* From the record, which saves a relocation; absolute if the record is never loaded. */
static IrValue *offset_of(const Lowering *lowering, IrGlobal *target, IrGlobal *record, const IrType *type)
{
    IrValue *ends[] = {ir_const_cast(lowering->module, OP_PTRTOINT, &target->value, type),
                       ir_const_cast(lowering->module, OP_PTRTOINT, &record->value, type)};
    if (lowering->correlation == CORRELATE_BINARY)
        return ends[0];
    return ir_const_expr(lowering->module, &(IrInst){.value = {.opcode = OP_SUB, .type = type}}, ends, 2);
}

static IrValue *site_counts(const Lowering *lowering, const ProfileGlobals *globals)
{
    IrValue *counts[VALUE_KIND_COUNT];
    uint32_t kinds = lowering->module->release.value_kind_count;
    for (uint32_t kind = 0; kind < kinds; kind++)
        counts[kind] = lower_int(lowering, 16, globals->site_count[kind]);
    return ir_const_aggregate(lowering->module, array_of_ints(lowering, 16, kinds), counts, kinds);
}

/* The counters keep a record alive, so it needs a symbol only if some copy of the function may refer to it. With the
 * hash in its name, all copies have the same value sites. */
static bool record_can_be_private(const Lowering *lowering, const IrGlobal *function, uint64_t sites)
{
    if (sites || (lowering->code_uses_data && needs_comdat(function) && !names_have_hash(lowering, function)))
        return false;
    return lowering->format == OBJECT_ELF || (lowering->format == OBJECT_COFF && !lowering->code_uses_data);
}

/* The layout is that of __llvm_profile_data in the release's InstrProfData.inc. */
static void add_data_record(Lowering *lowering, const Probe *probe, Bytes group)
{
    IrModule *module = lowering->module;
    ProfileGlobals *globals = probe->globals;
    IrFunction *function = probe_function(probe);
    uint64_t sites = 0;
    for (ValueKind kind = 0; kind < VALUE_KIND_COUNT; kind++)
        sites += globals->site_count[kind];
    IrGlobal *heads = NULL;
    if (sites && lowering->options->static_value_nodes) {
        heads = add_variable(lowering, probe, "__profvp_", array_of_ints(lowering, 64, sites), SECTION_VALUES, 8);
        put_in_comdat(lowering, heads, &function->global, group);
    }

    IrValue *no_offset = lower_int(lowering, ir_pointer_bits(&lowering->layout, 0), 0);
    bool has_bitmaps = module->release.records_have_bitmaps;
    Fields fields = {0};
    append(&fields, lower_int(lowering, 64, hash_md5(name_variable_text(probe->name))));
    append(&fields, ir_operand(probe->call, PROBE_HASH));
    uint32_t counters_field = append(&fields, no_offset);
    if (module->release.records_have_gpu_fields)
        append(&fields, no_offset);
    uint32_t bitmap_field = has_bitmaps ? append(&fields, no_offset) : 0;
    append(&fields, function_address(lowering, function));
    append(&fields, heads ? runtime_address(lowering, heads) : no_address(lowering));
    append(&fields, ir_operand(probe->call, PROBE_COUNTER_COUNT));
    append(&fields, site_counts(lowering, globals));
    if (module->release.records_have_gpu_fields)
        append(&fields, lower_int(lowering, 16, 0));
    if (has_bitmaps)
        append(&fields, lower_int(lowering, 32, globals->bitmap ? globals->bitmap->value_type->length : 0));

    ProfileSection section = lowering->correlation == CORRELATE_BINARY ? SECTION_UNLOADED_DATA : SECTION_DATA;
    IrGlobal *data =
        add_variable(lowering, probe, "__profd_", type_of_fields(module, &fields), section, RECORD_ALIGNMENT);
    fields.values[counters_field] = offset_of(lowering, globals->counters, data, no_offset->type);
    if (has_bitmaps && globals->bitmap)
        fields.values[bitmap_field] = offset_of(lowering, globals->bitmap, data, no_offset->type);
    data->initializer = ir_const_aggregate(module, data->value_type, fields.values, fields.count);
    if (record_can_be_private(lowering, &function->global, sites)) {
        data->linkage = LINKAGE_PRIVATE;
        data->visibility = VISIBILITY_DEFAULT;
    }
    put_in_comdat(lowering, data, &function->global, group);
    globals->data = data;
    ARRAY_PUSH(&lowering->arena, &lowering->compiler_kept, data);
    ARRAY_PUSH(&lowering->arena, &lowering->names, probe->name);
}

void records_add_counters(Lowering *lowering, const Probe *probe)
{
    if (probe->globals->counters)
        return;
    uint64_t count = probe_number(probe, PROBE_COUNTER_COUNT);
    uint32_t size = probe->kind == PROBE_COVER ? 1 : 8;
    IrGlobal *counters =
        add_variable(lowering, probe, "__profc_", array_of_ints(lowering, 8 * size, count), SECTION_COUNTERS, size);
    if (probe->kind == PROBE_COVER) { /* a byte is cleared when its block runs */
        char *ones = memset(arena_alloc(&lowering->arena, count), 0xff, count);
        counters->initializer = ir_const_string(lowering->module, bytes_make(ones, count));
    }
    put_in_comdat(lowering, counters, &probe_function(probe)->global, counters->name);
    probe->globals->counters = counters;
    if (lowering->correlation == CORRELATE_DEBUG_INFO) {
        ARRAY_PUSH(&lowering->arena, &lowering->described, *probe);
        ARRAY_PUSH(&lowering->arena, &lowering->compiler_kept, counters);
    } else {
        add_data_record(lowering, probe, counters->name);
    }
}

void records_add_bitmap(Lowering *lowering, const Probe *probe)
{
    if (probe->globals->bitmap)
        return;
    const IrType *type = array_of_ints(lowering, 8, (probe_number(probe, PROBE_BIT_COUNT) + 7) / 8);
    IrGlobal *bitmap = probe->globals->bitmap = add_variable(lowering, probe, "__profbm_", type, SECTION_BITMAPS, 1);
    put_in_comdat(lowering, bitmap, &probe_function(probe)->global, bitmap->name);
}

static bool is_defined_vtable(const IrGlobal *global)
{
    return !global->removed && md_attached(global->attachments, ATTACH_TYPE) && global->initializer &&
           global->linkage != LINKAGE_AVAILABLE_EXTERNALLY && !bytes_starts_with(global->name, BYTES("llvm.")) &&
           !bytes_starts_with(global->name, BYTES("__llvm")) && !bytes_starts_with(global->name, BYTES("__prof"));
}

/* Its size is recorded because objects point into the middle of it. */
static void add_vtable_record(Lowering *lowering, IrGlobal *vtable)
{
    Bytes name = instr_profile_name(vtable, &lowering->instr->plan.names, &lowering->arena);
    bool has_address = lowering->code_uses_data && !(ir_linkage_is_local(vtable->linkage) && vtable->comdat);
    Fields fields = {0};
    append(&fields, lower_int(lowering, 64, hash_md5(name)));
    append(&fields, has_address ? runtime_address(lowering, vtable) : no_address(lowering));
    append(&fields, lower_int(lowering, 32, ir_alloc_size(&lowering->layout, vtable->value_type)));
    IrGlobal *record =
        runtime_add_variable(lowering, arena_printf(&lowering->arena, "__profvt_%.*s", BYTES_ARG(name)),
                             type_of_fields(lowering->module, &fields), SECTION_VTABLES, RECORD_ALIGNMENT);
    record->initializer = ir_const_aggregate(lowering->module, record->value_type, fields.values, fields.count);
    record->linkage = lowering->format == OBJECT_XCOFF ? LINKAGE_INTERNAL : vtable->linkage;
    record->visibility = lowering->format == OBJECT_XCOFF ? VISIBILITY_DEFAULT : vtable->visibility;
    put_in_comdat(lowering, record, vtable, record->name);
    ARRAY_PUSH(&lowering->arena, &lowering->vtables, vtable);
    ARRAY_PUSH(&lowering->arena, &lowering->linker_kept, record);
}

void records_add_vtables(Lowering *lowering)
{
    const IrGlobalArray *variables = &lowering->module->variables;
    for (size_t i = 0, count = variables->count; i < count; i++)
        if (is_defined_vtable(variables->items[i]))
            add_vtable_record(lowering, variables->items[i]);
}
