/* What building and updating the call graph share. */
#pragma once

#include "analysis/call_graph.h"
#include "analysis/references.h"

#define NODE_UNSEEN 0
#define NODE_PLACED UINT32_MAX

typedef struct {
    IrFunction *function;
    CallEdges edges; /* once the groups are known, only those inside its own */
    CallScc *scc;
    uint32_t group;       /* 1 + its group's index, or 0 */
    uint32_t number, low; /* of a search for cycles; NODE_PLACED outside one */
    uint32_t mark, edge;  /* while a function is updated: where its edge to this node stands */
    bool is_library;
} CallNode;

typedef ARRAY(CallScc *) CallSccs;

typedef struct {
    uint32_t node, edge;
} SearchFrame;

struct CallGraph {
    Arena arena;
    CallNode *nodes; /* by id */
    uint32_t node_count, scc_count;
    ARRAY(CallSccs) groups;
    ReferenceScanner *scanners;
    uint32_t scanner_count;

    ARRAY(SearchFrame) path;
    U32Array finished, splitting;
    uint32_t mark;

    size_t groups_begun;
    CallSccs queue;     /* taken from the end; NULL where an entry has moved up */
    CallScc *updated;   /* what the SCC being visited has turned into */
    CallScc *revisited; /* visited again at once, so its place in the queue is passed over */
};

static inline CallNode *call_graph_node(const CallGraph *graph, const IrFunction *function)
{
    return &graph->nodes[function->global.value.id];
}

/* Sorts `functions` anew into SCCs over call edges, and appends these to `found`, callees first. If `anchor` is not
 * NULL, it is one of the functions and reaches all the others, and its SCC gets those that still reach it. */
void call_graph_find_sccs(CallGraph *graph, U32Array functions, CallNode *anchor, CallSccs *found);

void call_graph_join(CallGraph *graph, CallScc *scc, CallNode *node);
