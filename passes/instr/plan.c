#include "passes/instr/plan.h"

#include "analysis/union_find.h"
#include "support/sort.h"

/* Splitting an edge costs a block, so critical edges are drawn into the tree. */
enum { CRITICAL_EDGE_FACTOR = 1000 };

static bool leaves_coroutine(const InstrPlan *plan, BlockId source, BlockId target)
{
    const Cfg *cfg = plan->function->cfg;
    return plan->release->coroutine_exit_not_counted &&
           is_coroutine_exit(cfg->blocks[source]->last, cfg->blocks[target]);
}

static uint64_t edge_weight(const InstrPlan *plan, const FlowAnalysis *flow, const PlanEdge *edge)
{
    const Loops *loops = flow->loops;
    if (plan->function->options->loop_entries && is_loop_header(loops, edge->target) &&
        !loop_has_block(loops, loops->innermost[edge->target], edge->source))
        return 1;
    uint64_t freq = flow->freqs->of_block[edge->source];
    if (edge->is_critical)
        freq = freq < UINT64_MAX / CRITICAL_EDGE_FACTOR ? freq * CRITICAL_EDGE_FACTOR : UINT64_MAX;
    uint64_t weight = probability_scale(flow->probs->to_target[edge->cfg_edge], freq);
    return MAX(weight, 1);
}

static void add_outer_edge(InstrPlan *plan, uint32_t source, uint32_t target, uint64_t weight)
{
    plan->edges[plan->edge_count++] = (PlanEdge){source, target, NO_NODE, .weight = weight};
}

/* Without `flow`, all edges weigh nothing. */
static void list_edges(InstrPlan *plan, const FlowAnalysis *flow)
{
    const Cfg *cfg = plan->function->cfg;
    uint64_t entry_weight = flow && !plan->function->options->entry_first ? flow->freqs->of_block[0] : 0;
    add_outer_edge(plan, plan->outside, 0, entry_weight);
    if (graph_degree(&cfg->successors, 0) == 0) {
        add_outer_edge(plan, 0, plan->outside, entry_weight);
        return;
    }
    for (BlockId block = 0; block < cfg->block_count; block++) {
        if (graph_degree(&cfg->successors, block) == 0)
            add_outer_edge(plan, block, plan->outside, flow ? flow->freqs->of_block[block] : 0);
        GRAPH_EACH_EDGE (cfg_edge, &cfg->successors, block) {
            BlockId target = cfg->successors.target[cfg_edge];
            PlanEdge *edge = &plan->edges[plan->edge_count++];
            *edge = (PlanEdge){block, target, cfg_edge, .is_critical = cfg_is_critical(cfg, block, target),
                               .is_removed = leaves_coroutine(plan, block, target)};
            edge->weight = flow ? edge_weight(plan, flow, edge) : 0;
        }
    }
}

typedef struct {
    PlanEdge *edge;
    uint64_t weight; /* as it was before any swap */
} Heaviest;

static void consider(Heaviest *heaviest, PlanEdge *edge)
{
    if (edge->weight > heaviest->weight)
        *heaviest = (Heaviest){edge, edge->weight};
}

/* The products wrap, as they do in LLVM. */
static void swap_if_similar(Heaviest early, Heaviest late)
{
    if (early.edge && late.edge && early.weight >= late.weight && early.weight * 2 < late.weight * 3) {
        early.edge->weight = late.weight;
        late.edge->weight = early.weight + 1;
    }
}

/* A program may stop before it reaches an exit, so of two edges of similar weight the one at the entry is counted. */
static void prefer_counting_at_entry(InstrPlan *plan)
{
    const Graph *out = &plan->function->cfg->successors;
    Heaviest entering = {plan->edges, plan->edges->weight}, leaving = {0}, out_of_entry = {0}, into_exit = {0};
    for (PlanEdge *edge = plan->edges + 1; edge < plan->edges + plan->edge_count; edge++) {
        if (edge->target == plan->outside) {
            consider(&leaving, edge);
            continue;
        }
        if (edge->source == 0)
            consider(&out_of_entry, edge);
        if (graph_degree(out, edge->target) == 0)
            consider(&into_exit, edge);
    }
    swap_if_similar(entering, leaving);
    swap_if_similar(out_of_entry, into_exit);
}

