/* Loops are found innermost first, each by walking backwards from its latches and stepping over the loops inside it. */
#include "analysis/loops.h"

#include "analysis/union_find.h"

typedef struct {
    const Cfg *cfg;
    Loops *loops;
    uint32_t *outermost; /* union-find over the loops found so far */
    uint32_t *stack, height;
} LoopSearch;

static void push_predecessors(LoopSearch *search, BlockId block)
{
    const Graph *in = &search->cfg->predecessors;
    GRAPH_EACH_EDGE (edge, in, block)
        if (cfg_is_reachable(search->cfg, in->target[edge]))
            search->stack[search->height++] = in->target[edge];
}

static void push_latches(LoopSearch *search, const DomTree *dominators, BlockId header)
{
    const Cfg *cfg = search->cfg;
    GRAPH_EACH_EDGE (edge, &cfg->predecessors, header) {
        BlockId from = cfg->predecessors.target[edge];
        if (!cfg_is_reachable(cfg, from) || cfg->walk.finish[from] > cfg->walk.finish[header])
            continue;
        if (dominates(dominators, header, from))
            search->stack[search->height++] = from;
        else
            search->loops->is_reducible = false;
    }
}

static void gather_loop(LoopSearch *search, BlockId header)
{
    Loops *loops = search->loops;
    uint32_t loop = loops->count++;
    loops->items[loop] = (Loop){.header = header, .parent = NO_LOOP, .size = 1};
    loops->innermost[header] = search->outermost[loop] = loop;
    while (search->height) {
        BlockId block = search->stack[--search->height];
        if (loops->innermost[block] == NO_LOOP) {
            loops->innermost[block] = loop;
            push_predecessors(search, block);
            continue;
        }
        uint32_t inner = union_find_root(search->outermost, loops->innermost[block]);
        if (inner == loop)
            continue;
        loops->items[inner].parent = search->outermost[inner] = loop;
        loops->items[loop].size += loops->items[inner].size;
        push_predecessors(search, loops->items[inner].header);
    }
}

/* Renumbers the loops so that each is followed by those inside it. */
static void order_by_nesting(Loops *loops, uint32_t block_count, Arena *arena)
{
    Loop *ordered = ARENA_ARRAY(arena, Loop, loops->count);
    uint32_t *number = ARENA_ARRAY(arena, uint32_t, loops->count);
    uint32_t *next_inside = ARENA_ARRAY(arena, uint32_t, loops->count), next_at_top = 0;
    for (uint32_t i = loops->count; i-- > 0;) {
        Loop loop = loops->items[i];
        uint32_t *next = loop.parent == NO_LOOP ? &next_at_top : &next_inside[loop.parent];
        number[i] = *next;
        next_inside[i] = *next + 1;
        *next += loop.size;
        loop.parent = loop.parent == NO_LOOP ? NO_LOOP : number[loop.parent];
        loop.depth = loop.parent == NO_LOOP ? 1 : ordered[loop.parent].depth + 1;
        ordered[number[i]] = loop;
    }
    loops->items = ordered;
    for (BlockId block = 0; block < block_count; block++)
        if (loops->innermost[block] != NO_LOOP)
            loops->innermost[block] = number[loops->innermost[block]];
}

Loops *loops_compute(const Cfg *cfg, const DomTree *dominators, Arena *arena)
{
    Loops *loops = ARENA_NEW(arena, Loops);
    loops->innermost = graph_no_nodes(cfg->block_count, arena);
    loops->items = ARENA_ARRAY(arena, Loop, cfg->walk.count);
    loops->is_reducible = true;
    LoopSearch search = {cfg, loops, ARENA_ARRAY(arena, uint32_t, cfg->walk.count),
                         ARENA_ARRAY(arena, uint32_t, graph_edge_count(&cfg->predecessors)), 0};
    for (uint32_t i = cfg->walk.count; i-- > 0;) {
        push_latches(&search, dominators, cfg->walk.preorder[i]);
        if (search.height)
            gather_loop(&search, cfg->walk.preorder[i]);
    }
    if (loops->count)
        order_by_nesting(loops, cfg->block_count, arena);
    return loops;
}
