#include "passes/instr/verdict.h"

#include "ir/call.h"

static bool has_fewer_instructions(const IrFunction *function, uint32_t least)
{
    uint32_t count = 0;
    for (const IrBlock *block = function->first; block && count < least; block = block->next)
        IR_EACH_INST (inst, block)
            count += !ir_is_debug_or_probe(inst);
    return count < least;
}

bool instr_is_exempt(const IrFunction *function, const InstrOptions *options)
{
    const AttrSet *attrs = function->attrs.function;
    return attr_has(attrs, ATTR_NOPROFILE) || attr_has(attrs, ATTR_SKIPPROFILE) ||
           (attr_has(attrs, ATTR_NAKED) && function->global.module->release.naked_not_instrumented) ||
           has_fewer_instructions(function, options->least_instructions);
}

bool instr_use_passes_over(const IrFunction *function, const InstrOptions *options)
{
    return function->global.module->release.use_skips_exempt_functions && instr_is_exempt(function, options);
}

static bool all_counters_are(const InstrRecord *record, uint64_t value)
{
    for (uint32_t i = 0; i < record->counter_count; i++)
        if (record->counters[i] != value)
            return false;
    return true;
}

/* Supposing that the record has the right number of counters. */
static VerdictKind kind_of_record(const InstrFunction *function, const InstrRecord *record)
{
    if (function->coverage)
        return VERDICT_COVERAGE;
    if (record_has_pseudo_count(record) && function->function->global.module->release.pseudo_counts_set_attributes)
        return VERDICT_PSEUDO_COUNT;
    if (all_counters_are(record, 0))
        return VERDICT_NEVER_RAN;
    return all_counters_are(record, PSEUDO_COUNT_HOT) ? VERDICT_PSEUDO_ENTRY : VERDICT_COUNTED;
}

InstrVerdict instr_verdict_on(InstrFunction *function, const InstrRecord *record, uint32_t which)
{
    InstrVerdict verdict = {kind_of_record(function, record), function, record};
    if (verdict.kind == VERDICT_PSEUDO_COUNT)
        return verdict;
    if (verdict.kind == VERDICT_COUNTED)
        verdict.plan = instr_plan(function, which);
    else if (verdict.kind != VERDICT_COVERAGE)
        verdict.plan = instr_plan_for_splits(function);
    if (record->counter_count != verdict_counter_count(&verdict))
        verdict.kind = VERDICT_OTHER_SIZE;
    if (verdict.kind == VERDICT_COUNTED)
        verdict.counts = instr_counts_solve(verdict.plan, record->counters);
    return verdict;
}

InstrVerdict instr_verdict(InstrFunction *function, const AppliedProfile *profile, uint32_t which, Error *err)
{
    if (!function)
        return (InstrVerdict){VERDICT_PASSED_OVER};
    RecordMatch match = applied_profile_match(profile, function, err);
    InstrVerdict verdict = {VERDICT_DAMAGED, function};
    if (match.result == LOOKUP_FOUND)
        verdict = instr_verdict_on(function, match.lookup.record, which);
    else if (match.result != LOOKUP_DAMAGED)
        verdict.kind = match.result == LOOKUP_MISSING ? VERDICT_MISSING : VERDICT_OTHER_HASH;
    verdict.match = match;
    return verdict;
}

PlacementVotes verdict_votes(const InstrVerdict *verdict)
{
    return verdict->counts ? placement_vote(verdict->counts, verdict->record->counters) : (PlacementVotes){0};
}

uint32_t verdict_counter_count(const InstrVerdict *verdict)
{
    InstrFunction *function = verdict->function;
    if (!function)
        return 0;
    if (function->coverage)
        return (uint32_t)function->coverage->counted.count;
    return plan_total_counters(verdict->plan ? verdict->plan : instr_plan_for_splits(function));
}
