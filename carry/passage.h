/* One run of counts through a new function: what the evidence gives, and guesses for the rest. */
#pragma once

#include "carry/habits.h"
#include "carry/ledger.h"

typedef struct {
    const CarryFunction *function;
    const Evidence *evidence; /* may be NULL */
    const Sighting *sighting; /* may be NULL */
    double scale;             /* of the old counts */
    bool is_sure;             /* of how often it is entered */
    const uint64_t *flow;
    const Belief *beliefs; /* that the flow was inferred from; NULL if it was not */
} Passage;

/* What guesses go by. */
typedef struct {
    const Ledger *ledger;
    Habits habits;
    const double *guessed_calls; /* by index of a new function, from a trial run; NULL during that */
    GuessLimits limits;
    Arena scratch; /* holds the results */
} Guesser;

/* Sets the flow and the beliefs. */
void passage_infer(Guesser *g, Passage *passage, double entries);

/* Sets the flow to a multiple of another one of the same graph. */
void passage_scale(Guesser *g, Passage *passage, const uint64_t *flow, double scale);

Origin passage_origin(const Passage *passage, size_t step);

/* The share of its `runs` in which a select is true. */
double passage_select_share(Guesser *g, const Passage *passage, const Step *step, const Origin *origin, double runs);

/* The callee of a step if only a guess says how often it runs; else NULL. */
const CarryFunction *passage_guessed_callee(const Passage *passage, size_t index);

/* By block: whether its count follows from old counts. */
bool *passage_sure_blocks(const Passage *passage, Arena *arena);

/* Whether two counts are as good as equal. */
static inline bool counts_are_near(double a, double b)
{
    const double factor = 1.3;
    return a <= b * factor && b <= a * factor;
}
