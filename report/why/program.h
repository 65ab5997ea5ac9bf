/* The modules of a survey as they were built and linked, ready to be put through the passes as often as needed. */
#pragma once

#include "lto/backend/sources.h"
#include "report/why/facts.h"
#include "report/why/targets.h"

/* One thin link. A zeroed one stands for compiling each module alone. */
typedef struct {
    LinkIndex *index;
    ImportSources *sources;
    BytesMap promoted; /* definitions by the names that their locals get for export */
    Arena arena;
} ProgramLink;

/* What the link of a group reads. */
typedef enum {
    LINK_OF_IR,       /* the modules with the profile: nothing says how they were compiled */
    LINK_OF_COMPILED, /* the same after the model of their compile */
    LINK_OF_OBJECTS,  /* the bitcode that their compile wrote */
} LinkInputs;

/* Modules that import from each other. */
typedef struct {
    LtoMode lto;
    LinkInputs inputs;
    const BuildRecord *record; /* has the options of the link; may be NULL */
    bool exports_all;
    ARRAY(const SurveyModule *) modules;
    ProgramLink link; /* after program_link */
} LinkGroup;

/* Where a module is explained: in the first target that holds it. */
typedef struct {
    const Target *target;                           /* NULL if there is none */
    LinkGroup *group;                               /* NULL if it is compiled alone */
    uint32_t position;                              /* in the group */
    const char *compile_decisions, *link_decisions; /* NULL unless they were recorded and apply */
} ModulePlace;

typedef struct {
    const Survey *survey;
    Build build;
    Targets targets;
    ModulePlace *places; /* by module */
    ARRAY(LinkGroup *) groups;
    BytesMap shared_facts; /* after program_link: the FactIndex of each file that is about several modules */
    ARRAY(FactIndex *) opened_facts;

    IntMap by_name_hash; /* the first with that profile name */
    IntMap by_symbol;    /* and module */
    IntMap record_names;
    IntMap by_target;  /* and symbol: as `exported`, where an earlier target has the symbol too */
    BytesMap exported; /* by symbol: the definition that counts in the first target that has one */
    Arena arena;
} Program;

/* `subject` may be NULL; see targets_choose. The program must not move. Close it even after a failure. */
bool program_open(Program *program, const Survey *survey, const PipelineOptions *options, const SurveyFunction *subject,
                  Error *err);
void program_close(Program *program);

static inline const ModulePlace *program_place(const Program *program, const SurveyModule *module)
{
    return &program->places[build_module_number(&program->build, module)];
}

/* What `symbol` means in `module`: its own definition, or another module's. NULL if there is none. */
const SurveyFunction *program_resolve(const Program *program, const SurveyModule *module, Bytes symbol);

/* The copy of an inline function that the program keeps; any other function itself. */
const SurveyFunction *program_kept_copy(const Program *program, const SurveyFunction *function);

/* For the target of an indirect call. NULL or empty if it is unknown. */
const SurveyFunction *program_target(const Program *program, uint64_t name_hash);
Bytes program_target_name(const Program *program, uint64_t name_hash);

/* Whether the two are one function, or copies of one. Either may be NULL. */
bool function_is_same(const SurveyFunction *a, const SurveyFunction *b);

/* Applies the survey's profile to a fresh reading of one of its modules, unless that carries one. */
bool program_annotate(const Program *program, const SurveyModule *module, IrModule *ir, PassContext *context,
                      Error *err);

/* A sentence on which of the module's decisions are recorded, and on how to have the others recorded. */
const char *program_basis(const Program *program, const SurveyModule *module);

void program_link_free(ProgramLink *link);
