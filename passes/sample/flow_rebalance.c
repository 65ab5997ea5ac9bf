/* Through blocks without samples every route costs the same, so the solver's choice means nothing. Where such a region
 * starts at one sampled block, has no cycle, and ends at one sampled block or only in exits, each branch in it becomes
 * even. */
#include "passes/sample/flow_graph.h"

typedef struct {
    FlowGraph *flow;
    uint32_t root, end;       /* `end` may be NO_NODE */
    uint32_t *seen_from;      /* by node: the last root whose search reached it, plus one */
    uint32_t *waiting;        /* by node: edges from the region that were not passed yet */
    uint32_t *members, count; /* the root, and then the nodes without samples */
    uint32_t *sorted;
    uint64_t *inflow; /* by node, kept up to date */
} Region;

static bool takes_part(const Region *r, uint32_t node, uint32_t edge)
{
    const FlowGraph *flow = r->flow;
    uint32_t target = flow->graph.target[edge];
    if (flow->unlikely[edge] && !flow->edge_flow[edge])
        return false;
    return target == r->end || !flow->sampled[target] || (node != r->root && flow->node_flow[target]);
}

static uint32_t live_degree(const Region *r, uint32_t node)
{
    uint32_t degree = 0;
    GRAPH_EACH_EDGE (edge, &r->flow->graph, node)
        degree += takes_part(r, node, edge);
    return degree;
}

/* False if the region is empty or leads to several sampled nodes. */
static bool collect(Region *r, uint32_t root)
{
    const Graph *graph = &r->flow->graph;
    uint32_t end = NO_NODE;
    r->root = r->members[0] = root;
    r->end = NO_NODE;
    r->count = 1;
    r->seen_from[root] = root + 1;
    for (uint32_t i = 0; i < r->count; i++) {
        GRAPH_EACH_EDGE (edge, graph, r->members[i]) {
            uint32_t target = graph->target[edge];
            if (r->seen_from[target] == root + 1 || !takes_part(r, r->members[i], edge))
                continue;
            r->seen_from[target] = root + 1;
            if (!r->flow->sampled[target])
                r->members[r->count++] = target;
            else if (end == NO_NODE)
                end = target;
            else
                return false;
        }
    }
    r->end = end;
    return r->count > 1;
}

static bool drains_one_way(const Region *r)
{
    for (uint32_t i = 1; i < r->count; i++) {
        uint32_t node = r->members[i];
        if (graph_degree(&r->flow->graph, node) ? !live_degree(r, node) : r->end != NO_NODE)
            return false;
    }
    return true;
}

/* Puts the members into `sorted`, sources first. False if there is a cycle. */
static bool sort_members(Region *r)
{
    const Graph *graph = &r->flow->graph;
    for (uint32_t i = 0; i < r->count; i++)
        r->waiting[r->members[i]] = 0;
    for (uint32_t i = 0; i < r->count; i++)
        GRAPH_EACH_EDGE (edge, graph, r->members[i])
            r->waiting[graph->target[edge]] += takes_part(r, r->members[i], edge);
    if (r->waiting[r->root])
        return false;
    uint32_t count = 1;
    r->sorted[0] = r->root;
    for (uint32_t i = 0; i < count; i++) {
        GRAPH_EACH_EDGE (edge, graph, r->sorted[i]) {
            uint32_t target = graph->target[edge];
            if (target != r->end && takes_part(r, r->sorted[i], edge) && !--r->waiting[target])
                r->sorted[count++] = target;
        }
    }
    return count == r->count;
}

static void divide(Region *r, uint32_t node, uint64_t amount)
{
    FlowGraph *flow = r->flow;
    uint32_t degree = live_degree(r, node);
    uint64_t portion = degree ? (amount + degree - 1) / degree : 0;
    GRAPH_EACH_EDGE (edge, &flow->graph, node) {
        if (!takes_part(r, node, edge))
            continue;
        uint64_t share = MIN(portion, amount);
        r->inflow[flow->graph.target[edge]] += share - flow->edge_flow[edge];
        flow->edge_flow[edge] = share;
        amount -= share;
    }
}

static void rebalance(Region *r)
{
    FlowGraph *flow = r->flow;
    uint64_t entering = 0;
    GRAPH_EACH_EDGE (edge, &flow->graph, r->root)
        entering += takes_part(r, r->root, edge) ? flow->edge_flow[edge] : 0;
    divide(r, r->root, entering);
    for (uint32_t i = 1; i < r->count; i++) {
        uint32_t node = r->sorted[i];
        flow->node_flow[node] = r->inflow[node];
        divide(r, node, r->inflow[node]);
    }
}

void flow_rebalance_unknown(FlowGraph *flow, Arena *scratch)
{
    uint32_t count = flow->graph.node_count;
    Region r = {
        .flow = flow,
        .seen_from = ARENA_ZEROED(scratch, uint32_t, count),
        .waiting = ARENA_ZEROED(scratch, uint32_t, count),
        .members = ARENA_ARRAY(scratch, uint32_t, count),
        .sorted = ARENA_ARRAY(scratch, uint32_t, count),
        .inflow = ARENA_ZEROED(scratch, uint64_t, count),
    };
    for (uint32_t edge = 0; edge < graph_edge_count(&flow->graph); edge++)
        r.inflow[flow->graph.target[edge]] += flow->edge_flow[edge];
    for (uint32_t root = 0; root < count; root++)
        if (flow->sampled[root] && flow->node_flow[root] && collect(&r, root) && drains_one_way(&r) && sort_members(&r))
            rebalance(&r);
}
