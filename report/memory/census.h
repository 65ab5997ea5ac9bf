/* A memory profile laid over a program: what becomes of each calling context that allocates. */
#pragma once

#include "passes/memprof/profile.h"
#include "passes/memprof/use.h"

/* A context that several modules have gets the last of these that applies. */
typedef enum {
    CONTEXT_ABSENT,   /* no module defines the function that allocates */
    CONTEXT_MOVED,    /* one does, but has no call at that place */
    CONTEXT_UNMARKED, /* it matches a call that takes no hint, such as one of malloc */
    CONTEXT_MARKED,
    CONTEXT_FATE_COUNT
} ContextFate;

typedef struct {
    CallStack stack;
    uint64_t bytes, allocations, lifetime; /* totals; the lifetime is in milliseconds */
    bool is_cold;
    ContextFate fate;
    bool callers_match; /* each frame is that of a call that matched, which cloning needs */
} CensusContext;

typedef struct {
    Bytes symbol, file;
    uint32_t line;
} SourceFunction;

typedef struct {
    uint32_t release; /* 0 means each module's own */
    uint32_t threads;
    MemprofOptions use;
} CensusOptions;

typedef struct {
    AppliedMemory memory;
    size_t module_count;
    ARRAY(CensusContext) contexts; /* the largest first */
    IntMap functions;              /* by GUID: the SourceFunction of those that the modules' debug info names */
    Arena arena;
} MemoryCensus;

/* `modules` are files and folders. Close the census even after a failure. */
bool census_take(MemoryCensus *census, const char *profile_path, const StringArray *modules,
                 const CensusOptions *options, const Diagnostics *diagnostics, Error *err);
void census_close(MemoryCensus *census);

/* NULL if no module names it. */
static inline const SourceFunction *census_function(const MemoryCensus *census, const Frame *frame)
{
    const MapValue *found = int_map_find(&census->functions, frame->function);
    return found ? (const SourceFunction *)found->pointer : NULL;
}
