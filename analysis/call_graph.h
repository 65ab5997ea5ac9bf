/* The call graph, walked from callees to callers in the order of LLVM's CGSCC pass manager.
 *
 * Functions that can reach each other through calls form an SCC; those that can through calls or addresses form a
 * group. Groups never change. The SCCs inside one split and merge as bodies change, and are then visited again. */
#pragma once

#include "ir/module.h"

typedef struct CallGraph CallGraph;

typedef struct {
    uint32_t size, first, last; /* its members, a list of the ids of functions */
    uint32_t id;
    uint32_t place;     /* in its group's order, callees first */
    uint32_t queued_at; /* 1 + its place in the queue, or 0 */
    uint32_t mark;
    bool is_dead;
} CallScc;

/* Loads every body in parallel. `visit` may be NULL; it gets each body once that has been scanned, and may release it.
 * NULL on failure. Functions that nothing outside the module can reach are in no SCC. */
CallGraph *call_graph_build(IrModule *module, IrBodyVisitor *visit, void *context, Error *err);
void call_graph_destroy(CallGraph *graph);

/* The members of all SCCs, callees first, or of one. The array lives in `arena`. */
IrFunctionArray call_graph_order(const CallGraph *graph, Arena *arena);
IrFunctionArray call_graph_members(const CallGraph *graph, const CallScc *scc, Arena *arena);

/* May be NULL. */
CallScc *call_graph_scc(const CallGraph *graph, const IrFunction *function);

/* A library function that the module defines. Calls of it may appear at any time. */
bool call_graph_is_library(const CallGraph *graph, const IrFunction *function);

/* The next SCC to visit, or NULL at the end. */
CallScc *call_graph_next(CallGraph *graph);

/* Catches up with the changed body of a function in the SCC being visited, and returns its SCC now. */
CallScc *call_graph_update(CallGraph *graph, const IrFunction *function);

/* The function will not be visited, and calls nothing any more. */
void call_graph_mark_dead(CallGraph *graph, const IrFunction *function);
