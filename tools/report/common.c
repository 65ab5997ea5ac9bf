#include "tools/report/common.h"

#include "support/output.h"
#include "tools/flags/instr_flags.h"
#include "tools/flags/release_flag.h"
#include "tools/flags/summary_flags.h"

#include <stdlib.h>
#include <unistd.h>

enum { DEFAULT_TOP = 10 };

#define AT(field) offsetof(ReportArgs, field)
#define SAMPLE(field) offsetof(ReportArgs, survey.profile.sample.field)

static const Option profile_options[] = {
    {"profile", "p", OPTION_STRING, AT(survey.profile.path), "an instrumentation or sample profile, in any format"},
    {0},
};

static const Option listing_options[] = {
    {"json", NULL, OPTION_FLAG, AT(json), "print JSON, with complete lists"},
    {"top", NULL, OPTION_U32, AT(top), "the most rows in a list; 0 means all"},
    {0},
};

static const Option common_options[] = {
    {"output", "o", OPTION_STRING, AT(output), "where to write the report"},
    {"num-threads", "j", OPTION_U32, AT(survey.threads), "workers; 0 means one per core"},
    {"llvm-version", NULL, OPTION_U32, AT(survey.release), "go by this release's rules; 0 means each module's own"},
    {0},
};

static const Option sample_options[] = {
    {"salvage-stale-profile", NULL, OPTION_FLAG, SAMPLE(stale.salvage_stale.on),
     "the compiler fits samples to changed functions (the default with probes)",
     .given = SAMPLE(stale.salvage_stale.given) + 1},
    {"salvage-unused-profile", NULL, OPTION_FLAG, SAMPLE(stale.salvage_unused.on),
     "the compiler finds renamed functions (the default with probes)", .given = SAMPLE(stale.salvage_unused.given) + 1},
    {0},
};

OptionGroup report_profile_flag(ReportArgs *args)
{
    return (OptionGroup){"Profile", profile_options, args};
}

OptionGroup report_listing_flags(ReportArgs *args)
{
    return (OptionGroup){"Listing", listing_options, args};
}

static void parse(const Command *command, ReportArgs *args, const OptionGroup *groups, size_t group_count,
                  bool is_on_counts, int argc, char **argv)
{
    *args = (ReportArgs){survey_default_options(), .output = "-", .top = DEFAULT_TOP};
    InstrOptions *instr = &args->survey.profile.instr;
    const OptionGroup shared[] = {{"Options", common_options, args},
                                  summary_flags(&instr->summary),
                                  name_flags(&instr->plan.names),
                                  instr_plan_flags(instr),
                                  {"Sample profiles", sample_options, args}};
    OptionGroup *all = ARENA_ARRAY(&args->arena, OptionGroup, group_count + COUNT_OF(shared));
    memcpy(all, groups, group_count * sizeof *all);
    memcpy(all + group_count, shared, sizeof shared);
    tool_parse(command, all, group_count + (is_on_counts ? COUNT_OF(shared) : 1), argc, argv, &args->arena,
               &args->positional);
    Release release;
    Error err;
    if (args->survey.release && !release_from_flag(args->survey.release, &release, &err))
        tool_exit(tool_fail(&err));
    if (instr->rename_comdats)
        tool_exit(tool_failf("-do-comdat-renaming is not supported in reports"));
}

void report_parse(const Command *command, ReportArgs *args, const OptionGroup *groups, size_t group_count, int argc,
                  char **argv)
{
    parse(command, args, groups, group_count, true, argc, argv);
}

void report_parse_plain(const Command *command, ReportArgs *args, const OptionGroup *groups, size_t group_count,
                        int argc, char **argv)
{
    parse(command, args, groups, group_count, false, argc, argv);
}

const char *report_profile_path(const ReportArgs *args)
{
    if (!args->survey.profile.path)
        tool_exit(tool_failf("no profile given: name it with --profile=FILE"));
    return args->survey.profile.path;
}

Survey *report_survey(const ReportArgs *args, const StringArray *files)
{
    report_profile_path(args);
    Error err;
    Survey *survey = survey_open(&args->survey, files, &tool_diagnostics, &err);
    if (!survey)
        tool_exit(tool_fail(&err));
    return survey;
}

Page report_page(const ReportArgs *args)
{
    const char *no_colour = getenv("NO_COLOR");
    return (Page){.has_colours = strcmp(args->output, "-") == 0 && isatty(STDOUT_FILENO) && !(no_colour && *no_colour)};
}

int report_write_page(const ReportArgs *args, Page *page)
{
    if (args->json)
        page_newline(page);
    Error err;
    return output_write_file(args->output, buffer_view(&page->text), &err) ? 0 : tool_fail(&err);
}
