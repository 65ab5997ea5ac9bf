#include "passes/instr/gen.h"

#include "analysis/fold.h"
#include "analysis/weights.h"
#include "ir/build.h"
#include "ir/call.h"
#include "ir/triple.h"
#include "passes/instr/edge_split.h"
#include "passes/instr/funclets.h"
#include "passes/instr/gen_globals.h"
#include "passes/instr/job.h"
#include "passes/instr/verdict.h"
#include "support/memory.h"

/* A timestamp is eight bytes wide, and a coverage counter one. */
enum { COVERAGE_TIMESTAMP_SLOTS = 8 };

typedef struct {
    IrGlobal *name_variable;
    bool is_instrumented;                          /* even if no edge could be given a counter */
    uint8_t probes[PROBE_KIND_COUNT], probe_count; /* the kinds that it calls, by first use */
} Outcome;

typedef struct {
    Placements placements;
    IrFunction *declarations[PROBE_KIND_COUNT];
    Outcome *outcomes;
} Gen;

/* One function that is being instrumented. */
typedef struct {
    const Gen *gen;
    const BodyVisit *body;
    IrModule *module;
    InstrFunction *function;
    Outcome *outcome;
    IrValue *name, *hash, *counter_count;
    uint32_t next_counter;
} Instrumenter;

static IrValue *int32(const Instrumenter *in, uint32_t value)
{
    return ir_const_int(in->module, ir_type_int(in->module, 32), value);
}

static IrFunction *use_probe(Instrumenter *in, ProbeKind kind)
{
    Outcome *outcome = in->outcome;
    if (!memchr(outcome->probes, kind, outcome->probe_count))
        outcome->probes[outcome->probe_count++] = (uint8_t)kind;
    return in->gen->declarations[kind];
}

/* `step` is for PROBE_STEP only. */
static void add_counter(Instrumenter *in, IrBuilder *builder, ProbeKind kind, IrValue *step)
{
    IrValue *arguments[] = {in->name, in->hash, in->counter_count, int32(in, in->next_counter++), step};
    ir_build_call(builder, use_probe(in, kind), arguments, COUNT_OF(arguments) - !step, NULL, 0);
}

static bool belongs_to_prologue(const IrInst *inst)
{
    if (ir_opcode(inst) == OP_ALLOCA)
        return ir_alloca_is_static(inst);
    return ir_called_intrinsic(inst) == INTRINSIC_PSEUDOPROBE;
}

static void count_block(Instrumenter *in, IrBlock *block, ProbeKind kind)
{
    IrInst *first = ir_insertion_point(block);
    if (!first) { /* block coverage may choose a catchswitch, which can hold nothing */
        in->next_counter++;
        return;
    }
    bool follows_prologue = in->module->release.counters_follow_allocas;
    while (follows_prologue && (ir_is_debug_call(first) || (!block->previous && belongs_to_prologue(first))))
        first = first->next;
    IrBuilder builder = {follows_prologue ? ir_before(first) : ir_ahead_of(first), location_for_code_before(first)};
    add_counter(in, &builder, kind, NULL);
}

static IrValue *as_int64(const Instrumenter *in, IrBuilder *builder, IrValue *value)
{
    const IrType *type = ir_type_int(in->module, 64);
    if (value->type == type)
        return value;
    IrOpcode opcode = value->type->kind == TYPE_POINTER ? OP_PTRTOINT : value->type->width < 64 ? OP_ZEXT : OP_TRUNC;
    IrValue *folded = ir_is_constant(value) ? fold_cast(visit_layout(in->body), opcode, value, type) : NULL;
    return folded ? folded : &ir_build(builder, opcode, type, &value, 1, BYTES(""))->value;
}

static void count_selects(Instrumenter *in)
{
    ARRAY_EACH (site, &in->function->sites.selects) {
        IrBuilder builder = ir_builder_before(site->inst);
        add_counter(in, &builder, PROBE_STEP, as_int64(in, &builder, ir_operand(site->inst, 0)));
    }
}

