/* A unit of mass flows through each loop, innermost first, and tells how often the loop repeats. The solved loop then
 * acts as one node in the region around it. Nodes are the reachable blocks, numbered in reverse post-order. */
#include "analysis/block_freq.h"

#include "analysis/mass_shares.h"
#include "analysis/scaled.h"
#include "analysis/union_find.h"
#include "analysis/weights.h"
#include "support/saturate.h"
#include "support/sort.h"

#include <assert.h>

#define FULL_MASS UINT64_MAX

/* The whole function, a natural loop, or an irreducible cycle with several headers. */
typedef struct Region {
    uint32_t *nodes; /* the headers, then the others, each in ascending order */
    uint32_t node_count, header_count;
    uint64_t *returned; /* the mass that flows back to each header */
    Shares exits;
    uint64_t mass; /* as a node of its parent */
    Scaled scale;
    struct Region *parent, *solved_before;
} Region;

typedef struct {
    uint64_t mass;
    Region *home;       /* the innermost solved region that holds the block */
    Region *stands_for; /* the outermost solved region that this node is the first header of */
    Region *region;     /* the one being solved, if the node is in it */
    uint32_t place;     /* in that region's `nodes` */
} Node;

typedef struct {
    const Cfg *cfg;
    const BranchProbs *probs;
    Arena *arena;
    Node *nodes;
    uint32_t *representative; /* union-find: a solved region's nodes link to its first header */
    Region *last_solved;
    Shares shares;
    Shares spare; /* the room of exits that are no longer needed: a deep nest may hand all of them on at each level */
    bool *is_irreducible_header;
} Solver;

static uint32_t node_of(const Cfg *cfg, BlockId block)
{
    return cfg->walk.count - 1 - cfg->walk.finish[block];
}

static uint64_t *mass_of(Solver *s, uint32_t node)
{
    return s->nodes[node].stands_for ? &s->nodes[node].stands_for->mass : &s->nodes[node].mass;
}

static Scaled mass_as_number(uint64_t mass)
{
    return mass == FULL_MASS ? scaled_make(1, 0) : scaled_make(mass + 1, -64);
}

static bool is_header(const Solver *s, const Region *region, uint32_t node)
{
    return s->nodes[node].region == region && s->nodes[node].place < region->header_count;
}

static void add_share(Solver *s, uint32_t target, uint64_t weight)
{
    ARRAY_PUSH(s->arena, &s->shares, (Share){union_find_root(s->representative, target), MAX(weight, 1)});
}

static void gather_successors(Solver *s, uint32_t node)
{
    s->shares.count = 0;
    if (s->nodes[node].stands_for) {
        ARRAY_EACH (exit, &s->nodes[node].stands_for->exits)
            add_share(s, exit->target, exit->amount);
        return;
    }
    const Graph *out = &s->cfg->successors;
    BlockId block = cfg_reverse_postorder(s->cfg, node);
    GRAPH_EACH_EDGE (edge, out, block)
        add_share(s, node_of(s->cfg, out->target[edge]), s->probs->of_edge[edge]);
}

static void region_begin(Solver *s, Region *region)
{
    region->returned = ARENA_ZEROED(s->arena, uint64_t, region->header_count);
    if (!region->exits.items) {
        region->exits = s->spare;
        s->spare = (Shares){0};
    }
    region->exits.count = 0;
    for (uint32_t place = 0; place < region->node_count; place++) {
        uint32_t node = region->nodes[place];
        s->nodes[node].region = region;
        s->nodes[node].place = place;
        *mass_of(s, node) = 0;
    }
}

/* Passes the headers' mass through the region. False at a backward edge to a node that is no header. */
static bool flow_through(Solver *s, Region *region)
{
    for (uint32_t place = 0; place < region->node_count; place++) {
        uint32_t node = region->nodes[place];
        gather_successors(s, node);
        if (s->shares.count == 1)
            s->shares.items[0].amount = *mass_of(s, node);
        else
            shares_divide(&s->shares, *mass_of(s, node), s->arena);
        ARRAY_EACH (share, &s->shares) {
            const Node *target = &s->nodes[share->target];
            if (target->region != region) {
                ARRAY_PUSH(s->arena, &region->exits, *share);
                continue;
            }
            bool returns = target->place < region->header_count;
            if (!returns && target->place < place)
                return false;
            uint64_t *sum = returns ? &region->returned[target->place] : mass_of(s, share->target);
            *sum = saturating_add(*sum, share->amount);
        }
    }
    return true;
}

