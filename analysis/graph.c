#include "analysis/graph.h"

/* Edges are bucketed in three steps: count each node's in first[node + 2], sum up, then place each with add_edge. */
static Graph graph_begin(uint32_t node_count, size_t edge_count, Arena *arena)
{
    return (Graph){node_count, ARENA_ZEROED(arena, uint32_t, node_count + 2), ARENA_ARRAY(arena, uint32_t, edge_count)};
}

static void sum_degrees(Graph *graph)
{
    for (uint32_t node = 1; node < graph->node_count; node++)
        graph->first[node + 1] += graph->first[node];
}

static void add_edge(Graph *graph, uint32_t source, uint32_t target)
{
    graph->target[graph->first[source + 1]++] = target;
}

Graph graph_from_edges(uint32_t node_count, const GraphEdges *edges, Arena *arena)
{
    Graph graph = graph_begin(node_count, edges->count, arena);
    ARRAY_EACH (edge, edges)
        graph.first[edge->source + 2]++;
    sum_degrees(&graph);
    ARRAY_EACH (edge, edges)
        add_edge(&graph, edge->source, edge->target);
    return graph;
}

Graph graph_reversed(const Graph *graph, Arena *arena)
{
    Graph reversed = graph_begin(graph->node_count, graph_edge_count(graph), arena);
    for (uint32_t edge = 0; edge < graph_edge_count(graph); edge++)
        reversed.first[graph->target[edge] + 2]++;
    sum_degrees(&reversed);
    for (uint32_t node = 0; node < graph->node_count; node++)
        GRAPH_EACH_EDGE (edge, graph, node)
            add_edge(&reversed, graph->target[edge], node);
    return reversed;
}

DepthFirstWalk graph_walk(const Graph *graph, uint32_t root, Arena *arena)
{
    size_t size = graph->node_count;
    uint32_t *space = ARENA_ARRAY(arena, uint32_t, 4 * size);
    DepthFirstWalk walk = {.preorder = space, .postorder = space + size, .parent = space + 2 * size};
    walk.finish = space + 3 * size;
    walk.number = graph_no_nodes(size, arena);
    uint32_t *next_edge = walk.finish; /* until the node is finished */
    uint32_t finished = 0;

    walk.number[root] = 0;
    walk.preorder[0] = root;
    walk.parent[0] = NO_NODE;
    walk.count = 1;
    next_edge[root] = graph->first[root];
    for (uint32_t place = 0; place != NO_NODE;) {
        uint32_t node = walk.preorder[place], edge = next_edge[node], end = graph->first[node + 1];
        while (edge < end && walk.number[graph->target[edge]] != NO_NODE)
            edge++;
        if (edge == end) {
            walk.finish[node] = finished;
            walk.postorder[finished++] = node;
            place = walk.parent[place];
            continue;
        }
        uint32_t target = graph->target[edge];
        next_edge[node] = edge + 1;
        next_edge[target] = graph->first[target];
        walk.parent[walk.count] = place;
        walk.preorder[walk.count] = target;
        place = walk.number[target] = walk.count++;
    }
    return walk;
}

/* Tarjan's algorithm, replayed over a finished walk: nodes are stacked in preorder and judged in postorder. */
Components graph_components(const Graph *graph, uint32_t root, Arena *arena)
{
    DepthFirstWalk walk = graph_walk(graph, root, arena);
    Components found = {graph_begin(walk.count, walk.count, arena), graph_no_nodes(graph->node_count, arena)};
    uint32_t *lowest = ARENA_COPY(arena, uint32_t, walk.number, graph->node_count);
    uint32_t *stack = ARENA_ARRAY(arena, uint32_t, walk.count);
    uint32_t stacked = 0, height = 0, count = 0, placed = 0;

    for (uint32_t i = 0; i < walk.count; i++) {
        uint32_t node = walk.postorder[i];
        while (stacked <= walk.number[node])
            stack[height++] = walk.preorder[stacked++];
        GRAPH_EACH_EDGE (edge, graph, node)
            if (found.component[graph->target[edge]] == NO_NODE)
                lowest[node] = MIN(lowest[node], lowest[graph->target[edge]]);
        if (lowest[node] != walk.number[node])
            continue;
        uint32_t member;
        do {
            member = stack[--height];
            found.component[member] = count;
            found.members.target[placed++] = member;
        } while (member != node);
        found.members.first[++count] = placed;
    }
    found.members.node_count = count;
    return found;
}
