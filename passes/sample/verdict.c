#include "passes/sample/verdict.h"

static const SampleName *name_in_profile(const SampleBinding *binding, const SampleName *own)
{
    if (sample_binding_survey(binding, own).copies)
        return own;
    const SampleName *former = pointer_map_get(&binding->former_names, own);
    return former ? former : sample_binding_remapped(binding, own);
}

static SampleUse judge(const SampleBinding *binding, const IrFunction *function, const SampleName *name)
{
    const SampleOptions *options = &binding->options;
    if (!sample_is_requested(function))
        return SAMPLE_USE_NOT_REQUESTED;
    if (options->top_down && options->profiled_call_graph && sample_binding_function(binding, name) != function)
        return SAMPLE_USE_AMBIGUOUS;
    if (!binding->profile.traits.probe_based)
        return sample_function_line(function) ? SAMPLE_USE_APPLIED : SAMPLE_USE_NO_DEBUG_INFO;
    if (!binding->is_probed)
        return SAMPLE_USE_NO_PROBES;
    NameSurvey survey = sample_binding_survey(binding, name);
    if (sample_binding_is_current(binding, function, survey.any))
        return SAMPLE_USE_APPLIED;
    return options->stale.salvage_stale.on ? SAMPLE_USE_SALVAGED : SAMPLE_USE_OTHER_CHECKSUM;
}

SampleVerdict sample_verdict(const SampleBinding *binding, const IrFunction *function)
{
    const SampleName *name = name_in_profile(binding, sample_binding_names(binding, function)->own);
    NameSurvey survey = sample_binding_survey(binding, name);
    if (!survey.copies || (!survey.samples && !survey.any->total))
        return (SampleVerdict){SAMPLE_USE_NO_SAMPLES};
    return (SampleVerdict){judge(binding, function, name), name, survey.samples};
}

const char *sample_use_cause(SampleUse use)
{
    static const char *const causes[SAMPLE_USE_COUNT] = {
        [SAMPLE_USE_NOT_REQUESTED] = "no \"use-sample-profile\" attribute",
        [SAMPLE_USE_AMBIGUOUS] = "the same name in the profile as another function",
        [SAMPLE_USE_NO_DEBUG_INFO] = "no debug info",
        [SAMPLE_USE_NO_PROBES] = "no pseudo probes, which this profile needs",
        [SAMPLE_USE_OTHER_CHECKSUM] = "another checksum",
        [SAMPLE_USE_SALVAGED] = "another checksum, so that samples are placed by guesswork",
    };
    return causes[use];
}

void sample_warn_passed_over(const SampleBinding *binding, const Diagnostics *diagnostics)
{
    struct {
        size_t count;
        const IrFunction *hottest;
        uint64_t samples;
    } groups[SAMPLE_USE_COUNT] = {0};
    size_t total = 0;
    ARRAY_EACH (function, &binding->module->functions) {
        if (!ir_has_body(*function) || (*function)->global.removed)
            continue;
        SampleVerdict verdict = sample_verdict(binding, *function);
        if (!sample_use_cause(verdict.use))
            continue;
        total++;
        if (!groups[verdict.use].count++ || verdict.samples > groups[verdict.use].samples) {
            groups[verdict.use].hottest = *function;
            groups[verdict.use].samples = verdict.samples;
        }
    }
    if (!total)
        return;
    Buffer text = {0};
    buffer_printf(&text, "%s: the samples of %zu function%s cannot be used as they are", binding->options.path, total,
                  total == 1 ? "" : "s");
    const char *separator = ":";
    for (SampleUse use = 0; use < SAMPLE_USE_COUNT; use++) {
        if (!groups[use].count)
            continue;
        bool one = groups[use].count == 1;
        buffer_printf(&text, "%s %zu %s %s (%s%.*s)", separator, groups[use].count, one ? "has" : "have",
                      sample_use_cause(use), one ? "" : "the hottest is ", BYTES_ARG(groups[use].hottest->global.name));
        separator = ";";
    }
    diagnostics_emit(diagnostics, SEVERITY_WARNING, buffer_view(&text));
    buffer_free(&text);
}
