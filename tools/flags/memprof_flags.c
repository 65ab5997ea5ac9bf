#include "tools/flags/memprof_flags.h"

#define AT(field) offsetof(MemprofOptions, field)

static const Option match_options[] = {
    {"memprof-lifetime-access-density-cold-threshold", NULL, OPTION_DOUBLE, AT(heat.cold_density),
     "a cold allocation has fewer accesses than this for each byte and second"},
    {"memprof-ave-lifetime-cold-threshold", NULL, OPTION_U32, AT(heat.cold_lifetime),
     "and on average it lives for at least this many seconds"},
    {"memprof-min-ave-lifetime-access-density-hot-threshold", NULL, OPTION_U32, AT(heat.hot_density),
     "a hot one has more accesses than this"},
    {"memprof-use-hot-hints", NULL, OPTION_FLAG, AT(heat.finds_hot), "mark hot allocations too"},
    {"memprof-match-hot-cold-new", NULL, OPTION_FLAG, AT(matches_hinted_new),
     "also mark calls of operator new that pass a hint already"},
    {0},
};

static const Option hint_options[] = {
    {"memprof-salvage-stale-profile", NULL, OPTION_FLAG, AT(salvages_stale), "find the calls that have moved"},
    {"memprof-matching-cold-threshold", NULL, OPTION_U32, AT(matching_cold_share),
     "mark an allocation cold if this percentage of its bytes is"},
    {"memprof-callsite-cold-threshold", NULL, OPTION_U32, AT(hints.call_site_cold_share),
     "keep only the cold contexts through a call if they have this percentage of its bytes"},
    {"memprof-cloning-cold-threshold", NULL, OPTION_U32, AT(hints.cloning_cold_share),
     "below 100, keep the sizes that this flag needs in the thin link"},
    {"memprof-min-percent-max-cold-size", NULL, OPTION_U32, AT(hints.large_cold_share),
     "keep the sizes of cold contexts that reach this percentage of the largest"},
    {"memprof-keep-all-not-cold-contexts", NULL, OPTION_FLAG, AT(hints.keeps_all_not_cold),
     "keep the contexts that cloning does not need"},
    {"memprof-ambiguous-attributes", NULL, OPTION_FLAG, AT(hints.marks_ambiguous),
     "mark allocations whose contexts disagree as ambiguous"},
    {"memprof-attach-calleeguids", NULL, OPTION_FLAG, AT(attaches_callees),
     "add the profile's callees to the value profiles of indirect calls"},
    {"memprof-annotate-static-data-prefix", NULL, OPTION_FLAG, AT(annotates_data),
     "give variables section prefixes by the profile's data accesses"},
    {"memprof-report-hinted-sizes", NULL, OPTION_FLAG, AT(hints.reports_sizes),
     "print the bytes of each context that gets a mark, and keep those of the others"},
    {"memprof-print-match-info", NULL, OPTION_FLAG, AT(prints_matches), "list the contexts and calls that matched"},
    {"memprof-print-matched-alloc-stack", NULL, OPTION_FLAG, AT(prints_stacks), "with the contexts' stacks"},
    {"memprof-print-function-guids", NULL, OPTION_FLAG, AT(prints_guids), "print the GUID of each function"},
    {"pgo-warn-missing-function", NULL, OPTION_FLAG, AT(warns_missing), "warn of functions without a record"},
    {0},
};

OptionGroup memprof_match_flags(MemprofOptions *target)
{
    return (OptionGroup){"Matching a memory profile", match_options, target};
}

OptionGroup memprof_hint_flags(MemprofOptions *target)
{
    return (OptionGroup){"Marking allocations", hint_options, target};
}
