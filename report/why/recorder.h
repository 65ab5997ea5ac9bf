/* Listens to the passes while they work on one module, and keeps their decisions as Calls. */
#pragma once

#include "passes/remarks.h"
#include "report/why/calls.h"
#include "report/why/program.h"

typedef struct {
    const Program *program;
    const ProgramLink *link;
    const PipelineOptions *options;
    const SurveyModule *module;
    const SurveyFunction *subject; /* only calls from and to this one are kept; NULL keeps all */
    Calls *calls;
    Arena *arena; /* for the calls */

    /* These start zeroed. */
    Thresholds thresholds; /* the module's, once it has a profile */
    IntMap definitions, by_inst, occurrences;
    BytesMap files;
    Arena scratch;
} Recorder;

/* For the sample loader, which promotes and inlines as it applies the profile. */
RemarkListener recorder_of_loader(Recorder *recorder);
IcallListener recorder_of_promotion(Recorder *recorder);
InlineListener recorder_of_inlining(Recorder *recorder);

void recorder_free(Recorder *recorder);
