#include "tools/flags/inline_flags.h"

#define REMARK(field) offsetof(RemarkOptions, field)

static const Option remark_options[] = {
    {"pass-remarks", NULL, OPTION_STRING, REMARK(shown[REMARK_PASSED]),
     "show what was done by the passes that match this regular expression"},
    {"pass-remarks-missed", NULL, OPTION_STRING, REMARK(shown[REMARK_MISSED]), "show what such passes left undone"},
    {"pass-remarks-analysis", NULL, OPTION_STRING, REMARK(shown[REMARK_ANALYSIS]), "show what such passes found"},
    {"pass-remarks-output", NULL, OPTION_STRING, REMARK(output), "write remarks to this file"},
    {"pass-remarks-filter", NULL, OPTION_STRING, REMARK(filter), "write only those of the passes that match"},
    {"pass-remarks-format", NULL, OPTION_STRING, REMARK(format), "the file's format: only yaml"},
    {"pass-remarks-with-hotness", NULL, OPTION_FLAG, REMARK(with_hotness), "give each remark its profile count"},
    {"pass-remarks-hotness-threshold", NULL, OPTION_STRING, REMARK(hotness_threshold),
     "drop remarks below this count; auto means the hot threshold"},
    {0},
};

#define ICALL(field) offsetof(IcallOptions, field)

static const Option icall_options[] = {
    {"disable-icp", NULL, OPTION_FLAG, ICALL(disabled), "promote nothing"},
    {"icp-max-prom", NULL, OPTION_U32, ICALL(max_promotions), "the most targets to promote at one call"},
    {"icp-remaining-percent-threshold", NULL, OPTION_U32, ICALL(remaining_percent),
     "a target needs this share of the count that is not promoted yet"},
    {"icp-total-percent-threshold", NULL, OPTION_U32, ICALL(total_percent),
     "a target needs this share of the call's count"},
    {"icp-minimum-count-threshold", NULL, OPTION_U32, ICALL(minimum_count), "a target needs this count"},
    {"icp-allow-hot-only", NULL, OPTION_FLAG, ICALL(hot_only), "promote only hot calls; if false, all but cold ones"},
    {"icp-allow-decls", NULL, OPTION_FLAG, ICALL(allow_declarations), "promote targets that are only declared"},
    {"icp-allow-candidate-skip", NULL, OPTION_FLAG, ICALL(allow_candidate_skip),
     "go on to the next target after one that cannot be promoted"},
    {"icp-lto", NULL, OPTION_FLAG, ICALL(in_lto), "find targets by the names they had before LTO"},
    {"icp-samplepgo", NULL, OPTION_FLAG, ICALL(sampled), "give each new direct call its count as a weight"},
    {"icp-call-only", NULL, OPTION_FLAG, ICALL(calls_only), "leave invokes alone"},
    {"icp-invoke-only", NULL, OPTION_FLAG, ICALL(invokes_only), "leave plain calls alone"},
    {"icp-cutoff", NULL, OPTION_U32, ICALL(cutoff), "stop after this many promotions"},
    {"icp-csskip", NULL, OPTION_U32, ICALL(skip), "leave this many call sites alone first"},
    {"enable-vtable-profile-use", NULL, OPTION_REFUSED, 0, "promotion compares function addresses"},
    {0},
};

#define COST(field) offsetof(InlineCostOptions, field)
#define COST_GIVEN(field) .given = OPTION_GIVEN(InlineCostOptions, field)

