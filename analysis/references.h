/* The defined functions that some code calls or could come to call, in the order in which LLVM finds them. */
#pragma once

#include "ir/module.h"

typedef struct {
    uint32_t target : 31; /* the function's id */
    uint32_t is_call : 1; /* else its address is reachable, perhaps through the initialisers of variables */
} CallEdge;

typedef ARRAY(CallEdge) CallEdges;

/* One for each thread. Set the first four fields and zero the rest; free `arena` at the end. */
typedef struct {
    const IrModule *module;
    const bool *is_defined; /* by id, since another thread may be changing a function's state */
    uint32_t defined_limit;
    IrFunctionArray library; /* any code may come to call these */
    CallEdges edges;         /* the last result */

    Arena arena;
    uint32_t round;
    U32Array seen_globals, linked; /* by id: the last round that met it, or made an edge to it */
    IntMap seen_constants;
    ARRAY(const IrValue *) pending;
} ReferenceScanner;

/* From a loaded body: the calls first. */
void references_of_body(ReferenceScanner *scanner, const IrFunction *function);

/* From outside the module. */
void references_of_module(ReferenceScanner *scanner);