#define IS_HEAVIER(a, b) ((a)->weight > (b)->weight)
DEFINE_STABLE_SORT(sort_heaviest_first, PlanEdge, IS_HEAVIER)

static void try_to_join(uint32_t *sets, PlanEdge *edge)
{
    uint32_t source = union_find_root(sets, edge->source), target = union_find_root(sets, edge->target);
    if (source != target && !edge->is_removed) {
        sets[MAX(source, target)] = MIN(source, target);
        edge->in_tree = true;
    }
}

static const IrInst *first_of(const InstrPlan *plan, BlockId block)
{
    return ir_first_non_phi(plan->function->cfg->blocks[block]);
}

/* Edges into landing pads go first, since they cannot be split. A function without an exit has its entry counted. */
static void grow_tree(InstrPlan *plan)
{
    const Cfg *cfg = plan->function->cfg;
    uint32_t *sets = union_find_create(plan->node_count, plan->function->arena);
    PlanEdge *end = plan->edges + plan->edge_count;
    for (PlanEdge *edge = plan->edges; cfg->function->personality && edge < end; edge++)
        if (edge->is_critical && ir_opcode(first_of(plan, edge->target)) == OP_LANDINGPAD)
            try_to_join(sets, edge);
    bool has_exit = graph_degree(&cfg->successors, 0) && plan->edge_count > graph_edge_count(&cfg->successors) + 1;
    for (PlanEdge *edge = plan->edges; edge < end; edge++)
        if (has_exit || edge->source != plan->outside)
            try_to_join(sets, edge);
}

/* The slots of one terminator that share a target are given out in order, whichever of their edges asks. */
typedef struct {
    uint32_t *leader; /* by CFG edge: the first slot with the same source and target */
    uint32_t *next;   /* the one after it, or NO_NODE */
    uint32_t *free;   /* by leader: the first that still goes to the target */
} ParallelSlots;

static ParallelSlots find_parallel_slots(const Graph *out, Arena *arena)
{
    uint32_t count = graph_edge_count(out), *latest = graph_no_nodes(out->node_count, arena);
    ParallelSlots slots = {union_find_create(count, arena), graph_no_nodes(count, arena),
                           union_find_create(count, arena)};
    for (BlockId block = 0; block < out->node_count; block++) {
        GRAPH_EACH_EDGE (edge, out, block) {
            uint32_t before = latest[out->target[edge]];
            if (before != NO_NODE && before >= out->first[block]) {
                slots.leader[edge] = slots.leader[before];
                slots.next[before] = edge;
            }
            latest[out->target[edge]] = edge;
        }
    }
    return slots;
}

/* The slot that a critical edge leaves by. With `is_taken`, it no longer goes to the edge's target afterwards. */
static uint32_t slot_of(const InstrPlan *plan, const PlanEdge *edge, ParallelSlots *slots, bool is_taken)
{
    const Graph *out = &plan->function->cfg->successors;
    const uint32_t *targets = out->target + out->first[edge->source];
    if (graph_degree(out, edge->source) == 2 && targets[0] != targets[1])
        return edge->cfg_edge;
    if (!slots->leader)
        *slots = find_parallel_slots(out, plan->function->arena);
    uint32_t *first_free = &slots->free[slots->leader[edge->cfg_edge]], slot = *first_free;
    if (is_taken)
        *first_free = slots->next[slot];
    return slot;
}

static bool can_split(const InstrPlan *plan, const PlanEdge *edge)
{
    return ir_opcode(plan->function->cfg->blocks[edge->source]->last) != OP_INDIRECTBR &&
           !ir_is_eh_pad(first_of(plan, edge->target));
}

