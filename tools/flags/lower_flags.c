#include "tools/flags/lower_flags.h"

#define AT(field) offsetof(LowerOptions, field)
#define MEMOP(field) offsetof(MemopOptions, field)

static const Option lower_options[] = {
    {"instrprof-atomic-counter-update-all", NULL, OPTION_FLAG, AT(atomic), "update counters atomically"},
    {"atomic-first-counter", NULL, OPTION_FLAG, AT(atomic_first), "the same for each function's first counter"},
    {"conditional-counter-update", NULL, OPTION_FLAG, AT(store_coverage_once), "store a coverage byte only once"},
    {"runtime-counter-relocation", NULL, OPTION_FLAG, AT(relocate),
     "let the program move its counters, for %c in the profile's name",
     .given = OPTION_GIVEN(LowerOptions, has_relocate)},
    {"hash-based-counter-split", NULL, OPTION_FLAG, AT(hash_in_names),
     "put the hash in the names of an inline function's counters"},
    {"enable-name-compression", NULL, OPTION_FLAG, AT(compress_names), "compress the functions' names"},
    {"vp-static-alloc", NULL, OPTION_FLAG, AT(static_value_nodes), "set memory aside for value profiles"},
    {"vp-counters-per-site", NULL, OPTION_DOUBLE, AT(nodes_per_site), "for how many values, on average"},
    {"sampled-instrumentation", NULL, OPTION_FLAG, AT(sampled), "count only in bursts"},
    {"sampled-instr-period", NULL, OPTION_U32, AT(sampling_period), "the number of updates from one burst to the next"},
    {"sampled-instr-burst-duration", NULL, OPTION_U32, AT(sampling_burst), "the number of updates in a burst"},
    {"do-counter-promotion", NULL, OPTION_FLAG, AT(promotion.enabled), "keep a loop's counters in registers"},
    {"atomic-counter-update-promoted", NULL, OPTION_FLAG, AT(promotion.atomic), "add those to memory atomically"},
    {"iterative-counter-promotion", NULL, OPTION_FLAG, AT(promotion.through_nests),
     "promote out of enclosing loops too"},
    {"max-counter-promotions-per-loop", NULL, OPTION_U32, AT(promotion.max_per_loop),
     "the most counters to promote in a loop"},
    {"max-counter-promotions", NULL, OPTION_I32, AT(promotion.max_total),
     "after so many in all, promote only one in each loop"},
    {"speculative-counter-promotion-max-exiting", NULL, OPTION_U32, AT(promotion.max_exiting_blocks),
     "leave loops with more ways out alone"},
    {"speculative-counter-promotion-to-loop", NULL, OPTION_FLAG, AT(promotion.into_loops),
     "promote from those with several even into another loop"},
    {"skip-ret-exit-block", NULL, OPTION_FLAG, AT(promotion.skip_returning), "leave a loop alone if an exit returns"},
    {0},
};

static const Option memop_options[] = {
    {"disable-memop-opt", NULL, OPTION_FLAG, MEMOP(disabled), "do nothing"},
    {"pgo-memop-count-threshold", NULL, OPTION_U32, MEMOP(least_count),
     "the least count of a size that gets a version"},
    {"pgo-memop-percent-threshold", NULL, OPTION_U32, MEMOP(least_percent),
     "its least percentage of the remaining calls"},
    {"pgo-memop-max-version", NULL, OPTION_U32, MEMOP(max_versions), "the most versions of a call; 0 for no limit"},
    {"memop-value-prof-max-opt-size", NULL, OPTION_U32, MEMOP(max_size), "the largest size that gets a version"},
    {"pgo-memop-scale-count", NULL, OPTION_FLAG, MEMOP(scale_counts), "scale the sizes' counts to that of the block"},
    {0},
};

OptionGroup lower_flags(LowerOptions *target)
{
    *target = lower_default_options();
    return (OptionGroup){"instrprof", lower_options, target};
}

OptionGroup memop_flags(MemopOptions *target)
{
    *target = memop_default_options();
    return (OptionGroup){"pgo-memop-opt", memop_options, target};
}
