/* The older way to counts. Blocks that must run equally often share the largest of their weights; then sweeps over the
 * blocks deduce an edge wherever it is the only unknown one on a block's side. */
#include "analysis/loops.h"
#include "passes/sample/counts.h"
#include "support/saturate.h"

/* The edges into, or out of, every block. */
typedef struct {
    const uint32_t *first;
    const uint32_t *edge;
    const BlockId *other_end;
} Side;

typedef struct {
    uint32_t block_count;
    uint64_t *weights, *edge_weights;
    bool *known, *edge_known;
    BlockId *leader; /* of each block's class */
    Side incoming, outgoing;
    bool changed;
} Propagation;

/* By loop: the first block outside it on the chain of post-dominators, which is the same for all its blocks. */
static BlockId *blocks_after_loops(const Loops *loops, const DomTree *post_dominators, uint32_t block_count,
                                   Arena *scratch)
{
    BlockId *after = ARENA_ARRAY(scratch, BlockId, loops->count);
    for (uint32_t loop = loops->count; loop-- > 0;) {
        BlockId block = loops->items[loop].header;
        while (block < block_count && loop_has_block(loops, loop, block))
            block = loops->innermost[block] == loop ? post_dominators->parent[block] : after[loops->innermost[block]];
        after[loop] = block;
    }
    return after;
}

/* The class of `leader`: what it dominates and is post-dominated by, in the same loop. Once the chain of
 * post-dominators has left the loop or the dominated blocks, it does not return. */
static void gather_class(Propagation *p, BlockId leader, const DomTree *dominators, const DomTree *post_dominators,
                         const Loops *loops, const BlockId *after_loop)
{
    uint32_t loop = loops->innermost[leader];
    for (BlockId block = post_dominators->parent[leader]; block < p->block_count;
         block = loops->innermost[block] == loop ? post_dominators->parent[block]
                                                 : after_loop[loops->innermost[block]]) {
        if (!dominates(dominators, leader, block) || (loop != NO_LOOP && !loop_has_block(loops, loop, block)))
            break;
        if (loops->innermost[block] != loop)
            continue;
        p->leader[block] = leader;
        p->known[leader] |= p->known[block];
        p->weights[leader] = MAX(p->weights[leader], p->weights[block]);
    }
}

static void share_weights(Propagation *p, const Cfg *cfg, uint64_t entry_count, Arena *scratch)
{
    const DomTree *dominators = dominators_compute(cfg, scratch), *post = post_dominators_compute(cfg, scratch);
    const Loops *loops = loops_compute(cfg, dominators, scratch);
    const BlockId *after_loop = blocks_after_loops(loops, post, p->block_count, scratch);
    for (BlockId block = 0; block < p->block_count; block++)
        p->leader[block] = NO_NODE;
    for (BlockId block = 0; block < p->block_count; block++) {
        if (p->leader[block] != NO_NODE)
            continue;
        p->leader[block] = block;
        if (cfg_is_reachable(cfg, block))
            gather_class(p, block, dominators, post, loops, after_loop);
    }
    p->weights[0] = entry_count;
    for (BlockId block = 0; block < p->block_count; block++)
        p->weights[block] = p->weights[p->leader[block]];
    for (BlockId block = 0; block < p->block_count; block++) {
        if (loops->innermost[block] == NO_LOOP)
            continue;
        uint64_t *header = &p->weights[loops->items[loops->innermost[block]].header];
        *header = MAX(*header, p->weights[block]);
    }
}

static void index_sides(Propagation *p, const Graph *edges, Arena *scratch)
{
    uint32_t count = graph_edge_count(edges);
    Graph reversed = graph_reversed(edges, scratch);
    uint32_t *next = ARENA_COPY(scratch, uint32_t, reversed.first, p->block_count);
    uint32_t *in = ARENA_ARRAY(scratch, uint32_t, count), *out = ARENA_ARRAY(scratch, uint32_t, count);
    for (uint32_t edge = 0; edge < count; edge++)
        out[edge] = in[next[edges->target[edge]]++] = edge;
    p->incoming = (Side){reversed.first, in, reversed.target};
    p->outgoing = (Side){edges->first, out, edges->target};
}

