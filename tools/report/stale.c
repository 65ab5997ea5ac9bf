#include "report/stale/stale.h"
#include "tools/report/commands.h"
#include "tools/report/common.h"

#include <stdlib.h>

enum { STATUS_TOO_STALE = 2 };

static const Command command = {
    "pgo-report stale",
    "--profile=PROFILE [options] FILE|DIRECTORY...",
    "Says how much of a profile applies to this code, what is lost and why, and how to repair that.",
    "  pgo-report stale --profile=program.profdata ir/\n"
    "  pgo-report stale --profile=program.profdata --max-lost=5 ir/\n",
};

static const Option stale_options[] = {
    {"max-lost", NULL, OPTION_STRING, 0, "exit with status 2 if more than this percentage of the counts is lost"},
    {0},
};

static bool parse_percent(const char *text, double *percent)
{
    char *end;
    *percent = strtod(text, &end);
    return end != text && (!*end || strcmp(end, "%") == 0) && *percent >= 0 && *percent <= 100;
}

static int write_report(const ReportArgs *args, const Survey *survey)
{
    Page page = report_page(args);
    if (args->json)
        stale_json(survey, &args->positional, &(JsonWriter){&page.text});
    else
        stale_print(survey, &args->positional, report_top(args), &page);
    return report_write_page(args, &page);
}

int stale_main(int argc, char **argv)
{
    ReportArgs args;
    const char *max_lost = NULL;
    const OptionGroup groups[] = {
        report_profile_flag(&args), {"For CI", stale_options, (void *)&max_lost}, report_listing_flags(&args)};
    report_parse(&command, &args, groups, COUNT_OF(groups), argc, argv);
    double limit = 100;
    if (max_lost && !parse_percent(max_lost, &limit))
        return tool_failf("--max-lost: '%s' is not a percentage from 0 to 100", max_lost);
    args.survey.tries_carrying = true;
    const Survey *survey = report_survey(&args, &args.positional);
    StaleTally tally = stale_tally(survey);
    int status = write_report(&args, survey);
    if (status || stale_lost_percent(&tally) <= limit)
        return status;
    tool_failf("%.4g%% of the profile is lost, which is more than --max-lost=%s", stale_lost_percent(&tally), max_lost);
    return STATUS_TOO_STALE;
}
