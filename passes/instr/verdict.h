/* What pgo-instr-use makes of one function: its fate, plan and counts. The pass, the poll of placements and the reports
 * all ask here, so they cannot disagree. Reaching a verdict edits nothing and says nothing. */
#pragma once

#include "passes/instr/placement.h"
#include "passes/instr/profile.h"

typedef enum {
    /* The function gets its record. */
    VERDICT_COUNTED,
    VERDICT_NEVER_RAN,
    VERDICT_COVERAGE,     /* the counters only say which blocks ran */
    VERDICT_PSEUDO_COUNT, /* only a sample profile saw it run; that decides its attributes */
    VERDICT_PSEUDO_ENTRY, /* the same in the releases that make an entry count of it */
    /* It gets nothing. */
    VERDICT_OTHER_SIZE, /* the record has its hash, but another number of counters */
    VERDICT_OTHER_HASH,
    VERDICT_MISSING,
    VERDICT_PASSED_OVER, /* the pass does not look for a record */
    VERDICT_DAMAGED,     /* the profile cannot be read */
} VerdictKind;

/* Everything lives in the function's arena. */
typedef struct {
    VerdictKind kind;
    InstrFunction *function;   /* NULL if passed over */
    const InstrRecord *record; /* up to VERDICT_OTHER_SIZE */
    const InstrPlan *plan;     /* whose edges the pass splits; NULL if it splits none */
    const InstrCounts *counts; /* for VERDICT_COUNTED */
    RecordMatch match;         /* empty if the caller supplied the record */
} InstrVerdict;

static inline bool verdict_applies(const InstrVerdict *verdict)
{
    return verdict->kind < VERDICT_OTHER_SIZE;
}

/* Whether its attributes or its size keep a function from being instrumented. The body must be loaded. */
bool instr_is_exempt(const IrFunction *function, const InstrOptions *options);
/* Whether the pass does not even open it. Most releases apply a record to an exempt function all the same. */
bool instr_use_passes_over(const IrFunction *function, const InstrOptions *options);

/* By the profile's own record, read with placement number `which`. `function` is NULL if it was passed over or could
 * not be opened. `err` is filled for VERDICT_DAMAGED. */
InstrVerdict instr_verdict(InstrFunction *function, const AppliedProfile *profile, uint32_t which, Error *err);
/* By a record of the caller's, whose name and hash do not matter. */
InstrVerdict instr_verdict_on(InstrFunction *function, const InstrRecord *record, uint32_t which);

/* What a verdict by the first placement says about the placements. The body must not have been edited since. */
PlacementVotes verdict_votes(const InstrVerdict *verdict);

/* How many counters a record for the function must have. */
uint32_t verdict_counter_count(const InstrVerdict *verdict);
