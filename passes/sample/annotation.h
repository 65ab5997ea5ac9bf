/* One function's counts on their way into its `!prof` attachments. */
#pragma once

#include "analysis/block_freq.h"
#include "passes/remarks.h"
#include "passes/sample/counts.h"
#include "passes/sample/options.h"
#include "passes/value_profile.h"

typedef struct {
    IrInst *call;
    ValueProfile targets;
} CallTargets;

typedef struct Annotation {
    BlockCounts counts;
    bool has_samples; /* else all counts stay 0, and the entry count as it is */
    uint64_t entry_count;
    U64Array imports;
    ARRAY(CallTargets) indirect_calls;

    /* The SolverPool's. */
    struct Annotation *next;
    bool taken, solved;
} Annotation;

/* Where the remarks on branches go. `frequencies`, which may be NULL, gives them their hotness. */
typedef struct {
    const Diagnostics *diagnostics;
    Remarks *remarks;
    const RemarkPass *pass, *misexpect_pass;
    const KeptFreqs *frequencies;
} BranchRemarks;

/* Works out the counts. Reads the body and changes nothing in it. */
void annotation_solve(Annotation *annotation, const SampleOptions *options, Arena *scratch);

/* `remarks` may be NULL. Threads may do this to different functions. */
void annotation_write(Annotation *annotation, const SampleOptions *options, const BranchRemarks *remarks,
                      Arena *scratch);

/* Whether the call's value profile says that this target, or as many as are allowed, were promoted already. */
bool call_targets_forbid(const IrInst *call, uint64_t target, uint32_t limit, Arena *scratch);
void call_targets_mark_promoted(IrInst *call, uint64_t target, uint32_t limit, Arena *scratch);

/* Replaces the call's value profile, but keeps the marks of promoted targets. */
void call_targets_set(IrInst *call, ValueProfile targets, uint32_t limit, Arena *scratch);
