/* A flow is a count for each arc of a shape. */
#pragma once

#include "carry/shape.h"

/* What the counters imply for the other arcs. Sets `is_balanced` unless that would make a count negative. */
uint64_t *flow_from_counters(const Shape *shape, const CounterMap *map, const UnalignedU64 *counters, bool *is_balanced,
                             Arena *arena);

/* How often a block ran. */
static inline uint64_t flow_through(const Shape *shape, const uint64_t *flow, uint32_t block)
{
    return flow[shape_block_arc(shape, block)];
}

/* How often a step ran, or one way of it. */
typedef struct {
    double count; /* negative if unknown */
    float share;  /* of an edge: of its block's count, to go by where the count is unknown; of a block: if above 1, how
                     often it runs each time its loop is entered */
    uint16_t trust; /* how dear it is to stray from it; FULL_TRUST for a match beyond doubt */
} Belief;

enum { FULL_TRUST = 50 };

/* Nothing becomes cold, or outweighs all that was measured, by a guess. */
typedef struct {
    uint64_t least_warm, largest;
} GuessLimits;

/* The flow that balances and strays least from `beliefs`, which are by arc. */
uint64_t *flow_from_beliefs(const Shape *shape, const Belief *beliefs, GuessLimits limits, Arena *arena);
