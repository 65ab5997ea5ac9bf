/* Finds what a function's record says about each of its calls. The pass and the report both ask here. */
#pragma once

#include "ir/module.h"
#include "pgo/memory/record.h"
#include "support/map.h"

/* The forms of `operator new` that a hint can turn into a call of a hot or cold variant. */
typedef struct {
    IrFunctionArray functions;
} Allocators;

/* `with_hinted` adds the variants themselves. */
Allocators allocators_find(IrModule *module, bool with_hinted, Arena *arena);
bool allocators_include(const Allocators *allocators, const IrInst *call);

/* The call at a DILocation, as a profile describes it. */
Frame frame_at(const MdNode *location, IntMap *guid_cache, Arena *arena);

typedef ARRAY(const Allocation *) AllocationList;

/* A record, indexed by the innermost frames of its sites. Everything lives in `arena`. */
typedef struct {
    Arena *arena;
    const Release *release;
    bool has_columns;
    IntMap leaves, guids;
} RecordMatcher;

RecordMatcher record_matcher(const MemoryRecord *record, const Release *release, Arena *arena);

typedef struct {
    CallStack frames;          /* the call's own, from the innermost that the record knows; empty if it knows none */
    AllocationList candidates; /* the allocations that start with that frame; see call_stack_starts_with */
    bool is_call_site;         /* a call site of the record starts with all of `frames` */
    U64Array callees;          /* of those call sites, if the call is not direct; they may repeat */
} CallMatch;

/* Accepts any instruction. */
CallMatch record_match_call(RecordMatcher *matcher, const IrInst *inst);

/* Newer releases take only one allocation for each stack: the largest, or of equal ones the last that is not cold. */
AllocationList allocations_that_count(AllocationList all, const Schema *schema, const HeatThresholds *thresholds,
                                      const Release *release, Arena *arena);
