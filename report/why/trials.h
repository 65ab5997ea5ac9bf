/* Tries suggested flags. A threshold also changes what is inlined into the callee, and so the callee's cost: only
 * another run of the passes shows whether a value is enough. */
#pragma once

#include "report/why/pipeline.h"

/* Reads command-line words into `options`, so that what is tried is what gets printed. */
typedef bool FlagReader(PipelineOptions *options, const StringArray *flags, Error *err);

typedef struct {
    uint32_t runs;
    uint64_t inlined_values; /* over all runs: a high threshold can make one run many times as long */
} TrialBudget;

/* What fits into less time than the compiler takes to apply the profile. */
TrialBudget trials_affordable(const Survey *survey);

/* Settles the remedies of `calls`, in that order and doubtful refusals first, until the budget is spent. */
bool trials_run(const Pipeline *pipeline, FlagReader *read_flags, const Calls *calls, TrialBudget budget, Arena *arena,
                Error *err);
