#include "tools/flags/instr_flags.h"

#define AT(field) offsetof(InstrOptions, field)
#define INSPECT(field) offsetof(InspectOptions, field)

static const Option plan_options[] = {
    {"pgo-instrument-entry", NULL, OPTION_FLAG, AT(plan.entry_first), "make counter 0 the entry count",
     .given = OPTION_GIVEN(InstrOptions, has_entry_first)},
    {"pgo-instrument-loop-entries", NULL, OPTION_FLAG, AT(plan.loop_entries), "count the edges into loops",
     .given = OPTION_GIVEN(InstrOptions, has_loop_entries)},
    {"pgo-instr-select", NULL, OPTION_FLAG, AT(plan.count_selects), "count selects"},
    {"pgo-memop-optimize-memcmp-bcmp", NULL, OPTION_FLAG, AT(plan.profile_memcmp),
     "profile the sizes given to memcmp and bcmp"},
    {"pgo-instr-old-cfg-hashing", NULL, OPTION_FLAG, AT(plan.old_hash), "hash functions as LLVM did before release 12"},
    {"pgo-critical-edge-threshold", NULL, OPTION_U32, AT(plan.critical_edge_limit),
     "pass over functions with more critical edges"},
    {"do-comdat-renaming", NULL, OPTION_FLAG, AT(rename_comdats), "append the hash to the names of comdat functions"},
    {"disable-vp", NULL, OPTION_FLAG, AT(no_value_profiles), "leave out value profiles"},
    {"enable-vtable-value-profiling", NULL, OPTION_FLAG, AT(profile_vtables), "profile the vtables of virtual calls"},
    {0},
};

static const Option gen_options[] = {
    {"pgo-function-entry-coverage", NULL, OPTION_FLAG, AT(plan.entry_coverage),
     "record only whether each function ran"},
    {"pgo-block-coverage", NULL, OPTION_FLAG, AT(plan.block_coverage), "record only whether each block ran"},
    {"pgo-temporal-instrumentation", NULL, OPTION_FLAG, AT(temporal), "also record when each function first ran"},
    {"pgo-instr-memop", NULL, OPTION_FLAG, AT(profile_sizes), "profile the sizes of memory operations"},
    {"pgo-function-size-threshold", NULL, OPTION_U32, AT(least_instructions),
     "pass over functions with fewer instructions"},
    {"pgo-instrument-cold-function-only", NULL, OPTION_FLAG, AT(cold_only),
     "instrument only functions whose entry count is low"},
    {"pgo-cold-instrument-entry-threshold", NULL, OPTION_U64, AT(cold_entry_limit),
     "the highest entry count that is low"},
    {"pgo-treat-unknown-as-cold", NULL, OPTION_FLAG, AT(unknown_is_cold), "take a missing entry count to be low"},
    {"profile-correlate", NULL, OPTION_CHOICE, AT(correlation), "where the names of the raw profile are to be found",
     "|debug-info|binary"},
    {"debug-info-correlate", NULL, OPTION_FLAG, AT(correlate_debug_info), "the same as -profile-correlate=debug-info"},
    {"pgo-view-block-coverage-graph", NULL, OPTION_REFUSED, 0, "pgo-report html draws control flow"},
    {0},
};

