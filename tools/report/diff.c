#include "report/diff/diff.h"
#include "tools/report/commands.h"
#include "tools/report/common.h"

static const Command command = {
    "pgo-report diff",
    "[options] BEFORE AFTER [FILE|DIRECTORY...]",
    "Lists the functions that became hot or cold, appeared or vanished between two profiles, and the largest shifts\n"
    "of share. Given IR, it also lists the branches that flipped.",
    "  pgo-report diff old.profdata new.profdata\n"
    "  pgo-report diff old.profdata new.profdata ir/\n",
};

int diff_main(int argc, char **argv)
{
    ReportArgs args;
    const OptionGroup groups[] = {report_listing_flags(&args)};
    report_parse(&command, &args, groups, COUNT_OF(groups), argc, argv);
    const StringArray *words = &args.positional;
    if (words->count < SIDE_COUNT)
        return tool_failf("diff needs two profiles");
    args.survey.profile.path = words->items[SIDE_BEFORE];
    StringArray modules = {words->items + SIDE_COUNT, words->count - SIDE_COUNT};
    Error err;
    const ProfileDiff *diff = diff_open(&args.survey, words->items[SIDE_AFTER], &modules, &tool_diagnostics, &err);
    if (!diff)
        return tool_fail(&err);
    Page page = report_page(&args);
    if (args.json)
        diff_json(diff, &(JsonWriter){&page.text});
    else
        diff_print(diff, report_top(&args), &page);
    return report_write_page(&args, &page);
}
