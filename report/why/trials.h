/* Tries suggested flags. A threshold also changes what is inlined into the callee, and so the callee's cost: only
 * another run of the passes shows whether a value is enough. */
#pragma once

#include "report/why/pipeline.h"

typedef struct {
    uint64_t runs;
    uint64_t inlined_values; /* over all runs: a high threshold can make one run many times as long */
    uint64_t pricing_bytes;  /* of other modules, which run only to show what a flag does to the whole program */
} TrialBudget;

/* What fits into about the time that the compiler takes to apply the profile. */
TrialBudget trials_affordable(const Survey *survey, const SurveyModule *module);

/* Settles the remedies of `calls`, in that order and doubtful refusals first, until the budget is spent, and then their
 * prices. `baselines` are by module; those of the calls' modules are complete. */
bool trials_run(const Pipeline *pipeline, const Calls *calls, Tally *baselines, TrialBudget budget, Arena *arena,
                Error *err);
