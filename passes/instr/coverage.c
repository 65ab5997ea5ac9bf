#include "passes/instr/coverage.h"

/* LLVM counts every block of a larger function. */
enum { MOST_BLOCKS_INFERRED = 1500 };

typedef enum { BACKWARD, FORWARD, DIRECTION_COUNT } Direction;

typedef struct {
    const Cfg *cfg;
    const DomTree *dominators, *post_dominators;
    bool *follows[DIRECTION_COUNT]; /* by block: its predecessors, or successors, tell whether it ran */
    BlockId (*partners)[2];         /* by block: the neighbours that it tells about and that tell about it */
} Inference;

static const Graph *neighbours(const Inference *in, Direction direction)
{
    return direction == FORWARD ? &in->cfg->successors : &in->cfg->predecessors;
}

/* Whether `other` can be reached from the entry, or can reach an exit, without passing through `block`. */
static bool bypasses(const Inference *in, Direction direction, BlockId block, BlockId other)
{
    return !dominates(direction == FORWARD ? in->post_dominators : in->dominators, block, other);
}

static bool depends_on(const Inference *in, Direction direction, BlockId block, BlockId neighbour)
{
    return in->follows[direction][block] && bypasses(in, direction, block, neighbour);
}

/* A neighbour on a path that avoids the block altogether tells nothing. */
static bool neighbours_tell(const Inference *in, Direction direction, BlockId block)
{
    const Graph *graph = neighbours(in, direction);
    bool any = false;
    GRAPH_EACH_EDGE (edge, graph, block) {
        if (bypasses(in, BACKWARD, block, graph->target[edge]) && bypasses(in, FORWARD, block, graph->target[edge]))
            return false;
        any |= bypasses(in, direction, block, graph->target[edge]);
    }
    return any;
}

static void add_partner(Inference *in, BlockId block, BlockId partner)
{
    BlockId *partners = in->partners[block];
    partners[partners[0] != NO_NODE && partners[0] != partner] = partner;
}

/* Partners form paths. Along each, inference may run in one direction only. */
static void break_path(Inference *in, BlockId start)
{
    bool start_is_told = in->follows[BACKWARD][start];
    for (BlockId previous = NO_NODE, block = start; block != NO_NODE;) {
        BlockId *partners = in->partners[block], next = partners[partners[0] == previous];
        partners[0] = partners[1] = NO_NODE;
        if (start_is_told && next != NO_NODE)
            in->follows[FORWARD][block] = false;
        if (!start_is_told)
            in->follows[BACKWARD][block] = false;
        previous = block;
        block = next;
    }
}

static void find_dependencies(Inference *in, bool count_entry, Arena *arena)
{
    const Cfg *cfg = in->cfg;
    in->dominators = dominators_compute(cfg, arena);
    for (BlockId block = count_entry; block < cfg->block_count; block++)
        for (Direction direction = 0; direction < DIRECTION_COUNT; direction++)
            in->follows[direction][block] = neighbours_tell(in, direction, block);

    in->partners = (BlockId(*)[2])graph_no_nodes(2 * (size_t)cfg->block_count, arena);
    for (BlockId block = 0; block < cfg->block_count; block++) {
        GRAPH_EACH_EDGE (edge, &cfg->successors, block) {
            BlockId next = cfg->successors.target[edge];
            if (depends_on(in, FORWARD, block, next) && depends_on(in, BACKWARD, next, block)) {
                add_partner(in, block, next);
                add_partner(in, next, block);
            }
        }
    }
    for (BlockId block = 0; block < cfg->block_count; block++)
        if (in->partners[block][0] != NO_NODE && in->partners[block][1] == NO_NODE)
            break_path(in, block);
}

BlockCoverage *block_coverage_plan(const Cfg *cfg, bool count_entry, Arena *arena)
{
    Inference in = {
        cfg, .follows = {ARENA_ZEROED(arena, bool, cfg->block_count), ARENA_ZEROED(arena, bool, cfg->block_count)}};
    if (cfg->block_count <= MOST_BLOCKS_INFERRED && !ir_function_has_attr(cfg->function, ATTR_NORETURN)) {
        in.post_dominators = post_dominators_compute(cfg, arena);
        if (!in.post_dominators->has_endless_loop)
            find_dependencies(&in, count_entry, arena);
    }

    BlockCoverage *coverage = ARENA_NEW(arena, BlockCoverage);
    GraphEdges implications = {0};
    for (BlockId block = 0; block < cfg->block_count; block++) {
        if (!in.follows[BACKWARD][block] && !in.follows[FORWARD][block])
            ARRAY_PUSH(arena, &coverage->counted, block);
        for (Direction direction = 0; direction < DIRECTION_COUNT; direction++) {
            const Graph *graph = neighbours(&in, direction);
            GRAPH_EACH_EDGE (edge, graph, block)
                if (depends_on(&in, direction, block, graph->target[edge]))
                    ARRAY_PUSH(arena, &implications, (GraphEdge){graph->target[edge], block});
        }
    }
    coverage->cfg = cfg;
    coverage->implies = graph_from_edges(cfg->block_count, &implications, arena);
    return coverage;
}

bool *block_coverage_infer(const BlockCoverage *coverage, const UnalignedU64 *counters, Arena *arena)
{
    bool *covered = ARENA_ZEROED(arena, bool, coverage->cfg->block_count);
    U32Array pending = {0};
    for (size_t i = 0; i < coverage->counted.count; i++)
        if (counters[i])
            ARRAY_PUSH(arena, &pending, coverage->counted.items[i]);
    while (pending.count) {
        BlockId block = ARRAY_POP(&pending);
        if (covered[block])
            continue;
        covered[block] = true;
        GRAPH_EACH_EDGE (edge, &coverage->implies, block)
            ARRAY_PUSH(arena, &pending, coverage->implies.target[edge]);
    }
    return covered;
}
