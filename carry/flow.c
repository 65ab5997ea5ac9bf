#include "carry/flow.h"

#include "passes/sample/flow_network.h"

#include <stdlib.h>

/* As a network, a block is a way in and a way out. The outside is one node, and the way out of a block that leaves. */
typedef struct {
    uint32_t from, to;
} Ends;

static Ends *ends_of_arcs(const Shape *shape, Arena *arena)
{
    const Graph *graph = &shape->flow;
    uint32_t outside = 2 * graph->node_count;
    Ends *ends = ARENA_ARRAY(arena, Ends, shape_entry_arc(shape) + 1);
    for (uint32_t block = 0; block < graph->node_count; block++) {
        ends[shape_block_arc(shape, block)] = (Ends){2 * block, graph_degree(graph, block) ? 2 * block + 1 : outside};
        GRAPH_EACH_EDGE (edge, graph, block)
            ends[edge] = (Ends){2 * block + 1, 2 * graph->target[edge]};
    }
    ends[shape_entry_arc(shape)] = (Ends){outside, 0};
    return ends;
}

typedef struct {
    uint64_t excess;      /* what enters less what leaves, wrapping */
    uint32_t unknown;     /* arcs */
    uint32_t unknown_xor; /* the last one, once only one is left */
} Junction;

static void settle_arc(Junction *junctions, Ends ends, uint32_t arc, uint64_t count)
{
    junctions[ends.from].excess -= count;
    junctions[ends.to].excess += count;
    junctions[ends.from].unknown--;
    junctions[ends.to].unknown--;
    junctions[ends.from].unknown_xor ^= arc;
    junctions[ends.to].unknown_xor ^= arc;
}

/* The arcs without counters form a tree, which is solved from its leaves. */
uint64_t *flow_from_counters(const Shape *shape, const CounterMap *map, const UnalignedU64 *counters, bool *is_balanced,
                             Arena *arena)
{
    uint32_t arc_count = shape_entry_arc(shape) + 1, node_count = 2 * shape->flow.node_count + 1;
    uint64_t *flow = ARENA_ZEROED(arena, uint64_t, arc_count);
    ArenaMark mark = arena_mark(arena);
    const Ends *ends = ends_of_arcs(shape, arena);
    Junction *junctions = ARENA_ZEROED(arena, Junction, node_count);
    bool *is_known = ARENA_ZEROED(arena, bool, arc_count);
    for (size_t i = 0; i < map->counted.count; i++) {
        is_known[map->counted.items[i]] = true;
        flow[map->counted.items[i]] = counters[i];
    }
    ARRAY_EACH (arc, &map->silent)
        is_known[*arc] = true;
    for (uint32_t arc = 0; arc < arc_count; arc++) {
        junctions[ends[arc].from].unknown++;
        junctions[ends[arc].to].unknown++;
        junctions[ends[arc].from].unknown_xor ^= arc;
        junctions[ends[arc].to].unknown_xor ^= arc;
        if (is_known[arc])
            settle_arc(junctions, ends[arc], arc, flow[arc]);
    }
    *is_balanced = true;
    for (uint32_t first = 0; first < node_count; first++) {
        for (uint32_t node = first; junctions[node].unknown == 1;) {
            uint32_t arc = junctions[node].unknown_xor;
            uint64_t count = ends[arc].from == node ? junctions[node].excess : -junctions[node].excess;
            settle_arc(junctions, ends[arc], arc, count);
            *is_balanced &= (int64_t)count >= 0;
            flow[arc] = (int64_t)count < 0 ? 0 : count;
            node ^= ends[arc].from ^ ends[arc].to;
        }
    }
    arena_rewind(arena, mark);
    return flow;
}

enum {
    MOST_SWEEPS = 16, /* also about the most turns that a loop is guessed to take */
    WINDOW = 1024,    /* nodes that are balanced among themselves first, so that the cost stays linear */
    WINDOW_GROWTH = 4,
    UNLIKELY_COST = 4 * FULL_TRUST,
};

#define LARGEST_FLOW (FLOW_UNLIMITED >> 4)

