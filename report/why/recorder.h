/* Listens to the passes while they work on one module, holds the inliner to what the build recorded, and keeps the
 * decisions as Calls. */
#pragma once

#include "report/why/module_calls.h"
#include "report/why/pipeline.h"

typedef enum {
    PHASE_COMPILE,       /* and there is no link */
    PHASE_BEFORE_LINK,   /* the compile, whose result goes on to the link */
    PHASE_BEFORE_OBJECT, /* the compile, but the link takes the real result, which no flag of ours changes */
    PHASE_LINK,
} Phase;

typedef struct {
    CallStep *step;
    const bool *is_disputed;
} DisputableStep;

typedef struct {
    const Pipeline *pipeline;
    const SurveyModule *module;
    Calls *calls; /* NULL keeps none */
    Arena *arena; /* for the calls */

    /* Of the phase. */
    Phase phase;
    const ProgramLink *link; /* NULL before it */
    const PipelineOptions *options;
    Thresholds thresholds;
    Facts facts;
    IntMap definitions, by_inst;
    ARRAY(DisputableStep) disputable;
    const IrInst *judged; /* the call that `fact` is about */
    Fact fact;

    ModuleCalls list;
    IntMap obstacles; /* by callee */
    Arena scratch;
} Recorder;

void recorder_begin_phase(Recorder *recorder, Phase phase, const ProgramLink *link, const PipelineOptions *options);
void recorder_end_phase(Recorder *recorder);

/* For the sample loader, which promotes and inlines as it applies the profile. */
RemarkListener recorder_of_loader(Recorder *recorder);
IcallListener recorder_of_promotion(Recorder *recorder);
InlineListener recorder_of_inlining(Recorder *recorder);

/* Only now do the calls reach `calls`. */
void recorder_free(Recorder *recorder);
