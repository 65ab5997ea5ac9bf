#include "passes/lower/state.h"

#include "ir/call.h"
#include "pgo/instr/record.h"

/* The first is far above real use; a data record has 16 bits for the second. */
enum { MAX_COUNTERS = 1 << 26, MAX_SITES = UINT16_MAX };

LowerOptions lower_default_options(void)
{
    return (LowerOptions){.hash_in_names = true,
                          .compress_names = true,
                          .static_value_nodes = true,
                          .nodes_per_site = 1,
                          .sampling_period = UINT16_MAX + 1,
                          .sampling_burst = 200,
                          .promotion = {.through_nests = true,
                                        .skip_returning = true,
                                        .max_per_loop = 20,
                                        .max_exiting_blocks = 3,
                                        .max_total = -1}};
}

typedef struct {
    Lowering *lowering;
    const IrFunction *declarations[PROBE_KIND_COUNT];
} Search;

/* NULL unless it is the address of a variable that holds text. */
static IrGlobal *as_name_variable(const IrValue *address)
{
    IrGlobal *name = ir_as_global(ir_strip_pointer_casts(address));
    bool has_text =
        name && name->value.kind == VALUE_VARIABLE && name->initializer && name->initializer->kind == VALUE_STRING;
    return has_text ? name : NULL;
}

Bytes name_variable_text(const IrGlobal *variable)
{
    Bytes text = ((const IrString *)variable->initializer)->bytes;
    text.size -= text.size && !text.data[text.size - 1];
    return text;
}

static const char *probe_fault(const Probe *probe)
{
    if (!probe->name)
        return "its first argument is not a variable that holds a name";
    for (uint32_t i = PROBE_HASH; i < probe->call->call->argument_count; i++) {
        bool may_vary = (probe->kind == PROBE_STEP && i == PROBE_AMOUNT) ||
                        (probe->kind == PROBE_VALUE && i == PROBE_SEEN_VALUE) ||
                        (probe->kind == PROBE_BITMAP_UPDATE && i == PROBE_BIT_OFFSET_ADDRESS);
        if (!may_vary && ir_operand(probe->call, i)->kind != VALUE_INT)
            return "its hash, sizes and indices must be constants";
    }
    if (probe_has_counter(probe->kind) && probe_number(probe, PROBE_COUNTER_COUNT) > MAX_COUNTERS)
        return "a function can have at most 67,108,864 counters";
    if (probe->kind == PROBE_VALUE &&
        probe_number(probe, PROBE_VALUE_KIND) >= probe_function(probe)->global.module->release.value_kind_count)
        return "this release has no such kind of value";
    if (probe->kind == PROBE_VALUE && probe_number(probe, PROBE_SITE) >= MAX_SITES)
        return "a function can have at most 65,535 value sites of one kind";
    return ir_opcode(probe->call) == OP_CALL ? NULL : "it must be a plain call";
}

static bool refuse(const IrInst *call, const char *why, Error *err)
{
    const IrGlobal *function = &call->block->function->global;
    return error_set(err, "%s: instrprof cannot lower a call of %.*s in %.*s: %s", function->module->path,
                     BYTES_ARG(ir_name(ir_callee(call))), BYTES_ARG(function->name), why);
}

static bool calls_probe(const IrInst *inst)
{
    return ir_is_call(inst) && ir_as_function(ir_callee(inst)) &&
           bytes_starts_with(ir_name(ir_callee(inst)), BYTES("llvm.instrprof."));
}

static bool take_probe(const Search *search, IrInst *call, Probes *probes, Error *err)
{
    Probe probe = {call};
    while (probe.kind < PROBE_KIND_COUNT && search->declarations[probe.kind] != ir_called_function(call))
        probe.kind++;
    if (probe.kind == PROBE_KIND_COUNT)
        return refuse(call, "it is not implemented with these arguments", err);
    probe.name = as_name_variable(ir_operand(call, PROBE_NAME));
    const char *fault = probe_fault(&probe);
    ARRAY_PUSH(&call->block->function->arena, probes, probe);
    return !fault || refuse(call, fault, err);
}

static bool find_probes(void *state, const BodyVisit *visit, Error *err)
{
    const Search *search = state;
    Probes probes = {0};
    IR_EACH_BLOCK (block, visit->function) {
        IR_EACH_INST (inst, block) {
            if (!calls_probe(inst))
                global_uses_note_addresses(&search->lowering->taken[visit->worker], inst);
            else if (!take_probe(search, inst, &probes, err))
                return false;
        }
    }
    search->lowering->probes[visit->index] = probes;
    return true;
}

bool lower_is_address_taken(const Lowering *lowering, const IrGlobal *global)
{
    for (uint32_t worker = 0; worker < lowering->workers; worker++)
        if (global_use_count(&lowering->taken[worker], global))
            return true;
    return false;
}

