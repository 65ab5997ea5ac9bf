/* The defined functions that some code calls or could come to call, in the order in which LLVM finds them. */
#pragma once

#include "ir/module.h"

typedef struct {
    uint32_t target : 29;   /* the function's id, or the table's */
    uint32_t is_call : 1;   /* else its address is reachable, perhaps through the initialisers of variables */
    uint32_t is_table : 1;  /* stands for address edges to all in a ReferenceTable that have no edge of their own */
    uint32_t is_lifted : 1; /* was part of the table that follows */
} CallEdge;

typedef ARRAY(CallEdge) CallEdges;

/* What a large variable leads to. Thousands of functions may mention it, and they share this list. */
typedef struct {
    U32Array functions;
    IntMap reached; /* the addresses of all values on the way; for `functions`, with 1 + their place there */
} ReferenceTable;

/* 1 + its place among the table's functions, or 0. */
static inline uint32_t reference_table_rank(const ReferenceTable *table, const IrFunction *function)
{
    const MapValue *found = int_map_find(&table->reached, (uintptr_t)&function->global.value);
    return found ? (uint32_t)found->number : 0;
}

/* One for each thread. Set the first five fields and zero the rest; free `arena` at the end. */
typedef struct {
    const IrModule *module;
    const bool *is_defined; /* by id, since another thread may be changing a function's state */
    uint32_t defined_limit;
    IrFunctionArray library; /* any code may come to call these */
    ReferenceTable **tables; /* by id, below `defined_limit`; may be NULL */
    CallEdges edges;         /* the last result */

    Arena arena;
    uint32_t round;
    U32Array seen_globals, linked; /* by id: the last round that met it, or made an edge to it */
    IntMap seen_constants;
    ARRAY(const IrValue *) pending;
    ARRAY(const ReferenceTable *) tables_met;
    ReferenceTable *new_table; /* while one is made */
} ReferenceScanner;

/* The value for `tables`. It lives in the scanner's arena. */
ReferenceTable **references_of_tables(ReferenceScanner *scanner);

/* From a loaded body: the calls first. */
void references_of_body(ReferenceScanner *scanner, const IrFunction *function);

/* From outside the module. Use a scanner without `tables`. */
void references_of_module(ReferenceScanner *scanner);
