/* Asks pgo-instr-use's own matching and solving about each function. */
#include "report/survey/steps.h"

#include "passes/instr/sweep.h"
#include "support/memory.h"
#include "support/parallel.h"

typedef struct {
    Arena arena;
    PlacementVotes votes;
    char padding[64]; /* keeps the workers off one cache line */
} Worker;

typedef struct {
    const ProfileRecords *profile;
    SurveyModule *module;
    SurveyFunction **by_index;
    Worker *workers;
    FirstError failure;
} Matching;

static bool has_real_counts(const InstrFunction *function, const InstrRecord *record)
{
    return !function->coverage && !record_has_pseudo_count(record);
}

static FunctionCounts solve(const InstrPlan *plan, const InstrRecord *record, const InstrCounts **solved)
{
    *solved = instr_counts_solve(plan, record->counters);
    return (FunctionCounts){(*solved)->entry, (*solved)->largest};
}

static void take_counts(SurveyFunction *out, InstrFunction *function, const InstrPlan *plan, PlacementVotes *sum)
{
    const InstrRecord *record = out->record->instr;
    const InstrCounts *counts;
    out->counts = out->counts_if_moved = solve(plan, record, &counts);
    PlacementVotes votes = placement_vote(counts, record->counters);
    placement_votes_add(sum, &votes);
    out->placement_matters = votes.differing;
    const InstrPlan *other = votes.differing ? instr_plan(function, 1) : NULL;
    if (other && other->counter_count == plan->counter_count)
        out->counts_if_moved = solve(other, record, &counts);
}

static void match_record(SurveyFunction *out, InstrFunction *function, Worker *worker)
{
    const InstrRecord *record = out->record ? out->record->instr : NULL;
    bool ran = record && has_real_counts(function, record) && record_has_counts(record);
    const InstrPlan *plan = function->coverage ? NULL : ran ? instr_plan(function, 0) : instr_plan_for_splits(function);
    out->counter_count = plan ? plan_total_counters(plan) : (uint32_t)function->coverage->counted.count;
    if (!record)
        return;
    out->fate = record->counter_count == out->counter_count ? FATE_APPLIED : FATE_CHANGED;
    if (out->fate == FATE_APPLIED && ran)
        take_counts(out, function, plan, &worker->votes);
    else if (out->fate == FATE_APPLIED)
        out->counts = out->counts_if_moved = (FunctionCounts){out->record->largest, out->record->largest};
}

/* Of the records that have the function's name, the one whose loss matters most. */
static ProfileRecord *heaviest_namesake(const ProfileRecords *profile, const Lookup *lookup)
{
    ProfileRecord *heaviest = NULL;
    ARRAY_EACH (instr, &lookup->same_name) {
        ProfileRecord *record = profile_records_find(profile, instr->name_hash, instr->hash);
        if (record && (!heaviest || record < heaviest))
            heaviest = record;
    }
    return heaviest;
}

static bool match_function(const Matching *m, SurveyFunction *out, IrFunction *ir, Worker *worker, Error *err)
{
    const ProfileRecords *profile = m->profile;
    InstrFunction *function =
        instr_function_open(ir, &profile->plan_options, &m->module->placements, NULL, &worker->arena);
    if (!function) {
        out->fate = FATE_EXEMPT;
        return true;
    }
    out->hash = function->hash;
    RecordMatch match = applied_profile_match(&profile->applied, function, err);
    if (match.result == LOOKUP_DAMAGED)
        return false;
    if (match.result == LOOKUP_FOUND)
        out->record = profile_records_find(profile, match.lookup.record->name_hash, match.lookup.record->hash);
    match_record(out, function, worker);
    if (match.result == LOOKUP_HASH_MISMATCH && (out->record = heaviest_namesake(profile, &match.lookup)))
        out->fate = FATE_CHANGED;
    if (!out->record && turn_is_exempt(&(Turn){ir, .options = &profile->instr_options}))
        out->fate = FATE_EXEMPT;
    return true;
}

static void visit(void *context, IrFunction *ir, size_t index, uint32_t worker)
{
    Matching *m = context;
    Error err;
    if (!match_function(m, m->by_index[index], ir, &m->workers[worker], &err))
        first_error_record(&m->failure, index, &err);
    arena_reset(&m->workers[worker].arena);
    ir_body_clear(ir, BODY_UNLOADED);
}

bool match_counters(const ProfileRecords *profile, SurveyModule *module, Error *err)
{
    module->placements = placements_to_try(module->ir, profile->indexed_version);
    if (profile->plan_options.block_coverage)
        module->placements.count = 1;
    uint32_t worker_count = ir_module_workers(module->ir);
    Matching m = {profile, module, checked_calloc(module->ir->functions.count + 1, sizeof(SurveyFunction *)),
                  checked_calloc(worker_count, sizeof(Worker)), first_error_into(err)};
    for (size_t i = 0; i < module->function_count; i++) {
        SurveyFunction *function = &module->functions[i];
        Bytes name =
            instr_profile_name(&survey_ir_function(function)->global, &profile->plan_options.names, &module->arena);
        function->name = bytes_equal(name, function->symbol) ? function->symbol : arena_bytes(&module->arena, name);
        m.by_index[function->index] = function;
    }
    bool ok = ir_module_each_body(module->ir, visit, &m, err) && !first_error_happened(&m.failure);
    for (uint32_t worker = 0; worker < worker_count; worker++) {
        placement_votes_add(&module->votes, &m.workers[worker].votes);
        arena_free(&m.workers[worker].arena);
    }
    free(m.workers);
    free((void *)m.by_index);
    return ok;
}

bool survey_counts(const Survey *survey, const SurveyFunction *function, Arena *arena, const InstrCounts **out,
                   Error *err)
{
    *out = NULL;
    IrFunction *ir = survey_ir_function(function);
    if (!ir_body_load(ir, err))
        return false;
    if (function->fate != FATE_APPLIED || !function->record->instr)
        return true;
    const SurveyModule *module = function->module;
    const InstrRecord *record = function->record->instr;
    InstrFunction *opened = instr_function_open(ir, &survey->profile.plan_options, &module->placements, NULL, arena);
    const InstrPlan *plan = opened && has_real_counts(opened, record) ? instr_plan(opened, module->placement) : NULL;
    if (plan && plan_total_counters(plan) == record->counter_count)
        *out = instr_counts_solve(plan, record->counters);
    return true;
}

void survey_unload(const SurveyFunction *function)
{
    ir_body_clear(survey_ir_function(function), BODY_UNLOADED);
}
