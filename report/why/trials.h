/* Tries suggested flags. A threshold also changes what is inlined into the callee, and so the callee's cost: only
 * another run of the passes shows whether a value is enough. */
#pragma once

#include "report/why/pipeline.h"

/* Reads command-line words into `options`, so that what is tried is what gets printed. */
typedef bool FlagReader(PipelineOptions *options, const StringArray *flags, Error *err);

/* How many runs fit into less time than the compiler takes to apply the profile. */
uint32_t trials_affordable(const Survey *survey);

/* Settles the remedies of `calls`, in that order and doubtful refusals first, until `most_runs` are spent. */
bool trials_run(const Pipeline *pipeline, FlagReader *read_flags, const Calls *calls, uint32_t most_runs, Arena *arena,
                Error *err);
