#include "report/why/why.h"

#include "analysis/block_freq.h"
#include "analysis/weights.h"
#include "support/parallel.h"
#include "support/tasks.h"

static void list_attributes(Explanation *out, const IrFunction *annotated)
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
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        bool is_new = !ir_function_has_attr(survey_ir_function(out->function), kinds[i].kind);
        if (ir_function_has_attr(annotated, kinds[i].kind))
            ARRAY_PUSH(&out->arena, &out->attributes, (HeatAttribute){kinds[i].name, is_new});
    }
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

static bool inspect(void *context, const SurveyModule *module, IrModule *annotated, Error *err)
{
    Explanation *out = context;
    if (module != out->function->module)
        return true;
    IrFunction *function = annotated->functions.items[out->function->index];
    out->has_entry_count = entry_count_get(function, &out->entry_count);
    list_attributes(out, function);
    return !out->carries_profile || take_carried_counts(out, function, err);
}

static void settle_heat(Explanation *out)
{
    int64_t entry = (int64_t)MIN(out->counts.entry, INT64_MAX - 1);
    const ProfileRecords *profile = &out->survey->profile;
    const InstrRecord *record = out->function->record ? out->function->record->instr : NULL;
    out->lacks_counts = record && out->heat != FUNCTION_UNPROFILED && !out->carries_profile &&
                        (record_has_pseudo_count(record) || profile->plan_options.block_coverage || !profile->total);
    out->never_ran = out->heat == FUNCTION_COLD && !out->counts.largest;
    if (out->lacks_counts)
        return;
    if (out->heat == FUNCTION_COLD && !out->never_ran)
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
    if (module == callee->module || program->survey->profile.is_sampled ||
        (ir_module_find_function(module->ir, callee->symbol) &&
         function_is_same(program_resolve(program, module, callee->symbol), callee)))
        return true;
    uint64_t name_hash = hash_md5(callee->name);
    for (size_t i = 0; i < module->function_count; i++)
        if (module->functions[i].record && targets_include(module->functions[i].record->instr, name_hash))
            return true;
    return false;
}

typedef struct {
    const Pipeline *pipeline;
    Calls *calls; /* by module */
    Arena *arenas;
} Runs;

static bool run_module(void *context, size_t number, uint32_t worker, Arena *scratch, Error *err)
{
    (void)scratch;
    const Runs *runs = context;
    const Pipeline *pipeline = runs->pipeline;
    const SurveyModule *module = &pipeline->program->survey->modules[number];
    return !may_call(pipeline->program, module, pipeline->subject) ||
           pipeline_run(pipeline, module, &runs->calls[number], &runs->arenas[worker], err);
}

static bool gather_calls(const Pipeline *pipeline, Explanation *out, Calls *all, Error *err)
{
    size_t count = out->survey->module_count;
    Runs runs = {pipeline, ARENA_ZEROED(&out->arena, Calls, count), out->arenas};
    if (!tasks_run(count, out->arena_count, run_module, &runs, err))
        return false;
    for (size_t i = 0; i < count; i++)
        ARRAY_EACH (call, &runs.calls[i])
            ARRAY_PUSH(&out->arena, all, *call);
    calls_sort(all);
    ARRAY_EACH (call, all)
        ARRAY_PUSH(&out->arena, (*call)->caller == out->function ? &out->calls : &out->callers, *call);
    return true;
}

static bool is_dropped(const ProgramLink *link, const SurveyFunction *function)
{
    const Entity *entity = link->index ? index_find(link->index, program_link_guid(link, function)) : NULL;
    return entity && entity->copies && !index_is_live(link->index, entity->copies);
}

bool why_explain(const Survey *survey, const SurveyFunction *function, const WhyOptions *options,
                 const Diagnostics *diagnostics, Explanation *out, Error *err)
{
    *out = (Explanation){survey, function, .carries_profile = module_carries_profile(function->module->ir),
                         .heat = function->heat, .counts = function->counts};
    uint32_t threads = parallel_workers(survey->options.threads, SIZE_MAX);
    out->arena_count = parallel_workers(threads, survey->module_count);
    out->arenas = ARENA_ZEROED(&out->arena, Arena, out->arena_count);
    Program program;
    ProgramLink link;
    program_open(&program, survey);
    program_try_link(&program, &options->pipeline, &link, diagnostics);
    out->is_linked = link.index != NULL;
    out->is_dead = is_dropped(&link, function);
    Pipeline pipeline = {&program, &link, &options->pipeline, function, threads / out->arena_count, inspect, out};
    TrialBudget trials = options->has_trials ? (TrialBudget){options->trials, UINT64_MAX} : trials_affordable(survey);
    Calls all = {0};
    bool ok = gather_calls(&pipeline, out, &all, err) &&
              trials_run(&pipeline, options->read_flags, &all, trials, &out->arena, err);
    settle_heat(out);
    program_link_free(&link);
    program_close(&program);
    return ok;
}

void why_free(Explanation *explanation)
{
    for (uint32_t i = 0; i < explanation->arena_count; i++)
        arena_free(&explanation->arenas[i]);
    arena_free(&explanation->arena);
}
