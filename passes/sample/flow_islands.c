/* A cheapest flow may circle in a loop that nothing enters. Such a loop gets one trip from the entry to an exit. */
#include "passes/sample/flow_graph.h"
#include "support/array.h"
#include "support/llvm_order/heap.h"

enum { LEAST_STEP = 10000 };

typedef struct {
    uint64_t distance;
    uint32_t node;
} Visit;

static bool is_later(const Visit *a, const Visit *b)
{
    return a->distance != b->distance ? a->distance > b->distance : a->node > b->node;
}

DEFINE_HEAP(visits, Visit, is_later)

typedef struct {
    FlowGraph *flow;
    bool *fed; /* by node: flow reaches it from the entry */
    uint32_t *pending;
    uint64_t *distance;
    uint32_t *parent, *parent_edge;
    Visit *heap;
    uint32_t *route, route_length; /* edges */
} Joiner;

static void mark_fed(Joiner *j, uint32_t start)
{
    const Graph *graph = &j->flow->graph;
    uint32_t count = !j->fed[start];
    j->fed[j->pending[0] = start] = true;
    while (count) {
        uint32_t node = j->pending[--count];
        GRAPH_EACH_EDGE (edge, graph, node)
            if (j->flow->edge_flow[edge] && !j->fed[graph->target[edge]])
                j->fed[j->pending[count++] = graph->target[edge]] = true;
    }
}

/* Avoid unlikely edges above all, then edges without flow, and then disturb the others' shares least. */
static uint64_t edge_length(const FlowGraph *flow, uint32_t edge, uint64_t step)
{
    if (flow->unlikely[edge])
        return FLOW_UNLIKELY_COST;
    return flow->edge_flow[edge] ? step + step / flow->edge_flow[edge] : 2 * step * (flow->graph.node_count + 1);
}

/* Dijkstra's search, up to `goal`, or to the nearest exit if that is NO_NODE. Returns where it ended. */
static uint32_t search(Joiner *j, uint32_t start, uint32_t goal)
{
    const Graph *graph = &j->flow->graph;
    uint64_t longest = (uint64_t)FLOW_UNLIKELY_COST / (2 * ((uint64_t)graph->node_count + 1));
    uint64_t step = MAX((uint64_t)LEAST_STEP, MIN(j->flow->node_flow[0], longest));
    memset(j->distance, 0xff, graph->node_count * sizeof *j->distance);
    j->distance[start] = 0;
    j->heap[0] = (Visit){0, start};
    for (size_t count = 1;;) {
        Visit visit = visits_take(j->heap, &count);
        if (visit.distance != j->distance[visit.node])
            continue;
        if (goal == NO_NODE ? !graph_degree(graph, visit.node) : visit.node == goal)
            return visit.node;
        GRAPH_EACH_EDGE (edge, graph, visit.node) {
            Visit next = {visit.distance + edge_length(j->flow, edge, step), graph->target[edge]};
            if (next.distance >= j->distance[next.node])
                continue;
            j->distance[next.node] = next.distance;
            j->parent[next.node] = visit.node;
            j->parent_edge[next.node] = edge;
            j->heap[count++] = next;
            visits_rise(j->heap, count);
        }
    }
}

static void extend_route(Joiner *j, uint32_t start, uint32_t goal)
{
    for (uint32_t node = search(j, start, goal); node != start; node = j->parent[node])
        j->route[j->route_length++] = j->parent_edge[node];
}

static void join(Joiner *j, uint32_t island)
{
    FlowGraph *flow = j->flow;
    j->route_length = 0;
    extend_route(j, 0, island);
    extend_route(j, island, NO_NODE);
    flow->node_flow[0]++;
    for (uint32_t i = 0; i < j->route_length; i++) {
        uint32_t edge = j->route[i], node = flow->graph.target[edge];
        flow->edge_flow[edge]++;
        flow->node_flow[node]++;
        mark_fed(j, node);
    }
}

void flow_join_islands(FlowGraph *flow, Arena *scratch)
{
    uint32_t count = flow->graph.node_count;
    Joiner j = {
        .flow = flow,
        .fed = ARENA_ZEROED(scratch, bool, count),
        .pending = ARENA_ARRAY(scratch, uint32_t, count),
        .distance = ARENA_ARRAY(scratch, uint64_t, count),
        .parent = ARENA_ARRAY(scratch, uint32_t, count),
        .parent_edge = ARENA_ARRAY(scratch, uint32_t, count),
        .heap = ARENA_ARRAY(scratch, Visit, graph_edge_count(&flow->graph) + 1),
        .route = ARENA_ARRAY(scratch, uint32_t, 2 * (size_t)count),
    };
    mark_fed(&j, 0);
    for (uint32_t node = 0; node < count; node++)
        if (flow->node_flow[node] && !j.fed[node])
            join(&j, node);
}
