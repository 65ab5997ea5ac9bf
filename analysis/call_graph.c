/* Building the graph. The search is Tarjan's, without recursion; it lists an SCC's members in the reverse of the order
 * in which it finishes them, which decides the order of inlining. */
#include "analysis/call_graph_state.h"
#include "analysis/library.h"
#include "support/memory.h"

typedef struct {
    CallGraph *graph;
    bool calls_only;
    CallScc *anchor;
    CallSccs *found;
    uint32_t last_number;
} Search;

static void join(CallGraph *graph, CallScc *scc, CallNode *node)
{
    uint32_t id = (uint32_t)(node - graph->nodes);
    *(scc->size++ ? &graph->nodes[scc->last].next_member : &scc->first) = id;
    scc->last = id;
    node->scc = scc;
    node->number = NODE_PLACED;
}

static void enter(Search *search, uint32_t id)
{
    CallGraph *graph = search->graph;
    graph->nodes[id].number = graph->nodes[id].low = ++search->last_number;
    ARRAY_PUSH(&graph->arena, &graph->path, (SearchFrame){id, 0});
}

static void finish(Search *search)
{
    CallGraph *graph = search->graph;
    uint32_t id = ARRAY_POP(&graph->path).node, first = graph->nodes[id].number;
    ARRAY_PUSH(&graph->arena, &graph->finished, id);
    if (graph->nodes[id].low != first) {
        CallNode *parent = &graph->nodes[ARRAY_LAST(&graph->path).node];
        parent->low = MIN(parent->low, graph->nodes[id].low);
        return;
    }
    CallScc *scc = graph->spare.count ? ARRAY_POP(&graph->spare) : ARENA_NEW(&graph->arena, CallScc);
    *scc = (CallScc){.id = graph->scc_count++};
    while (graph->finished.count && graph->nodes[ARRAY_LAST(&graph->finished)].number >= first)
        join(graph, scc, &graph->nodes[ARRAY_POP(&graph->finished)]);
    ARRAY_PUSH(&graph->arena, search->found, scc);
}

/* The path has reached the anchor's SCC, so all that is under way belongs to it. */
static void absorb(Search *search)
{
    CallGraph *graph = search->graph;
    join(graph, search->anchor, &graph->nodes[ARRAY_POP(&graph->path).node]);
    ARRAY_EACH (id, &graph->finished)
        join(graph, search->anchor, &graph->nodes[*id]);
    graph->finished.count = 0;
    while (graph->path.count)
        join(graph, search->anchor, &graph->nodes[ARRAY_POP(&graph->path).node]);
}

/* All functions that mention a table go through it together, so each of its entries is looked at once. False if the
 * search has entered one of them. */
static bool pass_table(Search *search, CallNode *node, uint32_t id)
{
    CallNode *nodes = search->graph->nodes, *table = &nodes[id];
    const U32Array *functions = &search->graph->tables[id]->functions;
    for (; table->passed < functions->count; table->passed++) {
        uint32_t next = functions->items[table->passed];
        if (nodes[next].number == NODE_UNSEEN) {
            enter(search, next);
            return false;
        }
        if (!table->oldest || nodes[next].number < nodes[table->oldest - 1].number)
            table->oldest = next + 1;
    }
    node->low = MIN(node->low, nodes[table->oldest - 1].number);
    return true;
}

static void search_from(Search *search, uint32_t root)
{
    CallGraph *graph = search->graph;
    if (graph->nodes[root].number == NODE_UNSEEN)
        enter(search, root);
    while (graph->path.count) {
        SearchFrame *frame = &ARRAY_LAST(&graph->path);
        CallNode *node = &graph->nodes[frame->node];
        if (frame->edge == node->edges.count) {
            finish(search);
            continue;
        }
        CallEdge edge = node->edges.items[frame->edge];
        const CallNode *target = &graph->nodes[edge.target];
        if (search->calls_only && !edge.is_call) {
            frame->edge++;
        } else if (edge.is_table) {
            if (pass_table(search, node, edge.target))
                frame->edge++;
        } else if (target->number == NODE_UNSEEN) {
            enter(search, edge.target);
        } else if (target->number == NODE_PLACED && target->scc == search->anchor) {
            absorb(search);
        } else {
            if (target->number != NODE_PLACED)
                node->low = MIN(node->low, target->low);
            frame->edge++;
        }
    }
}

void call_graph_split(CallGraph *graph, CallScc *old, CallNode *anchor, CallSccs *found)
{
    Search search = {graph, true, anchor ? old : NULL, found};
    graph->splitting.count = 0;
    EACH_MEMBER (id, graph, old) {
        ARRAY_PUSH(&graph->arena, &graph->splitting, id);
        graph->nodes[id].number = NODE_UNSEEN;
    }
    old->size = 0;
    if (anchor)
        join(graph, old, anchor);
    ARRAY_EACH (id, &graph->splitting)
        search_from(&search, *id);
}

