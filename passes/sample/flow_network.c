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

/* A node while a DAG is built. With the round's `base`, its state is: less if it has not been seen in this round;
 * otherwise that, plus the number of its visits, plus ON_PATH or FINISHED. */
typedef struct {
    uint32_t first_step, end_step; /* its tight arcs */
    uint64_t state;
} Node;

enum { ON_PATH = 16, FINISHED = 32, STATES_PER_ROUND = 64 };

typedef struct {
    uint32_t node, cursor; /* the latter among the steps */
    bool leads_to_sink;
} Frame;

/* A node of the DAG. Its branches end where those of the next begin. */
typedef struct {
    uint32_t node, first_branch;
} Finished;

typedef struct {
    uint32_t arc, to;
    uint64_t amount;
} Branch;

typedef struct {
    uint32_t node_count, source, sink;
    uint32_t *first_arc;
    Arc *arcs;
    int64_t *room; /* by arc */
    ArcCost *arc_costs;

    int64_t *distance;
    uint32_t *parent_arc;
    uint32_t *queued;
    uint32_t *queue, queue_mask;

    Node *nodes;
    Step *steps;
    bool *live;
    uint64_t base;
    Frame *stack;
    Finished *finished; /* the DAG without the sink; successors come first, and a last entry ends the branches */
    uint32_t finished_count;
    double *share;    /* by node */
    uint64_t *amount; /* by node */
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
    s->room = ARENA_ZEROED(arena, int64_t, 2 * (size_t)network->edge_count);
    uint32_t *backward = ARENA_ARRAY(arena, uint32_t, network->edge_count);
    for (uint32_t i = 0; i < network->edge_count; i++) {
        const FlowEdge *edge = &network->edges[i];
        uint32_t there = next[edge->from]++, back = next[edge->to]++;
        s->arcs[there] = (Arc){edge->cost, edge->to, back, edge->capacity == FLOW_UNLIMITED};
        s->arcs[back] = (Arc){-edge->cost, edge->from, there, false};
        s->arc_costs[there] = (ArcCost){edge->cost, edge->to};
        s->arc_costs[back] = (ArcCost){BLOCKED, edge->from};
        s->room[there] = edge->capacity;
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
    s->stack = ARENA_ARRAY(arena, Frame, n);
    s->finished = ARENA_ARRAY(arena, Finished, n + 1);
    s->share = ARENA_ARRAY(arena, double, n);
    s->amount = ARENA_ARRAY(arena, uint64_t, n);
    s->branches = ARENA_ARRAY(arena, Branch, arc_count + 1);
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
        room = MIN(room, s->room[s->parent_arc[node]]);
    return room;
}

static void push(Solver *s, uint32_t arc, int64_t amount)
{
    const Arc *there = &s->arcs[arc];
    s->room[arc] -= amount;
    s->room[there->twin] += amount;
    s->arc_costs[arc].cost = s->room[arc] ? there->cost : BLOCKED;
    s->arc_costs[there->twin].cost = s->room[there->twin] ? -there->cost : BLOCKED;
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
    uint32_t *members = s->queue, count = 1;
    memset(s->live, 0, s->node_count);
    s->live[members[0] = s->sink] = true;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t node = members[i];
        for (uint32_t a = s->first_arc[node]; node != s->source && a < s->first_arc[node + 1]; a++) {
            const Arc *back = &s->arcs[a];
            if (!s->live[back->to] && distance[back->to] == distance[node] + back->cost &&
                distance[back->to] <= distance[s->sink] && s->room[back->twin])
                s->live[members[count++] = back->to] = true;
        }
    }
    uint32_t steps = 0;
    for (uint32_t i = 1; i < count; i++) {
        uint32_t node = members[i];
        s->nodes[node].first_step = steps;
        for (uint32_t a = s->first_arc[node]; a < s->first_arc[node + 1]; a++) {
            const Arc *arc = &s->arcs[a];
            bool is_spent = !s->room[a] && (node == s->source || arc->to == s->sink); /* nothing flows back there */
            if (s->live[arc->to] && !is_spent && arc->to != s->source &&
                distance[arc->to] == distance[node] + arc->cost)
                s->steps[steps++] = (Step){a, arc->to};
        }
        s->nodes[node].end_step = steps;
    }
}

