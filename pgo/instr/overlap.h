/* How alike two instrumentation profiles are, in LLVM's words. Each count is taken as a share of its profile's total,
 * and the overlap is the sum of the smaller shares. */
#pragma once

#include "pgo/instr/profile.h"
#include "support/buffer.h"
#include "support/release.h"

typedef struct {
    const char *base_name, *test_name;
    bool context_sensitive;
    /* A function gets a report of its own if its name contains this or its largest count in `test` reaches that. */
    const char *name_part;
    uint64_t value_cutoff;
    Release release;
} OverlapOptions;

/* Reorders and adds up the records of both. Says how many functions only one of them has. */
void instr_overlap(InstrProfile *base, InstrProfile *test, const OverlapOptions *options,
                   const Diagnostics *diagnostics, Buffer *out);
