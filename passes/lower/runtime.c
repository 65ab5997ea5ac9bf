/* What a lowered module shares with the run-time library: its sections, tables and entry points. */
#include "passes/lower/state.h"

#include "analysis/weights.h"
#include "ir/build.h"
#include "passes/instr/function.h"
#include "pgo/instr/sections.h"

/* Small programs use a larger share of their value sites. */
enum { LEAST_VALUE_NODES = 10 };

/* As the "Code Model" flag numbers them. */
enum { CODE_MODEL_MEDIUM = 3, CODE_MODEL_LARGE = 4 };

static Bytes section_name(const Lowering *lowering, ProfileSection section)
{
#define LOADED(name, coff)                                               \
    {                                                                    \
        "__llvm_prf_" name, ".lprf" coff "$M", "__DATA,__llvm_prf_" name \
    }
    static const struct {
        const char *usual, *coff, *macho;
    } names[] = {
        [SECTION_DATA] = {"__llvm_prf_data", ".lprfd$M", "__DATA,__llvm_prf_data,regular,live_support"},
        [SECTION_COUNTERS] = LOADED("cnts", "c"),
        [SECTION_BITMAPS] = LOADED("bits", "b"),
        [SECTION_NAMES] = LOADED("names", "n"),
        [SECTION_VALUES] = LOADED("vals", "v"),
        [SECTION_VALUE_NODES] = LOADED("vnds", "nd"),
        [SECTION_VTABLES] = LOADED("vtab", "vt"),
        [SECTION_VTABLE_NAMES] = LOADED("vns", "vn"),
        [SECTION_UNLOADED_DATA] = {"__llvm_covdata", ".lcovd", "__LLVM_COV,__llvm_covdata"},
        [SECTION_UNLOADED_NAMES] = {"__llvm_covnames", ".lcovn", "__LLVM_COV,__llvm_covnames"},
    };
#undef LOADED
    return bytes_of(lowering->format == OBJECT_COFF    ? names[section].coff
                    : lowering->format == OBJECT_MACHO ? names[section].macho
                                                       : names[section].usual);
}

/* Tables that code never addresses need not take up the low 2 GB. */
static bool may_lie_far_away(const Lowering *lowering, ProfileSection section)
{
    const IrModule *module = lowering->module;
    if (section != SECTION_VALUES && section != SECTION_VALUE_NODES && section != SECTION_NAMES &&
        section != SECTION_UNLOADED_NAMES)
        return false;
    uint64_t model = md_as_number(ir_module_flag(module, BYTES("Code Model")));
    return (model == CODE_MODEL_MEDIUM || model == CODE_MODEL_LARGE) && module->release.profile_tables_may_be_far &&
           lowering->format == OBJECT_ELF && bytes_starts_with(module->triple, BYTES("x86_64"));
}

static IrGlobal *add_global(IrModule *module, Bytes name, const IrType *type, IrLinkage linkage)
{
    IrGlobal *global = ir_global_create(module, VALUE_VARIABLE, name, type, ir_module_address_space(module, 'G'));
    global->initializer = ir_const_zero(module, type);
    global->linkage = (uint8_t)linkage;
    ir_module_add(module, global);
    return global;
}

IrGlobal *runtime_add_variable(Lowering *lowering, Bytes name, const IrType *type, ProfileSection section,
                               uint32_t alignment)
{
    IrGlobal *variable = add_global(lowering->module, name, type, LINKAGE_PRIVATE);
    variable->section = section_name(lowering, section);
    variable->alignment = ir_alignment_of(alignment);
    if (may_lie_far_away(lowering, section))
        variable->code_model = BYTES("large");
    return variable;
}

IrValue *runtime_address(const Lowering *lowering, IrGlobal *global)
{
    IrOpcode cast = global->value.type->address_space ? OP_ADDRSPACECAST : OP_BITCAST;
    return ir_const_cast(lowering->module, cast, &global->value, ir_type_pointer(lowering->module, NULL, 0));
}

