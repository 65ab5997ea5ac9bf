/* pgo-icall-prom: hot targets of indirect calls become guarded direct calls. */
#pragma once

#include "passes/remarks.h"
#include "pgo/names.h"

typedef struct {
    bool disabled;
    bool in_lto;  /* local functions go by their !PGOFuncName, and promoted ones by their name before ".llvm." */
    bool sampled; /* the new direct call gets its count as a weight */
    uint32_t max_promotions, remaining_percent, total_percent, minimum_count;
    uint32_t cutoff, skip; /* for bisecting: stop after so many promotions; leave the first call sites alone */
    bool calls_only, invokes_only;
    bool hot_only, allow_declarations, allow_candidate_skip;
    NameOptions names; /* its flags are name_flags */
} IcallOptions;

IcallOptions icall_default_options(void);

/* Different modules may be processed at the same time. */
bool icall_run(IrModule *module, const IcallOptions *options, const SummaryOptions *summary, PassContext *context,
               Error *err);

/* Promotes one target that `count` of the call's `total` executions reach, and returns the direct call. */
IrInst *icall_promote(IrInst *call, IrFunction *target, uint64_t count, uint64_t total, bool sampled);

/* The wording of a "Promoted" remark. */
void icall_describe_promotion(Remark *remark, const IrFunction *target, uint64_t count, uint64_t total);
