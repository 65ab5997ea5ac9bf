/* The calls of one module, over the phases of its build. A call that the compile leaves comes up again in the link, in
 * other IR, and stays one entry. */
#pragma once

#include "report/why/calls.h"

/* A zeroed one, with `calls` and `arena` set, is empty. */
typedef struct {
    Calls *calls;
    Arena *arena; /* for the calls */

    Calls own;
    size_t earlier_count; /* of `own`: those from before this phase */
    IntMap earlier, met_again, callers_met, occurrences;
    BytesMap files;
    Buffer text;
    Arena scratch;
} ModuleCalls;

void module_calls_begin_phase(ModuleCalls *list);

/* Gives `call` its place and identity. */
Call *module_calls_add(ModuleCalls *list, Call call, const MdNode *location);

/* Appends to `calls` those that are still true, and frees the rest. */
void module_calls_finish(ModuleCalls *list);
