#include "report/memory/print.h"
#include "tools/flags/memprof_flags.h"
#include "tools/report/commands.h"
#include "tools/report/common.h"

static const Command command = {
    "pgo-report memory",
    "--profile=PROFILE [options] FILE|DIRECTORY...",
    "Says how many bytes of a merged memory profile still match the code, and lists the largest cold allocations.",
    "  pgo-report memory --profile=program.memprof ir/\n"
    "  pgo-report memory --profile=program.memprof -memprof-ave-lifetime-cold-threshold=1 ir/\n",
};

int memory_main(int argc, char **argv)
{
    ReportArgs args;
    CensusOptions options = {.use = memprof_default_options()};
    const OptionGroup groups[] = {report_profile_flag(&args), report_listing_flags(&args),
                                  memprof_match_flags(&options.use)};
    report_parse_plain(&command, &args, groups, COUNT_OF(groups), argc, argv);
    options.release = args.survey.release;
    options.threads = args.survey.threads;
    MemoryCensus census;
    Error err;
    if (!census_take(&census, report_profile_path(&args), &args.positional, &options, &tool_diagnostics, &err))
        return tool_fail(&err);
    Page page = report_page(&args);
    if (args.json)
        census_json(&census, &(JsonWriter){&page.text});
    else
        census_print(&census, report_top(&args), &page);
    census_close(&census);
    return report_write_page(&args, &page);
}
