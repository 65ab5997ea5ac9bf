/* A profile of either kind as a list of functions with their weights. */
#pragma once

#include "passes/context.h"
#include "passes/instr/profile.h"
#include "passes/sample/options.h"
#include "pgo/instr/profile.h"

/* What becomes of a record, or of a function. */
typedef enum {
    FATE_APPLIED,
    FATE_SALVAGED, /* the code has changed, and the sample loader fits the samples to it by its calls */
    FATE_CHANGED,  /* other control flow */
    /* The function is there under another name. */
    FATE_MOVED, /* another source path */
    FATE_RUST_HASH,
    FATE_BECAME_STATIC,
    FATE_NO_LONGER_STATIC,
    FATE_UNIQUE_NAMES, /* only one of the builds had -funique-internal-linkage-names */
    FATE_MANGLING,
    FATE_OTHER_RELEASE, /* LLVM 17 changed how static functions are named */
    FATE_RENAMED,
    /* It is not. */
    FATE_INLINED,    /* its code is in its callers now, before the profile is applied */
    FATE_UNUSABLE,   /* the module was not compiled for this sample profile */
    FATE_EXEMPT,     /* a function that is never instrumented; it may have a record from when it was */
    FATE_ABSENT,     /* a record without a function */
    FATE_NO_PROFILE, /* a function without a record */
    FATE_COUNT
} Fate;

static inline bool fate_is_used(Fate fate)
{
    return fate == FATE_APPLIED || fate == FATE_SALVAGED;
}

/* "changed_control_flow" for JSON, and "changed control flow" for people. */
const char *fate_key(Fate fate);
const char *fate_words(Fate fate);

typedef struct SurveyFunction SurveyFunction;

typedef enum {
    CARRIED_NOT,
    CARRIED_EXACT,
    CARRIED_MOVED,    /* the same counts, under another name or on other counters */
    CARRIED_FITTED,   /* to changed code */
    CARRIED_INFERRED, /* a new function, from its callers */
    CARRIED_INLINED,  /* a record, into its callers */
} CarriedHow;

/* What merge --rekey-to would do for a record or a function. */
typedef struct {
    CarriedHow how;
    float share; /* of a record's counts, what lives on; of a function's, what rests on old counts */
    uint64_t weight;
} Carried;

/* An instrumentation record, or all the samples of one function wherever it was inlined. */
typedef struct {
    Bytes name;                     /* an MD5 is spelled in decimal */
    uint64_t hash;                  /* of the control flow; 0 in a line-based sample profile */
    uint64_t weight;                /* the sum of its counters, or its samples */
    uint64_t largest;               /* of its counters; a survey adds the counts that follow from them */
    const InstrRecord *instr;       /* one of these two is NULL */
    const FunctionSamples *samples; /* flattened */

    /* From a survey. */
    Fate fate;
    SurveyFunction *function;   /* the first that gets it, or the one that has lost it; may be NULL */
    bool has_same_control_flow; /* as the function that has lost it by its name */
    bool is_ambiguous;          /* other functions fit it as well */
    Carried carried;
} ProfileRecord;

typedef struct {
    const char *path;
    size_t module_count; /* how many it will be applied to; with none, a front end's counters will do */
    InstrOptions instr;  /* `instr.summary` gives the thresholds of both kinds */
    SampleOptions sample;
} ProfileSource;

typedef struct {
    const char *path; /* for messages */
    bool is_sampled;
    Summary summary;
    Thresholds thresholds;
    ARRAY(ProfileRecord) records; /* heaviest first, then by name; without the context-sensitive ones */
    uint64_t total;               /* of their weights */
    size_t record_count;
    size_t context_sensitive_records; /* that have counts */

    /* The source's options, set to apply this profile without reading it again. */
    InstrOptions instr_options;
    SampleOptions sample_options;

    AppliedProfile applied;
    PlanOptions plan_options;
    uint32_t indexed_version;

    SampleNames names;
    SampleProfile flat;

    IntMap by_key;
    Input input;
    Buffer converted;
    Arena arena;
} ProfileRecords;

/* Takes any format, and does not list the records yet. `profile` must not move afterwards. Close it even after a
 * failure. */
bool profile_records_open(ProfileRecords *profile, const ProfileSource *source, const Diagnostics *diagnostics,
                          Error *err);
void profile_records_close(ProfileRecords *profile);

typedef void RecordVisit(void *context, const ProfileRecord *record);

/* Call one of these two, once. Both set the profile's totals. The first fills `records`. The second keeps nothing: of
 * what `visit` is given, only the name lasts. It sees the records of one name in a row. */
bool profile_records_list(ProfileRecords *profile, Error *err);
bool profile_records_each(ProfileRecords *profile, RecordVisit *visit, void *context, Error *err);

/* Runs pgo-instr-use or sample-profile. Threads may do this to different modules. */
bool profile_records_apply(const ProfileRecords *profile, IrModule *module, PassContext *context, Error *err);

/* Reads an instrumentation profile anew, as one that can be edited. */
bool profile_records_copy(const ProfileRecords *profile, InstrProfile *copy, const Diagnostics *diagnostics,
                          Error *err);

/* NULL if there is none. `name_hash` is the name's MD5; with samples, `hash` is 0. */
ProfileRecord *profile_records_find(const ProfileRecords *profile, uint64_t name_hash, uint64_t hash);

static inline bool profile_has_shapes(const ProfileRecords *profile)
{
    return profile->applied.indexed.shapes_offset != 0;
}

static inline bool profile_is_second_round_alone(const ProfileRecords *profile)
{
    return profile->context_sensitive_records && !profile->total;
}

static inline bool profile_record_is_hot(const ProfileRecords *profile, const ProfileRecord *record)
{
    return record->largest && count_is_hot(&profile->thresholds, record->largest);
}
