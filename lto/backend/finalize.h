/* Applying the thin link's results to a module's own globals. */
#pragma once

#include "ir/module.h"
#include "lto/link/index.h"

/* A module in its back end. */
typedef struct {
    const LinkIndex *index;
    const LinkModule *linked;
    IrModule *ir;
    Arena *arena;
    IrGlobalArray globals;            /* as it was read */
    const Entity **entity_of;         /* by the id of each of those */
    const Definition **definition_of; /* the same; NULL for what has no summary here */
    IrGlobalArray private_copies;     /* read-only and write-only variables; every user gets its own */
    bool declarations_may_be_preempted;
} BackendModule;

/* `arena` must last as long as the result. */
BackendModule backend_module_begin(const LinkIndex *index, uint32_t number, IrModule *ir, Arena *arena);

/* NULL if no summary mentions it. The global has its original name and linkage. */
const Entity *backend_entity_of(const BackendModule *module, const ModuleSummary *home, const IrGlobal *global);

/* Whether a global that is so named, linked and defined in the module is dso_local. */
bool backend_is_dso_local(const BackendModule *module, const Entity *entity, bool was_dso_local, bool is_undefined);

/* Renames exported locals, drops what is dead, and gives the rest the linkage and visibility that the link chose. */
bool finalize_promote(BackendModule *module, Error *err);

/* Makes local what no other module needs. */
void finalize_internalize(BackendModule *module);

/* After importing. */
void finalize_private_copies(BackendModule *module);