/* Its branches are the wide steps to nodes that were finished before it. */
static void finish_node(Solver *s, uint32_t index, int64_t width)
{
    Node *node = &s->nodes[index];
    uint32_t count = s->finished[s->finished_count].first_branch;
    for (const Step *step = s->steps + node->first_step, *end = s->steps + node->end_step; step < end; step++) {
        s->branches[count] = (Branch){step->arc, step->to};
        count += (s->room[step->arc] >= width) & (s->nodes[step->to].state >= s->base + FINISHED);
    }
    node->state = s->base + FINISHED;
    s->share[index] = 0;
    s->amount[index] = 0;
    s->finished[s->finished_count++].node = index;
    s->finished[s->finished_count].first_branch = count;
}

/* A depth-first search over the steps with room for `width`. A node that led nowhere may be tried again, since what
 * blocked it may have been an ancestor. */
static void build_dag(Solver *s, int64_t width)
{
    const uint64_t base = s->base += STATES_PER_ROUND;
    const Step *steps = s->steps;
    const int64_t *room = s->room;
    Node *nodes = s->nodes;
    s->finished_count = s->finished[0].first_branch = 0;
    nodes[s->sink].state = base + FINISHED;
    Frame *above = s->stack, at = {s->source, nodes[s->source].first_step};
    for (uint32_t end = nodes[s->source].end_step;;) {
        while (at.cursor < end) {
            Step step = steps[at.cursor++];
            if (room[step.arc] < width)
                continue;
            Node *next = &nodes[step.to];
            at.leads_to_sink |= next->state >= base + FINISHED;
            if (next->state >= base + VISIT_LIMIT)
                continue;
            next->state = MAX(next->state, base) + 1 + ON_PATH;
            *above++ = at;
            at = (Frame){step.to, next->first_step};
            end = next->end_step;
        }
        bool succeeded = at.leads_to_sink;
        if (succeeded)
            finish_node(s, at.node, width);
        if (above == s->stack)
            return;
        if (!succeeded)
            nodes[at.node].state -= ON_PATH;
        at = *--above;
        at.leads_to_sink |= succeeded;
        end = nodes[at.node].end_step;
    }
}

#define EACH_BRANCH(branch, s, from)                                                                              \
    for (Branch *branch = (s)->branches + (from)[0].first_branch, *end_ = (s)->branches + (from)[1].first_branch; \
         branch < end_; branch++)

static uint32_t degree_of(const Finished *from)
{
    return from[1].first_branch - from[0].first_branch;
}

/* How much can enter the DAG if every node divides what it gets evenly. */
static uint64_t even_capacity(Solver *s)
{
    double most = (double)FLOW_UNLIMITED;
    s->share[s->source] = 1;
    s->share[s->sink] = 0;
    for (uint32_t i = s->finished_count; i--;) {
        const Finished *from = &s->finished[i];
        double share = degree_of(from) == 1 ? s->share[from->node] : s->share[from->node] / degree_of(from);
        EACH_BRANCH (branch, s, from) {
            s->share[branch->to] += share;
            if (!s->arcs[branch->arc].unlimited && share > 0)
                most = MIN(most, (double)s->room[branch->arc] / share);
        }
    }
    return (uint64_t)most;
}

static void send_forward(Solver *s, uint64_t amount)
{
    s->amount[s->source] = amount;
    s->amount[s->sink] = 0;
    for (uint32_t i = s->finished_count; i--;) {
        const Finished *from = &s->finished[i];
        uint32_t degree = degree_of(from);
        uint64_t left = s->amount[from->node], portion = degree == 1 ? left : (left + degree - 1) / degree;
        EACH_BRANCH (branch, s, from) {
            branch->amount = MIN(MIN(left, portion), (uint64_t)s->room[branch->arc]);
            left -= branch->amount;
            s->amount[branch->to] += branch->amount;
        }
        s->amount[from->node] = left;
    }
    s->amount[s->sink] = 0;
}

/* Takes back what rounding left stranded, and commits the rest. True if that filled an arc. */
static bool settle(Solver *s)
{
    bool filled = false;
    for (const Finished *from = s->finished; from < s->finished + s->finished_count; from++) {
        EACH_BRANCH (branch, s, from) {
            uint64_t stranded = MIN(s->amount[branch->to], branch->amount);
            s->amount[branch->to] -= stranded;
            s->amount[from->node] += stranded;
            if (branch->amount > stranded) {
                push(s, branch->arc, (int64_t)(branch->amount - stranded));
                filled |= !s->room[branch->arc];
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
        network->edges[i].flow = s.room[backward[i]];
}
