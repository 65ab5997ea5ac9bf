/* The Semi-NCA algorithm: Georgiadis, "Linear-Time Algorithms for Dominators and Related Problems", 2005. */
#include "analysis/dominators.h"

#include "support/sort.h"

/* Everything here is indexed by, and holds, places in the walk's preorder. */
typedef struct {
    uint32_t *ancestor, *lowest_semi, *path;
} LinkForest;

/* The lowest semidominator on the way up from `place` through the places from `first_linked` on. */
static uint32_t lowest_semi_above(LinkForest *forest, uint32_t place, uint32_t first_linked)
{
    uint32_t length = 0, top = place;
    for (; forest->ancestor[top] >= first_linked; top = forest->ancestor[top])
        forest->path[length++] = top;
    while (length) {
        uint32_t below = forest->path[--length];
        forest->lowest_semi[below] = MIN(forest->lowest_semi[below], forest->lowest_semi[top]);
        forest->ancestor[below] = forest->ancestor[top];
        top = below;
    }
    return forest->lowest_semi[place];
}

static uint32_t *immediate_dominators(const DepthFirstWalk *walk, const Graph *incoming, Arena *arena)
{
    size_t count = walk->count;
    uint32_t *space = ARENA_ARRAY(arena, uint32_t, 3 * count), *semi = space + 2 * count;
    LinkForest forest = {ARENA_COPY(arena, uint32_t, walk->parent, count), space, space + count};
    for (uint32_t place = walk->count - 1; place > 0; place--) {
        uint32_t lowest = walk->parent[place];
        GRAPH_EACH_EDGE (edge, incoming, walk->preorder[place]) {
            uint32_t from = walk->number[incoming->target[edge]];
            if (from != NO_NODE && from > place)
                from = lowest_semi_above(&forest, from, place + 1);
            lowest = MIN(lowest, from);
        }
        semi[place] = forest.lowest_semi[place] = lowest;
    }
    uint32_t *dominator = forest.ancestor;
    for (uint32_t place = 1; place < count; place++) {
        uint32_t candidate = walk->parent[place];
        while (candidate > semi[place])
            candidate = dominator[candidate];
        dominator[place] = candidate;
    }
    return dominator;
}

static DomTree *build_tree(const DepthFirstWalk *walk, const Graph *incoming, Arena *arena)
{
    DomTree *tree = ARENA_NEW(arena, DomTree);
    tree->count = walk->count;
    tree->parent = graph_no_nodes(incoming->node_count, arena);
    tree->place = graph_no_nodes(incoming->node_count, arena);
    tree->size = ARENA_ZEROED(arena, uint32_t, incoming->node_count);
    tree->preorder = ARENA_ARRAY(arena, uint32_t, walk->count);

    /* A node's place is first counted from its parent's: it follows the siblings that were measured before it. */
    const uint32_t *dominator = immediate_dominators(walk, incoming, arena);
    for (uint32_t i = walk->count - 1; i > 0; i--) {
        uint32_t node = walk->preorder[i], parent = walk->preorder[dominator[i]];
        tree->parent[node] = parent;
        tree->place[node] = tree->size[parent] + 1;
        tree->size[parent] += ++tree->size[node];
    }
    uint32_t root = walk->preorder[0];
    tree->size[root]++;
    tree->place[root] = 0;
    tree->preorder[0] = root;
    for (uint32_t i = 1; i < walk->count; i++) {
        uint32_t node = walk->preorder[i];
        tree->place[node] += tree->place[tree->parent[node]];
        tree->preorder[tree->place[node]] = node;
    }
    return tree;
}

DomTree *dominators_compute(const Cfg *cfg, Arena *arena)
{
    return build_tree(&cfg->walk, &cfg->predecessors, arena);
}

