#include "passes/sample/options.h"

SampleOptions sample_default_options(void)
{
    return (SampleOptions){
        .accurate_for_listed = true,
        .top_down = true,
        .profiled_call_graph = true,
        .sort_components = true,
        .flow = {.raise = 10,
                 .lower = 20,
                 .raise_entry = 40,
                 .lower_entry = 10,
                 .raise_zero = 11,
                 .even_distribution = true,
                 .rebalance_unknown = true,
                 .join_islands = true},
        .sweep_limit = 100,
        .inlining = {.merge_inlinee = true,
                     .hot_threshold = 3000,
                     .cold_threshold = 45,
                     .growth_limit = 12,
                     .least_size_limit = 100,
                     .most_size_limit = 10000,
                     .max_promotions = 3,
                     .relative_hotness = 25,
                     .relative_hotness_skip = 1,
                     .replay = {.format = SITE_LINE_COLUMN_DISCRIMINATOR},
                     .cost = inline_cost_default_options()},
        .stale = {.max_call_sites = UINT32_MAX,
                  .similarity_percent = 80,
                  .min_blocks = 5,
                  .min_calls = 3,
                  .load_candidates = true,
                  .error_hot_cutoff = 800000,
                  .error_min_functions = 50,
                  .error_percent = 80},
        .summary = summary_default_options(),
    };
}

static void default_to(SampleSwitch *setting, bool on)
{
    if (!setting->given)
        setting->on = on;
}

void sample_options_adapt(SampleOptions *options, const SampleTraits *traits)
{
    SampleInlineOptions *inlining = &options->inlining;
    bool precise = traits->context_sensitive || traits->preinlined || traits->probe_based;
    default_to(&options->use_inference, precise);
    default_to(&inlining->prioritized, precise);
    default_to(&inlining->by_size, precise);
    default_to(&inlining->recursive, precise);
    default_to(&inlining->use_preinliner, traits->preinlined);
    default_to(&options->stale.salvage_stale, traits->probe_based);
    default_to(&options->stale.salvage_unused, traits->probe_based);
    /* Nested contexts were inlined once before, or chosen under a size limit. */
    if (precise && !traits->context_sensitive) {
        if (!inlining->has_least_size_limit)
            inlining->least_size_limit = UINT32_MAX;
        if (!inlining->has_most_size_limit)
            inlining->most_size_limit = UINT32_MAX;
    }
    /* Merging is right only while callers come before callees. */
    inlining->merge_inlinee &= options->top_down;
}
