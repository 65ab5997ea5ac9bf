/* Seeds spread backwards through two work lists. The order in which they are drained shows in the result. */
#include "analysis/block_estimates.h"

#include "ir/call.h"
#include "ir/constant.h"
#include "ir/module.h"

typedef struct {
    BlockEstimates result;
    const Cfg *cfg;
    const DomTree *dominators, *post_dominators;
    Arena *arena;
    Components components; /* only if the flow is irreducible */
    uint32_t cycle_count;
    Graph exits; /* from each cycle to the blocks that it leaves for; made when first needed */
    U32Array block_queue;
    U32Array cycle_queue;  /* `cycle_count` plus a block stands for the cycles that lead to that block's loop */
    BlockId tried_in_vain; /* the last such block, if nothing has got an estimate since; else NO_NODE */
    /* How many successors or exits are known to have an estimate, so that none is looked at twice in vain. */
    uint32_t *known_successors, *known_exits;
} Estimator;

static bool is_cold_call(const IrInst *call, const BranchProbOptions *options)
{
    if (attr_has(call->call->attrs.function, ATTR_COLD))
        return true;
    const IrFunction *callee =
        ir_call_has_attr(call, ATTR_COLD) ? ir_as_function(ir_strip_pointer_casts(ir_callee(call))) : NULL;
    return callee && (!options->still_cold || options->still_cold(options->context, callee));
}

static bool has_noreturn_call(const IrBlock *block)
{
    for (const IrInst *inst = block->last; inst; inst = inst->previous)
        if (ir_opcode(inst) == OP_CALL && ir_call_has_attr(inst, ATTR_NORETURN))
            return true;
    return false;
}

static bool is_dead_end(const IrBlock *block)
{
    const IrInst *last = block->last;
    if (ir_opcode(last) == OP_RET && last->previous)
        return ir_called_intrinsic(last->previous) == INTRINSIC_EXPERIMENTAL_DEOPTIMIZE;
    return ir_opcode(last) == OP_UNREACHABLE;
}

static bool is_unwind_block(const IrBlock *block, const Release *release)
{
    if (!ir_is_eh_pad(ir_first_non_phi(block)))
        return false;
    if (release->every_pad_is_unlikely)
        return true;
    IR_EACH_USE (use, &block->value)
        if (ir_opcode(use->user) == OP_INVOKE)
            return true;
    return false;
}

static uint32_t seed_of(const IrBlock *block, const BranchProbOptions *options)
{
    if (is_dead_end(block))
        return has_noreturn_call(block) ? ESTIMATE_LEAST : ESTIMATE_NEVER;
    if (is_unwind_block(block, options->release))
        return ESTIMATE_LEAST;
    IR_EACH_INST (inst, block)
        if (ir_opcode(inst) == OP_CALL && is_cold_call(inst, options))
            return ESTIMATE_COLD;
    return NO_ESTIMATE;
}

static void assign_cycles(Estimator *e)
{
    const Loops *loops = e->result.loops;
    e->result.cycle = loops->innermost;
    e->cycle_count = loops->count;
    if (loops->is_reducible)
        return;
    e->components = graph_components(&e->cfg->successors, 0, e->arena);
    e->cycle_count += e->components.members.node_count;
    e->result.cycle = ARENA_COPY(e->arena, uint32_t, loops->innermost, e->cfg->block_count);
    for (BlockId block = 0; block < e->cfg->block_count; block++) {
        uint32_t component = e->components.component[block];
        if (loops->innermost[block] == NO_LOOP && component != NO_NODE &&
            graph_degree(&e->components.members, component) > 1)
            e->result.cycle[block] = loops->count + component;
    }
}

