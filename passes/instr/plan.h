/* Where a function's counters go: on the edges outside a maximum spanning tree of its estimated flow (Knuth and
 * Stevenson, 1973). Making a plan edits nothing. It serves gen, use and the reports. */
#pragma once

#include "passes/instr/function.h"

/* A plan's nodes are the blocks of the function's CFG, then the outside, then one for each edge that is to be split. */
typedef struct {
    uint32_t source, target;
    uint32_t cfg_edge; /* the slot that it leaves by, as an edge of the CFG; NO_NODE if its source is no block of it or
                        * its target is the outside */
    bool in_tree, is_critical;
    bool is_removed; /* split in two, or a coroutine's way out */
    uint64_t weight;
} PlanEdge;

typedef struct {
    uint32_t node, edge; /* where it is, and what it counts */
} PlanCounter;

typedef struct {
    InstrFunction *function;
    const Release *release;
    uint32_t outside, node_count;
    PlanEdge *edges; /* heaviest first; then the two halves of each split edge, in the order of their nodes */
    uint32_t edge_count;
    PlanCounter *counters; /* the selects' counters follow these */
    uint32_t counter_count;
} InstrPlan;

/* By placement number `which`, in the function's arena. Not for block coverage. */
InstrPlan *instr_plan(InstrFunction *function, uint32_t which);

/* A plan with the same number of counters and the same splits, for when it does not matter which counter is where.
 * Most functions then need no analysis. */
InstrPlan *instr_plan_for_splits(InstrFunction *function);

static inline uint32_t plan_total_counters(const InstrPlan *plan)
{
    return plan->counter_count + (uint32_t)plan->function->sites.selects.count;
}

static inline uint32_t plan_split_count(const InstrPlan *plan)
{
    return plan->node_count - plan->outside - 1;
}

/* The edge into the node of split number `index`. The one out of it follows. */
static inline const PlanEdge *plan_split_edge(const InstrPlan *plan, uint32_t index)
{
    return &plan->edges[plan->function->edge_count + 2 * index];
}
