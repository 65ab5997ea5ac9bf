#include "pgo/sample/summarize.h"

#include "pgo/sample/layout.h"

static void add_counts(SummaryBuilder *builder, const FunctionSamples *samples)
{
    for (__typeof__(&*(&samples->body)->items) record = (&samples->body)->items;
         record && record < (&samples->body)->items + (&samples->body)->count; record++)
        summary_add_count(builder, record->count);
    for (__typeof__(&*(&samples->inlinees)->items) inlinee = (&samples->inlinees)->items;
         inlinee && inlinee < (&samples->inlinees)->items + (&samples->inlinees)->count; inlinee++)
        if (!(inlinee->callee->attributes & SAMPLE_DUPLICATED_INTO_BASE))
            add_counts(builder, inlinee->callee);
}

Summary sample_summarize(const SampleProfile *profile, const SummaryOptions *options, Arena *arena)
{
    SampleProfile merged;
    sample_profile_init(&merged, profile->names);
    /* Contexts spread a function's samples thin, which would lower the thresholds. */
    if (options->has_contextless ? options->contextless : profile->traits.context_sensitive) {
        sample_merge_contexts_into(profile, &merged);
        profile = &merged;
    }
    SummaryBuilder builder = {0};
    for (__typeof__(&*(&profile->functions)->items) function = (&profile->functions)->items;
         function && function < (&profile->functions)->items + (&profile->functions)->count; function++) {
        summary_add_function(&builder, (*function)->head);
        add_counts(&builder, *function);
    }
    sample_profile_free(&merged);
    return summary_finish(&builder, SUMMARY_SAMPLE, default_cutoffs, DEFAULT_CUTOFF_COUNT, arena);
}

Summary sample_summary(const SampleProfile *profile, const SummaryOptions *options, Arena *arena)
{
    return profile->stored_summary ? *profile->stored_summary : sample_summarize(profile, options, arena);
}
