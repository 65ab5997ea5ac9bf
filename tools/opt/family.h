/* A family of passes that share their flags. */
#pragma once

#include "passes/context.h"
#include "support/options.h"

typedef ARRAY(OptionGroup) OptionGroups;

/* Ends the name of a pass whose last parameter is a path: see PassContext. */
#define PASS_FILE "FILE>"

typedef struct {
    const char *name; /* as it stands in -passes=, parameters included; NULL ends a table */
    const char *help;
    bool (*run)(void *state, IrModule *module, PassContext *context, Error *err);
    bool walks_sccs;
} PassEntry;

typedef struct {
    const PassEntry *passes;
    /* Makes the state with its defaults in `arena`, and adds its flags. Families may add the same table. */
    void *(*create)(Arena *arena, OptionGroups *groups);
    /* Optional, and called whether or not a pass of the family runs: after the flags are parsed, and after the last
     * pass. If `succeeded` is false, `finish` only discards its outputs. */
    bool (*start)(void *state, PassContext *context, Error *err);
    bool (*finish)(void *state, bool succeeded, Error *err);
} PassFamily;

extern const PassFamily instr_family, inline_family, sample_family, memprof_family;
