#include "summary/thresholds.h"

SummaryOptions summary_default_options(void)
{
    return (SummaryOptions){
        .hot_cutoff = 990000,
        .cold_cutoff = 999999,
        .large_working_set = 12500,
        .scale_partial_working_set = true,
        .partial_working_set_factor = 0.008,
    };
}

static const SummaryEntry *find_entry(const Summary *summary, uint32_t cutoff, const Release *release, Error *err)
{
    static const SummaryEntry nothing = {0, UINT64_MAX, 0};
    const SummaryEntry *entry =
        cutoff == 0 && release->zero_cutoff_selects_nothing ? &nothing : summary_entry_at(summary, cutoff);
    if (!entry)
        error_set(err, "cutoff %u exceeds the largest cutoff in the profile summary, %u", cutoff,
                  summary->entry_count ? summary->entries[summary->entry_count - 1].cutoff : 0);
    return entry;
}

bool threshold_at_cutoff(const Summary *summary, uint32_t cutoff, const Release *release, uint64_t *out, Error *err)
{
    const SummaryEntry *entry = find_entry(summary, cutoff, release, err);
    *out = entry ? entry->min_count : 0;
    return entry != NULL;
}

/* A partial profile covers more than the program being compiled, so its hot counts are scaled down. */
static double working_set_size(const Summary *summary, const SummaryEntry *hot, const SummaryOptions *options,
                               bool partial)
{
    double size = (double)hot->num_counts;
    if (partial && options->scale_partial_working_set)
        return size * summary->partial_ratio * options->partial_working_set_factor;
    return size;
}

bool thresholds_compute(const Summary *summary, const SummaryOptions *options, const Release *release, Thresholds *out,
                        Error *err)
{
    *out = (Thresholds){0};
    const SummaryEntry *hot = find_entry(summary, options->hot_cutoff, release, err);
    const SummaryEntry *cold = hot ? find_entry(summary, options->cold_cutoff, release, err) : NULL;
    if (!cold)
        return false;
    out->known = true;
    out->hot = options->has_hot_count ? options->hot_count : hot->min_count;
    out->cold = options->has_cold_count ? options->cold_count : cold->min_count;
    if (out->hot == out->cold && release->equal_thresholds_separated) {
        if (out->cold > 0)
            out->cold--;
        else
            out->hot++;
    }
    out->partial_sample_profile = summary->kind == SUMMARY_SAMPLE && (options->partial_profile || summary->is_partial);
    double size = working_set_size(summary, hot, options, out->partial_sample_profile);
    /* The size is truncated before it is compared. */
    out->large_working_set = size >= options->large_working_set + 1.0;
    return true;
}
