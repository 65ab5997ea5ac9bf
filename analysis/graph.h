/* A directed graph as two arrays, and the walks that need nothing else. Results live in the caller's arena. */
#pragma once

#include "support/array.h"

#define NO_NODE UINT32_MAX

typedef struct {
    uint32_t node_count;
    uint32_t *first;  /* node n owns edges first[n] up to first[n + 1] */
    uint32_t *target; /* a node may repeat a target */
} Graph;

/* `edge` is an index into `target`. */
#define GRAPH_EACH_EDGE(edge, graph, node) \
    for (uint32_t edge = (graph)->first[node], edge##_end = (graph)->first[(node) + 1]; edge < edge##_end; edge++)

static inline uint32_t graph_degree(const Graph *graph, uint32_t node)
{
    return graph->first[node + 1] - graph->first[node];
}

static inline uint32_t graph_edge_count(const Graph *graph)
{
    return graph->first[graph->node_count];
}

typedef struct {
    uint32_t source, target;
} GraphEdge;

typedef ARRAY(GraphEdge) GraphEdges;

/* Each node's edges keep their order. */
Graph graph_from_edges(uint32_t node_count, const GraphEdges *edges, Arena *arena);

/* `count` times NO_NODE. */
static inline uint32_t *graph_no_nodes(size_t count, Arena *arena)
{
    return (uint32_t *)memset(ARENA_ARRAY(arena, uint32_t, count), 0xff, count * sizeof(uint32_t));
}

/* Each node's edges come in the order of their sources. */
Graph graph_reversed(const Graph *graph, Arena *arena);

/* The nodes that a depth-first walk reaches, taking each node's edges in order. */
typedef struct {
    uint32_t count;
    uint32_t *preorder, *postorder;
    uint32_t *number; /* by node: its place in `preorder`, or NO_NODE */
    uint32_t *finish; /* by node, if it was reached: its place in `postorder` */
    uint32_t *parent; /* by place in `preorder`: the place of the node that it was reached from */
} DepthFirstWalk;

DepthFirstWalk graph_walk(const Graph *graph, uint32_t root, Arena *arena);

/* Strongly connected components. They, and the members of each, come in the order of LLVM's scc_iterator: a component
 * follows all that it can reach. */
typedef struct {
    Graph members;       /* from each component to its nodes */
    uint32_t *component; /* by node; NO_NODE if the root does not reach it */
} Components;

Components graph_components(const Graph *graph, uint32_t root, Arena *arena);
