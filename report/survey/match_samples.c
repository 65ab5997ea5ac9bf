/* Asks the sample loader for its verdict on each function. */
#include "report/survey/steps.h"

#include "passes/sample/stale.h"
#include "passes/sample/verdict.h"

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
    if (fate_is_used(out->fate))
        out->counts = (FunctionCounts){samples_entry_estimate(out->record->samples, false), out->record->largest};
}

bool match_samples(const ProfileRecords *profile, SurveyModule *module, Error *err)
{
    SampleBinding *binding = sample_binding_open(module->ir, &profile->sample_options, err);
    if (!binding)
        return false;
    bool ok = stale_match(binding, NULL, err);
    for (size_t i = 0; ok && i < module->function_count; i++) {
        match_function(profile, binding, &module->functions[i]);
        survey_unload(&module->functions[i]);
    }
    sample_binding_close(binding);
    return ok;
}