typedef struct {
    const Shape *shape;
    const Belief *beliefs;
    const Ends *ends;
    int64_t *flow, *floor; /* by arc */
    bool *is_silent;
    int64_t *excess;   /* by node */
    int64_t *arriving; /* by block: what comes from earlier ones in this sweep */
    GuessLimits limits;
} Inference;

static int64_t rounded(double count)
{
    return count < (double)LARGEST_FLOW ? (int64_t)(count + 0.5) : LARGEST_FLOW;
}

static bool set_flow(Inference *inference, uint32_t arc, int64_t count)
{
    int64_t change = count - inference->flow[arc];
    inference->flow[arc] = count;
    inference->excess[inference->ends[arc].from] -= change;
    inference->excess[inference->ends[arc].to] += change;
    return change != 0;
}

static double turns_of(const Inference *inference, uint32_t header, float each)
{
    double arriving = (double)inference->arriving[header];
    return MAX(MIN(arriving * each, (double)inference->limits.largest), arriving);
}

/* Passes on what enters a block: known edges take their counts, and the others share the rest. */
static bool pass_on(Inference *inference, uint32_t block)
{
    const Graph *graph = &inference->shape->flow;
    const Belief *beliefs = inference->beliefs;
    uint32_t through = shape_block_arc(inference->shape, block);
    int64_t entering = inference->excess[2 * block] + inference->flow[through];
    double known = 0, shares = 0;
    GRAPH_EACH_EDGE (edge, graph, block) {
        known += MAX(beliefs[edge].count, 0);
        shares += beliefs[edge].count < 0 && !inference->is_silent[edge] ? beliefs[edge].share + 1e-9 : 0;
    }
    double wanted = beliefs[through].count >= 0  ? beliefs[through].count
                    : beliefs[through].share > 1 ? turns_of(inference, block, beliefs[through].share)
                                                 : (double)entering;
    wanted = graph_degree(graph, block) && shares == 0 ? known : MAX(wanted, known);
    /* A difference that rounding explains is not worth an imbalance. */
    int64_t total = llabs(rounded(wanted) - entering) <= 1 + entering / 4096 && wanted > 0 ? entering : rounded(wanted);
    bool changed = set_flow(inference, through, total);
    double sum = 0, scale = wanted > 0 ? (double)total / wanted : 0;
    int64_t given = 0;
    GRAPH_EACH_EDGE (edge, graph, block) {
        if (beliefs[edge].count >= 0)
            sum += beliefs[edge].count;
        else if (!inference->is_silent[edge])
            sum += (wanted - known) * (beliefs[edge].share + 1e-9) / shares;
        changed |= set_flow(inference, edge, rounded(sum * scale) - given);
        given += inference->flow[edge];
        inference->arriving[graph->target[edge]] += inference->flow[edge];
    }
    return changed;
}

static void estimate(Inference *inference, Arena *arena)
{
    const Shape *shape = inference->shape;
    DepthFirstWalk walk = graph_walk(&shape->flow, 0, arena);
    set_flow(inference, shape_entry_arc(shape), rounded(inference->beliefs[shape_entry_arc(shape)].count));
    bool changed = true;
    for (int sweep = 0; changed && sweep < MOST_SWEEPS; sweep++) {
        changed = false;
        memset(inference->arriving, 0, shape->flow.node_count * sizeof(int64_t));
        for (uint32_t place = walk.count; place--;)
            changed |= pass_on(inference, walk.postorder[place]);
    }
}

static void add_changes(const Inference *inference, uint32_t arc, uint32_t first_node, FlowNetwork *network)
{
    const Belief *belief = &inference->beliefs[arc];
    uint32_t from = inference->ends[arc].from - first_node, to = inference->ends[arc].to - first_node;
    bool is_choice = arc < graph_edge_count(&inference->shape->flow) && belief->share < 1;
    int64_t cost = belief->trust + is_choice;
    bool is_unlikely = belief->count == 0 || (belief->count < 0 && is_choice && belief->share < 1e-3F);
    int64_t raising = is_unlikely ? 2 * cost + (belief->count < 0 ? UNLIKELY_COST : 0) : cost;
    network->edges[network->edge_count++] =
        (FlowEdge){from, to, inference->is_silent[arc] ? 0 : FLOW_UNLIMITED, raising};
    network->edges[network->edge_count++] =
        (FlowEdge){to, from, MAX(inference->flow[arc] - inference->floor[arc], 0), cost};
}

