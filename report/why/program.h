/* The modules of a survey as one program, which can be put through the passes as often as needed. */
#pragma once

#include "lto/backend/sources.h"
#include "lto/thin_link.h"
#include "passes/icall/icall.h"
#include "passes/inline/inliner.h"
#include "report/survey/survey.h"

typedef struct {
    bool thinlto; /* link several modules and import between them */
    ThinLinkOptions link;
    SummaryOptions summary;
    IcallOptions icall;
    InlinerOptions inliner;
} PipelineOptions;

/* Finds definitions by name. Needs a survey with `keep_modules`. */
typedef struct {
    const Survey *survey;
    IntMap by_name_hash; /* the first with that profile name */
    IntMap by_ir;        /* by the survey's own IrFunction */
    IntMap record_names;
    BytesMap exported; /* by symbol */
    Arena arena;
} Program;

void program_open(Program *program, const Survey *survey);
void program_close(Program *program);

/* What `symbol` means in `module`: its own definition, or another module's. NULL if there is none. */
const SurveyFunction *program_resolve(const Program *program, const SurveyModule *module, Bytes symbol);

/* For the target of an indirect call. NULL or empty if it is unknown. */
const SurveyFunction *program_target(const Program *program, uint64_t name_hash);
Bytes program_target_name(const Program *program, uint64_t name_hash);

/* Whether the two are one function, or copies of one. Either may be NULL. */
bool function_is_same(const SurveyFunction *a, const SurveyFunction *b);

/* It was compiled with a profile, so its counts are in the IR, and the survey's profile is not applied again. */
bool module_carries_profile(const IrModule *ir);

/* Applies the survey's profile to a fresh reading of one of its modules, unless that carries one. */
bool program_annotate(const Program *program, IrModule *ir, PassContext *context, Error *err);

/* A zeroed one stands for compiling each module alone. */
typedef struct {
    LinkIndex *index;
    ImportSources *sources;
    BytesMap promoted; /* definitions by the names that their locals get for export */
    Arena arena;
} ProgramLink;

/* Leaves `link` zeroed if there is nothing to link. */
bool program_link(const Program *program, const PipelineOptions *options, ProgramLink *link, Error *err);
/* The same, but modules that are no one program, such as two with a `main`, only cause a warning. */
void program_try_link(const Program *program, const PipelineOptions *options, ProgramLink *link,
                      const Diagnostics *diagnostics);
/* What a link that has an index calls the function. */
uint64_t program_link_guid(const ProgramLink *link, const SurveyFunction *function);
void program_link_free(ProgramLink *link);
