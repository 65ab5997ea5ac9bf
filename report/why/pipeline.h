/* One module through the passes, as it was built: the profile, call promotion and inlining, and with LTO the import and
 * both again. Where the build recorded a decision, the inliner follows it. */
#pragma once

#include "report/why/calls.h"
#include "report/why/program.h"
#include "report/why/tally.h"

/* A run with more flags. Where the link read real objects, only the link gets them. */
typedef struct {
    StringArray flags;
    const Tally *baseline;   /* of a run without them; what the record overruled there stays overruled */
    const ProgramLink *link; /* in place of the group's own; may be NULL */
    uint64_t *allowance;     /* see InlineListener */
} WhatIf;

typedef struct {
    const Program *program;        /* after program_link */
    const SurveyFunction *subject; /* only calls from and to this one are kept; NULL keeps all */
    uint32_t threads;

    /* Optional: sees the module when it has the profile. It may load bodies, but edits nothing. */
    bool (*inspect)(void *context, const SurveyModule *module, IrModule *annotated, Error *err);
    void *context;
    const WhatIf *what_if; /* may be NULL */
    Tally *tally;          /* may be NULL */
} Pipeline;

/* Appends to `calls`, which may be NULL, in the order of the decisions. Threads may run different modules. */
bool pipeline_run(const Pipeline *pipeline, const SurveyModule *module, Calls *calls, Arena *arena, Error *err);

/* Only what the module's compile does to `ir` once that has the profile. */
bool pipeline_compile(const Program *program, const SurveyModule *module, IrModule *ir, Error *err);
