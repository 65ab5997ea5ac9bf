#include "report/heat.h"
#include "tools/report/commands.h"
#include "tools/report/common.h"

static const Command command = {
    "pgo-report heat",
    "--profile=PROFILE [options] FILE|DIRECTORY...",
    "Lists the functions that come out hot and cold, with their counts and the thresholds.",
    "  pgo-report heat --profile=program.profdata ir/\n",
};

int heat_main(int argc, char **argv)
{
    ReportArgs args;
    const OptionGroup groups[] = {report_profile_flag(&args), report_listing_flags(&args)};
    report_parse(&command, &args, groups, COUNT_OF(groups), argc, argv);
    const Survey *survey = report_survey(&args, &args.positional);
    Page page = report_page(&args);
    if (args.json)
        heat_json(survey, &(JsonWriter){&page.text});
    else
        heat_print(survey, report_top(&args), &page);
    return report_write_page(&args, &page);
}
