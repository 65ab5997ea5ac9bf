/* A whole merge of sample profiles, up to writing the result. */
#pragma once

#include "pgo/name_filter.h"
#include "pgo/renames.h"
#include "pgo/sample/layout.h"
#include "pgo/sample/read.h"
#include "pgo/weighted_file.h"
#include "summary/thresholds.h"

typedef enum { SAMPLE_LAYOUT_NEST, SAMPLE_LAYOUT_FLAT, SAMPLE_LAYOUT_UNCHANGED } SampleLayout;

typedef struct {
    SampleReadOptions read;
    bool skip_unreadable;   /* leave such a file out whole, with a warning, instead of failing */
    const Renames *renames; /* may be NULL, as may the next two */
    const NameFilter *filter;
    const char *symbol_file;
    bool drop_symbols; /* those of the inputs */
    bool partial;
    SummaryOptions summary;
    SampleTrimming trimming; /* its threshold comes from the summary */
    SampleLayout layout;
    bool duplicate_into_base;
} SampleMergeOptions;

/* Fills a fresh `sum`. Fails if no file could be merged. */
bool sample_merge_files(const WeightedFileArray *files, const SampleMergeOptions *options,
                        const Diagnostics *diagnostics, SampleProfile *sum, Error *err);
