/* How much of a profile is applied, and how much is lost for each cause. Each record counts once. */
#pragma once

#include "report/survey/survey.h"

typedef struct {
    uint64_t weight;
    size_t functions, hot_functions; /* records that have counts */
} Amount;

typedef struct {
    Amount total, applied; /* the second includes what is salvaged */
    Amount by_fate[FATE_COUNT];
    bool matches_nothing; /* no function gets a record, not even an empty one */

    /* What is applied, but to the wrong edges, since the module's release places counters differently. */
    Amount misread;
    const SurveyModule *misreader; /* one of those modules, or NULL */

    /* What would be misread if the profile is as old as its format, though its counts do not prove that. */
    Amount doubtful;

    /* What is applied to code that has changed under the same hash, as the profile's shapes show. */
    Amount outdated;

    size_t code_functions, unprofiled_functions; /* without copies */
    uint64_t code_size, unprofiled_size;
} StaleTally;

StaleTally stale_tally(const Survey *survey);

/* It has no record, and no lost one accounts for that. */
bool function_is_unprofiled(const SurveyFunction *function);

/* What --max-lost goes by. Outdated counts are lost, and misread ones if the IR names their compiler. */
double stale_lost_percent(const StaleTally *tally);
