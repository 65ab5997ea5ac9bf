/* Which way each test went in the whole of the old run. Where a select or branch has no counterpart, the same test
 * elsewhere is a better guess than the compiler's. */
#pragma once

#include "carry/flow.h"
#include "carry/program.h"

typedef struct {
    const Program *old;
    IntMap by_key, switches;
    ARRAY(struct Tally) tallies; /* collected on first use */
    Arena arena;
} Habits;

typedef struct {
    float share;    /* of way 0; negative if nothing like it ran */
    bool is_close;  /* it is the same test, not just a similar one */
    bool has_place; /* and was written in the same place */
} Habit;

/* Of a select or branch. */
Habit habits_find(Habits *habits, const Step *step);

/* Sets the shares of a switch's edges to those of the busiest old one with the same cases, if there is one. */
void habits_share_cases(Habits *habits, const Shape *shape, const Step *step, Belief *edges);
