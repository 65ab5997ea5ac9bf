#include "report/stale/stale.h"
#include "report/stale/carried.h"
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

typedef struct {
    const char *lost, *lost_or_guessed; /* percentages as they were typed, or NULL */
} Limits;

static const Option stale_options[] = {
    {"max-lost", NULL, OPTION_STRING, offsetof(Limits, lost),
     "exit with status 2 if more than this percentage of the counts is lost"},
    {"max-lost-or-guessed", NULL, OPTION_STRING, offsetof(Limits, lost_or_guessed),
     "the same for the counts that are lost or guessed even with carrying"},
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

static int check_carrying(const Survey *survey, const char *typed, double limit)
{
    if (!profile_has_shapes(&survey->profile))
        return tool_failf("--max-lost-or-guessed: %s has no shapes to carry it by; merge it with --trained-on, or use "
                          "--max-lost",
                          survey->profile.path);
    if (!survey->carrying.was_tried)
        return tool_failf("--max-lost-or-guessed: carrying needs a profile with counts, and modules in files");
    double percent = 100 * carrying_doubt(&survey->carrying);
    if (percent <= limit)
        return 0;
    tool_failf("%.4g%% of the counts are lost or guessed, which is more than --max-lost-or-guessed=%s", percent, typed);
    return STATUS_TOO_STALE;
}

int stale_main(int argc, char **argv)
{
    ReportArgs args;
    Limits typed = {0};
    const OptionGroup groups[] = {
        report_profile_flag(&args), {"For CI", stale_options, (void *)&typed}, report_listing_flags(&args)};
    report_parse(&command, &args, groups, COUNT_OF(groups), argc, argv);
    double limit = 100, carried_limit = 100;
    if (typed.lost && !parse_percent(typed.lost, &limit))
        return tool_failf("--max-lost: '%s' is not a percentage from 0 to 100", typed.lost);
    if (typed.lost_or_guessed && !parse_percent(typed.lost_or_guessed, &carried_limit))
        return tool_failf("--max-lost-or-guessed: '%s' is not a percentage from 0 to 100", typed.lost_or_guessed);
    args.survey.tries_carrying = true;
    const Survey *survey = report_survey(&args, &args.positional);
    StaleTally tally = stale_tally(survey);
    int status = write_report(&args, survey);
    if (!status && typed.lost_or_guessed)
        status = check_carrying(survey, typed.lost_or_guessed, carried_limit);
    if (status || stale_lost_percent(&tally) <= limit)
        return status;
    tool_failf("%.4g%% of the profile is lost, which is more than --max-lost=%s", stale_lost_percent(&tally),
               typed.lost);
    return STATUS_TOO_STALE;
}
