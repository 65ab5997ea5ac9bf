#include "pgo/sample/summarize.h"

#include "pgo/sample/layout.h"

static void add_counts(SummaryBuilder *builder, const FunctionSamples *samples)
{
    ARRAY_EACH (record, &samples->body)
        summary_add_count(builder, record->count);
    ARRAY_EACH (inlinee, &samples->inlinees)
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
    ARRAY_EACH (function, &profile->functions) {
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

bool sample_thresholds(const SampleProfile *profile, const SummaryOptions *options, Arena *arena, Thresholds *out,
                       Error *err)
{
    Summary summary = sample_summary(profile, options, arena);
    Release release = release_traits(NEWEST_RELEASE);
    return thresholds_compute(&summary, options, &release, out, err);
}
