/* Counts from samples as a minimum-cost flow (He, Mestre, Pupyrev, Wang and Yu, "Profile inference revisited").
 * A block is two nodes. Its weight is supplied at the second and demanded at the first; flow between the two raises or
 * lowers its count. */
#include "passes/sample/flow_graph.h"
#include "passes/sample/flow_network.h"

static uint32_t way_in(uint32_t block)
{
    return 2 * block;
}

static uint32_t way_out(uint32_t block)
{
    return 2 * block + 1;
}

static void add_edge(FlowNetwork *network, uint32_t from, uint32_t to, int64_t capacity, int64_t cost)
{
    network->edges[network->edge_count++] = (FlowEdge){from, to, capacity, cost, 0};
}

/* Returns the edge that raises the count. If `weight` is not 0, the one that lowers it follows. */
static uint32_t add_block(FlowNetwork *network, const FlowGraph *flow, uint32_t block, const FlowOptions *options)
{
    int64_t weight = (int64_t)MIN(flow->weights[block], (uint64_t)FLOW_UNLIMITED - 1);
    int64_t raise = weight ? options->raise : options->raise_zero, lower = options->lower;
    if (!flow->sampled[block]) {
        raise = options->raise_unknown;
    } else if (block == 0) {
        weight = MAX(weight, 1);
        raise = options->raise_entry;
        lower = options->lower_entry;
    }
    uint32_t first = network->edge_count;
    add_edge(network, way_in(block), way_out(block), FLOW_UNLIMITED, raise);
    if (weight) {
        add_edge(network, way_out(block), way_in(block), weight, lower);
        add_edge(network, network->source, way_out(block), weight, 0);
        add_edge(network, way_in(block), network->sink, weight, 0);
    }
    return first;
}

/* A block that loops to itself takes all that flows back across it. */
static int64_t self_loop_flow(const FlowGraph *flow, uint32_t block, const FlowEdge *raise, const FlowEdge *loop)
{
    int64_t lowered = flow->weights[block] ? raise[1].flow : 0;
    return MAX(loop->flow + lowered - raise->flow, 0);
}

static void read_flows(FlowGraph *flow, const FlowEdge *edges, const uint32_t *block_edges, const FlowEdge *jumps,
                       Arena *scratch)
{
    const Graph *graph = &flow->graph;
    uint64_t *inflow = ARENA_ZEROED(scratch, uint64_t, graph->node_count);
    for (uint32_t block = 0; block < graph->node_count; block++) {
        flow->node_flow[block] = 0;
        GRAPH_EACH_EDGE (edge, graph, block) {
            int64_t amount = graph->target[edge] == block
                                 ? self_loop_flow(flow, block, &edges[block_edges[block]], &jumps[edge])
                                 : jumps[edge].flow;
            flow->edge_flow[edge] = (uint64_t)amount;
            flow->node_flow[block] += (uint64_t)amount;
            inflow[graph->target[edge]] += (uint64_t)amount;
        }
    }
    for (uint32_t block = 0; block < graph->node_count; block++)
        flow->node_flow[block] = MAX(flow->node_flow[block], inflow[block]);
}

void flow_infer(FlowGraph *flow, const FlowOptions *options, Arena *scratch)
{
    const Graph *graph = &flow->graph;
    uint32_t blocks = graph->node_count, call = 2 * blocks, leave = call + 1;
    FlowNetwork network = {.node_count = call + 4, .source = call + 2, .sink = call + 3};
    network.edges = ARENA_ARRAY(scratch, FlowEdge, 5 * (size_t)blocks + graph_edge_count(graph) + 1);
    uint32_t *block_edges = ARENA_ARRAY(scratch, uint32_t, blocks);
    for (uint32_t block = 0; block < blocks; block++) {
        if (block == 0)
            add_edge(&network, call, way_in(block), FLOW_UNLIMITED, 0);
        else if (!graph_degree(graph, block))
            add_edge(&network, way_out(block), leave, FLOW_UNLIMITED, 0);
        block_edges[block] = add_block(&network, flow, block, options);
    }
    const FlowEdge *jumps = network.edges + network.edge_count;
    for (uint32_t block = 0; block < blocks; block++)
        GRAPH_EACH_EDGE (edge, graph, block)
            add_edge(&network, way_out(block), way_in(graph->target[edge]), FLOW_UNLIMITED,
                     flow->unlikely[edge] ? FLOW_UNLIKELY_COST : 0);
    add_edge(&network, leave, call, FLOW_UNLIMITED, 0);

    flow_network_solve(&network, options->even_distribution, scratch);
    read_flows(flow, network.edges, block_edges, jumps, scratch);
    if (options->join_islands)
        flow_join_islands(flow, scratch);
    if (options->rebalance_unknown)
        flow_rebalance_unknown(flow, scratch);
}
