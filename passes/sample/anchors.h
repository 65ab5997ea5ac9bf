/* Calls survive most edits of a function, so they anchor its code to an older profile. */
#pragma once

#include "passes/sample/lookup.h"

typedef struct {
    SampleLocation location;
    const SampleName *callee; /* NULL for a block's probe; one special name stands for all indirect calls */
} Anchor;

typedef ARRAY(Anchor) Anchors;

/* Both are sorted by location, with one anchor at each. Inlined code counts as the call that it came from. */
Anchors anchors_in_function(SampleLookup *lookup, const IrFunction *function, Arena *arena);
Anchors anchors_in_samples(SampleBinding *binding, const FunctionSamples *samples, Arena *arena);

/* Without the blocks. */
Anchors anchors_of_calls(const Anchors *anchors, Arena *arena);

typedef bool SameCallee(void *context, const SampleName *in_ir, const SampleName *in_profile);

/* A longest common subsequence of two lists of calls: a map from locations in the IR to those in the profile. It is
 * empty if the lists differ in more than ALIGNMENT_EDIT_LIMIT places. */
enum { ALIGNMENT_EDIT_LIMIT = 8000 };
IntMap anchors_align(const Anchors *in_ir, const Anchors *in_profile, SameCallee *same, void *context, Arena *arena);

/* Extends an alignment to all of `in_ir`: what lies between aligned calls keeps its distance from one of them. Only
 * locations that move are added to `moves`. */
void anchors_interpolate(const Anchors *in_ir, const IntMap *aligned, IntMap *moves, Arena *arena);
