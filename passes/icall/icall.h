/* pgo-icall-prom: hot targets of indirect calls become guarded direct calls. */
#pragma once

#include "passes/remarks.h"
#include "pgo/names.h"

/* What can stand against a target. */
typedef enum {
    ICALL_BEYOND_LIMIT = 1 << 0, /* `max_promotions` targets precede it */
    ICALL_BELOW_MINIMUM = 1 << 1,
    ICALL_SMALL_IN_REMAINDER = 1 << 2,
    ICALL_SMALL_IN_TOTAL = 1 << 3,
    ICALL_COLD = 1 << 4, /* this and the next are about the call's total */
    ICALL_NOT_HOT = 1 << 5,
    ICALL_UNKNOWN_TARGET = 1 << 6,
    ICALL_DECLARED_TARGET = 1 << 7,
    ICALL_INCOMPATIBLE = 1 << 8,
} IcallObstacle;

typedef struct {
    uint64_t name_hash, count;
    uint64_t remaining;         /* the call's total without the targets before this one */
    const IrFunction *function; /* NULL if the module does not know it */
    unsigned obstacles;         /* its own: one of an earlier target, or a flag for bisecting, may stop it too */
    const char *mismatch;       /* with ICALL_INCOMPATIBLE; a literal */
    const IrInst *direct;       /* NULL unless it was promoted */
} IcallTarget;

/* Hears of each call that has a value profile, in module order, with all its targets. */
typedef struct {
    void (*hear)(void *context, const IrInst *call, const IcallTarget *targets, uint32_t count);
    void *context;
} IcallListener;

typedef struct {
    bool disabled;
    bool in_lto;  /* local functions go by their !PGOFuncName, and promoted ones by their name before ".llvm." */
    bool sampled; /* the new direct call gets its count as a weight */
    uint32_t max_promotions, remaining_percent, total_percent, minimum_count;
    uint32_t cutoff, skip; /* for bisecting: stop after so many promotions; leave the first call sites alone */
    bool calls_only, invokes_only;
    bool hot_only, allow_declarations, allow_candidate_skip;
    NameOptions names; /* its flags are name_flags */
    IcallListener listener;
} IcallOptions;

IcallOptions icall_default_options(void);

/* Different modules may be processed at the same time. */
bool icall_run(IrModule *module, const IcallOptions *options, const SummaryOptions *summary, PassContext *context,
               Error *err);

/* Promotes one target that `count` of the call's `total` executions reach, and returns the direct call. */
IrInst *icall_promote(IrInst *call, IrFunction *target, uint64_t count, uint64_t total, bool sampled);

/* The wording of a "Promoted" remark. */
void icall_describe_promotion(Remark *remark, const IrFunction *target, uint64_t count, uint64_t total);
