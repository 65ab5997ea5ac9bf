/* The inlining passes. They load every body. Different modules may be processed at the same time. */
#pragma once

#include "passes/context.h"
#include "passes/inline/cost.h"
#include "passes/inline/replay.h"

typedef enum { IMPORT_STATS_NONE, IMPORT_STATS_BASIC, IMPORT_STATS_VERBOSE } ImportStatsLevel;

typedef enum { ROUND_BY_COST, ROUND_ONLY_MANDATORY } InlineRound;
typedef ARRAY(InlineRound) InlineRounds;

typedef struct InlineDecision InlineDecision;

/* Hears what inliner_run decides about the direct calls that it watches, with their counts and whole costs. It may hear
 * of a call again. `call` only identifies it, and `copied_by` the call whose inlining has just put it there, if any. */
typedef struct {
    bool (*watches)(void *context, const IrFunction *caller, const IrFunction *callee);
    void (*hear)(void *context, const IrInst *call, const IrInst *copied_by, const InlineDecision *decision);
    void *context;
    uint64_t *allowance; /* optional: each inlining takes the callee's values off it, and at 0 the pass stops short */
    /* Optional: has the last word on each call that has a cost, watched or not, as far as inlining it is sound. */
    bool (*judge)(void *context, const IrInst *call, const InlineDecision *decision, bool is_recommended);
} InlineListener;

typedef struct {
    InlineCostOptions cost;
    ReplayOptions replay;
    ImportStatsLevel import_stats; /* shown as one SEVERITY_DUMP at the end; imports have !thinlto_src_module */
    int32_t intra_scc_multiplier;
    bool deferral;
    int32_t deferral_scale;
    bool remark_attribute;
    InlineRounds rounds; /* what is done to each SCC before the next; none means one ROUND_BY_COST */
    InlineListener listener;
} InlinerOptions;

InlinerOptions inliner_default_options(void);

/* cgscc(inline). It reads the profile summary only if `context->summary_required`. */
bool inliner_run(IrModule *module, const InlinerOptions *options, const SummaryOptions *summary, PassContext *context,
                 Error *err);

/* always-inline. */
bool always_inliner_run(IrModule *module, const InlinerOptions *options, const SummaryOptions *summary,
                        PassContext *context, Error *err);
