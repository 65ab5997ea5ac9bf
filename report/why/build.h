/* How the modules of a survey were built, as far as pgo-capture recorded it, and the options that follow from that. */
#pragma once

#include "lto/thin_link.h"
#include "passes/icall/icall.h"
#include "passes/inline/inliner.h"
#include "report/build/record.h"
#include "report/survey/survey.h"

typedef struct PipelineOptions PipelineOptions;

/* Reads LLVM's command-line words into `options`. */
typedef bool FlagReader(PipelineOptions *options, const StringArray *flags, Error *err);

struct PipelineOptions {
    bool thinlto, has_thinlto; /* link the modules and import between them; unless given, as the build did */
    const char *program;       /* may be NULL */
    StringArray given;         /* the flags that the user gave for the passes, each as "-NAME" or "-NAME=VALUE" */
    FlagReader *read_flags;

    ThinLinkOptions link;
    SummaryOptions summary;
    IcallOptions icall;
    InlinerOptions inliner;
};

/* The words that `read_flags` knows, in the form of `given`. */
StringArray pipeline_flags_among(const PipelineOptions *options, const StringArray *words, Arena *arena);

/* Why what a build decided says nothing about the question. */
typedef enum {
    BUILD_APPLIES,
    BUILD_UNRECORDED,
    BUILD_WITHOUT_PROFILE,
    BUILD_WITH_OTHER_PROFILE,
    BUILD_WITH_OTHER_FLAGS,
} BuildRelevance;

typedef struct {
    const Survey *survey;
    const PipelineOptions *options;
    const BuildRecord **units; /* by module; NULL where there is none */
    ARRAY(BuildRecord) links;
    uint64_t profile; /* the fingerprint of the survey's */
    bool is_what_if;  /* the user gave a flag that the build did not have */
} Build;

/* The result lives in `arena`. Links are looked for beside the units. */
bool build_read(Build *build, const Survey *survey, const PipelineOptions *options, Arena *arena, Error *err);

static inline size_t build_module_number(const Build *build, const SurveyModule *module)
{
    return (size_t)(module - build->survey->modules);
}

static inline const BuildRecord *build_unit(const Build *build, const SurveyModule *module)
{
    return build->units[build_module_number(build, module)];
}

BuildRelevance build_relevance(const Build *build, const SurveyModule *module);

/* The user's options, with the level and flags of a compile or a link where the user gave none. `record` may be NULL.
 */
PipelineOptions build_options(const Build *build, const BuildRecord *record);