static void find_exits(Estimator *e)
{
    const Loops *loops = e->result.loops;
    const Graph *in = &e->cfg->predecessors;
    const uint32_t *component = e->components.component;
    BlockId *last_exit = graph_no_nodes(loops->count, e->arena);
    GraphEdges exits = {0};
    for (BlockId block = 0; block < e->cfg->block_count; block++) {
        GRAPH_EACH_EDGE (edge, in, block) {
            BlockId from = in->target[edge];
            for (uint32_t loop = loops->innermost[from];
                 loop != NO_LOOP && last_exit[loop] != block && !loop_has_block(loops, loop, block);
                 loop = loops->items[loop].parent) {
                last_exit[loop] = block;
                ARRAY_PUSH(e->arena, &exits, (GraphEdge){loop, block});
            }
            if (component && component[from] != NO_NODE && component[from] != component[block])
                ARRAY_PUSH(e->arena, &exits, (GraphEdge){loops->count + component[from], block});
        }
    }
    e->exits = graph_from_edges(e->cycle_count, &exits, e->arena);
    e->known_exits = ARENA_ZEROED(e->arena, uint32_t, e->cycle_count);
}

/* The largest estimate among a node's targets, once all of them have one. */
static uint32_t largest_estimate(const Estimator *e, const Graph *graph, uint32_t node, uint32_t cycle, uint32_t *known)
{
    const BlockId *targets = graph->target + graph->first[node];
    uint32_t count = graph_degree(graph, node), largest = 0;
    for (; *known < count; ++*known)
        if (estimate_of_edge(&e->result, cycle, targets[*known]) == NO_ESTIMATE)
            return NO_ESTIMATE;
    for (uint32_t i = 0; i < count; i++)
        largest = MAX(largest, estimate_of_edge(&e->result, cycle, targets[i]));
    return count ? largest : NO_ESTIMATE;
}

static void assign(Estimator *e, BlockId block, uint32_t estimate)
{
    BlockEstimates *result = &e->result;
    result->of_block[block] = estimate;
    e->tried_in_vain = NO_NODE;
    GRAPH_EACH_EDGE (edge, &e->cfg->predecessors, block) {
        BlockId from = e->cfg->predecessors.target[edge];
        if (cycle_is_entered(result, result->cycle[block], result->cycle[from]))
            ARRAY_PUSH(e->arena, &e->cycle_queue, result->cycle[from]);
        else if (result->of_block[from] == NO_ESTIMATE && cfg_is_reachable(e->cfg, from))
            ARRAY_PUSH(e->arena, &e->block_queue, from);
    }
}

/* Gives the estimate to the block, and to those of its dominators that always lead to it. */
static void spread(Estimator *e, BlockId block, uint32_t estimate)
{
    const BlockEstimates *result = &e->result;
    if (!e->post_dominators) {
        e->post_dominators = post_dominators_compute(e->cfg, e->arena);
        e->known_successors = ARENA_ZEROED(e->arena, uint32_t, e->cfg->block_count);
    }
    uint32_t cycle = result->cycle[block];
    for (BlockId above = block; above != NO_NODE && dominates(e->post_dominators, block, above);
         above = e->dominators->parent[above]) {
        if (cycle_is_entered(result, cycle, result->cycle[above])) {
            ARRAY_PUSH(e->arena, &e->cycle_queue, result->cycle[above]);
        } else if (!cycle_is_entered(result, result->cycle[above], cycle)) {
            if (result->of_block[above] != NO_ESTIMATE)
                return;
            assign(e, above, estimate);
        }
        if (cycle < result->loops->count && above == result->loops->items[cycle].header) {
            ARRAY_PUSH(e->arena, &e->cycle_queue, e->cycle_count + block);
            return;
        }
    }
}

/* Whether all the cycles that lead to the loop of `block` also lead to that of `later`. */
static bool shares_earlier_cycles(const Estimator *e, BlockId block, BlockId later)
{
    const Loops *loops = e->result.loops;
    return dominates(e->dominators, block, later) && dominates(e->post_dominators, later, block) &&
           loops->items[loops->innermost[block]].parent == loops->items[loops->innermost[later]].parent;
}

