#include "carry/odds.h"

#include "ir/constant.h"

#define NEGLIGIBLE_ODDS 1e-4F

static bool is_number(const IrValue *value)
{
    return value->kind == VALUE_INT;
}

/* For a branch on `i` or `i + step` against a constant, where i starts at one: how often it runs for each start. Sets
 * `header` to the block of i. 0 for any other branch. */
static double count_turns(const IrInst *branch, const IrBlock **header)
{
    const IrInst *compare = ir_successor_count(branch) == 2 ? ir_as_op(ir_operand(branch, 0), OP_ICMP) : NULL;
    if (ir_opcode(branch) != OP_BR || !compare || !is_number(ir_operand(compare, 1)))
        return 0;
    const IrInst *tested_sum = ir_as_op(ir_operand(compare, 0), OP_ADD);
    const IrInst *counter = ir_as_op(ir_operand(tested_sum ? tested_sum : compare, 0), OP_PHI);
    if (!counter || counter->operand_count != 2)
        return 0;
    const IrValue *start = ir_operand(counter, !is_number(ir_operand(counter, 0)));
    const IrInst *next = ir_as_op(ir_operand(counter, is_number(ir_operand(counter, 0))), OP_ADD);
    if (!is_number(start) || !next || (tested_sum && tested_sum != next) || ir_operand(next, 0) != &counter->value ||
        !is_number(ir_operand(next, 1)) || !ir_int_signed(ir_operand(next, 1)))
        return 0;
    *header = counter->block;
    double distance = (double)ir_int_signed(ir_operand(compare, 1)) - (double)ir_int_signed(start);
    return distance / (double)ir_int_signed(ir_operand(next, 1)) + !tested_sum;
}

/* By loop: how many edges leave it, but for those that are all but never taken. */
static uint32_t *count_exits(const FlowAnalysis *flow, const Odds *odds, Arena *arena)
{
    const Graph *graph = &flow->cfg->successors;
    const Loops *loops = flow->loops;
    uint32_t *exits = ARENA_ZEROED(arena, uint32_t, graph->node_count);
    for (BlockId block = 0; block < graph->node_count; block++)
        GRAPH_EACH_EDGE (edge, graph, block)
            if (loops->innermost[block] != NO_LOOP && odds[edge].value > NEGLIGIBLE_ODDS)
                exits[loops->innermost[block]] += !loop_has_block(loops, loops->innermost[block], graph->target[edge]);
    return exits;
}

Odds *odds_of_flow(const FlowAnalysis *flow, Arena *arena)
{
    const Graph *graph = &flow->cfg->successors;
    Odds *odds = ARENA_ZEROED(arena, Odds, graph_edge_count(graph) + graph->node_count);
    for (uint32_t edge = 0; edge < graph_edge_count(graph); edge++)
        odds[edge].value = (float)flow->probs->of_edge[edge] / (float)PROBABILITY_ONE;
    const uint32_t *exits = count_exits(flow, odds, arena);
    for (BlockId block = 0; block < graph->node_count; block++) {
        const IrBlock *header = NULL;
        double turns = count_turns(flow->cfg->blocks[block]->last, &header);
        if (turns < 1 || !is_loop_header(flow->loops, block_id(header)))
            continue;
        uint32_t edge = graph->first[block], loop = flow->loops->innermost[block_id(header)];
        bool stays[2] = {loop_has_block(flow->loops, loop, graph->target[edge]),
                         loop_has_block(flow->loops, loop, graph->target[edge + 1])};
        if (stays[0] == stays[1] || exits[loop] != 1 || flow->loops->innermost[block] != loop)
            continue;
        odds[edge + stays[0]] = (Odds){(float)(1 / turns), true};
        odds[edge + stays[1]] = (Odds){(float)(1 - 1 / turns), true};
        odds[graph_edge_count(graph) + block_id(header)].value = (float)turns;
    }
    return odds;
}
