/* Inlining before annotation, so that the IR has the shape that the samples were taken in. */
#pragma once

#include "passes/sample/state.h"
#include "passes/transform/inline_call.h"

typedef struct {
    IrInst *call;
    FunctionSamples *samples; /* the callee's at this call; NULL if only a replay asks for the call */
    uint64_t count;
    float share; /* of the call's probe */
} Candidate;

typedef struct EarlyInliner {
    Loader *loader;
    const SampleInlineOptions *options;
    RemarkPass remarks, promotion_remarks;
    Replay *replay; /* may be NULL */
    GlobalUses uses;
    InlineCostOptions whole_cost_options;
    CostModel *whole_cost, *quick_cost;
    InlineWorkspace *workspace;

    /* Of the job at hand, in the loader's scratch memory. */
    SampleJob *job;
    bool changed;
    ARRAY(Candidate) declined; /* in order; a NULL call is a gap */
    IntMap declined_places;    /* from a call to its place there, plus one */
} EarlyInliner;

/* NULL on failure. */
EarlyInliner *early_inliner_create(Loader *loader);
void early_inliner_destroy(EarlyInliner *inliner);

/* True if anything was inlined. */
bool early_inliner_run(EarlyInliner *inliner, SampleJob *job);

/* The two strategies. */
void early_inline_hot_blocks(EarlyInliner *inliner);
void early_inline_by_priority(EarlyInliner *inliner);

/* A definition with debug info. Accepts NULL. */
bool early_can_inline(const IrFunction *callee);

bool early_is_replayed(const EarlyInliner *inliner, const IrInst *call);

/* Whether inlining a direct call would add next to nothing. */
bool early_is_cheap(EarlyInliner *inliner, IrInst *call);

/* Both return NULL unless the call was inlined. The second promotes an indirect call first, and then takes its count
 * off
 * `*remaining`, which began as `total` or this copy's share of it. */
const InlineOutcome *early_try_inline(EarlyInliner *inliner, const Candidate *candidate);
const InlineOutcome *early_try_promote(EarlyInliner *inliner, const Candidate *candidate, uint64_t total,
                                       uint64_t *remaining);

/* For a call that cannot be inlined before the thin link. `samples` may be NULL. */
void early_import(EarlyInliner *inliner, const IrInst *call, const FunctionSamples *samples);

/* The samples of declined calls go to their callees at the end of the job. The first samples given for a call stay. */
void early_decline(EarlyInliner *inliner, IrInst *call, FunctionSamples *samples);
FunctionSamples *early_declined_samples(const EarlyInliner *inliner, const IrInst *call);
void early_forget_declined(EarlyInliner *inliner, const IrInst *call);

/* "TEXT'callee' into 'caller'", as an analysis remark. */
void early_remark(const EarlyInliner *inliner, const IrInst *call, const char *name, const char *text,
                  const char *detail);
