#include "report/why/why.h"

#include "analysis/block_freq.h"
#include "analysis/weights.h"
#include "ir/call.h"
#include "ir/read.h"
#include "passes/value_profile.h"
#include "report/why/linking.h"
#include "support/parallel.h"
#include "support/tasks.h"

static bool list_attributes(Explanation *out, const IrFunction *annotated, Error *err)
{
    static const struct {
        AttrKind kind;
        const char *name;
    } kinds[] = {{ATTR_HOT, "hot"},
                 {ATTR_COLD, "cold"},
                 {ATTR_INLINEHINT, "inlinehint"},
                 {ATTR_ALWAYSINLINE, "alwaysinline"},
                 {ATTR_NOINLINE, "noinline"},
                 {ATTR_OPTSIZE, "optsize"},
                 {ATTR_MINSIZE, "minsize"},
                 {ATTR_OPTNONE, "optnone"}};
    IrModule *plain = ir_read_file(out->function->module->path, (IrReadOptions){out->survey->options.release, 1}, err);
    if (!plain)
        return false;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        bool is_new = !ir_function_has_attr(plain->functions.items[out->function->index], kinds[i].kind);
        if (ir_function_has_attr(annotated, kinds[i].kind))
            ARRAY_PUSH(&out->arena, &out->attributes, (HeatAttribute){kinds[i].name, is_new});
    }
    ir_module_destroy(plain);
    return true;
}

/* The counters of a profile do not fit a function that has been optimised with it. */
static bool take_carried_counts(Explanation *out, IrFunction *function, Error *err)
{
    if (!ir_body_load(function, err))
        return false;
    Arena scratch = {0};
    FlowAnalysis flow = flow_analyse(function, &scratch);
    const uint64_t *freqs = flow.freqs->of_block;
    out->counts = (FunctionCounts){out->entry_count, 0};
    for (BlockId block = 0; block < flow.cfg->block_count; block++)
        out->counts.largest = MAX(out->counts.largest, block_count_from_freq(out->entry_count, freqs[0], freqs[block]));
    out->heat = out->has_entry_count ? function_heat_of(&out->survey->profile, out->counts) : FUNCTION_UNPROFILED;
    arena_free(&scratch);
    return true;
}

static bool count_untargeted_calls(Explanation *out, IrFunction *function, Error *err)
{
    if (!ir_body_load(function, err))
        return false;
    Arena scratch = {0};
    out->untargeted_calls = 0;
    IR_EACH_BLOCK (block, function)
        IR_EACH_INST (inst, block)
            out->untargeted_calls += ir_is_call(inst) && ir_call_is_indirect(inst) &&
                                     !value_profile_get(inst, VALUE_CALL_TARGET, 1, true, &scratch).count;
    arena_free(&scratch);
    return true;
}

static bool inspect(void *context, const SurveyModule *module, IrModule *annotated, Error *err)
{
    Explanation *out = context;
    if (module != out->function->module)
        return true;
    IrFunction *function = annotated->functions.items[out->function->index];
    out->has_entry_count = entry_count_get(function, &out->entry_count);
    return list_attributes(out, function, err) && count_untargeted_calls(out, function, err) &&
           (!module->carries_profile || take_carried_counts(out, function, err));
}

static void settle_heat(Explanation *out)
{
    int64_t entry = (int64_t)MIN(out->counts.entry, INT64_MAX - 1);
    const ProfileRecords *profile = &out->survey->profile;
    const InstrRecord *record = out->function->record ? out->function->record->instr : NULL;
    out->lacks_counts = record && out->heat != FUNCTION_UNPROFILED && !out->function->module->carries_profile &&
                        (record_has_pseudo_count(record) || profile->plan_options.block_coverage || !profile->total);
    out->never_ran = out->heat == FUNCTION_COLD && !out->counts.largest && !out->function->training.inlined_into;
    if (out->lacks_counts)
        return;
    if (out->heat == FUNCTION_COLD && out->counts.largest)
        remedy_set(&out->heat_remedy, (FlagValue){"profile-summary-cold-count", (int64_t)out->counts.largest - 1});
    else if (out->heat > FUNCTION_COLD && entry)
        remedy_set(&out->heat_remedy, (FlagValue){"profile-summary-hot-count", entry + (out->heat == FUNCTION_HOT)});
}

static bool targets_include(const InstrRecord *record, uint64_t name_hash)
{
    const ValueSite *sites = record_sites(record, VALUE_CALL_TARGET);
    for (uint32_t site = 0; site < record->site_count[VALUE_CALL_TARGET]; site++)
        for (uint32_t i = 0; i < sites[site].count; i++)
            if (sites[site].values[i].value == name_hash)
                return true;
    return false;
}

static bool may_call(const Program *program, const SurveyModule *module, const SurveyFunction *callee)
{
    if (!program_place(program, module)->target)
        return false;
    const SurveyFunction *meant = program_resolve(program, module, callee->symbol);
    if (module == callee->module || program->survey->profile.is_sampled ||
        (function_is_same(meant, callee) &&
         (meant->module == module || survey_module_declares(module, callee->symbol))))
        return true;
    ARRAY_EACH (alias, &callee->module->aliases)
        if (bytes_equal(alias->target, callee->symbol) && survey_module_declares(module, alias->symbol))
            return true;
    uint64_t name_hash = hash_md5(callee->name);
    for (size_t i = 0; i < module->function_count; i++)
        if (module->functions[i].record && targets_include(module->functions[i].record->instr, name_hash))
            return true;
    return false;
}

