/* The two versions of a program that carrying goes between. */
#pragma once

#include "carry/code.h"
#include "pgo/instr/profile.h"

typedef struct {
    Program old; /* borrows the profile's records */
    Code code;
    CounterPlacement placement; /* of the profile's counters */
} Versions;

/* Free them even after a failure. */
bool versions_open(Versions *versions, InstrProfile *profile, CodeSource source, const Diagnostics *diagnostics,
                   Error *err);
void versions_free(Versions *versions);

/* After pairing. An old function that ran and has no shape takes its partner's if their hashes are equal. Then all that
 * have a shape get their flow. */
void versions_solve_old(Versions *versions, const ProfileOrigin *origin);

/* Whether the counters of one are laid out as those of the other, as far as their hashes tell. */
static inline bool functions_have_one_hash(const CarryFunction *a, const CarryFunction *b)
{
    return a->hash == b->hash && a->counter_count == b->counter_count;
}