/* The probe becomes a call, which must say what funclet it is in. An intrinsic's own call does not. */
static IrValue *funclet_of(const Site *site, IrInst *const *pads)
{
    if (!ir_is_call(site->inst))
        return NULL;
    if (ir_called_intrinsic(site->inst) != INTRINSIC_NONE)
        return pads && pads[site->block] ? &pads[site->block]->value : NULL;
    const IrBundle *bundle = ir_call_bundle(site->inst, BYTES("funclet"));
    return bundle && bundle->count ? ir_operand(site->inst, bundle->first) : NULL;
}

static void profile_values(Instrumenter *in, ValueKind kind, IrInst *const *pads)
{
    const SiteList *sites = &in->function->sites.values[kind];
    for (uint32_t index = 0; index < sites->count; index++) {
        const Site *site = &sites->items[index];
        IrBuilder builder = ir_builder_before(site->position);
        IrValue *arguments[] = {in->name, in->hash, as_int64(in, &builder, site_value(site, kind)), int32(in, kind),
                                int32(in, index)};
        IrValue *funclet = funclet_of(site, pads);
        IrBundleSpec bundle = {BYTES("funclet"), &funclet, 1};
        ir_build_call(&builder, use_probe(in, PROBE_VALUE), arguments, COUNT_OF(arguments), &bundle, funclet != NULL);
    }
}

typedef ARRAY(IrBlock *) BlockList;

static BlockList blocks_to_count(InstrFunction *function)
{
    BlockList counted = {0};
    if (function->coverage) {
        ARRAY_EACH (block, &function->coverage->counted)
            ARRAY_PUSH(function->arena, &counted, function->cfg->blocks[*block]);
        return counted;
    }
    const InstrPlan *plan = instr_plan(function, 0);
    IrBlock **blocks = plan_split_edges(plan);
    for (uint32_t i = 0; i < plan->counter_count; i++)
        ARRAY_PUSH(function->arena, &counted, blocks[plan->counters[i].node]);
    return counted;
}

static void add_counters(Instrumenter *in, bool temporal)
{
    InstrFunction *function = in->function;
    BlockList counted = blocks_to_count(function);
    uint32_t timestamp_slots = !temporal ? 0 : function->coverage ? COVERAGE_TIMESTAMP_SLOTS : 1;
    in->counter_count = int32(in, (uint32_t)(timestamp_slots + counted.count + function->sites.selects.count));
    if (temporal)
        count_block(in, function->function->first, PROBE_TIMESTAMP);
    in->next_counter = timestamp_slots;
    ARRAY_EACH (block, &counted)
        count_block(in, *block, function->coverage ? PROBE_COVER : PROBE_INCREMENT);
    count_selects(in);
}

static void instrument(Instrumenter *in, const InstrOptions *options)
{
    InstrFunction *function = in->function;
    if (options->plan.entry_coverage) {
        in->counter_count = int32(in, 1);
        count_block(in, function->function->first, PROBE_COVER);
        return;
    }
    IrInst **pads = function->sites.has_funclets ? funclet_pads(function->cfg, function->arena) : NULL;
    if (options->profile_vtables)
        sites_add_vtables(&function->sites, function->arena);
    add_counters(in, options->temporal);
    for (ValueKind kind = 0; !options->no_value_profiles && kind < VALUE_KIND_COUNT; kind++)
        if (kind != VALUE_MEMOP_SIZE || options->profile_sizes)
            profile_values(in, kind, pads);
}

static bool is_too_warm(const IrFunction *function, const InstrOptions *options)
{
    uint64_t count;
    return options->cold_only &&
           (entry_count_get(function, &count) ? count > options->cold_entry_limit : !options->unknown_is_cold);
}

static IrValue *name_argument(IrModule *module, IrGlobal *variable)
{
    const IrType *type = ir_type_pointer(module, NULL, 0);
    if (variable->value.type->address_space != 0)
        return ir_const_cast(module, OP_ADDRSPACECAST, &variable->value, type);
    return ir_const_element_address(variable, 0);
}

