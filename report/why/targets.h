/* Which modules make one program or shared library: as a recorded link says, or else as their symbols suggest. */
#pragma once

#include "report/why/build.h"

typedef struct {
    const SurveyModule *module;
    const char *decisions; /* of the link's back end for it; may be NULL */
} TargetMember;

typedef struct {
    const char *name;            /* the link's output, or the source that has `main`; may be empty */
    const BuildRecord *record;   /* NULL if the members are a guess */
    ARRAY(TargetMember) members; /* in the order of the link */
} Target;

typedef ARRAY(Target) Targets;

/* The first target is the one that the options name, or else the likeliest of those that hold `subject`. Others follow
 * as far as they hold code that ran: all if `subject` is NULL, and else only the users of a shared library. A module
 * may be in several. The result lives in `arena`. */
bool targets_choose(const Build *build, const SurveyFunction *subject, Targets *chosen, Arena *arena, Error *err);