static const Option cost_options[] = {
    {"inline-threshold", NULL, OPTION_I32, COST(threshold),
     "the threshold for ordinary calls, whatever the caller's size level", COST_GIVEN(has_threshold)},
    {"inlinedefault-threshold", NULL, OPTION_I32, COST(default_threshold), "the threshold for ordinary calls"},
    {"inlinehint-threshold", NULL, OPTION_I32, COST(hint_threshold), "the threshold for hinted and hot callees"},
    {"inlinecold-threshold", NULL, OPTION_I32, COST(cold_threshold), "the threshold for cold callees",
     COST_GIVEN(has_cold_threshold)},
    {"hot-callsite-threshold", NULL, OPTION_I32, COST(hot_call_threshold), "the threshold for hot calls"},
    {"locally-hot-callsite-threshold", NULL, OPTION_I32, COST(locally_hot_call_threshold),
     "the threshold for calls that run often for each entry of their caller; off unless given",
     COST_GIVEN(has_locally_hot_call_threshold)},
    {"inline-cold-callsite-threshold", NULL, OPTION_I32, COST(cold_call_threshold), "the threshold for cold calls"},
    {"hot-callsite-rel-freq", NULL, OPTION_U64, COST(hot_call_relative_frequency),
     "a locally hot call runs this many times for each entry of its caller"},
    {"cold-callsite-rel-freq", NULL, OPTION_I32, COST(cold_call_relative_frequency),
     "without a profile, a cold call runs in less than this percentage of its caller's entries"},
    {"inline-instr-cost", NULL, OPTION_I32, COST(instruction_cost), "the cost of an instruction"},
    {"inline-asm-instr-cost", NULL, OPTION_I32, COST(asm_instruction_cost), "the cost of a line of inline assembly"},
    {"inline-memaccess-cost", NULL, OPTION_I32, COST(memory_access_cost), "the extra cost of a load or store"},
    {"inline-call-penalty", NULL, OPTION_I32, COST(call_penalty), "the extra cost of a call"},
    {"inline-enable-cost-benefit-analysis", NULL, OPTION_FLAG, COST(cost_benefit),
     "weigh cycles saved against size at hot calls; on by default with an instrumentation profile",
     COST_GIVEN(has_cost_benefit)},
    {"inline-savings-multiplier", NULL, OPTION_I32, COST(savings_multiplier),
     "inline if the cycles saved per unit of size, times this, reach the hot threshold"},
    {"inline-savings-profitable-multiplier", NULL, OPTION_I32, COST(profitable_multiplier),
     "do not inline if the cycles saved per unit of size, times this, stay below the hot threshold"},
    {"inline-size-allowance", NULL, OPTION_I32, COST(size_allowance), "the size that need not be paid for in cycles"},
    {"inline-max-stacksize", NULL, OPTION_U64, COST(max_stack_size), "the most stack that a callee may use",
     COST_GIVEN(has_max_stack_size)},
    {"recursive-inline-max-stacksize", NULL, OPTION_U64, COST(recursive_max_stack_size),
     "the most stack that the callee of a recursive function may use"},
    {"inline-cost-full", NULL, OPTION_FLAG, COST(full_cost), "go on counting past the threshold"},
    {"inline-caller-superset-nobuiltin", NULL, OPTION_FLAG, COST(caller_superset_nobuiltin),
     "a caller may forbid more builtins than its callee"},
    {"ignore-tti-inline-compatible", NULL, OPTION_FLAG, COST(ignore_target_compatibility),
     "do not compare target features"},
    {"disable-gep-const-evaluation", NULL, OPTION_FLAG, COST(keep_constant_geps),
     "do not fold getelementptr on constants"},
    {"inline-all-viable-calls", NULL, OPTION_FLAG, COST(all_viable_calls), "inline whatever can be inlined"},
    {0},
};

#define INLINER(field) offsetof(InlinerOptions, field)

static const Option inliner_options[] = {
    {"cgscc-inline-replay", NULL, OPTION_STRING, INLINER(replay.path), "repeat the decisions in this file of remarks"},
    {"cgscc-inline-replay-scope", NULL, OPTION_CHOICE, INLINER(replay.scope),
     "replay in the callers that the file names, or everywhere", REPLAY_SCOPE_CHOICES},
    {"cgscc-inline-replay-fallback", NULL, OPTION_CHOICE, INLINER(replay.fallback),
     "what to do with calls that the file does not mention", REPLAY_FALLBACK_CHOICES},
    {"cgscc-inline-replay-format", NULL, OPTION_CHOICE, INLINER(replay.format), "how the file spells call sites",
     SITE_FORMAT_CHOICES},
    {"inliner-function-import-stats", NULL, OPTION_CHOICE, INLINER(import_stats),
     "show how many imported functions were inlined", "no|basic|verbose"},
    {"intra-scc-cost-multiplier", NULL, OPTION_I32, INLINER(intra_scc_multiplier),
     "how much dearer each further round of inlining through a recursive cycle gets"},
    {"inline-deferral", NULL, OPTION_FLAG, INLINER(deferral),
     "leave a call alone if inlining it would keep its caller from being inlined"},
    {"inline-deferral-scale", NULL, OPTION_I32, INLINER(deferral_scale), "limits the cost of such deferral"},
    {"inline-remark-attribute", NULL, OPTION_FLAG, INLINER(remark_attribute),
     "record on each call why it was not inlined"},
    {"enable-ml-inliner", NULL, OPTION_REFUSED},
    {"enable-module-inliner", NULL, OPTION_REFUSED},
    {0},
};

OptionGroup remark_flags(RemarkOptions *target)
{
    *target = (RemarkOptions){0};
    return (OptionGroup){"Remarks", remark_options, target};
}

OptionGroup icall_flags(IcallOptions *target)
{
    *target = icall_default_options();
    return (OptionGroup){"Call promotion", icall_options, target};
}

OptionGroup inline_cost_flags(InlineCostOptions *target)
{
    *target = inline_cost_default_options();
    return (OptionGroup){"Inline costs", cost_options, target};
}

OptionGroup inliner_flags(InlinerOptions *target)
{
    *target = inliner_default_options();
    return (OptionGroup){"Inlining", inliner_options, target};
}
