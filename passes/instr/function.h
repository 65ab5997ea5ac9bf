/* A function as instrumentation sees it: its profile name, its hash, and what its counters' placement follows from.
 * Everything lives in the arena that it was opened in. */
#pragma once

#include "analysis/block_freq.h"
#include "passes/instr/coverage.h"
#include "passes/instr/fresh_atoms.h"
#include "passes/instr/sites.h"

/* The usual placement, and one to compare it with. */
enum { MAX_PLACEMENTS = 2 };

/* The releases whose rules apply. The first decides the hash; names are looked up as the module's own release does. */
typedef struct {
    Release releases[MAX_PLACEMENTS];
    uint32_t count;
} Placements;

typedef struct {
    IrFunction *function;
    const PlanOptions *options;
    const Placements *placements;
    BranchProbOptions prob_options;
    Arena *arena;

    Cfg *cfg;
    Sites sites;
    FreshAtoms atoms;        /* of the blocks that were copied: define them before writing the module */
    BlockCoverage *coverage; /* with block coverage only */
    Bytes name, legacy_name; /* the second is tried if the profile lacks the first; it may be empty */
    uint64_t hash;
    uint64_t old_hash;                  /* as LLVM computed it before release 12 */
    uint32_t *number;                   /* by block: its place in the edge list, from 1; NO_NODE if it is not in it */
    uint32_t edge_count;                /* those from and to the outside included */
    FlowAnalysis flows[MAX_PLACEMENTS]; /* see instr_function_flow */
} InstrFunction;

/* The name of a function or vtable in a profile of its module's release. */
Bytes instr_profile_name(const IrGlobal *global, const NameOptions *options, Arena *arena);
/* The name that older releases gave it; empty if that is the same. */
Bytes instr_legacy_name(const IrGlobal *global, const NameOptions *options, Arena *arena);

/* The body must be loaded; the options are borrowed, and `prob_options` may be NULL. Returns NULL if the function has
 * too many critical edges to be instrumented. The only edit is that targets of indirectbr are split: to be rid of it,
 * do not write the module. */
InstrFunction *instr_function_open(IrFunction *function, const PlanOptions *options, const Placements *placements,
                                   const BranchProbOptions *prob_options, Arena *arena);

/* The estimates that placement number `which` goes by, computed when first asked for: do that before editing the body.
 * Only `cfg`, `loops`, `probs` and the integer frequencies are sure to be there. */
const FlowAnalysis *instr_function_flow(InstrFunction *function, uint32_t which);
