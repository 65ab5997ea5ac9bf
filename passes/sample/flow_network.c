/* Successive shortest paths. Each round finds a cheapest path, and then pushes flow through a DAG of equally cheap and
 * comparably wide routes until that path is full.
 *
 * Distances never shrink, so rounds come in phases of equal path cost. Within a phase, a search may stop as soon as it
 * reaches the sink at that cost, and the DAG stays inside the arcs that were tight when the phase began. */
#include "passes/sample/flow_network.h"

enum { VISIT_LIMIT = 10 };

/* No distance comes near the first, nor the sum of the two near overflow. */
#define UNREACHED (INT64_C(1) << 61)
#define BLOCKED (INT64_C(1) << 62)

typedef struct {
    int64_t room;
    int64_t cost;
    uint32_t to, twin;
    bool unlimited;
} Arc;

/* An arc as the search for a path sees it. */
typedef struct {
    int64_t cost; /* BLOCKED if there is no room */
    uint32_t to;
} ArcCost;

typedef struct {
    uint32_t arc, to;
} Step;

/* A node while a DAG is built and filled. The fields after `round` are stale unless that is the current one. */
typedef struct {
    uint32_t first_step, end_step; /* its tight arcs */
    uint32_t round;
    uint32_t cursor, first_branch, end_branch;
    uint8_t visits;
    bool open, leads_to_sink, done;
    double share;
    uint64_t amount;
} Node;

typedef struct {
    uint32_t arc, to;
    uint64_t amount;
} Branch;

typedef struct {
    uint32_t node_count, source, sink;
    uint32_t *first_arc;
    Arc *arcs;
    ArcCost *arc_costs;

    int64_t *distance;
    uint32_t *parent_arc;
    uint32_t *queued;
    uint32_t *queue, queue_mask;

    Node *nodes;
    Step *steps;
    bool *live;
    uint32_t round;
    uint32_t *stack;
    uint32_t *finished, finished_count; /* the DAG without the sink; successors come first */
    Branch *branches;
} Solver;

/* Returns each edge's backward arc, whose room is the edge's flow. */
static uint32_t *lay_arcs(Solver *s, const FlowNetwork *network, Arena *arena)
{
    s->first_arc = ARENA_ZEROED(arena, uint32_t, s->node_count + 2);
    uint32_t *next = s->first_arc + 1;
    for (uint32_t i = 0; i < network->edge_count; i++) {
        next[network->edges[i].from + 1]++;
        next[network->edges[i].to + 1]++;
    }
    for (uint32_t n = 0; n < s->node_count; n++)
        next[n + 1] += next[n];
    s->arcs = ARENA_ARRAY(arena, Arc, 2 * (size_t)network->edge_count);
    s->arc_costs = ARENA_ARRAY(arena, ArcCost, 2 * (size_t)network->edge_count);
    uint32_t *backward = ARENA_ARRAY(arena, uint32_t, network->edge_count);
    for (uint32_t i = 0; i < network->edge_count; i++) {
        const FlowEdge *edge = &network->edges[i];
        uint32_t there = next[edge->from]++, back = next[edge->to]++;
        s->arcs[there] = (Arc){edge->capacity, edge->cost, edge->to, back, edge->capacity == FLOW_UNLIMITED};
        s->arcs[back] = (Arc){0, -edge->cost, edge->from, there, false};
        s->arc_costs[there] = (ArcCost){edge->cost, edge->to};
        s->arc_costs[back] = (ArcCost){BLOCKED, edge->from};
        backward[i] = back;
    }
    return backward;
}

static void allocate(Solver *s, uint32_t arc_count, Arena *arena)
{
    uint32_t n = s->node_count;
    s->distance = ARENA_ARRAY(arena, int64_t, n);
    s->parent_arc = ARENA_ZEROED(arena, uint32_t, n);
    s->queued = ARENA_ARRAY(arena, uint32_t, n);
    s->queue_mask = UINT32_MAX >> __builtin_clz(n);
    s->queue = ARENA_ARRAY(arena, uint32_t, s->queue_mask + 1);
    s->nodes = ARENA_ZEROED(arena, Node, n);
    s->steps = ARENA_ARRAY(arena, Step, arc_count);
    s->live = ARENA_ARRAY(arena, bool, n);
    s->stack = ARENA_ARRAY(arena, uint32_t, n);
    s->finished = ARENA_ARRAY(arena, uint32_t, n);
    s->branches = ARENA_ARRAY(arena, Branch, arc_count);
}

/* Bellman-Ford with a queue, whose order picks the path. No path costs less than `least`; if one costs just that, the
 * other distances are left unfinished. Nothing farther than the sink can lie on a cheapest path. */
