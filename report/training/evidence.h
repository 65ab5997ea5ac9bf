/* What the code and its counts say about the training runs. It is gathered while a survey has each body at hand, and
 * weighed once all modules are known. */
#pragma once

#include "passes/instr/verdict.h"

typedef struct SurveyFunction SurveyFunction;

/* What a program does that keeps counts from balancing. */
typedef enum {
    UPSET_BY_THREADS = 1,
    UPSET_BY_FORK = 2, /* only training_judge sets this, from the counts */
    UPSET_BY_JUMPS = 4,
    UPSET_BY_EXCEPTIONS = 8,
    UPSET_BY_EDITS = 16,       /* likewise: some functions have changed */
    UPSET_FORK_IS_MENDED = 32, /* it resets its counters */
} Upset;

/* An indirect call or a memory operation whose values do not account for all its runs. */
typedef struct {
    ValueKind kind;
    uint32_t line; /* in the function's own source; 0 without debug info */
    uint64_t signature;
    uint64_t runs;
    uint64_t unrecorded; /* no value was kept for these */
    uint64_t unnamed;    /* the target was an address at which no instrumented function starts */
} UnexplainedSite;

typedef struct {
    uint64_t callee; /* its `link_key` */
    uint64_t count;  /* UNCOUNTED_CALLS in a caller without counts */
} DirectCalls;

#define UNCOUNTED_CALLS UINT64_MAX

/* A zeroed one says nothing. The arrays are on the heap. */
typedef struct {
    uint64_t link_key;  /* the same for a definition and its declarations */
    uint64_t debug_key; /* the same for a definition and the code that was inlined from it; 0 without debug info */
    uint64_t signature; /* of its type, roughly */
    bool is_local;
    bool may_vanish; /* it is small and has no debug info, so inlining it leaves no trace */

    bool calls_setjmp;
    uint64_t counted_forks;  /* those of its calls of fork whose child wrote counts too */
    uint64_t imbalance;      /* how far the flow into its blocks is from the flow out of them */
    uint64_t indirect_calls; /* how many it made */
    ARRAY(UnexplainedSite) sites;
    ARRAY(DirectCalls) calls;
    U64Array inlined; /* the debug keys of the code in its blocks that ran */

    /* From training_judge. Its own counters are zero, but it ran in this one, inlined before instrumentation. */
    const SurveyFunction *inlined_into;
} TrainingEvidence;

/* A set of Upset bits, from the names that the module declares. */
unsigned module_upsets(const IrModule *module);

void training_evidence_gather(TrainingEvidence *evidence, const InstrVerdict *verdict);
void training_evidence_free(TrainingEvidence *evidence);

/* Whether a function of this name, without scopes, was inlined into code that ran. */
bool training_ran_inlined(const TrainingEvidence *evidence, Bytes name);
