/* The flags and steps that the reports share. */
#pragma once

#include "report/describe.h"
#include "tools/common/tool.h"

typedef struct {
    SurveyOptions survey;
    StringArray positional;
    const char *output;
    uint32_t top;
    bool json;
    Arena arena;
} ReportArgs;

/* --profile. */
OptionGroup report_profile_flag(ReportArgs *args);
/* --json and --top. */
OptionGroup report_listing_flags(ReportArgs *args);

/* Fills `args` from the command's own `groups` and from those that all reports have: -o, -j, --llvm-version, and LLVM's
 * flags for thresholds, names and counters. Ends the process after --help or a mistake. */
void report_parse(const Command *command, ReportArgs *args, const OptionGroup *groups, size_t group_count, int argc,
                  char **argv);

/* The same without LLVM's flags, for a report on something other than counts. */
void report_parse_plain(const Command *command, ReportArgs *args, const OptionGroup *groups, size_t group_count,
                        int argc, char **argv);

/* Ends the process if none was given. */
const char *report_profile_path(const ReportArgs *args);

/* How many rows a list may have. */
static inline size_t report_top(const ReportArgs *args)
{
    return args->top ? args->top : SIZE_MAX;
}

/* Surveys `files` with the profile that `args->survey` names. Ends the process on failure. */
Survey *report_survey(const ReportArgs *args, const StringArray *files);

/* An empty page, with colours if it is going to a terminal. */
Page report_page(const ReportArgs *args);

/* Ends JSON with a newline, writes the page to the output, and returns the exit status. */
int report_write_page(const ReportArgs *args, Page *page);