static void put_in_own_comdat(IrGlobal *global)
{
    if (triple_supports_comdats(global->module->triple))
        global->comdat = ir_module_comdat(global->module, global->name);
}

/* Makes llvm.used or llvm.compiler.used anew, with more members. */
static void extend_list(Lowering *lowering, Bytes name, const IrGlobalArray *more)
{
    IrModule *module = lowering->module;
    IrGlobal *old = ir_module_find(module, name);
    ARRAY(IrValue *) members = {0};
    IntMap seen = {0};
    for (uint32_t i = 0; old && old->initializer && i < ir_const_part_count(old->initializer); i++)
        if (int_set_add(&lowering->arena, &seen, (uintptr_t)ir_const_part(old->initializer, i)))
            ARRAY_PUSH(&lowering->arena, &members, ir_const_part(old->initializer, i));
    if (old)
        ir_module_remove(module, old);
    ARRAY_EACH (global, more)
        ARRAY_PUSH(&lowering->arena, &members, runtime_address(lowering, *global));
    if (!members.count)
        return;
    const IrType *type = ir_type_array(module, members.items[0]->type, members.count);
    IrGlobal *list = add_global(module, name, type, LINKAGE_APPENDING);
    list->initializer = ir_const_aggregate(module, type, members.items, (uint32_t)members.count);
    list->section = BYTES("llvm.metadata");
}

void runtime_keep_globals(Lowering *lowering)
{
    bool linker_keeps_groups = lowering->format == OBJECT_ELF || lowering->format == OBJECT_MACHO ||
                               (lowering->format == OBJECT_COFF && !lowering->code_uses_data);
    extend_list(lowering, linker_keeps_groups ? BYTES("llvm.compiler.used") : BYTES("llvm.used"),
                &lowering->compiler_kept);
    extend_list(lowering, BYTES("llvm.used"), &lowering->linker_kept);
}

static IrFunction *add_function(IrModule *module, Bytes name, const IrType *type)
{
    IrGlobal *global = ir_global_create(module, VALUE_FUNCTION, name, type, module->program_address_space);
    ir_module_add(module, global);
    return (IrFunction *)global;
}

static IrGlobal *add_hook_user(Lowering *lowering, IrGlobal *hook)
{
    IrModule *module = lowering->module;
    IrFunction *user = add_function(module, BYTES("__llvm_profile_runtime_user"),
                                    ir_type_function(module, hook->value_type, NULL, 0, false));
    user->global.linkage = LINKAGE_LINKONCE_ODR;
    user->global.visibility = VISIBILITY_HIDDEN;
    user->attrs.function = attr_add_kind(module, NULL, ATTR_NOINLINE);
    put_in_own_comdat(&user->global);
    if (module->release.hook_user_is_cold)
        entry_count_set(user, 0);
    ir_body_begin(user);
    IrBlock *block = ir_block_create(user, BYTES(""));
    ir_block_place(block, NULL);
    IrBuilder builder = {ir_at_end(block)};
    IrValue *value = &ir_build_load(&builder, &lowering->layout, hook->value_type, &hook->value, BYTES(""))->value;
    ir_build(&builder, OP_RET, ir_type_simple(module, TYPE_VOID), &value, 1, BYTES(""));
    return &user->global;
}

/* A reference that makes the linker take the library's start-up code. On Linux and AIX the driver asks for that. */
void runtime_add_hook(Lowering *lowering)
{
    IrModule *module = lowering->module;
    Bytes name = BYTES("__llvm_profile_runtime"), triple = module->triple;
    if (triple_has_system(triple, "linux") || triple_has_system(triple, "aix") || ir_module_find(module, name))
        return;
    IrGlobal *hook = add_global(module, name, ir_type_int(module, 32), LINKAGE_EXTERNAL);
    hook->initializer = NULL;
    hook->visibility = VISIBILITY_HIDDEN;
    bool needs_code =
        lowering->format != OBJECT_ELF || triple_has_system(triple, "ps4") || triple_has_system(triple, "ps5");
    ARRAY_PUSH(&lowering->arena, &lowering->compiler_kept, needs_code ? add_hook_user(lowering, hook) : hook);
}

