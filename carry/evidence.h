/* What the old counts say about a changed function, and about the callees that now hold some of its code. */
#pragma once

#include "carry/flow.h"
#include "carry/program.h"

/* The old step that a new one is. */
typedef struct {
    const CarryFunction *function; /* NULL if there is none */
    const Step *step;
    double scale;          /* the share of that function's counts that belongs here */
    double values_counted; /* without a counterpart: how often an old switch on the value that it tests ran */
    Belief way[2];         /* of a select: true and false */
} Origin;

/* A new function in one place: on its own, or called from the code that it was taken out of. */
typedef struct {
    const CarryFunction *function; /* NULL if nothing was recognised in it */
    Belief *beliefs;               /* by arc; a share is negative if unknown */
    Origin *origins;               /* by step */
    const uint32_t *callee;        /* by step: the sighting that the call leads to, or NO_NODE */
} Sighting;

/* Counts of an old function that new code has taken. */
typedef struct {
    const CarryFunction *function;
    double calls;     /* that are gone, since its code has moved into the caller */
    double decisions; /* executions of those that were found again */
} Intake;

typedef struct {
    Sighting *sightings; /* the function itself first; NULL if nothing has changed that counts depend on */
    size_t sighting_count;
    ARRAY(Intake) intakes;
    bool decides_alike;
    bool is_usable; /* enough of the partner was recognised */
} Evidence;

/* Of a new function whose partner has a flow. The result lives in `arena`. */
Evidence evidence_gather(const CarryFunction *function, Arena *arena, Arena *scratch);

/* Unknown counts and shares for every arc. */
Belief *beliefs_create(const Shape *shape, Arena *arena);

/* The executions of all its selects, branches and switches. */
double old_decision_count(const CarryFunction *function);
