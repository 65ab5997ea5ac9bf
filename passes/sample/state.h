/* What the parts of the loader share. Functions are weighed in order on one thread, since each changes the profile for
 * those that follow; only solving for counts and writing them out happen in parallel. */
#pragma once

#include "analysis/global_uses.h"
#include "passes/context.h"
#include "passes/hotness.h"
#include "passes/remarks.h"
#include "passes/sample/annotation.h"
#include "passes/sample/lookup.h"
#include "passes/sample/solver_pool.h"

typedef struct {
    Annotation *pending;       /* weighed, but not yet in the IR */
    uint64_t outlined_entries; /* of inlined copies that were neither inlined again nor merged */
} FunctionState;

typedef struct {
    IrModule *module;
    SampleBinding *binding;
    const SampleOptions *options;
    PassContext *context;
    Error *err;
    bool failed;

    Arena arena;
    Arena scratch; /* emptied after each job */
    SampleLookup lookup;
    Hotness hotness;
    RemarkPass remarks, record_remarks, misexpect_remarks;
    FunctionState *states; /* by id, below the binding's `global_limit` */
    IntMap outlines;       /* by name: merged samples of functions that the profile has only as inlinees */
    SolverPool *solvers;
    struct EarlyInliner *inliner;
} Loader;

/* The work on one function. */
typedef struct {
    IrFunction *function;
    FunctionSamples *samples;
    bool trusts_symbol_list;
    U64Array imports;       /* GUIDs, in the loader's arena */
    KeptFreqs *frequencies; /* from before inlining, if remarks need them */
} SampleJob;

bool loader_load_sampled(Loader *loader);

/* Enough to tell which call is a local function's last use, however the sampled bodies change. */
bool loader_count_uses(Loader *loader, GlobalUses *uses);

/* Both load a body, and return false once anything has failed. The second also writes the body's pending counts into
 * it, so that it can be copied or changed. */
bool loader_load(Loader *loader, IrFunction *function);
bool loader_settle(Loader *loader, IrFunction *function);

/* With a symbol list, whatever is not cold counts as hot. */
static inline bool loader_is_hot_inlinee(const Loader *loader, const SampleJob *job, const FunctionSamples *samples)
{
    const Thresholds *thresholds = &loader->hotness.thresholds;
    return job->trusts_symbol_list ? !count_is_cold(thresholds, samples->total)
                                   : count_is_hot(thresholds, samples->total);
}

/* Takes all that the function's annotation needs from the profile, which may change afterwards. NULL if there is
 * nothing to write. */
Annotation *loader_weigh(Loader *loader, const SampleJob *job, bool inlined);

/* Hands the samples of a call that stays a call to the callee. */
void loader_outline(Loader *loader, IrFunction *callee, FunctionSamples *samples);

/* The samples that the function is annotated with, or NULL. */
FunctionSamples *loader_own_samples(Loader *loader, const IrFunction *function);

/* Adds to the job's imports whatever is hotter than `threshold` in `samples` and defined elsewhere. */
void loader_note_imports(Loader *loader, SampleJob *job, const FunctionSamples *samples, uint64_t threshold);
