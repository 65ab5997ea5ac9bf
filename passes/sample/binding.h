/* A sample profile beside a module: which samples belong to which function. Opening one changes no IR and loads no
 * body. For one thread at a time. */
#pragma once

#include "passes/sample/options.h"
#include "pgo/remap/remapper.h"

/* What the file holds under one name. */
typedef struct {
    uint64_t samples;     /* on the function's own lines, over all its contexts and inlined copies */
    uint32_t copies;      /* how many of those there are; 0 if it is only a call target */
    bool other_checksum;  /* some copy's checksum is not the module's */
    bool is_callee;       /* some call goes to it */
    FunctionSamples *any; /* one of the copies */
} NameSurvey;

typedef struct {
    const SampleName *own;    /* without the suffixes that its elision policy drops */
    const SampleName *called; /* without the usual suffixes: how a call site names it */
} FunctionNames;

typedef struct {
    IrModule *module;
    SampleOptions options; /* adapted to the profile */
    Arena arena;
    Input file;
    SampleNames names;
    SampleProfile profile;
    NameRemapper *remapper; /* may be NULL */

    uint32_t file_name_count;      /* names with a lower id occur in the file */
    NameSurvey *surveys;           /* by the id of such a name */
    SampleNameList callees;        /* the names that some call goes to */
    FunctionNames *function_names; /* by the id of a function that the module had at the start */
    uint32_t global_limit;
    IntMap functions; /* from a name to its function, or to NULL if several answer to it */
    BytesMap listed;  /* the module's symbols that the profile's symbol list has */
    bool is_probed;
    IntMap checksums; /* the module's, by GUID */

    /* From stale matching. */
    IntMap former_names;  /* from a function's name to the one that it has in the profile */
    IntMap location_maps; /* from a name to an IntMap of locations, from the IR's to the profile's */
} SampleBinding;

/* Reads `options->path`. NULL on failure. */
SampleBinding *sample_binding_open(IrModule *module, const SampleOptions *options, Error *err);
void sample_binding_close(SampleBinding *binding);

/* What stands for a symbol at a call site. NULL for an empty one. */
const SampleName *sample_binding_callee_name(SampleBinding *binding, Bytes symbol);

static inline const FunctionNames *sample_binding_names(const SampleBinding *binding, const IrFunction *function)
{
    return &binding->function_names[function->global.value.id];
}

/* NULL if there is none, or more than one. */
static inline IrFunction *sample_binding_function(const SampleBinding *binding, const SampleName *name)
{
    return (IrFunction *)pointer_map_get(&binding->functions, name);
}

/* The profile's equivalent of `name` by the remapping file, or NULL. */
const SampleName *sample_binding_remapped(const SampleBinding *binding, const SampleName *name);

/* Zeroed for a name that the file does not have, and for NULL. */
NameSurvey sample_binding_survey(const SampleBinding *binding, const SampleName *name);

/* The function's samples outside any caller. NULL if there are none, as always with a context-sensitive profile. */
FunctionSamples *sample_binding_top_samples(const SampleBinding *binding, const IrFunction *function);

/* The inlined copy of `callee` at a site of the IR; the hottest one there if `callee` is NULL. */
FunctionSamples *sample_binding_inlinee(const SampleBinding *binding, const FunctionSamples *caller,
                                        SampleLocation site, const SampleName *callee);

/* Where a location of the IR is in `samples`. */
SampleLocation sample_binding_relocate(const SampleBinding *binding, const FunctionSamples *samples,
                                       SampleLocation location);

/* False if the module has no probe descriptor under that name. */
bool sample_binding_checksum(const SampleBinding *binding, const SampleName *name, uint64_t *checksum);

/* Whether probe-based samples were taken from the CFG that the function has now. */
bool sample_binding_is_current(const SampleBinding *binding, const IrFunction *function,
                               const FunctionSamples *samples);

/* A definition with the attribute "use-sample-profile". */
bool sample_is_requested(const IrFunction *function);

/* The line of the function's subprogram; 0 without debug info. */
uint32_t sample_function_line(const IrFunction *function);
