/* One profile applied to a set of modules: what becomes of each of its records, and what each function gets. Every
 * report starts from this. The decisions are the passes' own. */
#pragma once

#include "passes/instr/placement.h"
#include "report/survey/records.h"
#include "report/training/evidence.h"

typedef enum {
    FUNCTION_UNPROFILED,
    FUNCTION_COLD,       /* no count exceeds the cold threshold */
    FUNCTION_WARM,       /* neither hot nor cold */
    FUNCTION_HOT_INSIDE, /* some block is hot, but not the entry */
    FUNCTION_HOT,        /* its entry count is hot */
} FunctionHeat;

/* "unprofiled", "cold", "warm" or "hot". */
const char *function_heat_name(FunctionHeat heat);

typedef struct {
    uint64_t entry, largest; /* as measured: the pass may still scale the entry count */
} FunctionCounts;

FunctionHeat function_heat_of(const ProfileRecords *profile, FunctionCounts counts);

typedef struct SurveyModule SurveyModule;

/* A definition. An inline function has one in each module that uses it. */
struct SurveyFunction {
    SurveyModule *module;
    uint32_t index; /* in the IrModule's `functions` */
    uint8_t linkage;
    Bytes symbol;
    Bytes name; /* the one that it is looked up under in the profile */
    Bytes file; /* from debug info; without that, `file` is the module's source and `line` is 0 */
    uint32_t line;
    uint64_t hash;          /* of its control flow; 0 if the kind of profile has none */
    uint32_t counter_count; /* 0 with a sample profile */
    uint64_t size;          /* roughly that of its body as text */
    bool is_copy;           /* an earlier function has the same name and hash: skip this one when listing or counting */

    Fate fate;
    const char *detail;    /* may be NULL; says more about the fate, as in "no debug info" */
    ProfileRecord *record; /* the one that it gets, or that it has lost; NULL if there is none */
    FunctionCounts counts; /* zero unless fate_is_used */
    FunctionHeat heat;
    Carried carried;

    FunctionCounts counts_if_moved; /* by the module's second placement */
    bool placement_matters;         /* it ran, and the two placements read its counters differently */

    TrainingEvidence training; /* with an instrumentation profile */
};

/* Another global name of a function, as C++ gives constructors. */
typedef struct {
    Bytes symbol, target;
} SurveyAlias;

struct SurveyModule {
    const char *path;
    Bytes source;         /* its source_filename */
    IrModule *ir;         /* only while the survey is at it */
    uint64_t size;        /* of its text or bitcode */
    bool carries_profile; /* it was compiled with one, so its counts are in the IR */
    U64Array declared;    /* hash_bytes of each function that it only declares */
    ARRAY(SurveyAlias) aliases;
    Release release;
    IrReleaseOrigin release_origin;
    SurveyFunction *functions; /* in the module's order */
    size_t function_count;

    /* Which release's rules placed the counters. The modules of one release share their votes. */
    Placements placements;
    PlacementVotes votes;
    uint32_t placement; /* an index into `placements` */

    unsigned upsets; /* a set of Upset bits */

    Arena arena;
};

typedef struct {
    ProfileSource profile;
    uint32_t release;    /* 0: each module's own */
    uint32_t threads;    /* 0: one per core */
    bool tries_carrying; /* where that could win anything back; it reads the modules again */
    bool follows_links;  /* modules are in the order of build_put_linked_first */
    const char *program; /* for that; may be NULL */
} SurveyOptions;

SurveyOptions survey_default_options(void);

typedef ARRAY(SurveyFunction *) SurveyFunctions;

/* What merge --rekey-to would make of the whole profile. All are shares, from 0 to 1. */
typedef struct {
    bool was_tried;
    double exact, carried, lost; /* of the old counts */
    double guessed;              /* of the new ones */
} Carrying;

typedef struct {
    SurveyOptions options;
    ProfileRecords profile;
    SurveyModule *modules; /* in the order given, a folder's by name, unless it follows the links */
    size_t module_count;
    SurveyFunctions functions; /* of all modules, copies included */
    unsigned upsets;           /* of all modules */
    Carrying carrying;
    Arena arena;
} Survey;

/* `paths` are IR files, text or bitcode, and folders of them. NULL on failure. */
Survey *survey_open(const SurveyOptions *options, const StringArray *paths, const Diagnostics *diagnostics, Error *err);
void survey_close(Survey *survey);

uint32_t survey_oldest_release(const Survey *survey);

bool survey_module_declares(const SurveyModule *module, Bytes symbol);

/* Whether `release` would take the module's counters for those of other edges. */
bool survey_module_misreads(const SurveyModule *module, const Release *release);

/* The counts of every block and edge of `ir`, which is the function in a new reading of its module. They live in
 * `arena`; `*out` is NULL unless it gets real counters. Loads the body, and may split targets of indirectbr. */
bool survey_counts(const Survey *survey, const SurveyFunction *function, IrFunction *ir, Arena *arena,
                   const InstrCounts **out, Error *err);

/* Runs pgo-instr-use or sample-profile on a new reading of one of the modules. */
bool survey_apply(const Survey *survey, IrModule *ir, PassContext *context, Error *err);