/* Moves the excess of these nodes to their shortfalls, along the cheapest changes to the arcs among them. */
static void balance(Inference *inference, uint32_t first_node, uint32_t end_node, Arena *arena)
{
    const Shape *shape = inference->shape;
    uint32_t nodes = end_node - first_node, blocks = shape->flow.node_count;
    size_t uneven = 0;
    for (uint32_t node = first_node; node < end_node; node++)
        uneven += inference->excess[node] != 0;
    if (uneven < 2)
        return;
    ArenaMark mark = arena_mark(arena);
    U32Array arcs = {0};
    for (uint32_t block = first_node / 2; block < MIN(end_node / 2, blocks); block++) {
        if (inference->ends[shape_block_arc(shape, block)].to < end_node)
            ARRAY_PUSH(arena, &arcs, shape_block_arc(shape, block));
        GRAPH_EACH_EDGE (edge, &shape->flow, block)
            if (inference->ends[edge].to - first_node < nodes)
                ARRAY_PUSH(arena, &arcs, edge);
    }
    if (nodes > 2 * blocks)
        ARRAY_PUSH(arena, &arcs, shape_entry_arc(shape));

    FlowNetwork network = {nodes + 2, nodes, nodes + 1, ARENA_ARRAY(arena, FlowEdge, 2 * arcs.count + uneven)};
    ARRAY_EACH (arc, &arcs)
        add_changes(inference, *arc, first_node, &network);
    for (uint32_t node = 0; node < nodes; node++) {
        int64_t excess = inference->excess[first_node + node], amount = MIN(llabs(excess), FLOW_UNLIMITED - 1);
        if (excess)
            network.edges[network.edge_count++] =
                excess > 0 ? (FlowEdge){network.source, node, amount} : (FlowEdge){node, network.sink, amount};
    }
    flow_network_solve(&network, false, arena);
    for (size_t i = 0; i < arcs.count; i++)
        set_flow(inference, arcs.items[i],
                 inference->flow[arcs.items[i]] + network.edges[2 * i].flow - network.edges[2 * i + 1].flow);
    arena_rewind(arena, mark);
}

uint64_t *flow_from_beliefs(const Shape *shape, const Belief *beliefs, GuessLimits limits, Arena *arena)
{
    uint32_t arc_count = shape_entry_arc(shape) + 1, node_count = 2 * shape->flow.node_count + 1;
    int64_t *flow = ARENA_ZEROED(arena, int64_t, arc_count);
    ArenaMark mark = arena_mark(arena);
    Inference inference = {shape,
                           beliefs,
                           ends_of_arcs(shape, arena),
                           flow,
                           ARENA_ZEROED(arena, int64_t, arc_count),
                           ARENA_ZEROED(arena, bool, arc_count),
                           ARENA_ZEROED(arena, int64_t, node_count),
                           ARENA_ARRAY(arena, int64_t, shape->flow.node_count),
                           limits};
    ARRAY_EACH (arc, &shape->counters.silent)
        inference.is_silent[*arc] = true;
    estimate(&inference, arena);
    /* A new way out of a loop must take its flow from the few that enter the function. */
    int64_t floor = MIN(rounded((double)limits.least_warm), (flow[shape_entry_arc(shape)] + 127) / 128);
    for (uint32_t edge = 0; edge < graph_edge_count(&shape->flow); edge++)
        if (!beliefs[edge].trust && beliefs[edge].share < 1)
            inference.floor[edge] = MIN(floor, flow[edge] / 4);
    for (uint64_t window = WINDOW; window < node_count; window *= WINDOW_GROWTH)
        for (uint64_t first = 0; first < node_count - 1; first += window)
            balance(&inference, (uint32_t)first, (uint32_t)MIN(first + window, node_count - 1), arena);
    balance(&inference, 0, node_count, arena);
    arena_rewind(arena, mark);
    return (uint64_t *)flow;
}
