/* pgo-icall-prom: hot targets of indirect calls become guarded direct calls. */
#pragma once

#include "passes/context.h"
#include "summary/thresholds.h"

typedef struct {
    bool disabled;
    bool in_lto;  /* local functions go by their !PGOFuncName, and promoted ones by their name before ".llvm." */
    bool sampled; /* the new direct call gets its count as a weight */
    uint32_t max_promotions, remaining_percent, total_percent, minimum_count;
    uint32_t cutoff, skip; /* for bisecting: stop after so many promotions; leave the first call sites alone */
    bool calls_only, invokes_only;
    bool hot_only, allow_declarations, allow_candidate_skip;
} IcallOptions;

IcallOptions icall_default_options(void);

/* Different modules may be processed at the same time. */
bool icall_run(IrModule *module, const IcallOptions *options, const SummaryOptions *summary, PassContext *context,
               Error *err);
