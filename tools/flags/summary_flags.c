#include "tools/flags/summary_flags.h"

#define AT(field) offsetof(SummaryOptions, field)

static const Option summary_options[] = {
    {"profile-summary-cutoff-hot", NULL, OPTION_U32, AT(hot_cutoff),
     "hot counts make up this share of the total, in parts per million"},
    {"profile-summary-cutoff-cold", NULL, OPTION_U32, AT(cold_cutoff),
     "cold counts lie beyond this share of the total, in parts per million"},
    {"profile-summary-hot-count", NULL, OPTION_U64, AT(hot_count), "a fixed hot threshold",
     .given = OPTION_GIVEN(SummaryOptions, has_hot_count)},
    {"profile-summary-cold-count", NULL, OPTION_U64, AT(cold_count), "a fixed cold threshold",
     .given = OPTION_GIVEN(SummaryOptions, has_cold_count)},
    {"profile-summary-huge-working-set-size-threshold", NULL, OPTION_REFUSED, 0,
     "it concerns only LLVM's loop passes, so give it to the compiler"},
    {"profile-summary-large-working-set-size-threshold", NULL, OPTION_U32, AT(large_working_set),
     "more hot counts than this make a large working set"},
    {"profile-summary-contextless", NULL, OPTION_FLAG, AT(contextless),
     "merge the contexts of a sample profile before summarising it",
     .given = OPTION_GIVEN(SummaryOptions, has_contextless)},
    {"partial-profile", NULL, OPTION_FLAG, AT(partial_profile), "the sample profile covers only part of the program"},
    {"scale-partial-sample-profile-working-set-size", NULL, OPTION_FLAG, AT(scale_partial_working_set),
     "scale the working set of a partial sample profile"},
    {"partial-sample-profile-working-set-size-scale-factor", NULL, OPTION_DOUBLE, AT(partial_working_set_factor),
     "the factor of that scaling"},
    {0},
};

static const Option name_options[] = {
    {"static-func-full-module-prefix", NULL, OPTION_FLAG, offsetof(NameOptions, keep_directories),
     "the profile name of a local function holds its file's whole path"},
    {"static-func-strip-dirname-prefix", NULL, OPTION_U32, offsetof(NameOptions, strip_directories),
     "leading directories to drop from that path"},
    {0},
};

OptionGroup summary_flags(SummaryOptions *target)
{
    *target = summary_default_options();
    return (OptionGroup){"Hot and cold thresholds", summary_options, target};
}

OptionGroup name_flags(NameOptions *target)
{
    *target = name_default_options();
    return (OptionGroup){"Function names in profiles", name_options, target};
}
