/* Which release placed a profile's counters. The hash does not tell, but counts that are read by the wrong rules often
 * fail to balance. There are two placements: that of releases up to 17, and that of the later ones. */
#pragma once

#include "ir/module.h"
#include "passes/instr/counts.h"

bool placement_is_same(const Release *a, const Release *b);

/* Such as "LLVM 18 and later". */
const char *placement_name(const Release *release);

/* The likelier placement first; alone, if the user chose a release. */
Placements placements_to_try(const IrModule *module, uint32_t indexed_version);

/* What functions that ran say. Votes of several functions, or modules, add up. */
typedef struct {
    uint32_t differing; /* functions whose counters the placements read differently */
    uint32_t unbalanced[MAX_PLACEMENTS];
    uint32_t never_balanced; /* by either */
} PlacementVotes;

/* `counts` are by the function's first placement. The body must not have been edited since it was opened. */
PlacementVotes placement_vote(const InstrCounts *counts, const UnalignedU64 *counters);
void placement_votes_add(PlacementVotes *sum, const PlacementVotes *more);

/* The number of the placement to go by. */
uint32_t placement_choose(IrReleaseOrigin origin, const PlacementVotes *votes);

/* Says why, if the choice changes what the module's own release would have done. */
void placement_explain(const IrModule *module, const Placements *tried, const PlacementVotes *votes,
                       const Diagnostics *diagnostics);