/* A function that it imports and inlines may bring such a call along. */
static bool imports_call_of(const Program *program, const SurveyModule *module, const SurveyFunction *callee)
{
    const ModulePlace *place = program_place(program, module);
    if (!place->group || !place->group->link.index || place->group != program_place(program, callee->module)->group)
        return false;
    const ProgramLink *link = &place->group->link;
    CalleeFate fate = thin_link_explain(link->index, place->position, program_link_guid(link, callee)).fate;
    return fate == CALLEE_IMPORTED || fate == CALLEE_REFUSED;
}

typedef struct {
    Pipeline pipeline;
    bool *wanted; /* these three by module */
    Calls *calls;
    Tally *tallies;
    Arena *arenas;
} Runs;

static bool run_module(void *context, size_t number, uint32_t worker, Arena *scratch, Error *err)
{
    (void)scratch;
    const Runs *runs = context;
    Pipeline pipeline = runs->pipeline;
    pipeline.tally = &runs->tallies[number];
    const SurveyModule *module = &pipeline.program->survey->modules[number];
    return !(runs->wanted[number] || imports_call_of(pipeline.program, module, pipeline.subject)) ||
           pipeline_run(&pipeline, module, &runs->calls[number], &runs->arenas[worker], err);
}

static bool gather_calls(Runs *runs, Explanation *out, Calls *all, Error *err)
{
    size_t count = out->survey->module_count;
    if (!tasks_run(count, out->arena_count, run_module, runs, err))
        return false;
    for (size_t i = 0; i < count; i++)
        ARRAY_EACH (call, &runs->calls[i])
            ARRAY_PUSH(&out->arena, all, *call);
    calls_sort(all);
    ARRAY_EACH (call, all)
        ARRAY_PUSH(&out->arena, (*call)->caller == out->function ? &out->calls : &out->callers, *call);
    return true;
}

static bool is_dropped(const ProgramLink *link, const SurveyFunction *function)
{
    const Entity *entity = index_find(link->index, program_link_guid(link, function));
    return entity && entity->copies && !index_is_live(link->index, entity->copies);
}

/* A copy that was asked for by its file stays, if the program has it. */
static bool settle_subject(const Program *program, Explanation *out, Error *err)
{
    const Target *target = program->targets.items;
    if (!out->function->is_copy || program_place(program, out->function->module)->target != target)
        out->function = program_kept_copy(program, out->function);
    const SurveyFunction *function = out->function;
    const ModulePlace *place = program_place(program, function->module);
    if (place->target != target)
        return error_set(err, "the program '%s' does not hold '%.*s'", target->name, BYTES_ARG(function->symbol));
    out->program = arena_bytes(&out->arena, bytes_of(target->name)).data;
    out->basis = program_basis(program, function->module);
    out->heat = function->heat;
    out->counts = function->counts;
    if (place->group && place->group->link.index) {
        out->lto = place->group->lto;
        out->is_dead = is_dropped(&place->group->link, function);
    }
    return true;
}

static bool explain(Program *program, const WhyOptions *options, const Diagnostics *diagnostics, Explanation *out,
                    Error *err)
{
    const Survey *survey = out->survey;
    size_t count = survey->module_count;
    uint32_t threads = parallel_workers(survey->options.threads, SIZE_MAX);
    out->arena_count = parallel_workers(threads, count);
    out->arenas = ARENA_ZEROED(&out->arena, Arena, out->arena_count);
    Runs runs = {{program, NULL, threads / out->arena_count, inspect, out},
                 ARENA_ARRAY(&out->arena, bool, count),
                 ARENA_ZEROED(&out->arena, Calls, count),
                 ARENA_ZEROED(&out->arena, Tally, count),
                 out->arenas};
    for (size_t i = 0; i < count; i++)
        runs.wanted[i] = may_call(program, &survey->modules[i], out->function);
    if (!program_link(program, runs.wanted, diagnostics, err) || !settle_subject(program, out, err))
        return false;
    runs.pipeline.subject = out->function;
    TrialBudget budget = trials_affordable(survey, out->function->module);
    if (options->has_trials)
        budget = (TrialBudget){options->trials, UINT64_MAX, budget.pricing_bytes / 8 * options->trials};
    Calls all = {0};
    bool ok =
        gather_calls(&runs, out, &all, err) && trials_run(&runs.pipeline, &all, runs.tallies, budget, &out->arena, err);
    for (size_t i = 0; i < count; i++)
        arena_free(&runs.tallies[i].arena);
    settle_heat(out);
    return ok;
}

bool why_explain(const Survey *survey, const SurveyFunction *function, const WhyOptions *options,
                 const Diagnostics *diagnostics, Explanation *out, Error *err)
{
    *out = (Explanation){survey, function};
    Program program;
    bool ok = program_open(&program, survey, &options->pipeline, function, err) &&
              explain(&program, options, diagnostics, out, err);
    program_close(&program);
    return ok;
}

void why_free(Explanation *explanation)
{
    for (uint32_t i = 0; i < explanation->arena_count; i++)
        arena_free(&explanation->arenas[i]);
    arena_free(&explanation->arena);
}