/* Each thread's count of updates. It has 16 bits if the period allows, and then may wrap by itself. */
void runtime_add_sampling_clock(Lowering *lowering)
{
    const LowerOptions *options = lowering->options;
    bool is_short = options->sampling_period <= UINT16_MAX + (options->sampling_burst > 1U);
    IrModule *module = lowering->module;
    IrGlobal *clock = add_global(module, BYTES("__llvm_profile_sampling"), ir_type_int(module, is_short ? 16 : 32),
                                 triple_supports_comdats(module->triple) ? LINKAGE_EXTERNAL : LINKAGE_WEAK);
    clock->thread_local_mode = TLS_GENERAL_DYNAMIC;
    put_in_own_comdat(clock);
    lowering->sampling_clock = clock;
    extend_list(lowering, BYTES("llvm.compiler.used"), &(IrGlobalArray){&clock, 1});
}

static bool fail_taken(const IrModule *module, Bytes name, Error *err)
{
    return error_set(err, "%s: instrprof needs the name %.*s, which the module gives to something of another type",
                     module->path, BYTES_ARG(name));
}

/* The library stores in it how far it has moved the counters or the bitmaps. */
static bool find_bias(Lowering *lowering, Bytes name, IrGlobal **bias, Error *err)
{
    IrModule *module = lowering->module;
    if (!lowering->relocates || *bias)
        return true;
    if ((*bias = ir_module_find(module, name)))
        return ir_type_is_int((*bias)->value_type, 64) || fail_taken(module, name, err);
    *bias = add_global(module, name, ir_type_int(module, 64), LINKAGE_LINKONCE_ODR);
    (*bias)->visibility = VISIBILITY_HIDDEN;
    put_in_own_comdat(*bias);
    return true;
}

static const AttrSet *extension_of_unsigned_32(IrModule *module)
{
    static const struct {
        const char *machine;
        AttrKind extension;
    } machines[] = {{"powerpc64", ATTR_ZEROEXT}, {"ppc64", ATTR_ZEROEXT},     {"sparcv9", ATTR_ZEROEXT},
                    {"sparc64", ATTR_ZEROEXT},   {"s390x", ATTR_ZEROEXT},     {"systemz", ATTR_ZEROEXT},
                    {"mips", ATTR_SIGNEXT},      {"loongarch", ATTR_SIGNEXT}, {"riscv64", ATTR_SIGNEXT}};
    for (size_t i = 0; i < COUNT_OF(machines); i++)
        if (bytes_starts_with(module->triple, bytes_of(machines[i].machine)))
            return attr_add_kind(module, NULL, machines[i].extension);
    return NULL;
}

static bool find_helper(Lowering *lowering, RuntimeHelper helper, Error *err)
{
    static const char *const names[] = {"__llvm_profile_instrument_target", "__llvm_profile_instrument_memop",
                                        "__llvm_profile_set_timestamp"};
    if (lowering->helpers[helper])
        return true;
    IrModule *module = lowering->module;
    /* A timestamp's helper takes only the pointer; the others a value, the data record and the site's index. */
    const IrType *parameters[] = {ir_type_int(module, 64), ir_type_pointer(module, NULL, 0), ir_type_int(module, 32)};
    bool is_timestamp = helper == HELPER_TIMESTAMP;
    const IrType *type = ir_type_function(module, ir_type_simple(module, TYPE_VOID), parameters + is_timestamp,
                                          is_timestamp ? 1 : 3, false);
    Bytes name = bytes_of(names[helper]);
    const IrGlobal *own = ir_module_find(module, name);
    if (own && (own->value_type != type || !ir_as_function(&own->value)))
        return fail_taken(module, name, err);
    lowering->helpers[helper] = own ? ir_as_function(&own->value) : add_function(module, name, type);
    lowering->site_index_attrs = extension_of_unsigned_32(module);
    if (!own && !is_timestamp)
        attr_list_set_parameter(&module->arena, &lowering->helpers[helper]->attrs, 2, lowering->site_index_attrs);
    return true;
}