/* Makes a solved region one node. An endless loop is taken to repeat 4096 times. */
static void region_fold(Solver *s, Region *region)
{
    uint64_t leaving = FULL_MASS;
    for (uint32_t header = 0; header < region->header_count; header++)
        leaving = saturating_sub(leaving, region->returned[header]);
    region->scale = leaving ? scaled_divide(scaled_make(1, 0), mass_as_number(leaving)) : scaled_make(1, 12);
    for (uint32_t place = 0; place < region->node_count; place++) {
        Node *node = &s->nodes[region->nodes[place]];
        if (node->stands_for && node->stands_for->exits.capacity > s->spare.capacity)
            s->spare = node->stands_for->exits;
        *(node->stands_for ? &node->stands_for->parent : &node->home) = region;
        s->representative[region->nodes[place]] = region->nodes[0];
    }
    s->nodes[region->nodes[0]].stands_for = region;
    region->solved_before = s->last_solved;
    s->last_solved = region;
}

/* Shares the full mass among the headers in `s->shares`. */
static void seed_headers(Solver *s)
{
    shares_divide(&s->shares, FULL_MASS, s->arena);
    ARRAY_EACH (share, &s->shares)
        *mass_of(s, share->target) = share->amount;
}

/* Weighs the headers by their `!irr_loop`; one without it gets the least. False if none has one. */
static bool weigh_headers(Solver *s, const Region *region)
{
    bool any = false, *has_weight = ARENA_ARRAY(s->arena, bool, region->header_count);
    uint64_t least = 1, weight;
    s->shares.count = 0;
    for (uint32_t header = 0; header < region->header_count; header++) {
        BlockId block = cfg_reverse_postorder(s->cfg, region->nodes[header]);
        s->is_irreducible_header[block] = true;
        has_weight[header] = irreducible_weight_get(s->cfg->blocks[block], &weight);
        if (!has_weight[header])
            continue;
        least = any ? MIN(least, weight) : weight;
        any = true;
        if (weight)
            add_share(s, region->nodes[header], weight);
    }
    const uint32_t *order = shares_hash_order(region->header_count, s->arena);
    for (uint32_t i = 0; least && i < region->header_count; i++)
        if (!has_weight[order[i]])
            add_share(s, region->nodes[order[i]], least);
    return any;
}

static void solve_irreducible(Solver *s, Region *region)
{
    region_begin(s, region);
    bool has_weights = weigh_headers(s, region);
    seed_headers(s);
    bool solved = flow_through(s, region);
    assert(solved && "the target of every backward edge is a header");
    (void)solved;
    if (!has_weights) {
        s->shares.count = 0;
        for (uint32_t header = 0; header < region->header_count; header++)
            if (region->returned[header])
                add_share(s, region->nodes[header], region->returned[header]);
        seed_headers(s);
    }
    region_fold(s, region);
}

/* The flow inside a region, without the edges back to its header. Its nodes are places in the region. */
static Graph region_graph(Solver *s, const Region *region)
{
    GraphEdges edges = {0};
    for (uint32_t place = 0; place < region->node_count; place++) {
        gather_successors(s, region->nodes[place]);
        ARRAY_EACH (share, &s->shares)
            if (s->nodes[share->target].region == region && !is_header(s, region, share->target))
                ARRAY_PUSH(s->arena, &edges, (GraphEdge){place, s->nodes[share->target].place});
    }
    return graph_from_edges(region->node_count, &edges, s->arena);
}

/* The headers of a cycle are its entries, and the targets of backward edges from other nodes than those. */
static bool *find_headers(const Graph *graph, const Components *cycles, Arena *arena)
{
    bool *is_entry = ARENA_ZEROED(arena, bool, graph->node_count);
    for (uint32_t from = 0; from < graph->node_count; from++)
        GRAPH_EACH_EDGE (edge, graph, from)
            is_entry[graph->target[edge]] |= cycles->component[graph->target[edge]] != cycles->component[from];
    bool *heads = ARENA_COPY(arena, bool, is_entry, graph->node_count);
    for (uint32_t from = 0; from < graph->node_count; from++)
        GRAPH_EACH_EDGE (edge, graph, from)
            heads[graph->target[edge]] |= graph->target[edge] <= from && !is_entry[from];
    return heads;
}