static bool search_module(Lowering *lowering, Error *err)
{
    Search search = {lowering};
    for (ProbeKind kind = 0; kind < PROBE_KIND_COUNT; kind++)
        search.declarations[kind] = probe_declaration(lowering->module, kind);
    if (!sweep_bodies(lowering->module, &(BodySweep){find_probes, &search}, NULL, err))
        return false;
    global_uses_count_headers(lowering->taken, lowering->module);
    for (uint32_t worker = 0; worker < lowering->workers; worker++)
        global_uses_forget_block_addresses(&lowering->taken[worker], lowering->module);
    return true;
}

/* Over the whole module, since a data record must have room for the sites in inlined copies too. */
static void count_sites(Lowering *lowering, Probes *probes)
{
    ARRAY_EACH (probe, probes) {
        MapValue *slot = int_map_put(&lowering->arena, &lowering->by_name, (uintptr_t)probe->name, NULL);
        if (!slot->pointer)
            slot->pointer = ARENA_NEW(&lowering->arena, ProfileGlobals);
        probe->globals = slot->pointer;
        if (probe->kind != PROBE_VALUE)
            continue;
        uint32_t *count = &probe->globals->site_count[probe_number(probe, PROBE_VALUE_KIND)];
        uint32_t needed = MAX(*count, (uint32_t)probe_number(probe, PROBE_SITE) + 1);
        lowering->total_sites += needed - *count;
        *count = needed;
    }
}

/* The first probe that counts is taken to be the function's own, and not an inlined one. */
static void add_own_records(Lowering *lowering, const Probes *probes)
{
    const Probe *first = NULL;
    ARRAY_EACH (probe, probes) {
        if (probe->kind == PROBE_BITMAP_SIZE)
            records_add_bitmap(lowering, probe);
        else if (!first && probe_has_counter(probe->kind) && probe->kind != PROBE_TIMESTAMP)
            first = probe;
    }
    if (first)
        records_add_counters(lowering, first);
}

/* Why the probe's code would reach outside its globals, or NULL. */
static const char *misfit(const Lowering *lowering, const Probe *probe)
{
    const ProfileGlobals *globals = probe->globals;
    if (probe->kind == PROBE_VALUE && lowering->correlation != CORRELATE_NONE)
        return "values cannot be profiled with -profile-correlate; instrument with -disable-vp";
    if (probe->kind == PROBE_VALUE)
        return globals->data ? NULL : "no counter has that name";
    if (!probe_has_counter(probe->kind))
        return globals->bitmap ? NULL : "no llvm.instrprof.mcdc.parameters has that name";
    const IrType *array = globals->counters->value_type;
    uint64_t slot_bits = array->element->width, bits = probe->kind == PROBE_COVER ? 8 : 64;
    if (probe_number(probe, PROBE_COUNTER) * slot_bits + bits > array->length * slot_bits)
        return "its index is not below the number of counters";
    return bits == slot_bits || probe->kind == PROBE_TIMESTAMP ? NULL : "the function has another kind of counter";
}

static bool add_other_globals(Lowering *lowering, const Probes *probes, Error *err)
{
    ARRAY_EACH (probe, probes) {
        if (probe_has_counter(probe->kind))
            records_add_counters(lowering, probe);
        const char *fault = misfit(lowering, probe);
        if (fault)
            return refuse(probe->call, fault, err);
        if (!runtime_prepare_for(lowering, probe, err))
            return false;
    }
    return true;
}

/* A front end lists the functions that have coverage mappings but no code. */
static bool take_unused_names(Lowering *lowering, IrGlobal *list, Error *err)
{
    for (uint32_t i = 0; list->initializer && i < ir_const_part_count(list->initializer); i++) {
        IrGlobal *name = as_name_variable(ir_const_part(list->initializer, i));
        if (!name)
            return error_set(err, "%s: element %u of %.*s is not a variable that holds a name", lowering->module->path,
                             i, BYTES_ARG(list->name));
        ARRAY_PUSH(&lowering->arena, &lowering->names, name);
    }
    global_uses_note_value(lowering->taken, list->initializer, -1);
    ir_module_remove(lowering->module, list);
    return true;
}

