/* Dominator and post-dominator trees, equal to LLVM's. */
#pragma once

#include "analysis/cfg.h"

/* A post-dominator tree has one more node, numbered `block_count`, as its root: the exit that all blocks reach. As in
 * LLVM, each endless loop is tied to it at one block. A dominator tree leaves out unreachable blocks. */
typedef struct {
    uint32_t *parent;   /* the immediate dominator; NO_NODE for the root and for a node outside the tree */
    uint32_t *preorder; /* of the tree: a node is followed by the `size - 1` others that it dominates */
    uint32_t *place;    /* by node, in `preorder`; NO_NODE outside the tree */
    uint32_t *size;     /* by node */
    uint32_t count;
    bool has_endless_loop; /* of post-dominators: some block reaches no exit */
} DomTree;

DomTree *dominators_compute(const Cfg *cfg, Arena *arena);
DomTree *post_dominators_compute(const Cfg *cfg, Arena *arena);

/* A block dominates itself, and every block dominates one outside the tree. */
static inline bool dominates(const DomTree *tree, BlockId above, BlockId below)
{
    if (tree->place[below] == NO_NODE)
        return true;
    return tree->place[above] != NO_NODE && tree->place[below] - tree->place[above] < tree->size[above];
}
