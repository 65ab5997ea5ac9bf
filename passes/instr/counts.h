/* From a record's counters to the count of every edge and block. Nothing is edited. */
#pragma once

#include "passes/instr/plan.h"

typedef struct {
    const InstrPlan *plan;
    uint64_t *of_node, *of_edge; /* of the plan */
    uint64_t *of_cfg_edge;       /* by successor slot: what branch weights are made of */
    uint64_t (*of_select)[2];    /* true, false */
    uint32_t *layout;            /* the nodes but the outside, as their blocks stand after splitting */
    uint64_t entry, largest;     /* `entry` is at least 1 if any block ran */
    /* What enters each block also leaves it. Threads and longjmp spoil that now and then; counters that were placed by
     * other rules spoil it often. */
    bool is_balanced;
} InstrCounts;

/* `counters` has plan_total_counters of them. The result lives in the function's arena. */
InstrCounts *instr_counts_solve(const InstrPlan *plan, const UnalignedU64 *counters);

/* The counters that the same run would have left under another plan of the same function. */
uint64_t *instr_counters_for(const InstrCounts *counts, const InstrPlan *other);
