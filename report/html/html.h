/* The whole report as one offline page. */
#pragma once

#include "report/why/program.h"
#include "support/output.h"

typedef struct {
    bool embed;
    StringArray folders; /* where to look for a file that is not where the debug info says */
} SourceOptions;

typedef struct {
    PipelineOptions pipeline;
    SourceOptions sources;
} HtmlOptions;

/* The caller commits or discards `output`. */
bool html_write(const Survey *survey, const HtmlOptions *options, Output *output, const Diagnostics *diagnostics,
                Error *err);
