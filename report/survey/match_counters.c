/* Asks pgo-instr-use for its verdict on each function. */
#include "report/survey/steps.h"

#include "passes/instr/verdict.h"
#include "passes/sweep.h"
#include "support/memory.h"

typedef struct {
    const ProfileRecords *profile;
    SurveyModule *module;
    SurveyFunction **by_index;
    PlacementVotes *votes; /* by worker */
} Matching;

static InstrVerdict judge(const ProfileRecords *profile, const SurveyModule *module, IrFunction *ir, uint32_t placement,
                          Arena *arena, Error *err)
{
    InstrFunction *function = instr_use_passes_over(ir, &profile->instr_options)
                                  ? NULL
                                  : instr_function_open(ir, &profile->plan_options, &module->placements, NULL, arena);
    return instr_verdict(function, &profile->applied, placement, err);
}

static void take_counts(SurveyFunction *out, const InstrVerdict *verdict, PlacementVotes *sum)
{
    const InstrCounts *counts = verdict->counts;
    uint64_t largest = out->record->largest;
    out->counts = counts ? (FunctionCounts){counts->entry, counts->largest} : (FunctionCounts){largest, largest};
    PlacementVotes votes = verdict_votes(verdict);
    placement_votes_add(sum, &votes);
    out->placement_matters = votes.differing;
    const InstrCounts *moved = votes.differing ? instr_verdict_on(verdict->function, verdict->record, 1).counts : NULL;
    out->counts_if_moved = moved ? (FunctionCounts){moved->entry, moved->largest} : out->counts;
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

/* It may have been instrumented when the profile was collected. */
static bool note_passed_over(const ProfileRecords *profile, SurveyFunction *out, Arena *arena, Error *err)
{
    Lookup lookup = {0};
    Bytes legacy_name = instr_legacy_name(&survey_ir_function(out)->global, &profile->plan_options.names, arena);
    if (indexed_find(&profile->applied.indexed, out->name, legacy_name, 0, arena, &lookup, err) == LOOKUP_DAMAGED)
        return error_prefix(err, "%s", profile->path);
    out->record = heaviest_namesake(profile, &lookup);
    out->fate = FATE_EXEMPT;
    return true;
}

static bool match_function(void *state, const BodyVisit *visit, Error *err)
{
    const Matching *m = state;
    SurveyFunction *out = m->by_index[visit->index];
    IrFunction *ir = visit->function;
    const ProfileRecords *profile = m->profile;
    InstrVerdict verdict = judge(profile, m->module, ir, 0, visit->arena, err);
    if (verdict.kind == VERDICT_DAMAGED)
        return false;
    if (verdict.kind == VERDICT_PASSED_OVER)
        return note_passed_over(profile, out, visit->arena, err);
    training_evidence_gather(&out->training, &verdict);
    out->hash = verdict.function->hash;
    out->counter_count = verdict_counter_count(&verdict);
    if (verdict.record)
        out->record = profile_records_find(profile, verdict.record->name_hash, verdict.record->hash);
    else if (verdict.kind == VERDICT_OTHER_HASH)
        out->record = heaviest_namesake(profile, &verdict.match.lookup);
    if (out->record)
        out->fate = verdict_applies(&verdict) ? FATE_APPLIED : FATE_CHANGED;
    else if (instr_is_exempt(ir, &profile->instr_options))
        out->fate = FATE_EXEMPT;
    if (out->fate == FATE_APPLIED)
        take_counts(out, &verdict, &m->votes[visit->worker]);
    return true;
}

bool match_counters(const ProfileRecords *profile, SurveyModule *module, Error *err)
{
    module->placements = placements_to_try(module->ir, profile->indexed_version);
    if (profile->plan_options.block_coverage)
        module->placements.count = 1;
    module->upsets = module_upsets(module->ir);
    uint32_t worker_count = ir_module_workers(module->ir);
    Matching m = {profile, module, checked_calloc(module->ir->functions.count + 1, sizeof(SurveyFunction *)),
                  checked_calloc(worker_count, sizeof(PlacementVotes))};
    for (size_t i = 0; i < module->function_count; i++) {
        SurveyFunction *function = &module->functions[i];
        Bytes name =
            instr_profile_name(&survey_ir_function(function)->global, &profile->plan_options.names, &module->arena);
        function->name = bytes_equal(name, function->symbol) ? function->symbol : arena_bytes(&module->arena, name);
        m.by_index[function->index] = function;
    }
    bool ok = sweep_bodies(module->ir, &(BodySweep){match_function, &m, IR_DEPTH_FULL, THEN_DISCARD}, NULL, err);
    for (uint32_t worker = 0; worker < worker_count; worker++)
        placement_votes_add(&module->votes, &m.votes[worker]);
    free(m.votes);
    free((void *)m.by_index);
    return ok;
}

bool survey_counts(const Survey *survey, const SurveyFunction *function, IrFunction *ir, Arena *arena,
                   const InstrCounts **out, Error *err)
{
    *out = NULL;
    if (!ir_body_load(ir, err))
        return false;
    if (function->fate != FATE_APPLIED || !function->record->instr)
        return true;
    InstrVerdict verdict = judge(&survey->profile, function->module, ir, function->module->placement, arena, err);
    *out = verdict.counts;
    if (verdict.kind == VERDICT_NEVER_RAN)
        *out = instr_counts_solve(verdict.plan, verdict.record->counters);
    return verdict.kind != VERDICT_DAMAGED;
}