static void mark_all_that_reach(const Cfg *cfg, BlockId start, bool *marked, uint32_t *stack)
{
    uint32_t height = 0;
    marked[start] = true;
    stack[height++] = start;
    while (height) {
        BlockId block = stack[--height];
        GRAPH_EACH_EDGE (edge, &cfg->predecessors, block) {
            BlockId from = cfg->predecessors.target[edge];
            if (!marked[from]) {
                marked[from] = true;
                stack[height++] = from;
            }
        }
    }
}

/* The block that a depth-first walk from `start` finds last, if it prefers the successors that are laid out last. */
static BlockId furthest_from(const Cfg *cfg, BlockId start, uint32_t *seen_from, uint32_t *stack)
{
    uint32_t height = 0;
    BlockId furthest = start;
    stack[height++] = start;
    while (height) {
        BlockId block = stack[--height];
        if (seen_from[block] == start)
            continue;
        seen_from[block] = start;
        furthest = block;
        GRAPH_EACH_EDGE (edge, &cfg->successors, block)
            stack[height++] = cfg->successors.target[edge];
        uint32_t degree = graph_degree(&cfg->successors, block);
        sort_u32(stack + height - degree, degree);
    }
    return furthest;
}

/* Adds one block of each endless region, chosen as LLVM does. */
static void add_endless_roots(const Cfg *cfg, U32Array *roots, Arena *arena)
{
    bool *marked = ARENA_ZEROED(arena, bool, cfg->block_count);
    uint32_t *stack = ARENA_ARRAY(arena, uint32_t, graph_edge_count(&cfg->successors) + 1);
    uint32_t *seen_from = graph_no_nodes(cfg->block_count, arena);
    ARRAY_EACH (root, roots)
        mark_all_that_reach(cfg, *root, marked, stack);

    U32Array candidates = {0};
    for (BlockId block = 0; block < cfg->block_count; block++) {
        if (marked[block])
            continue;
        ARRAY_PUSH(arena, &candidates, furthest_from(cfg, block, seen_from, stack));
        mark_all_that_reach(cfg, ARRAY_LAST(&candidates), marked, stack);
    }
    /* A candidate that leads to another, which can only be a later one, is not needed. */
    memset(marked, 0, cfg->block_count);
    while (candidates.count) {
        BlockId candidate = ARRAY_POP(&candidates);
        if (marked[candidate])
            continue;
        ARRAY_PUSH(arena, roots, candidate);
        mark_all_that_reach(cfg, candidate, marked, stack);
    }
}

/* The reversed CFG, with one more node that leads to the roots. */
static Graph backward_graph(const Cfg *cfg, const U32Array *roots, Arena *arena)
{
    const Graph *in = &cfg->predecessors;
    uint32_t edge_count = graph_edge_count(in);
    Graph graph = {in->node_count + 1, ARENA_ARRAY(arena, uint32_t, in->node_count + 2),
                   ARENA_ARRAY(arena, uint32_t, edge_count + roots->count)};
    memcpy(graph.first, in->first, (in->node_count + 1) * sizeof(uint32_t));
    memcpy(graph.target, in->target, edge_count * sizeof(uint32_t));
    ARRAY_EACH (root, roots)
        graph.target[edge_count++] = *root;
    graph.first[graph.node_count] = edge_count;
    return graph;
}

DomTree *post_dominators_compute(const Cfg *cfg, Arena *arena)
{
    U32Array roots = {0};
    for (BlockId block = 0; block < cfg->block_count; block++)
        if (graph_degree(&cfg->successors, block) == 0)
            ARRAY_PUSH(arena, &roots, block);
    Graph backward = backward_graph(cfg, &roots, arena);
    DepthFirstWalk walk = graph_walk(&backward, cfg->block_count, arena);
    bool has_endless_loop = walk.count < backward.node_count;
    if (has_endless_loop) {
        add_endless_roots(cfg, &roots, arena);
        backward = backward_graph(cfg, &roots, arena);
        walk = graph_walk(&backward, cfg->block_count, arena);
    }
    Graph forward = graph_reversed(&backward, arena);
    DomTree *tree = build_tree(&walk, &forward, arena);
    tree->has_endless_loop = has_endless_loop;
    return tree;
}