static bool add_globals(Lowering *lowering, Error *err)
{
    IrModule *module = lowering->module;
    Probes *end = lowering->probes + lowering->function_count;
    for (Probes *probes = lowering->probes; probes < end; probes++)
        count_sites(lowering, probes);
    /* Elsewhere, even a module without counters pulls in the run-time library. */
    bool hook_needs_probes = triple_has_system(module->triple, "fuchsia");
    if (!hook_needs_probes)
        runtime_add_hook(lowering);
    if (lowering->options->sampled)
        runtime_add_sampling_clock(lowering);
    IrGlobal *unused_names = ir_module_find(module, BYTES("__llvm_coverage_names"));
    if (!lowering->by_name.count && (!unused_names || unused_names->value.kind != VALUE_VARIABLE))
        return true;

    for (Probes *probes = lowering->probes; probes < end; probes++)
        add_own_records(lowering, probes);
    if (lowering->instr->profile_vtables)
        records_add_vtables(lowering);
    for (Probes *probes = lowering->probes; probes < end; probes++)
        if (!add_other_globals(lowering, probes, err))
            return false;
    if (unused_names && unused_names->value.kind == VALUE_VARIABLE && !take_unused_names(lowering, unused_names, err))
        return false;
    debug_info_describe_counters(lowering);
    runtime_add_tables(lowering);
    if (hook_needs_probes && lowering->by_name.count)
        runtime_add_hook(lowering);
    runtime_keep_globals(lowering);
    return true;
}

static bool rewrite_function(void *state, const BodyVisit *visit, Error *err)
{
    (void)err;
    Lowering *lowering = state;
    if (visit->index < lowering->function_count)
        rewrite_probes(lowering, visit);
    return true;
}

static bool has_ir_level_version(const IrModule *module)
{
    const IrGlobal *version = ir_module_find(module, BYTES(VERSION_VARIABLE));
    if (!version || version->value.kind != VALUE_VARIABLE || ir_linkage_is_local(version->linkage))
        return false;
    const IrValue *value = version->initializer; /* LTO may have kept another module's definition */
    return !value || (value->kind == VALUE_INT && (ir_int_value(value) & VARIANT_IR));
}

/* Whether the run-time library can find the profile's sections by itself there. */
static bool is_known_target(const IrModule *module, ObjectFormat format)
{
    static const char *const first_systems[] = {"linux", "freebsd", "netbsd", "solaris", "fuchsia", "ps4", "ps5"};
    if (format == OBJECT_WASM)
        return module->release.sections_found_on_wasm;
    if (format != OBJECT_ELF)
        return format != OBJECT_OTHER;
    for (size_t i = 0; i < COUNT_OF(first_systems); i++)
        if (triple_has_system(module->triple, first_systems[i]))
            return true;
    return module->release.sections_found_on_any_system && !triple_is_gpu(module->triple);
}

static bool check_setup(const Lowering *lowering, Error *err)
{
    const IrModule *module = lowering->module;
    const LowerOptions *options = lowering->options;
    if (!is_known_target(module, lowering->format))
        return error_set(err,
                         "%s: instrprof is not implemented for LLVM %u and the target '%.*s'; -mtriple names another",
                         module->path, module->release.number, BYTES_ARG(module->triple));
    if (options->sampled && (!options->sampling_burst || options->sampling_burst > options->sampling_period))
        return error_set(err, "-sampled-instr-burst-duration must be from 1 to -sampled-instr-period");
    if (!(options->nodes_per_site >= 0 && options->nodes_per_site <= MAX_SITES))
        return error_set(err, "-vp-counters-per-site must be from 0 to %d", MAX_SITES);
    if (lowering->correlation == CORRELATE_BINARY && !module->release.binary_correlation)
        return instr_fail_too_old(&module->release, "profile-correlate=binary", err);
    return !lowering->instr->profile_vtables || module->release.vtable_profiles ||
           instr_fail_too_old(&module->release, "enable-vtable-value-profiling", err);
}

bool instrprof_run(IrModule *module, const LowerOptions *options, const InstrOptions *instr, const PassContext *context,
                   Error *err)
{
    Lowering lowering = {module, options, instr, instr_correlation(instr), triple_object_format(module->triple)};
    if (!check_setup(&lowering, err))
        return false;
    /* Mach-O has no weak references, by which the run-time library finds the bias. */
    lowering.relocates = lowering.format != OBJECT_MACHO &&
                         (options->has_relocate ? options->relocate : triple_has_system(module->triple, "fuchsia"));
    lowering.is_ir_level = has_ir_level_version(module);
    lowering.code_uses_data =
        lowering.is_ir_level || md_as_number(ir_module_flag(module, BYTES("EnableValueProfiling")));
    ir_layout_init(&lowering.layout, module);
    lowering.function_count = module->functions.count;
    lowering.probes = ARENA_ZEROED(&lowering.arena, Probes, lowering.function_count);
    lowering.workers = ir_module_workers(module);
    lowering.taken = ARENA_ZEROED(&lowering.arena, GlobalUses, lowering.workers);

    BodySweep rewriting = {rewrite_function, &lowering, IR_DEPTH_FULL, THEN_RETIRE,
                           .in_order = options->promotion.max_total != -1};
    bool ok =
        search_module(&lowering, err) && add_globals(&lowering, err) && sweep_bodies(module, &rewriting, context, err);
    for (uint32_t worker = 0; worker < lowering.workers; worker++)
        global_uses_free(&lowering.taken[worker]);
    ir_layout_free(&lowering.layout);
    arena_free(&lowering.arena);
    return ok;
}
