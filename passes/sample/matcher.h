/* What the parts of stale matching share. */
#pragma once

#include "passes/sample/anchors.h"

typedef struct {
    SampleBinding *binding;
    const SampleStaleOptions *options;
    Error *err;
    bool failed;
    Arena arena;
    SampleLookup lookup;
    SampleProfile flat; /* one entry per function: a call shows only in the contexts where it was sampled */

    IntMap unsampled;      /* by name: definitions that the profile does not know */
    IntMap comparisons;    /* by a function's and a name's ids: whether they are the same function */
    IntMap former_names;   /* by function */
    SampleProfile skipped; /* what the first reading of an extensible profile left out */
    bool has_read_skipped;

    IntMap call_states; /* for the statistics, by name */
} Matcher;

/* Fills `unsampled`. False if no function can have been renamed. */
bool renames_prepare(Matcher *matcher);

/* No function of the module answers to it. */
bool renames_is_orphan(const Matcher *matcher, const SampleName *name);

/* A SameCallee that also accepts, and remembers, a new function that resembles an orphan. */
bool renames_same_callee(void *matcher, const SampleName *in_ir, const SampleName *in_profile);

/* The flattened samples of the function, or those that it had under its former name. May be NULL. */
const FunctionSamples *renames_samples(const Matcher *matcher, const IrFunction *function);

/* Tells the binding. */
void renames_commit(Matcher *matcher);

/* Notes which of the profile's calls the function has. `moves` is NULL before matching. */
void staleness_note(Matcher *matcher, const IrFunction *function, const Anchors *in_ir, const Anchors *in_profile,
                    const IntMap *moves);
void staleness_publish(const Matcher *matcher, const Diagnostics *diagnostics);
