#include "report/html/html.h"
#include "report/stale/tally.h"
#include "tools/report/commands.h"
#include "tools/report/pipeline_flags.h"

#include <unistd.h>

static const Command command = {
    "pgo-report html",
    "--profile=PROFILE [options] FILE|DIRECTORY... -o PAGE",
    "Writes one offline page: how much of the profile applies, the heat of every function, source line and branch,\n"
    "what is inlined, and the hottest calls that are not.",
    "  pgo-report html --profile=program.profdata ir/ -o report.html\n",
};

static const Option source_options[] = {
    {"sources", NULL, OPTION_FLAG, offsetof(SourceOptions, embed), "put the text of the source files into the page"},
    {"source-dir", NULL, OPTION_LIST, offsetof(SourceOptions, folders),
     "where to look for sources that have moved since they were compiled"},
    {0},
};

int html_main(int argc, char **argv)
{
    ReportArgs args;
    HtmlOptions options = {.sources.embed = true};
    const OptionGroup groups[] = {report_profile_flag(&args), {"Sources", source_options, &options.sources}};
    report_parse_with_pipeline(&command, &args, &options.pipeline, groups, COUNT_OF(groups), argc, argv);
    if (strcmp(args.output, "-") == 0 && isatty(STDOUT_FILENO))
        return tool_failf("name the page with -o report.html");
    args.survey.tries_carrying = true;
    const Survey *survey = report_survey(&args, &args.positional);
    if (stale_tally(survey).matches_nothing)
        diagnostics_printf(&tool_diagnostics, SEVERITY_WARNING, "%s matches nothing in this code",
                           survey->profile.path);
    Error err;
    Output *output = output_open(args.output, &err);
    bool ok = output && output_end(output, html_write(survey, &options, output, &tool_diagnostics, &err), &err);
    return ok ? 0 : tool_fail(&err);
}