static void add_group(CallGraph *graph, CallScc *functions)
{
    uint32_t group = (uint32_t)graph->groups.count + 1;
    EACH_MEMBER (id, graph, functions)
        graph->nodes[id].group = group;
    EACH_MEMBER (id, graph, functions) {
        CallEdges *edges = &graph->nodes[id].edges;
        size_t kept = 0;
        ARRAY_EACH (edge, edges)
            if (edge->is_table || graph->nodes[edge->target].group == group)
                edges->items[kept++] = *edge;
        edges->count = kept;
    }
    CallSccs sccs = {0};
    call_graph_split(graph, functions, NULL, &sccs);
    for (size_t i = 0; i < sccs.count; i++)
        sccs.items[i]->place = (uint32_t)i;
    ARRAY_PUSH(&graph->arena, &graph->groups, sccs);
}

static void find_groups(CallGraph *graph, CallEdges roots)
{
    CallSccs groups = {0};
    Search search = {graph, false, NULL, &groups};
    ARRAY_EACH (root, &roots)
        search_from(&search, root->target);
    ARRAY_EACH (group, &groups)
        add_group(graph, *group);
}

typedef struct {
    CallGraph *graph;
    IrBodyVisitor *visit;
    void *context;
} Scan;

static void scan_body(void *context, IrFunction *function, size_t index, uint32_t worker)
{
    const Scan *scan = context;
    ReferenceScanner *scanner = &scan->graph->scanners[worker];
    references_of_body(scanner, function);
    size_t count = scanner->edges.count;
    call_graph_node(scan->graph, function)->edges =
        (CallEdges){ARENA_COPY(&scanner->arena, CallEdge, scanner->edges.items, count), count, count};
    if (scan->visit)
        scan->visit(scan->context, function, index, worker);
}

CallGraph *call_graph_build(IrModule *module, IrBodyVisitor *visit, void *context, Error *err)
{
    CallGraph *graph = checked_calloc(1, sizeof *graph);
    graph->node_count = module->global_limit;
    graph->nodes = ARENA_ZEROED(&graph->arena, CallNode, graph->node_count);
    bool *is_defined = ARENA_ZEROED(&graph->arena, bool, graph->node_count);
    ARRAY_EACH (function, &module->functions) {
        call_graph_node(graph, *function)->function = *function;
        is_defined[(*function)->global.value.id] = ir_has_body(*function) && !(*function)->global.removed;
    }
    IrFunctionArray library = library_definitions(module, &graph->arena);
    ARRAY_EACH (function, &library)
        call_graph_node(graph, *function)->is_library = true;

    graph->scanner_count = ir_module_workers(module);
    graph->scanners = ARENA_ARRAY(&graph->arena, ReferenceScanner, graph->scanner_count);
    for (uint32_t i = 0; i < graph->scanner_count; i++)
        graph->scanners[i] = (ReferenceScanner){module, is_defined, graph->node_count, library};
    graph->tables = references_of_tables(&graph->scanners[0]);
    references_of_module(&graph->scanners[0]);
    CallEdges roots = graph->scanners[0].edges;
    graph->scanners[0].edges = (CallEdges){0};
    for (uint32_t i = 0; i < graph->scanner_count; i++)
        graph->scanners[i].tables = graph->tables;
    Scan scan = {graph, visit, context};
    if (!ir_module_each_body(module, scan_body, &scan, err)) {
        call_graph_destroy(graph);
        return NULL;
    }
    find_groups(graph, roots);
    return graph;
}

void call_graph_destroy(CallGraph *graph)
{
    if (!graph)
        return;
    for (uint32_t i = 0; i < graph->scanner_count; i++)
        arena_free(&graph->scanners[i].arena);
    arena_free(&graph->arena);
    free(graph);
}

static void list_members(const CallGraph *graph, const CallScc *scc, IrFunctionArray *out, Arena *arena)
{
    EACH_MEMBER (id, graph, scc)
        ARRAY_PUSH(arena, out, graph->nodes[id].function);
}

IrFunctionArray call_graph_order(const CallGraph *graph, Arena *arena)
{
    IrFunctionArray order = {0};
    for (size_t i = 0; i < graph->groups.count; i++)
        ARRAY_EACH (scc, &graph->groups.items[i])
            list_members(graph, *scc, &order, arena);
    return order;
}

IrFunctionArray call_graph_members(const CallGraph *graph, const CallScc *scc, Arena *arena)
{
    IrFunctionArray members = {0};
    list_members(graph, scc, &members, arena);
    return members;
}

CallScc *call_graph_scc(const CallGraph *graph, const IrFunction *function)
{
    return function->global.value.id < graph->node_count ? call_graph_node(graph, function)->scc : NULL;
}

bool call_graph_is_library(const CallGraph *graph, const IrFunction *function)
{
    return call_graph_node(graph, function)->is_library;
}
