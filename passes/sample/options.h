/* The sample loader's settings. The comments give LLVM's flags where the names do not. */
#pragma once

#include "passes/inline/cost.h"
#include "passes/inline/replay.h"
#include "passes/misexpect.h"
#include "passes/sample/flow_graph.h"
#include "pgo/sample/profile.h"

/* A setting whose default depends on the kind of profile. */
typedef struct {
    bool on, given;
} SampleSwitch;

typedef struct {
    bool disabled;
    bool merge_inlinee; /* what was not inlined again adds to the callee's own samples */
    SampleSwitch prioritized, by_size, recursive, use_preinliner;
    int32_t hot_threshold, cold_threshold;
    uint32_t growth_limit, least_size_limit, most_size_limit;
    bool has_least_size_limit, has_most_size_limit;
    uint32_t max_promotions, relative_hotness, relative_hotness_skip;
    bool name_phase_in_remarks; /* -annotate-sample-profile-inline-phase */
    ReplayOptions replay;
    InlineCostOptions cost;
} SampleInlineOptions;

typedef struct {
    SampleSwitch salvage_stale, salvage_unused;
    bool report, persist;
    uint32_t max_call_sites;
    /* When a function counts as a renamed one. */
    uint32_t similarity_percent, min_blocks, min_calls;
    bool load_candidates; /* -load-func-profile-for-cg-matching */
    /* A profile is refused if at least `error_percent` of at least `error_min_functions` hot functions are stale. */
    uint32_t error_hot_cutoff, error_min_functions, error_percent;
} SampleStaleOptions;

typedef struct {
    const char *path, *remapping_path;
    Bytes contents; /* if set, it stands in for the file, which `path` only names; borrowed */
    bool thinlto_pre_link;
    bool accurate, block_accurate, accurate_for_listed;
    bool top_down, profiled_call_graph, sort_components;
    bool assume_flow_sensitive, flow_sensitive_discriminators; /* -profile-isfs, -enable-fs-discriminator */
    SampleSwitch use_inference;
    FlowOptions flow;
    uint32_t sweep_limit; /* -sample-profile-max-propagate-iterations */
    bool overwrite_weights, remove_probes;
    uint32_t record_coverage, sample_coverage; /* in percent */
    bool quiet_about_unused;                   /* -no-warn-sample-unused */
    SampleInlineOptions inlining;
    SampleStaleOptions stale;
    MisexpectOptions misexpect;
    SummaryOptions summary;
} SampleOptions;

SampleOptions sample_default_options(void);

/* Gives the settings that were not given the defaults for this kind of profile. */
void sample_options_adapt(SampleOptions *options, const SampleTraits *traits);