/* The rest of spread's climb, above the block's loop, where it can only queue cycles. It is put off until now since
 * each loop of a row would otherwise queue all those before it. */
static void queue_earlier_cycles(Estimator *e, BlockId block)
{
    const BlockEstimates *result = &e->result;
    if (e->tried_in_vain != NO_NODE && shares_earlier_cycles(e, block, e->tried_in_vain))
        return;
    e->tried_in_vain = block;
    uint32_t loop = result->cycle[block];
    for (BlockId above = e->dominators->parent[result->loops->items[loop].header];
         above != NO_NODE && dominates(e->post_dominators, block, above); above = e->dominators->parent[above])
        if (cycle_is_entered(result, loop, result->cycle[above]))
            ARRAY_PUSH(e->arena, &e->cycle_queue, result->cycle[above]);
}

/* For a loop these are its header's predecessors; for a component, as in LLVM, its own entry blocks. */
static void queue_entries(Estimator *e, uint32_t cycle)
{
    const Loops *loops = e->result.loops;
    const Graph *in = &e->cfg->predecessors, *members = &e->components.members;
    if (cycle < loops->count) {
        GRAPH_EACH_EDGE (edge, in, loops->items[cycle].header)
            if (cfg_is_reachable(e->cfg, in->target[edge]))
                ARRAY_PUSH(e->arena, &e->block_queue, in->target[edge]);
        return;
    }
    uint32_t component = cycle - loops->count;
    GRAPH_EACH_EDGE (member, members, component)
        GRAPH_EACH_EDGE (edge, in, members->target[member])
            if (e->components.component[in->target[edge]] != component)
                ARRAY_PUSH(e->arena, &e->block_queue, members->target[member]);
}

static void estimate_cycle(Estimator *e, uint32_t cycle)
{
    if (e->result.of_cycle[cycle] != NO_ESTIMATE)
        return;
    if (!e->known_exits)
        find_exits(e);
    uint32_t estimate = largest_estimate(e, &e->exits, cycle, cycle, &e->known_exits[cycle]);
    if (estimate == NO_ESTIMATE)
        return;
    e->result.of_cycle[cycle] = MAX(estimate, ESTIMATE_LEAST);
    e->tried_in_vain = NO_NODE;
    queue_entries(e, cycle);
}

static void estimate_block(Estimator *e, BlockId block)
{
    if (e->result.of_block[block] != NO_ESTIMATE)
        return;
    uint32_t cycle = e->result.cycle[block];
    uint32_t estimate = largest_estimate(e, &e->cfg->successors, block, cycle, &e->known_successors[block]);
    if (estimate != NO_ESTIMATE)
        spread(e, block, estimate);
}

BlockEstimates block_estimates_compute(const Cfg *cfg, const DomTree *dominators, const Loops *loops,
                                       const BranchProbOptions *options, Arena *arena)
{
    Estimator e = {
        .result.loops = loops, .cfg = cfg, .dominators = dominators, .arena = arena, .tried_in_vain = NO_NODE};
    assign_cycles(&e);
    e.result.of_block = graph_no_nodes(cfg->block_count, arena);
    e.result.of_cycle = graph_no_nodes(e.cycle_count, arena);
    for (uint32_t place = 0; place < cfg->walk.count; place++) {
        BlockId block = cfg_reverse_postorder(cfg, place);
        uint32_t seed = seed_of(cfg->blocks[block], options);
        if (seed != NO_ESTIMATE)
            spread(&e, block, seed);
    }
    while (e.cycle_queue.count || e.block_queue.count) {
        while (e.cycle_queue.count) {
            uint32_t entry = ARRAY_POP(&e.cycle_queue);
            if (entry < e.cycle_count)
                estimate_cycle(&e, entry);
            else
                queue_earlier_cycles(&e, entry - e.cycle_count);
        }
        while (e.block_queue.count)
            estimate_block(&e, ARRAY_POP(&e.block_queue));
    }
    return e.result;
}