bool runtime_prepare_for(Lowering *lowering, const Probe *probe, Error *err)
{
    if (probe->kind == PROBE_VALUE)
        return find_helper(lowering, helper_for_values(probe), err);
    if (probe->kind == PROBE_BITMAP_UPDATE)
        return find_bias(lowering, BYTES("__llvm_profile_bitmap_bias"), &lowering->bitmap_bias, err);
    if (probe->kind == PROBE_TIMESTAMP) {
        probe->globals->counters->alignment = ir_alignment_of(8);
        if (!find_helper(lowering, HELPER_TIMESTAMP, err))
            return false;
    }
    return !probe_has_counter(probe->kind) ||
           find_bias(lowering, BYTES("__llvm_profile_counter_bias"), &lowering->counter_bias, err);
}

/* The pool from which the library takes a node for each value that a site sees. */
static void add_value_nodes(Lowering *lowering)
{
    IrModule *module = lowering->module;
    uint64_t count = (uint64_t)((double)lowering->total_sites * lowering->options->nodes_per_site);
    if (count < LEAST_VALUE_NODES)
        count = MAX(LEAST_VALUE_NODES, 2 * count);
    /* The value, its count, and the next node. */
    const IrType *fields[] = {ir_type_int(module, 64), ir_type_int(module, 64), ir_type_pointer(module, NULL, 0)};
    const IrType *type = ir_type_array(module, ir_type_struct(module, fields, COUNT_OF(fields), false), count);
    uint32_t alignment =
        module->release.value_nodes_are_aligned ? (uint32_t)ir_abi_alignment(&lowering->layout, type) : 0;
    ARRAY_PUSH(&lowering->arena, &lowering->linker_kept,
               runtime_add_variable(lowering, BYTES("__llvm_prf_vnodes"), type, SECTION_VALUE_NODES, alignment));
}

/* Aligned to 1, so that the linker puts no padding between the modules' parts of the section. */
static void add_name_table(Lowering *lowering, Bytes name, const BytesArray *names, ProfileSection section)
{
    if (!names->count)
        return;
    Buffer packed = {0};
    (lowering->options->compress_names ? name_section_write : name_section_write_plain)(names->items, names->count,
                                                                                        &packed);
    IrValue *text = ir_const_string(lowering->module, buffer_view(&packed));
    buffer_free(&packed);
    IrGlobal *table = runtime_add_variable(lowering, name, text->type, section, 1);
    table->initializer = text;
    table->is_constant = true;
    ARRAY_PUSH(&lowering->arena, &lowering->linker_kept, table);
}

void runtime_add_tables(Lowering *lowering)
{
    Arena *arena = &lowering->arena;
    if (lowering->total_sites && lowering->options->static_value_nodes)
        add_value_nodes(lowering);
    BytesArray names = {0}, vtable_names = {0};
    ARRAY_EACH (variable, &lowering->names) {
        ARRAY_PUSH(arena, &names, name_variable_text(*variable));
        if (!lower_is_address_taken(lowering, *variable))
            ir_module_remove(lowering->module, *variable);
    }
    add_name_table(lowering, BYTES("__llvm_prf_nm"), &names,
                   lowering->correlation == CORRELATE_BINARY ? SECTION_UNLOADED_NAMES : SECTION_NAMES);
    ARRAY_EACH (vtable, &lowering->vtables)
        ARRAY_PUSH(arena, &vtable_names, instr_profile_name(*vtable, &lowering->instr->plan.names, arena));
    add_name_table(lowering, BYTES("__llvm_prf_vnm"), &vtable_names, SECTION_VTABLE_NAMES);
}
