/* Asks the sample loader for its verdict on each function. */
#include "report/survey/steps.h"

#include "passes/sample/stale.h"
#include "passes/sample/verdict.h"
#include "report/survey/drift.h"

static Fate fate_of(SampleUse use)
{
    switch (use) {
    case SAMPLE_USE_APPLIED:
        return FATE_APPLIED;
    case SAMPLE_USE_SALVAGED:
        return FATE_SALVAGED;
    case SAMPLE_USE_OTHER_CHECKSUM:
        return FATE_CHANGED;
    default:
        return FATE_UNUSABLE;
    }
}

static void match_function(const ProfileRecords *profile, SampleBinding *binding, SurveyFunction *out)
{
    const IrFunction *ir = survey_ir_function(out);
    const SampleName *own = sample_binding_names(binding, ir)->own;
    out->name = own->text.size ? arena_bytes(&out->module->arena, own->text) : out->symbol;
    sample_binding_checksum(binding, own, &out->hash);
    SampleVerdict verdict = sample_verdict(binding, ir);
    out->record = profile_records_find(profile, sample_name_guid(verdict.name ? verdict.name : own), 0);
    if (!out->record)
        return;
    /* Without a verdict, it was sampled only where it had been inlined into another module. */
    out->fate = verdict.name ? fate_of(verdict.use) : FATE_APPLIED;
    out->detail = sample_use_cause(verdict.use);
    if (out->fate == FATE_APPLIED && verdict.name && verdict.name != own) {
        out->fate = FATE_SALVAGED;
        out->detail = "another name, which the loader finds by its callers";
    }
}

static bool check_lines(SampleLookup *lookup, SurveyFunction *out, Error *err)
{
    if (out->fate != FATE_APPLIED || lookup->binding->profile.traits.probe_based)
        return true;
    IrFunction *ir = survey_ir_function(out);
    if (!ir_body_load(ir, err))
        return false;
    if (lines_have_drifted(lookup, ir, out->record->samples)) {
        out->fate = lookup->binding->options.stale.salvage_stale.on ? FATE_SALVAGED : FATE_CHANGED;
        out->detail = "other lines than when it was sampled";
    }
    return true;
}

bool match_samples(const ProfileRecords *profile, SurveyModule *module, Error *err)
{
    SampleBinding *binding = sample_binding_open(module->ir, &profile->sample_options, err);
    if (!binding)
        return false;
    bool ok = stale_match(binding, NULL, err);
    SampleLookup lookup = {binding};
    for (size_t i = 0; ok && i < module->function_count; i++) {
        SurveyFunction *function = &module->functions[i];
        match_function(profile, binding, function);
        ok = check_lines(&lookup, function, err);
        if (fate_is_used(function->fate))
            function->counts =
                (FunctionCounts){samples_entry_estimate(function->record->samples, false), function->record->largest};
        ir_body_clear(survey_ir_function(function), BODY_UNLOADED);
    }
    lookup_free(&lookup);
    sample_binding_close(binding);
    return ok;
}
