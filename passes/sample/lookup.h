/* From an instruction to its samples, by way of its debug location. */
#pragma once

#include "passes/sample/binding.h"
#include "passes/sample/contexts.h"

/* A zeroed one with a binding is ready. */
typedef struct {
    SampleBinding *binding;
    ContextTree *contexts; /* NULL unless the profile is context-sensitive */
    FunctionSamples *top;  /* of the function at hand */
    IntMap scopes;         /* in the binding's arena */
    IntMap frames;
    Arena frame_arena;
    ARRAY(const MdNode *) chain;
} SampleLookup;

void lookup_free(SampleLookup *lookup);

/* Turns to another function. Call it again whenever inlinees were added to `top`. */
void lookup_begin(SampleLookup *lookup, FunctionSamples *top);

/* The line's offset in its function, and the base discriminator or the whole one. */
SampleLocation lookup_line(SampleLookup *lookup, const MdNode *location, bool whole_discriminator);

/* How the profile names a call there: by its probe, or else as lookup_line does. */
SampleLocation lookup_site(SampleLookup *lookup, const MdNode *location, bool whole_discriminator);

/* The samples of the function, or of the inlined copy, that the location lies in. A context that is found this way
 * counts as inlined from then on. NULL if there are none. */
FunctionSamples *lookup_owner(SampleLookup *lookup, const MdNode *location);

/* The samples of the callee at this call, or of the hottest one if the call is indirect. NULL if there are none. */
FunctionSamples *lookup_callee(SampleLookup *lookup, const IrInst *call);

typedef struct {
    FunctionSamples **items; /* the most often entered first */
    size_t count;
    uint64_t total; /* of the calls there, to whatever target */
} IndirectCallees;

IndirectCallees lookup_indirect_callees(SampleLookup *lookup, const IrInst *call, Arena *arena);

static inline uint64_t lookup_entry_estimate(const SampleLookup *lookup, const FunctionSamples *samples)
{
    return samples_entry_estimate(samples, lookup->contexts != NULL);
}
