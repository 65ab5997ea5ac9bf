/* The calls and references of one definition, found in its IR. */
#pragma once

#include "lto/summary/summary.h"
#include "passes/hotness.h"

typedef struct {
    ModuleSummary *module; /* the value of a global is its id */
    Arena *arena;          /* the summary's */
    IntMap values_by_guid; /* on the heap */
    Hotness hotness;
    bool assembly_may_name_locals;
    bool found_type_test; /* whose result matters */
} EdgeContext;

/* Both set the edges, and `not_eligible` if the IR cannot move to another module. The first, for a loaded body, also
 * sets the size and the flags that instructions decide. */
void edges_of_function(EdgeContext *context, Definition *definition, IrFunction *function, Arena *scratch);
void edges_of_variable(EdgeContext *context, Definition *definition, const IrGlobal *variable, Arena *scratch);