static int64_t find_path(Solver *s, int64_t least)
{
    int64_t *distance = s->distance;
    uint32_t *queue = s->queue, *parent_arc = s->parent_arc, *queued = s->queued;
    const uint32_t *first_arc = s->first_arc, mask = s->queue_mask, sink = s->sink;
    const ArcCost *arc_costs = s->arc_costs;
    for (uint32_t node = 0; node < s->node_count; node++)
        distance[node] = UNREACHED;
    memset(queued, 0, s->node_count * sizeof *queued);
    uint32_t head = 0, tail = 1;
    distance[queue[0] = s->source] = 0;
    while (head != tail && distance[sink] != least) {
        uint32_t node = queue[head++ & mask];
        queued[node] = false;
        int64_t here = distance[node];
        if (here > distance[sink])
            continue;
        /* Without branches, which would be as good as random. */
        for (uint32_t a = first_arc[node], end = first_arc[node + 1]; a < end; a++) {
            uint32_t to = arc_costs[a].to;
            int64_t offered = here + arc_costs[a].cost, known = distance[to];
            uint32_t better = offered < known;
            distance[to] = MIN(offered, known);
            parent_arc[to] ^= (parent_arc[to] ^ a) & -better;
            queue[tail & mask] = to;
            tail += better & ~queued[to];
            queued[to] |= better;
        }
    }
    return distance[sink];
}

static uint32_t arc_origin(const Solver *s, uint32_t arc)
{
    return s->arcs[s->arcs[arc].twin].to;
}

static int64_t path_room(const Solver *s)
{
    int64_t room = FLOW_UNLIMITED;
    for (uint32_t node = s->sink; node != s->source; node = arc_origin(s, s->parent_arc[node]))
        room = MIN(room, s->arcs[s->parent_arc[node]].room);
    return room;
}

static void push(Solver *s, uint32_t arc, int64_t amount)
{
    Arc *there = &s->arcs[arc], *back = &s->arcs[there->twin];
    there->room -= amount;
    back->room += amount;
    s->arc_costs[arc].cost = there->room ? there->cost : BLOCKED;
    s->arc_costs[there->twin].cost = back->room ? back->cost : BLOCKED;
}

static void fill_path(Solver *s, int64_t amount)
{
    for (uint32_t node = s->sink; node != s->source; node = arc_origin(s, s->parent_arc[node]))
        push(s, s->parent_arc[node], amount);
}

/* Lists the tight arcs between the nodes that lie on a cheapest path. Needs finished distances. */
static void begin_phase(Solver *s)
{
    const int64_t *distance = s->distance;
    uint32_t *members = s->stack, count = 1;
    memset(s->live, 0, s->node_count);
    s->live[members[0] = s->sink] = true;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t node = members[i];
        for (uint32_t a = s->first_arc[node]; node != s->source && a < s->first_arc[node + 1]; a++) {
            const Arc *back = &s->arcs[a];
            if (!s->live[back->to] && distance[back->to] == distance[node] + back->cost &&
                distance[back->to] <= distance[s->sink] && s->arcs[back->twin].room)
                s->live[members[count++] = back->to] = true;
        }
    }
    uint32_t steps = 0;
    for (uint32_t i = 1; i < count; i++) {
        uint32_t node = members[i];
        s->nodes[node].first_step = steps;
        for (uint32_t a = s->first_arc[node]; a < s->first_arc[node + 1]; a++) {
            const Arc *arc = &s->arcs[a];
            if (s->live[arc->to] && arc->to != s->source && distance[arc->to] == distance[node] + arc->cost)
                s->steps[steps++] = (Step){a, arc->to};
        }
        s->nodes[node].end_step = steps;
    }
}

static Node *refresh(Solver *s, uint32_t index)
{
    Node *node = &s->nodes[index];
    if (node->round != s->round) {
        node->round = s->round;
        node->visits = 0;
        node->open = node->leads_to_sink = node->done = false;
        node->share = 0;
        node->amount = 0;
    }
    return node;
}

/* Its branches are the wide steps to nodes that were finished before it. */
static void finish_node(Solver *s, uint32_t index, int64_t width, uint32_t *branch_count)
{
    Node *node = &s->nodes[index];
    node->first_branch = *branch_count;
    for (uint32_t i = node->first_step; i < node->end_step; i++) {
        Step step = s->steps[i];
        if (s->arcs[step.arc].room >= width && s->nodes[step.to].done)
            s->branches[(*branch_count)++] = (Branch){step.arc, step.to, 0};
    }
    node->end_branch = *branch_count;
    node->done = true;
    s->finished[s->finished_count++] = index;
}