static void settle_edge(Propagation *p, uint32_t edge, uint64_t weight)
{
    p->edge_weights[edge] = weight;
    p->edge_known[edge] = true;
    p->changed = true;
}

static void raise_to(Propagation *p, uint64_t *weight, uint64_t least)
{
    p->changed |= *weight < least;
    *weight = MAX(*weight, least);
}

/* For a block of known weight with several unknown edges on one side. */
static void guess_edges(Propagation *p, const Side *side, BlockId block, uint64_t known_sum)
{
    bool never_runs = !p->weights[p->leader[block]];
    for (uint32_t i = side->first[block]; i < side->first[block + 1]; i++) {
        if (never_runs) {
            p->edge_weights[side->edge[i]] = 0;
            p->edge_known[side->edge[i]] = true;
        } else if (side == &p->incoming && side->other_end[i] == block) {
            settle_edge(p, side->edge[i], saturating_sub(p->weights[block], known_sum));
        }
    }
}

static void balance(Propagation *p, const Side *side, BlockId block, bool learn_blocks)
{
    uint32_t first = side->first[block], end = side->first[block + 1], unknown_count = 0, unknown = 0;
    uint64_t sum = 0;
    for (uint32_t i = first; i < end; i++) {
        if (p->edge_known[side->edge[i]]) {
            sum = saturating_add(sum, p->edge_weights[side->edge[i]]);
        } else {
            unknown_count++;
            unknown = i;
        }
    }
    BlockId leader = p->leader[block];
    if (!p->known[leader]) {
        if (!unknown_count)
            raise_to(p, &p->weights[leader], sum);
        if (learn_blocks && sum) {
            p->weights[leader] = sum;
            p->known[leader] = p->changed = true;
        }
    } else if (unknown_count == 1) {
        BlockId neighbour = p->leader[side->other_end[unknown]];
        uint64_t rest = saturating_sub(p->weights[leader], sum);
        settle_edge(p, side->edge[unknown], p->known[neighbour] ? MIN(rest, p->weights[neighbour]) : rest);
    } else if (unknown_count) {
        guess_edges(p, side, block, sum);
    } else if (end - first == 1) {
        raise_to(p, &p->edge_weights[side->edge[first]], p->weights[leader]);
    }
}

static void sweep_until_stable(Propagation *p, uint32_t *sweeps_left, bool learn_blocks)
{
    for (p->changed = true; p->changed && *sweeps_left; --*sweeps_left) {
        p->changed = false;
        for (BlockId block = 0; block < p->block_count; block++) {
            balance(p, &p->incoming, block, learn_blocks);
            balance(p, &p->outgoing, block, learn_blocks);
        }
    }
}

void counts_propagate(BlockCounts *counts, uint64_t entry_count, uint32_t sweep_limit, Arena *scratch)
{
    uint32_t blocks = counts->edges.node_count, edges = graph_edge_count(&counts->edges);
    Propagation p = {
        .block_count = blocks,
        .weights = counts->block_counts,
        .edge_weights = counts->edge_counts,
        .known = ARENA_COPY(scratch, bool, counts->sampled, blocks),
        .edge_known = ARENA_ZEROED(scratch, bool, edges),
        .leader = ARENA_ARRAY(scratch, BlockId, blocks),
    };
    share_weights(&p, counts->cfg, entry_count, scratch);
    index_sides(&p, &counts->edges, scratch);
    sweep_until_stable(&p, &sweep_limit, false);
    /* Again, now that more blocks have weights; and a third time, to correct the blocks. */
    memset(p.edge_known, 0, edges);
    sweep_until_stable(&p, &sweep_limit, false);
    sweep_until_stable(&p, &sweep_limit, true);
}
