/* The summaries of all the modules of a link, joined by GUID. The steps of the thin link record their results here. */
#pragma once

#include "lto/link/names.h"
#include "lto/linker/files.h"

#define NO_MODULE UINT32_MAX

/* All that has one GUID: mostly one symbol, with a copy in each module that defines it. */
typedef struct {
    Definition *copies; /* in the order of the modules */
    uint32_t copy_count;
    uint32_t prevailing_module;
    const SummaryValue *value;
    bool prevails_elsewhere; /* the linker takes its definition from outside the link */
    bool preserved;          /* objects outside the link use it */
    bool shared;             /* they do, or several modules */
    bool live;
} Entity;

typedef enum {
    IMPORT_FAILED_NO_SUMMARY, /* LLVM's "None": no module of the link defines it */
    IMPORT_FAILED_VARIABLE,
    IMPORT_FAILED_NOT_LIVE,
    IMPORT_FAILED_TOO_LARGE,
    IMPORT_FAILED_INTERPOSABLE,
    IMPORT_FAILED_LOCAL_ELSEWHERE,
    IMPORT_FAILED_NOT_ELIGIBLE,
    IMPORT_FAILED_NO_INLINE,
} ImportFailure;

/* What came of the calls from one module to a function that it does not define. */
typedef struct {
    const Definition *imported; /* NULL if every attempt failed */
    uint32_t entity;
    uint32_t threshold; /* the last that was tried */
    uint32_t retry_above;
    uint32_t attempts; /* that failed */
    uint8_t failure;   /* the ImportFailure of the last attempt that raised the threshold */
    uint8_t hotness;   /* the highest CallHotness among the attempts that raised it */
} ImportDecision;

typedef struct {
    ModuleSummary summary;
    const LinkerFile *file;
    uint32_t *entity_of;               /* by value */
    uint32_t path_rank;                /* its place when the modules are sorted by path */
    ARRAY(const Definition *) imports; /* by their modules' path_rank */
    ARRAY(ImportDecision) decisions;   /* in LLVM's order, if ImportOptions asked for them */
} LinkModule;

typedef struct {
    LinkerFiles files;
    NameTable names;     /* until the resolutions are applied */
    LinkModule *modules; /* in the order of `files.linked` */
    uint32_t module_count;
    ARRAY(Entity) entities;
    IntMap entity_by_guid;
    Release release;
    uint32_t workers;
    uint32_t step_workers; /* as many of them as a pass over the summaries keeps busy */
    Arena *arenas;         /* one for each worker; they hold all of the above */

    bool knows_liveness;  /* else everything counts as live */
    bool knows_accesses;  /* else no variable counts as read-only or write-only */
    bool planned_imports; /* false at -O0 */
} LinkIndex;

/* Makes the entities of the loaded modules, and points all edges at them. */
bool index_join(LinkIndex *index, Error *err);

/* NULL if no module mentions it. */
Entity *index_find(const LinkIndex *index, uint64_t guid);

/* NULL if the module does not define it. */
Definition *entity_copy_in(const Entity *entity, uint32_t module);

static inline Entity *index_entity(const LinkIndex *index, const Definition *definition)
{
    return &index->entities.items[definition->value];
}

static inline bool index_is_live(const LinkIndex *index, const Definition *definition)
{
    return !index->knows_liveness || definition->live;
}

static inline bool index_prevails(const LinkIndex *index, const Definition *definition)
{
    return index_entity(index, definition)->prevailing_module == definition->module;
}

/* `accesses` is VARIABLE_READ_ONLY, VARIABLE_WRITE_ONLY, or both for either. */
static inline bool index_variable_is(const LinkIndex *index, const Definition *definition, unsigned accesses)
{
    return index->knows_accesses && definition->kind == VALUE_VARIABLE && (definition->flags & accesses);
}

#define ENTITY_EACH_COPY(copy, entity) for (Definition *copy = (entity)->copies; copy; copy = copy->next_copy)
