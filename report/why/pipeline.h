/* One module through the passes: the profile, ThinLTO's import, call promotion, and inlining. */
#pragma once

#include "report/why/calls.h"
#include "report/why/program.h"

typedef struct {
    const Program *program;
    const ProgramLink *link;
    const PipelineOptions *options;
    const SurveyFunction *subject; /* only calls from and to this one are kept; NULL keeps all */
    uint32_t threads;

    /* Optional: sees the module when it has the profile. It may load bodies, but edits nothing. */
    bool (*inspect)(void *context, const SurveyModule *module, IrModule *annotated, Error *err);
    void *context;
    uint64_t *allowance; /* optional: see InlineListener */
} Pipeline;

/* Appends to `calls`, in the order of the decisions. Threads may run different modules. */
bool pipeline_run(const Pipeline *pipeline, const SurveyModule *module, Calls *calls, Arena *arena, Error *err);
