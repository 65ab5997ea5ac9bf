#include "passes/sample/counts.h"

BlockCounts counts_create(const Cfg *cfg, Arena *arena)
{
    uint32_t blocks = cfg->block_count, slots = graph_edge_count(&cfg->successors), count = 0;
    BlockCounts counts = {
        .cfg = cfg,
        .edges = {blocks, ARENA_ARRAY(arena, uint32_t, blocks + 1), ARENA_ARRAY(arena, uint32_t, slots)},
        .slot_edge = ARENA_ARRAY(arena, uint32_t, slots),
        .sampled = ARENA_ZEROED(arena, bool, blocks),
        .block_counts = ARENA_ZEROED(arena, uint64_t, blocks),
        .edge_counts = ARENA_ZEROED(arena, uint64_t, slots),
    };
    ArenaMark mark = arena_mark(arena);
    uint32_t *past_last_edge = ARENA_ZEROED(arena, uint32_t, blocks);
    for (BlockId block = 0; block < blocks; block++) {
        counts.edges.first[block] = count;
        GRAPH_EACH_EDGE (slot, &cfg->successors, block) {
            BlockId target = cfg->successors.target[slot];
            if (past_last_edge[target] <= counts.edges.first[block]) {
                counts.edges.target[count++] = target;
                past_last_edge[target] = count;
            }
            counts.slot_edge[slot] = past_last_edge[target] - 1;
        }
    }
    counts.edges.first[blocks] = count;
    arena_rewind(arena, mark);
    return counts;
}

/* Numbers the blocks on paths from the entry to an exit; the others get NO_NODE. Returns how many there are. */
static uint32_t number_useful_blocks(const Cfg *cfg, uint32_t *number, Arena *scratch)
{
    bool *leads_out = ARENA_ZEROED(scratch, bool, cfg->block_count);
    BlockId *pending = ARENA_ARRAY(scratch, BlockId, cfg->block_count);
    uint32_t count = 0;
    for (BlockId block = 0; block < cfg->block_count; block++)
        if (!graph_degree(&cfg->successors, block))
            leads_out[pending[count++] = block] = true;
    while (count) {
        BlockId block = pending[--count];
        GRAPH_EACH_EDGE (edge, &cfg->predecessors, block)
            if (!leads_out[cfg->predecessors.target[edge]])
                leads_out[pending[count++] = cfg->predecessors.target[edge]] = true;
    }
    for (BlockId block = 0; block < cfg->block_count; block++)
        number[block] = leads_out[block] && cfg_is_reachable(cfg, block) ? count++ : NO_NODE;
    return count;
}

static bool is_unlikely(const BlockCounts *counts, BlockId block, uint32_t edge)
{
    IrBlock *const *blocks = counts->cfg->blocks;
    bool unwinds = ir_opcode(blocks[block]->last) == OP_INVOKE && edge != counts->edges.first[block];
    return unwinds || ir_opcode(blocks[counts->edges.target[edge]]->last) == OP_UNREACHABLE;
}

static FlowGraph useful_part(const BlockCounts *counts, const uint32_t *number, uint32_t nodes, Arena *scratch)
{
    uint32_t most_edges = graph_edge_count(&counts->edges), edges = 0;
    Graph graph = {nodes, ARENA_ARRAY(scratch, uint32_t, nodes + 1), ARENA_ARRAY(scratch, uint32_t, most_edges)};
    bool *sampled = ARENA_ARRAY(scratch, bool, nodes), *unlikely = ARENA_ARRAY(scratch, bool, most_edges);
    uint64_t *weights = ARENA_ARRAY(scratch, uint64_t, nodes);
    for (BlockId block = 0; block < counts->edges.node_count; block++) {
        if (number[block] == NO_NODE)
            continue;
        graph.first[number[block]] = edges;
        sampled[number[block]] = counts->sampled[block];
        weights[number[block]] = counts->block_counts[block];
        GRAPH_EACH_EDGE (edge, &counts->edges, block) {
            if (number[counts->edges.target[edge]] == NO_NODE)
                continue;
            unlikely[edges] = is_unlikely(counts, block, edge);
            graph.target[edges++] = number[counts->edges.target[edge]];
        }
    }
    graph.first[nodes] = edges;
    return (FlowGraph){graph,
                       sampled,
                       weights,
                       unlikely,
                       ARENA_ARRAY(scratch, uint64_t, nodes),
                       ARENA_ARRAY(scratch, uint64_t, edges)};
}

void counts_infer(BlockCounts *counts, const FlowOptions *options, Arena *scratch)
{
    uint32_t blocks = counts->edges.node_count, *number = ARENA_ARRAY(scratch, uint32_t, blocks);
    uint32_t nodes = number_useful_blocks(counts->cfg, number, scratch);
    bool has_samples = false;
    for (BlockId block = 0; block < blocks; block++) {
        if (number[block] == NO_NODE)
            counts->block_counts[block] = 0;
        has_samples |= counts->block_counts[block] != 0;
    }
    if (nodes < 2 || !has_samples)
        return;
    FlowGraph flow = useful_part(counts, number, nodes, scratch);
    flow_infer(&flow, options, scratch);
    const uint64_t *edge_flow = flow.edge_flow;
    for (BlockId block = 0; block < blocks; block++) {
        if (number[block] == NO_NODE)
            continue;
        counts->block_counts[block] = flow.node_flow[number[block]];
        GRAPH_EACH_EDGE (edge, &counts->edges, block)
            if (number[counts->edges.target[edge]] != NO_NODE)
                counts->edge_counts[edge] = *edge_flow++;
    }
}
