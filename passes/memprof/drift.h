/* -memprof-salvage-stale-profile: finds where the calls of a profile have moved to, by aligning the callees of each
 * function in the profile with those in the IR. */
#pragma once

#include "passes/memprof/match.h"
#include "passes/memprof/profile.h"

/* A zeroed one moves nothing. */
typedef struct {
    IntMap moves; /* by function: an IntMap from old to new line offset and column */
} Drift;

/* Loads every body. The result lives in `arena`. */
bool drift_find(Drift *drift, IrModule *module, const AppliedMemory *memory, const Allocators *allocators, Arena *arena,
                Error *err);

/* Gives the record stacks of its own, in `arena`, with the new places. */
void drift_undo(const Drift *drift, MemoryRecord *record, Arena *arena);
