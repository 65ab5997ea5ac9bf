/* memprof-use: marks allocations by a memory profile, and the calls that lead to them. */
#pragma once

#include "passes/memprof/hints.h"

typedef struct {
    HeatThresholds heat;
    HintOptions hints;
    uint32_t matching_cold_share; /* of an allocation's bytes, in per cent, from which all of it counts as cold */
    bool matches_hinted_new, attaches_callees, salvages_stale, annotates_data, warns_missing;
    bool prints_matches, prints_stacks, prints_guids;
} MemprofOptions;

MemprofOptions memprof_default_options(void);

/* The thresholds as `release` applies them. */
HeatThresholds memprof_thresholds(const MemprofOptions *options, const Release *release);

bool memprof_use(IrModule *module, const char *profile_path, const MemprofOptions *options, const PassContext *context,
                 Error *err);
