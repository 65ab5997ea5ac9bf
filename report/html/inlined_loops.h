/* The compiler inlines small functions before it counts anything, and their loops then belong to the caller's graph.
 * The line of such a call did not run as often as those loops did, but as often as they were entered. */
#pragma once

#include "analysis/loops.h"
#include "support/map.h"

/* The code that one inlined call brought in. NULL stands for the function's own code. */
typedef struct InlinedFrame {
    const struct InlinedFrame *caller;
    uint32_t depth; /* 1 for a call in the function's own code */
} InlinedFrame;

typedef struct {
    const Loops *loops;
    const InlinedFrame **owners; /* by loop: the code that it was written in */
    uint64_t *entries;           /* by loop */
    IntMap frames;               /* by the location of the call */
    Arena *arena;
} InlinedLoops;

/* `edge_counts` are by successor slot, and NULL for a function without counts. */
InlinedLoops inlined_loops_find(const Cfg *cfg, const uint64_t *edge_counts, Arena *arena);

/* `call` is a location's `inlined_at`. */
const InlinedFrame *inlined_frame(InlinedLoops *found, const MdNode *call);

/* The outermost loop around `block` that the source of `frame` does not show; NO_LOOP if there is none. */
uint32_t inlined_loop_around(const InlinedLoops *found, BlockId block, const InlinedFrame *frame);
