/* The flags of the reports that run call promotion, import and inlining. */
#pragma once

#include "report/why/build.h"
#include "tools/report/common.h"

/* report_parse with those flags after the command's own `groups`. */
void report_parse_with_pipeline(const Command *command, ReportArgs *args, PipelineOptions *pipeline,
                                const OptionGroup *groups, size_t group_count, int argc, char **argv);
