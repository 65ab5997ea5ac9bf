/* How alike two sample profiles are, by LLVM's measures and in its words. */
#pragma once

#include "pgo/sample/profile.h"
#include "summary/thresholds.h"
#include "support/output.h"

typedef struct {
    const char *base_path, *test_path;
    SummaryOptions summary;
    /* A function gets a row of its own if any of these three selects it. */
    uint64_t value_cutoff;      /* its largest count in the test profile is at least this */
    uint64_t similarity_cutoff; /* its similarity is below this, in parts per million */
    const char *function;       /* its name holds this; may be NULL */
} SampleOverlapOptions;

/* The profiles share their names. If only one has hashed names, the other's are hashed too. */
bool sample_overlap(SampleProfile *base, SampleProfile *test, const SampleOverlapOptions *options, Output *output,
                    Error *err);
