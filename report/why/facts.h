/* What a recorded compile or link decided about the calls that the model meets.
 *
 * A remark names the caller, the callee and a place, but it may be one of several about a call: the inliner asks again
 * after each change, and only an inlined call has its whole chain of places. Without debug info there is no place at
 * all. So an answer is given only where the remarks allow one reading. */
#pragma once

#include "passes/inline/decision.h"
#include "report/build/decisions.h"
#include "support/input.h"
#include "support/map.h"

/* A file of decisions. It does not change, so threads may share it. */
typedef struct {
    Input file;
    Buffer lines;
    IntMap by_call;
    bool is_of_result; /* it has no remarks, but the calls that remain */
    Arena arena;
} FactIndex;

bool fact_index_open(FactIndex *index, const char *path, Error *err);
/* From the output of a compile. Loads the bodies. */
bool fact_index_of_result(FactIndex *index, IrModule *result, Error *err);
void fact_index_close(FactIndex *index);

/* The questions of one run of the passes. A zeroed one knows nothing. */
typedef struct {
    const FactIndex *index; /* may be NULL */
    IntMap likes;           /* the calls that share remarks */
    Buffer text;
    Arena arena;
} Facts;

void facts_free(Facts *facts);

typedef struct {
    const Decision *decision; /* NULL if nothing is known */
    const bool *is_disputed;  /* may be NULL; becomes true if more calls lay claim to the remark than it can cover */
} Fact;

/* `model` has the model's own cost. `call` only identifies it. */
Fact facts_on_inlining(Facts *facts, const void *call, const InlineDecision *model);
/* Whether the finished caller is known to have no call of the callee. */
bool facts_lack_call(const Facts *facts, Bytes caller, Bytes callee);
/* For a call that the model does not have. */
Fact facts_on_call(Facts *facts, const void *call, Bytes caller, Bytes callee, const MdNode *location);

typedef enum { ANSWER_UNKNOWN, ANSWER_NO, ANSWER_YES } Answer;

Answer facts_on_promotion(const Facts *facts, Bytes target, uint64_t count, const MdNode *location);

/* The same for a call and the remark about it, and in each run of the passes; 0 for NULL. */
uint64_t location_chain_hash(const MdNode *location, Buffer *scratch);

/* Counts are scaled as code is inlined, and the model's not quite as the compiler's. */
static inline bool counts_are_close(uint64_t a, uint64_t b)
{
    return MAX(a, b) - MIN(a, b) <= MAX(a, b) / 10;
}