/* A depth-first search over the steps with room for `width`. A node that led nowhere may be tried again, since what
 * blocked it may have been an ancestor. */
static void build_dag(Solver *s, int64_t width)
{
    s->round++;
    s->finished_count = 0;
    Node *sink = refresh(s, s->sink), *source = refresh(s, s->source);
    sink->open = sink->done = true;
    source->cursor = source->first_step;
    uint32_t depth = 1, branch_count = 0;
    s->stack[0] = s->source;
    while (depth) {
        Node *node = &s->nodes[s->stack[depth - 1]];
        if (node->cursor == node->end_step) {
            depth--;
            node->open = node->leads_to_sink;
            if (!node->leads_to_sink)
                continue;
            finish_node(s, s->stack[depth], width, &branch_count);
            if (depth)
                s->nodes[s->stack[depth - 1]].leads_to_sink = true;
            continue;
        }
        Step step = s->steps[node->cursor++];
        if (s->arcs[step.arc].room < width)
            continue;
        Node *next = refresh(s, step.to);
        if (!next->open && next->visits < VISIT_LIMIT) {
            next->open = true;
            next->visits++;
            next->cursor = next->first_step;
            s->stack[depth++] = step.to;
        } else if (next->done) {
            node->leads_to_sink = true;
        }
    }
}

/* How much can enter the DAG if every node divides what it gets evenly. */
static uint64_t even_capacity(Solver *s)
{
    double most = (double)FLOW_UNLIMITED;
    s->nodes[s->source].share = 1;
    for (uint32_t i = s->finished_count; i--;) {
        const Node *node = &s->nodes[s->finished[i]];
        double share = node->share / (node->end_branch - node->first_branch);
        for (uint32_t b = node->first_branch; b < node->end_branch; b++) {
            const Arc *arc = &s->arcs[s->branches[b].arc];
            s->nodes[arc->to].share += share;
            if (!arc->unlimited && share > 0)
                most = MIN(most, (double)arc->room / share);
        }
    }
    return (uint64_t)most;
}

static void send_forward(Solver *s, uint64_t amount)
{
    s->nodes[s->source].amount = amount;
    for (uint32_t i = s->finished_count; i--;) {
        Node *node = &s->nodes[s->finished[i]];
        uint32_t degree = node->end_branch - node->first_branch;
        uint64_t portion = degree == 1 ? node->amount : (node->amount + degree - 1) / degree;
        for (uint32_t b = node->first_branch; b < node->end_branch; b++) {
            Branch *branch = &s->branches[b];
            branch->amount = MIN(MIN(node->amount, portion), (uint64_t)s->arcs[branch->arc].room);
            node->amount -= branch->amount;
            s->nodes[branch->to].amount += branch->amount;
        }
    }
    s->nodes[s->sink].amount = 0;
}

/* Takes back what rounding left stranded, and commits the rest. True if that filled an arc. */
static bool settle(Solver *s)
{
    bool filled = false;
    for (uint32_t i = 0; i < s->finished_count; i++) {
        Node *node = &s->nodes[s->finished[i]];
        for (uint32_t b = node->first_branch; b < node->end_branch; b++) {
            const Branch *branch = &s->branches[b];
            uint64_t stranded = MIN(s->nodes[branch->to].amount, branch->amount);
            s->nodes[branch->to].amount -= stranded;
            node->amount += stranded;
            if (branch->amount > stranded) {
                push(s, branch->arc, (int64_t)(branch->amount - stranded));
                filled |= !s->arcs[branch->arc].room;
            }
        }
    }
    return filled;
}

static bool fill_dag(Solver *s, int64_t width)
{
    build_dag(s, width);
    uint64_t amount = even_capacity(s);
    if (!amount)
        return false;
    send_forward(s, amount);
    return settle(s);
}

void flow_network_solve(FlowNetwork *network, bool spread, Arena *scratch)
{
    Solver s = {.node_count = network->node_count, .source = network->source, .sink = network->sink};
    const uint32_t *backward = lay_arcs(&s, network, scratch);
    allocate(&s, 2 * network->edge_count, scratch);
    for (int64_t cost, phase = -1; (cost = find_path(&s, phase)) != UNREACHED; phase = cost) {
        if (spread && cost != phase)
            begin_phase(&s);
        int64_t room = path_room(&s);
        for (bool progress = spread; progress && room; room = path_room(&s))
            progress = fill_dag(&s, MAX(room / 2, 1));
        fill_path(&s, room);
    }
    for (uint32_t i = 0; i < network->edge_count; i++)
        network->edges[i].flow = s.arcs[backward[i]].room;
}
