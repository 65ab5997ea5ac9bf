/* Which way each test went in the whole of the old run. Where a select or branch has no counterpart, the same test
 * elsewhere is a better guess than the compiler's. */
#pragma once

#include "carry/program.h"

typedef struct {
    const Program *old;
    IntMap by_key;
    ARRAY(struct Habit) habits; /* collected on first use */
    Arena arena;
} Habits;

/* The share of way 0 of a select or branch; negative if nothing like it ran. */
float habits_share(Habits *habits, const Step *step);
