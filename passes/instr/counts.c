/* LLVM sweeps the blocks from last to first until nothing changes, and that order shows when counts do not balance.
 * The same order is kept here, but after the first sweep only blocks with a newly known edge are visited. */
#include "passes/instr/counts.h"

#include "support/llvm_order/heap.h"
#include "support/saturate.h"

/* A node's edges in one direction. Sums wrap, as they do in LLVM. */
typedef struct {
    uint64_t known_sum;
    uint32_t degree, unknown;
    uint32_t unknown_xor; /* of the unknown edges: the last one, once only one is left */
} Side;

typedef struct {
    Side in, out;
    uint32_t turn; /* in a sweep */
    bool is_known, is_queued;
} Node;

typedef struct {
    InstrCounts *counts;
    const InstrPlan *plan;
    Node *nodes;
    uint64_t now;   /* the sweep in the upper half, the turn in the lower */
    uint64_t *heap; /* the times at which queued nodes are due, the earliest on top */
    size_t heap_size;
} Solver;

#define IS_LATER(a, b) (*(a) > *(b))
DEFINE_HEAP(times, uint64_t, IS_LATER)

static void learn(Solver *s, Node *node, Side *side, uint32_t edge, uint64_t count)
{
    side->known_sum += count;
    side->unknown--;
    side->unknown_xor ^= edge;
    if (node->is_queued)
        return;
    node->is_queued = true;
    uint64_t sweep = (s->now >> 32) + (node->turn <= (uint32_t)s->now);
    s->heap[s->heap_size++] = sweep << 32 | node->turn;
    times_rise(s->heap, s->heap_size);
}

static void set_edge(Solver *s, uint32_t edge, uint64_t count)
{
    Node *source = &s->nodes[s->plan->edges[edge].source], *target = &s->nodes[s->plan->edges[edge].target];
    s->counts->of_edge[edge] = count;
    learn(s, source, &source->out, edge, count);
    learn(s, target, &target->in, edge, count);
}

static void visit(Solver *s)
{
    uint32_t index = s->counts->layout[s->plan->node_count - 2 - (uint32_t)s->now];
    Node *node = &s->nodes[index];
    uint64_t *count = &s->counts->of_node[index];
    if (!node->is_known && (!node->out.unknown || !node->in.unknown)) {
        *count = node->out.unknown ? node->in.known_sum : node->out.known_sum;
        node->is_known = true;
    }
    if (node->is_known && node->out.unknown == 1)
        set_edge(s, node->out.unknown_xor, saturating_sub(*count, node->out.known_sum));
    if (node->is_known && node->in.unknown == 1)
        set_edge(s, node->in.unknown_xor, saturating_sub(*count, node->in.known_sum));
    node->is_queued = false;
}

/* Each split block stands right after its source, so the later ones come first. */
static uint32_t *layout_after_splitting(const InstrPlan *plan, Arena *arena)
{
    uint32_t *next = graph_no_nodes(plan->node_count, arena), *layout = ARENA_ARRAY(arena, uint32_t, plan->node_count);
    for (uint32_t i = 0; i < plan_split_count(plan); i++) {
        const PlanEdge *edge = plan_split_edge(plan, i);
        next[edge->target] = next[edge->source];
        next[edge->source] = edge->target;
    }
    uint32_t placed = 0;
    for (BlockId block = 0; block < plan->outside; block++)
        for (uint32_t node = block; node != NO_NODE; node = next[node])
            layout[placed++] = node;
    return layout;
}

static void add_to_side(Side *side, uint32_t edge)
{
    side->degree++;
    side->unknown++;
    side->unknown_xor ^= edge;
}

static void set_counted_edges(Solver *s, const UnalignedU64 *counters)
{
    const InstrPlan *plan = s->plan;
    uint64_t *of_node = s->counts->of_node;
    for (uint32_t i = 0; i < plan->counter_count; i++) {
        uint32_t node = plan->counters[i].node;
        of_node[node] = node == 0 ? MAX(counters[i], 1) : counters[i]; /* something ran, so the entry did */
        s->nodes[node].is_known = true;
        s->counts->is_balanced &= of_node[node] == counters[i];
    }
    for (uint32_t i = 0; i < plan->edge_count; i++) {
        const PlanEdge *edge = &plan->edges[i];
        if (edge->is_removed || edge->in_tree)
            continue;
        const Node *source = &s->nodes[edge->source], *target = &s->nodes[edge->target];
        if (source->is_known && source->out.degree == 1)
            set_edge(s, i, of_node[edge->source]);
        else
            set_edge(s, i, target->is_known && target->in.degree == 1 ? of_node[edge->target] : 0);
    }
}