/* Solves the irreducible cycles of a region, and leaves one node for each. */
static void fold_irreducible_cycles(Solver *s, Region *outer)
{
    Graph graph = region_graph(s, outer);
    Components cycles = graph_components(&graph, 0, s->arena);
    const bool *heads = find_headers(&graph, &cycles, s->arena);
    for (uint32_t cycle = 0; cycle < cycles.members.node_count; cycle++) {
        uint32_t count = graph_degree(&cycles.members, cycle),
                 *places = cycles.members.target + cycles.members.first[cycle];
        if (count < 2)
            continue;
        sort_u32(places, count);
        Region *region = ARENA_NEW(s->arena, Region);
        region->nodes = ARENA_ARRAY(s->arena, uint32_t, count);
        for (uint32_t i = 0; i < count; i++)
            if (heads[places[i]])
                region->nodes[region->node_count++] = outer->nodes[places[i]];
        region->header_count = region->node_count;
        for (uint32_t i = 0; i < count; i++)
            if (!heads[places[i]])
                region->nodes[region->node_count++] = outer->nodes[places[i]];
        solve_irreducible(s, region);
    }
    uint32_t kept = 0;
    for (uint32_t place = 0; place < outer->node_count; place++)
        if (s->representative[outer->nodes[place]] == outer->nodes[place])
            outer->nodes[kept++] = outer->nodes[place];
    outer->node_count = kept;
}

static bool try_to_solve(Solver *s, Region *region)
{
    region_begin(s, region);
    *mass_of(s, region->nodes[0]) = FULL_MASS;
    return flow_through(s, region);
}

static void solve(Solver *s, Region *region)
{
    if (try_to_solve(s, region))
        return;
    fold_irreducible_cycles(s, region);
    bool solved = try_to_solve(s, region);
    assert(solved && "no cycle is left");
    (void)solved;
}

/* From each loop, and last from the function, to its nodes. A loop's header is a node of its parent too. */
static Graph region_members(const Cfg *cfg, const Loops *loops, Arena *arena)
{
    GraphEdges members = {0};
    ARRAY_RESERVE(arena, &members, cfg->walk.count + loops->count);
    for (uint32_t node = 0; node < cfg->walk.count; node++) {
        BlockId block = cfg_reverse_postorder(cfg, node);
        uint32_t loop = loops->innermost[block];
        members.items[members.count++] = (GraphEdge){MIN(loop, loops->count), node};
        if (is_loop_header(loops, block))
            members.items[members.count++] = (GraphEdge){MIN(loops->items[loop].parent, loops->count), node};
    }
    return graph_from_edges(loops->count + 1, &members, arena);
}

static Region *region_with_one_header(const Graph *members, uint32_t index, Arena *arena)
{
    Region *region = ARENA_NEW(arena, Region);
    region->nodes = members->target + members->first[index];
    region->node_count = graph_degree(members, index);
    region->header_count = 1;
    return region;
}

/* Multiplies the scales out, from the outermost region inwards. */
static void unfold(const Solver *s, Scaled *real)
{
    for (Region *region = s->last_solved; region; region = region->solved_before) {
        if (region->parent)
            region->scale = scaled_multiply(region->parent->scale, region->scale);
        region->scale = scaled_multiply(region->scale, mass_as_number(region->mass));
    }
    for (uint32_t index = 0; index < s->cfg->walk.count; index++) {
        const Node *node = &s->nodes[index];
        Scaled mass = mass_as_number(node->mass);
        real[cfg_reverse_postorder(s->cfg, index)] = node->home ? scaled_multiply(node->home->scale, mass) : mass;
    }
}