static const Option use_options[] = {
    {"pgo-test-profile-file", NULL, OPTION_STRING, AT(profile_path), "the indexed profile to apply"},
    {"pgo-test-profile-remapping-file", NULL, OPTION_STRING, AT(remapping_path),
     "rules that equate mangled names with the profile's"},
    {"carry-profile", NULL, OPTION_FLAG, AT(carry), "carry a profile that has shapes to changed code (the default)"},
    {"pgo-fix-entry-count", NULL, OPTION_FLAG, AT(fix_entry_count), "scale entry counts to fit the blocks' counts"},
    {"icp-max-annotations", NULL, OPTION_U32, AT(value_limit[VALUE_CALL_TARGET]),
     "the most targets to keep for a call"},
    {"memop-max-annotations", NULL, OPTION_U32, AT(value_limit[VALUE_MEMOP_SIZE]),
     "the most sizes to keep for a memory operation"},
    {"icp-max-num-vtables", NULL, OPTION_U32, AT(value_limit[VALUE_VTABLE]), "the most vtables to keep for a call"},
    {"pgo-warn-missing-function", NULL, OPTION_FLAG, AT(warn.missing_function), "warn of functions without a record"},
    {"no-pgo-warn-mismatch", NULL, OPTION_FLAG, AT(warn.no_mismatch), "do not warn of functions whose hash changed"},
    {"no-pgo-warn-mismatch-comdat-weak", "no-pgo-warn-mismatch-comdat", OPTION_FLAG, AT(warn.no_comdat_mismatch),
     "the same, for those that the linker may replace"},
    {"use-iterative-bfi-inference", NULL, OPTION_REFUSED},
    {0},
};

static const Option misexpect_options[] = {
    {"pgo-warn-misexpect", NULL, OPTION_FLAG, offsetof(MisexpectOptions, warn),
     "warn where __builtin_expect was wrong"},
    {"misexpect-tolerance", NULL, OPTION_U32, offsetof(MisexpectOptions, tolerance),
     "the percentage by which it may be wrong"},
    {0},
};

static const Option inspect_options[] = {
    {"pgo-trace-func-hash", NULL, OPTION_STRING, INSPECT(traced_hashes),
     "print the hashes of functions whose names contain this"},
    {"pgo-view-raw-counts", NULL, OPTION_CHOICE, INSPECT(view_raw_counts), "print the spanning tree and its counts",
     "none|text"},
    {"pgo-view-counts", NULL, OPTION_CHOICE, INSPECT(view_counts), "print the frequencies after annotation",
     "none|text"},
    {"view-bfi-func-name", NULL, OPTION_STRING, INSPECT(viewed_function), "the only function for these two"},
    {"print-bpi", NULL, OPTION_FLAG, INSPECT(print_probs), "print the branch probabilities that gen and use go by"},
    {"print-bpi-func-name", NULL, OPTION_STRING, INSPECT(probs_function), "the only function for -print-bpi"},
    {"print-bfi", NULL, OPTION_FLAG, INSPECT(print_freqs), "print the block frequencies that gen and use go by"},
    {"print-bfi-func-name", NULL, OPTION_STRING, INSPECT(freqs_function), "the only function for -print-bfi"},
    {"pgo-emit-branch-prob", NULL, OPTION_FLAG, INSPECT(remark_probabilities),
     "make a remark of each comparison's probability"},
    {"pgo-verify-bfi", NULL, OPTION_FLAG, INSPECT(verify_freqs),
     "make remarks of blocks whose estimate strays from their count"},
    {"pgo-verify-hot-bfi", NULL, OPTION_FLAG, INSPECT(verify_hot_freqs),
     "the same, only where that changes what is hot"},
    {"pgo-verify-bfi-ratio", NULL, OPTION_U32, INSPECT(verify_percent),
     "the percentage by which an estimate may stray"},
    {"pgo-verify-bfi-cutoff", NULL, OPTION_U32, INSPECT(verify_cutoff), "the least count to check"},
    {0},
};

OptionGroup instr_plan_flags(InstrOptions *target)
{
    return (OptionGroup){"Counters (the same for gen and use)", plan_options, target};
}

OptionGroup instr_gen_flags(InstrOptions *target)
{
    return (OptionGroup){"pgo-instr-gen", gen_options, target};
}

OptionGroup instr_use_flags(InstrOptions *target)
{
    return (OptionGroup){"pgo-instr-use", use_options, target};
}

OptionGroup instr_inspect_flags(InspectOptions *target)
{
    return (OptionGroup){"Inspecting counters", inspect_options, target};
}

OptionGroup misexpect_flags(MisexpectOptions *target)
{
    return (OptionGroup){"Checking __builtin_expect", misexpect_options, target};
}
