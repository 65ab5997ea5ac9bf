#include "report/why/why.h"
#include "report/why/find.h"
#include "tools/report/commands.h"
#include "tools/report/pipeline_flags.h"

static const Command command = {
    "pgo-report why",
    "FUNCTION --profile=PROFILE [options] FILE|DIRECTORY...",
    "Says why a function is hot or cold, why each call from it and to it is or is not promoted, imported and inlined,\n"
    "and which flag would change that. FUNCTION is a symbol, a demangled name, or FILE:NAME.",
    "  pgo-report why parse_value --profile=program.profdata ir/\n"
    "  pgo-report why Lexer::next --profile=program.profdata -hot-callsite-threshold=5000 ir/\n",
};

static const Option why_options[] = {
    {"trials", NULL, OPTION_U32, offsetof(WhyOptions, trials),
     "the most extra runs of the passes that try suggested flags; the default depends on the size of the code",
     .given = OPTION_GIVEN(WhyOptions, has_trials)},
    {0},
};

static const SurveyFunction *find_function(const Survey *survey, const char *query)
{
    Page page = {0};
    BytesArray suggestions = {0};
    Error err;
    const SurveyFunction *function = survey_find_function(survey, bytes_of(query), &suggestions, &page.arena, &err);
    if (function) {
        page_free(&page);
        return function;
    }
    int status = tool_fail(&err);
    if (suggestions.count)
        page_line(&page, STYLE_PLAIN, "Did you mean:");
    ARRAY_EACH (suggestion, &suggestions)
        page_line(&page, STYLE_PLAIN, "  %.*s", BYTES_ARG(*suggestion));
    diagnostics_emit(&tool_diagnostics, SEVERITY_DUMP, buffer_view(&page.text));
    tool_exit(status);
}

static int write_report(const ReportArgs *args, const Explanation *explanation)
{
    Page page = report_page(args);
    if (args->json)
        why_json(explanation, &(JsonWriter){&page.text});
    else
        why_print(explanation, report_top(args), &page);
    return report_write_page(args, &page);
}

int why_main(int argc, char **argv)
{
    ReportArgs args;
    WhyOptions options = {0};
    const OptionGroup groups[] = {
        report_profile_flag(&args), report_listing_flags(&args), {"Suggested flags", why_options, &options}};
    report_parse_with_pipeline(&command, &args, &options.pipeline, groups, COUNT_OF(groups), argc, argv);
    if (args.positional.count < 2)
        return tool_failf("name a function, and then IR files or a folder that pgo-capture filled");
    StringArray files = {args.positional.items + 1, args.positional.count - 1};
    const Survey *survey = report_survey(&args, &files);
    Explanation explanation;
    Error err;
    const SurveyFunction *function = find_function(survey, args.positional.items[0]);
    bool ok = why_explain(survey, function, &options, &tool_diagnostics, &explanation, &err);
    int status = ok ? write_report(&args, &explanation) : tool_fail(&err);
    why_free(&explanation);
    return status;
}