static Scaled integer_factor(const Cfg *cfg, const Scaled *real, const Release *release)
{
    Scaled least = real[0], most = real[0];
    for (uint32_t i = 1; i < cfg->walk.count; i++) {
        Scaled number = real[cfg->walk.preorder[i]];
        if (scaled_less(most, number))
            most = number;
        else if (!release->frequencies_fill_54_bits && scaled_less(number, least))
            least = number;
    }
    if (release->frequencies_fill_54_bits)
        return scaled_divide(scaled_make(1, 54), most);
    if (scaled_log2(scaled_divide(most, least)) <= 61)
        return scaled_divide(scaled_make(1, 3), least);
    return scaled_divide(scaled_make(1, 64), most);
}

static void make_integers(BlockFreqs *freqs, const Cfg *cfg, const Release *release)
{
    Scaled factor = integer_factor(cfg, freqs->real, release);
    for (uint32_t i = 0; i < cfg->walk.count; i++) {
        BlockId block = cfg->walk.preorder[i];
        uint64_t freq = scaled_to_integer(scaled_multiply(freqs->real[block], factor));
        freqs->of_block[block] = MAX(freq, 1);
    }
}

BlockFreqs *block_freqs_compute(const BranchProbs *probs, const Loops *loops, const Release *release, Arena *arena)
{
    const Cfg *cfg = probs->cfg;
    BlockFreqs *freqs = ARENA_NEW(arena, BlockFreqs);
    freqs->of_block = ARENA_ZEROED(arena, uint64_t, cfg->block_count);
    freqs->is_irreducible_header = ARENA_ZEROED(arena, bool, cfg->block_count);
    freqs->real = ARENA_ZEROED(arena, Scaled, cfg->block_count);

    ArenaMark mark = arena_mark(arena);
    Solver s = {.cfg = cfg, .probs = probs, .arena = arena, .is_irreducible_header = freqs->is_irreducible_header};
    s.nodes = ARENA_ZEROED(arena, Node, cfg->walk.count);
    s.representative = union_find_create(cfg->walk.count, arena);
    Graph members = region_members(cfg, loops, arena);
    for (uint32_t loop = loops->count; loop-- > 0;) {
        Region *region = region_with_one_header(&members, loop, arena);
        solve(&s, region);
        region_fold(&s, region);
    }
    solve(&s, region_with_one_header(&members, loops->count, arena));
    unfold(&s, freqs->real);
    arena_rewind(arena, mark);
    make_integers(freqs, cfg, release);
    return freqs;
}

BlockFreqs *block_freqs_rescaled(const BlockFreqs *freqs, const Cfg *cfg, const Release *release, Arena *arena)
{
    BlockFreqs *rescaled = ARENA_COPY(arena, BlockFreqs, freqs, 1);
    rescaled->of_block = ARENA_ZEROED(arena, uint64_t, cfg->block_count);
    make_integers(rescaled, cfg, release);
    return rescaled;
}

uint64_t block_count_from_freq(uint64_t entry_count, uint64_t entry_freq, uint64_t freq)
{
    __uint128_t count = ((__uint128_t)entry_count * freq + entry_freq / 2) / MAX(entry_freq, 1);
    return count > UINT64_MAX ? UINT64_MAX : (uint64_t)count;
}

FlowAnalysis flow_of_cfg(Cfg *cfg, const BranchProbOptions *options, Arena *arena)
{
    const Release *release = options->release ? options->release : &cfg->function->global.module->release;
    FlowAnalysis flow = {.cfg = cfg, .dominators = dominators_compute(cfg, arena)};
    flow.loops = loops_compute(cfg, flow.dominators, arena);
    flow.probs = branch_probs_compute(cfg, flow.dominators, flow.loops, options, arena);
    flow.freqs = block_freqs_compute(flow.probs, flow.loops, release, arena);
    return flow;
}

FlowAnalysis flow_analyse(IrFunction *function, Arena *arena)
{
    return flow_of_cfg(cfg_build(function, arena), &(BranchProbOptions){0}, arena);
}

void kept_freqs_fill(KeptFreqs *kept, const FlowAnalysis *flow, Arena *arena)
{
    int_map_reserve(arena, &kept->by_block, flow->cfg->block_count);
    for (BlockId block = 0; block < flow->cfg->block_count; block++)
        kept_freq_set(kept, flow->cfg->blocks[block], flow->freqs->of_block[block], arena);
}