static void propagate(Solver *s, const UnalignedU64 *counters)
{
    const InstrPlan *plan = s->plan;
    uint32_t block_count = plan->node_count - 1;
    s->nodes[plan->outside].is_queued = true; /* and never visited */
    for (uint32_t place = 0; place < block_count; place++) {
        s->nodes[s->counts->layout[place]].turn = block_count - 1 - place;
        s->nodes[s->counts->layout[place]].is_queued = true;
    }
    for (uint32_t i = 0; i < plan->edge_count; i++) {
        if (!plan->edges[i].is_removed) {
            add_to_side(&s->nodes[plan->edges[i].source].out, i);
            add_to_side(&s->nodes[plan->edges[i].target].in, i);
        }
    }
    set_counted_edges(s, counters);
    for (s->now = 0; s->now < block_count; s->now++)
        visit(s);
    while (s->heap_size) {
        s->now = times_take(s->heap, &s->heap_size);
        visit(s);
    }
    for (uint32_t node = 0; node < plan->outside; node++)
        s->counts->is_balanced &= s->nodes[node].in.known_sum == s->nodes[node].out.known_sum;
}

static void count_selects(InstrCounts *counts, const UnalignedU64 *counters)
{
    const SiteList *selects = &counts->plan->function->sites.selects;
    for (size_t i = 0; i < selects->count; i++) {
        uint64_t *total = &counts->of_node[selects->items[i].block];
        counts->of_select[i][0] = counters[i];
        counts->of_select[i][1] = saturating_sub(*total, counters[i]);
        counts->is_balanced &= counters[i] <= *total;
        if (counts->plan->release->select_raises_block_count)
            *total = MAX(*total, counters[i]);
    }
}

InstrCounts *instr_counts_solve(const InstrPlan *plan, const UnalignedU64 *counters)
{
    Arena *arena = plan->function->arena;
    InstrCounts *counts = ARENA_NEW(arena, InstrCounts);
    counts->plan = plan;
    counts->of_node = ARENA_ZEROED(arena, uint64_t, plan->node_count);
    counts->of_edge = ARENA_ZEROED(arena, uint64_t, plan->edge_count);
    counts->of_cfg_edge = ARENA_ZEROED(arena, uint64_t, graph_edge_count(&plan->function->cfg->successors));
    counts->of_select = arena_alloc(arena, plan->function->sites.selects.count * sizeof *counts->of_select);
    counts->layout = layout_after_splitting(plan, arena);
    counts->is_balanced = true;

    ArenaMark mark = arena_mark(arena);
    Solver s = {counts, plan, ARENA_ZEROED(arena, Node, plan->node_count),
                .heap = ARENA_ARRAY(arena, uint64_t, plan->node_count)};
    propagate(&s, counters);
    arena_rewind(arena, mark);

    count_selects(counts, counters + plan->counter_count);
    for (uint32_t i = 0; i < plan->edge_count; i++)
        if (!plan->edges[i].is_removed && plan->edges[i].cfg_edge != NO_NODE)
            counts->of_cfg_edge[plan->edges[i].cfg_edge] = counts->of_edge[i];
    for (uint32_t node = 0; node < plan->node_count; node++)
        counts->largest = MAX(counts->largest, counts->of_node[node]);
    counts->entry = MAX(counts->of_node[0], counts->largest > 0);
    counts->is_balanced &= counts->entry == counts->of_node[0];
    return counts;
}

uint64_t *instr_counters_for(const InstrCounts *counts, const InstrPlan *other)
{
    uint64_t *counters = ARENA_ARRAY(other->function->arena, uint64_t, plan_total_counters(other));
    for (uint32_t i = 0; i < other->counter_count; i++) {
        PlanCounter counter = other->counters[i];
        uint32_t cfg_edge = other->edges[counter.edge].cfg_edge;
        counters[i] = cfg_edge == NO_NODE ? counts->of_node[counter.node] : counts->of_cfg_edge[cfg_edge];
    }
    for (size_t i = 0; i < other->function->sites.selects.count; i++)
        counters[other->counter_count + i] = counts->of_select[i][0];
    return counters;
}
