/* Writes a sample profile in one of LLVM's formats. */
#pragma once

#include "pgo/sample/profile.h"
#include "summary/thresholds.h"
#include "support/output.h"

typedef struct {
    SampleFormat format;
    SummaryOptions summary;
    bool split;    /* functions without inlinees go in sections of their own, or are marked !Flat in text */
    bool compress; /* these three are for the extensible format */
    bool hash_names;
    bool omit_vtables;   /* LLVM 21 and older cannot read them */
    uint64_t size_limit; /* in bytes; the coldest functions are dropped from the profile to meet it. 0 is none */
    uint32_t threads;    /* for compressing; 0 means one per core */
    bool packs_as_llvm;  /* compressed sections get the very bytes of LLVM's, which is slow */
} SampleWriteOptions;

/* Warns of whatever the format cannot hold. */
bool sample_write(SampleProfile *profile, const SampleWriteOptions *options, Output *output,
                  const Diagnostics *diagnostics, Error *err);
