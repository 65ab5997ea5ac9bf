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
    uint32_t next_member; /* of its SCC */
    uint32_t group;       /* 1 + its group's index, or 0 */
    uint32_t number, low; /* of a search for cycles; NODE_PLACED outside one */
    uint32_t mark, edge;  /* while a function is updated: where its edge to this node stands */
    bool is_library;
    /* Of a table, in the search for groups: how many of its functions are passed, and 1 + the id of the first one
     * entered among those that were then in no group yet. */
    uint32_t passed, oldest;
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
    ReferenceTable **tables; /* by id */
    ReferenceScanner *scanners;
    uint32_t scanner_count;

    ARRAY(SearchFrame) path;
    U32Array finished, splitting, table_places;
    uint32_t mark;

    CallSccs parts;     /* of the last split */
    CallSccs spare;     /* came and went within one update. A long cycle falls apart and closes again in each */
    uint32_t first_new; /* the id of the first SCC of this update */

    size_t groups_begun;
    CallSccs queue;     /* taken from the end; NULL where an entry has moved up */
    CallScc *updated;   /* what the SCC being visited has turned into */
    CallScc *revisited; /* visited again at once, so its place in the queue is passed over */
};

static inline CallNode *call_graph_node(const CallGraph *graph, const IrFunction *function)
{
    return &graph->nodes[function->global.value.id];
}

#define EACH_MEMBER(id, graph, scc) \
    for (uint32_t left_ = (scc)->size, id = (scc)->first; left_; left_--, id = (graph)->nodes[id].next_member)

/* Empties `old`, sorts its members anew into SCCs over call edges, and appends these to `found`, callees first. If
 * `anchor` is not NULL, it is a member that reaches all the others, and `old` gets back those that still reach it. */
void call_graph_split(CallGraph *graph, CallScc *old, CallNode *anchor, CallSccs *found);