static uint32_t split(InstrPlan *plan, PlanEdge *edge, ParallelSlots *slots)
{
    uint32_t node = plan->node_count++;
    plan->edges[plan->edge_count++] =
        (PlanEdge){edge->source, node, slot_of(plan, edge, slots, true), .in_tree = false};
    plan->edges[plan->edge_count++] = (PlanEdge){node, edge->target, NO_NODE, .in_tree = true};
    edge->is_removed = true;
    return node;
}

/* The block that runs exactly when an edge that is not critical does; NO_NODE if it can hold no counter. */
static uint32_t end_to_count(const InstrPlan *plan, const PlanEdge *edge)
{
    if (edge->cfg_edge == NO_NODE)
        return edge->source == plan->outside ? edge->target : edge->source;
    BlockId block = graph_degree(&plan->function->cfg->successors, edge->source) == 1 ? edge->source : edge->target;
    return plan->function->sites.has_funclets && ir_opcode(first_of(plan, block)) == OP_CATCHSWITCH ? NO_NODE : block;
}

static void place_counters(InstrPlan *plan)
{
    ParallelSlots slots = {0};
    uint32_t listed = plan->edge_count;
    plan->counters = ARENA_ARRAY(plan->function->arena, PlanCounter, listed);
    for (uint32_t i = 0; i < listed; i++) {
        PlanEdge *edge = &plan->edges[i];
        if (edge->in_tree || edge->is_removed)
            continue;
        PlanCounter counter = {edge->is_critical ? NO_NODE : end_to_count(plan, edge), i};
        if (edge->is_critical && can_split(plan, edge)) {
            counter.edge = plan->edge_count;
            counter.node = split(plan, edge, &slots);
        }
        if (counter.node != NO_NODE)
            plan->counters[plan->counter_count++] = counter;
    }
    for (PlanEdge *edge = plan->edges; edge < plan->edges + listed; edge++)
        if (edge->is_critical && !edge->is_removed)
            edge->cfg_edge = slot_of(plan, edge, &slots, false);
}

static InstrPlan *make_plan(InstrFunction *function, uint32_t which, const FlowAnalysis *flow)
{
    InstrPlan *plan = ARENA_NEW(function->arena, InstrPlan);
    plan->function = function;
    plan->release = &function->placements->releases[which];
    plan->outside = function->cfg->block_count;
    plan->node_count = plan->outside + 1;
    plan->edges = ARENA_ARRAY(function->arena, PlanEdge, 3 * (size_t)function->edge_count);
    list_edges(plan, flow);
    if (flow && graph_degree(&function->cfg->successors, 0)) {
        prefer_counting_at_entry(plan);
        sort_heaviest_first(plan->edges, plan->edge_count);
    }
    grow_tree(plan);
    if (function->options->entry_first) {
        PlanEdge first = plan->edges[0];
        plan->edges[0] = plan->edges[plan->edge_count - 1];
        plan->edges[plan->edge_count - 1] = first;
    }
    place_counters(plan);
    return plan;
}

InstrPlan *instr_plan(InstrFunction *function, uint32_t which)
{
    bool has_choice = graph_degree(&function->cfg->successors, 0) || function->flows[which].cfg;
    return make_plan(function, which, has_choice ? instr_function_flow(function, which) : NULL);
}

InstrPlan *instr_plan_for_splits(InstrFunction *function)
{
    const Cfg *cfg = function->cfg;
    bool weights_matter = function->sites.has_funclets;
    for (BlockId block = 0; block < cfg->block_count && !weights_matter; block++)
        GRAPH_EACH_EDGE (edge, &cfg->successors, block)
            weights_matter |= cfg_is_critical(cfg, block, cfg->successors.target[edge]) &&
                              ir_opcode(ir_first_non_phi(cfg->blocks[cfg->successors.target[edge]])) != OP_LANDINGPAD;
    return weights_matter ? instr_plan(function, 0) : make_plan(function, 0, NULL);
}
