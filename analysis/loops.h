/* Natural loops. */
#pragma once

#include "analysis/dominators.h"

#define NO_LOOP UINT32_MAX

typedef struct {
    BlockId header;
    uint32_t parent; /* NO_LOOP at the top level */
    uint32_t depth;  /* 1 at the top level */
    uint32_t size;   /* the loops inside it are the `size - 1` that follow it */
} Loop;

typedef struct {
    Loop *items;
    uint32_t count;
    uint32_t *innermost; /* by block; NO_LOOP outside all loops */
    bool is_reducible;   /* every cycle passes through the header of a loop that holds it */
} Loops;

Loops *loops_compute(const Cfg *cfg, const DomTree *dominators, Arena *arena);

/* A loop contains itself. `inner` may be NO_LOOP. */
static inline bool loop_contains(const Loops *loops, uint32_t outer, uint32_t inner)
{
    return inner != NO_LOOP && inner - outer < loops->items[outer].size;
}

static inline bool loop_has_block(const Loops *loops, uint32_t loop, BlockId block)
{
    return loop_contains(loops, loop, loops->innermost[block]);
}

static inline bool is_loop_header(const Loops *loops, BlockId block)
{
    return loops->innermost[block] != NO_LOOP && loops->items[loops->innermost[block]].header == block;
}
