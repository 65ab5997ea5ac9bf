/* Orders items so that those which share groups end up close together, by recursive balanced bisection (Dhulipala et
 * al., "Compressing Graphs and Indexes with Recursive Graph Bisection", 2016). Ties, rounding and random choices are
 * LLVM's, so the order is too. */
#pragma once

#include "support/bytes.h"

typedef struct {
    uint64_t id;
    uint32_t *groups; /* ascending numbers; they are overwritten */
    uint32_t group_count;
} PartitionItem;

/* Reorders `items`. Every group number is below `group_limit`. `threads` 0 means one per core. */
void partition_items(PartitionItem *items, size_t count, uint32_t group_limit, uint32_t threads);
