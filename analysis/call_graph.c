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

void call_graph_join(CallGraph *graph, CallScc *scc, CallNode *node)
{
    if (!scc->members.capacity)
        scc->members = (U32Array){ARENA_ARRAY(&graph->arena, uint32_t, 2), 0, 2};
    ARRAY_PUSH(&graph->arena, &scc->members, (uint32_t)(node - graph->nodes));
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
    if (graph->nodes[id].low != first)
        return;
    CallScc *scc = ARENA_NEW(&graph->arena, CallScc);
    scc->id = graph->scc_count++;
    while (graph->finished.count && graph->nodes[ARRAY_LAST(&graph->finished)].number >= first)
        call_graph_join(graph, scc, &graph->nodes[ARRAY_POP(&graph->finished)]);
    ARRAY_PUSH(&graph->arena, search->found, scc);
}

/* The path has reached the anchor's SCC, so all that is under way belongs to it. */
static void absorb(Search *search)
{
    CallGraph *graph = search->graph;
    call_graph_join(graph, search->anchor, &graph->nodes[ARRAY_POP(&graph->path).node]);
    ARRAY_EACH (id, &graph->finished)
        call_graph_join(graph, search->anchor, &graph->nodes[*id]);
    graph->finished.count = 0;
    while (graph->path.count)
        call_graph_join(graph, search->anchor, &graph->nodes[ARRAY_POP(&graph->path).node]);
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

void call_graph_find_sccs(CallGraph *graph, U32Array functions, CallNode *anchor, CallSccs *found)
{
    Search search = {graph, true, NULL, found};
    ARRAY_EACH (id, &functions)
        graph->nodes[*id].number = NODE_UNSEEN;
    if (anchor) {
        search.anchor = anchor->scc;
        call_graph_join(graph, search.anchor, anchor);
    }
    ARRAY_EACH (id, &functions)
        search_from(&search, *id);
}

static void add_group(CallGraph *graph, U32Array functions)
{
    uint32_t group = (uint32_t)graph->groups.count + 1;
    ARRAY_EACH (id, &functions)
        graph->nodes[*id].group = group;
    ARRAY_EACH (id, &functions) {
        CallEdges *edges = &graph->nodes[*id].edges;
        size_t kept = 0;
        ARRAY_EACH (edge, edges)
            if (graph->nodes[edge->target].group == group)
                edges->items[kept++] = *edge;
        edges->count = kept;
    }
    CallSccs sccs = {0};
    call_graph_find_sccs(graph, functions, NULL, &sccs);
    for (size_t i = 0; i < sccs.count; i++)
        sccs.items[i]->place = (uint32_t)i;
    ARRAY_PUSH(&graph->arena, &graph->groups, sccs);
}

static void find_groups(CallGraph *graph)
{
    CallSccs groups = {0};
    Search search = {graph, false, NULL, &groups};
    references_of_module(&graph->scanners[0]);
    ARRAY_EACH (root, &graph->scanners[0].edges)
        search_from(&search, root->target);
    ARRAY_EACH (group, &groups)
        add_group(graph, (*group)->members);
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
    Scan scan = {graph, visit, context};
    if (!ir_module_each_body(module, scan_body, &scan, err)) {
        call_graph_destroy(graph);
        return NULL;
    }
    find_groups(graph);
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

IrFunctionArray call_graph_order(const CallGraph *graph, Arena *arena)
{
    IrFunctionArray order = {0};
    for (size_t i = 0; i < graph->groups.count; i++)
        ARRAY_EACH (scc, &graph->groups.items[i])
            ARRAY_EACH (id, &(*scc)->members)
                ARRAY_PUSH(arena, &order, graph->nodes[*id].function);
    return order;
}

IrFunction *call_graph_function(const CallGraph *graph, uint32_t id)
{
    return graph->nodes[id].function;
}

CallScc *call_graph_scc(const CallGraph *graph, const IrFunction *function)
{
    return function->global.value.id < graph->node_count ? call_graph_node(graph, function)->scc : NULL;
}

bool call_graph_is_library(const CallGraph *graph, const IrFunction *function)
{
    return call_graph_node(graph, function)->is_library;
}