static bool instrument_function(void *opaque, const InstrJob *job, Error *err)
{
    (void)err;
    const Gen *gen = opaque;
    if (instr_is_exempt(job->body.function, job->options) || is_too_warm(job->body.function, job->options))
        return true;
    InstrFunction *function = instr_job_open(job, &job->options->plan, &gen->placements, NULL);
    if (!function)
        return true;
    IrModule *module = job->body.function->global.module;
    Instrumenter in = {gen, &job->body, module, function, &gen->outcomes[job->body.index]};
    in.outcome->is_instrumented = true;
    if (job->renamer)
        in.outcome->name_variable = add_name_variable(job->body.function, function->name, job->body.arena);
    in.name = name_argument(module, in.outcome->name_variable);
    in.hash = ir_const_int(module, ir_type_int(module, 64), function->hash);
    instrument(&in, job->options);
    return true;
}

/* Workers print the variables' names, so those must be settled beforehand. */
static void add_name_variables(Gen *gen, IrModule *module, const NameOptions *names)
{
    Arena scratch = {0};
    for (size_t index = 0; index < module->functions.count; index++) {
        const IrFunction *function = module->functions.items[index];
        if (!ir_has_body(function))
            continue;
        gen->outcomes[index].name_variable =
            add_name_variable(function, instr_profile_name(&function->global, names, &scratch), &scratch);
        arena_reset(&scratch);
    }
    arena_free(&scratch);
}

/* Drops the variables of functions that were passed over, and declares the intrinsics in the order of first use. */
static void commit(const Gen *gen, IrModule *module, size_t function_count)
{
    bool is_declared[PROBE_KIND_COUNT] = {false};
    for (const Outcome *outcome = gen->outcomes; outcome < gen->outcomes + function_count; outcome++) {
        if (outcome->name_variable && !outcome->is_instrumented)
            ir_module_remove(module, outcome->name_variable);
        for (const uint8_t *kind = outcome->probes; kind < outcome->probes + outcome->probe_count; kind++) {
            IrGlobal *declaration = &gen->declarations[*kind]->global;
            if (!is_declared[*kind] && ir_module_find(module, declaration->name) != declaration)
                ir_module_add(module, declaration);
            is_declared[*kind] = true;
        }
    }
}

/* The release's compiler could not lower the result, or its run-time library would mislabel the profile. */
static bool check_release(const Release *release, const InstrOptions *options, Error *err)
{
    const char *flag = NULL;
    if (options->plan.block_coverage && !release->block_coverage_and_timestamps)
        flag = "pgo-block-coverage";
    if (options->temporal && !release->block_coverage_and_timestamps)
        flag = "pgo-temporal-instrumentation";
    if (options->profile_vtables && !release->vtable_profiles)
        flag = "enable-vtable-value-profiling";
    if (options->plan.loop_entries && !release->loop_entry_profiles)
        flag = "pgo-instrument-loop-entries";
    return !flag || instr_fail_too_old(release, flag, err);
}

bool instr_gen_run(IrModule *module, const InstrOptions *options, const PassContext *context, Error *err)
{
    if (!check_release(&module->release, options, err))
        return false;
    if (options->profile_vtables && !triple_is_elf(module->triple))
        diagnostics_printf(context->diagnostics, SEVERITY_WARNING,
                           "%s: VTable value profiling is presently not supported for non-ELF object formats",
                           module->path);
    size_t function_count = module->functions.count;
    Gen gen = {.placements = {{module->release}, 1}, .outcomes = checked_calloc(function_count + 1, sizeof(Outcome))};
    for (ProbeKind kind = 0; kind < PROBE_KIND_COUNT; kind++)
        gen.declarations[kind] = probe_declaration(module, kind);
    add_version_variable(module, options);
    if (!options->rename_comdats)
        add_name_variables(&gen, module, &options->plan.names);

    bool ok = instr_run_jobs(module, options, &(InstrWork){instrument_function, &gen}, context, err);
    commit(&gen, module, function_count);
    free(gen.outcomes);
    return ok;
}
