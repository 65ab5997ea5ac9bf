#include "pgo/sample/order.h"
#include "pgo/sample/show.h"
#include "pgo/sample/summarize.h"
#include "summary/print.h"
#include "tools/common/tool.h"
#include "tools/flags/release_flag.h"
#include "tools/flags/summary_flags.h"
#include "tools/profdata/sample.h"

typedef enum { SHOW_TEXT, SHOW_JSON } ShowFormat;

typedef struct {
    SampleReadOptions read;
    SummaryOptions summary;
    const char *output, *function;
    ShowFormat format;
    uint32_t release, hottest;
    bool is_sample, all_functions, counts, detailed_summary, hot_functions, symbols, only_sections;
} ShowArgs;

#define AT(field) offsetof(ShowArgs, field)
#define INSTR_ONLY "it is for instrumentation profiles: drop --sample"

static const Option show_options[] = {
    {"sample", NULL, OPTION_FLAG, AT(is_sample), "the file is a sample profile"},
    {"output", "o", OPTION_STRING, AT(output), "where to write the listing"},
    {"all-functions", NULL, OPTION_FLAG, AT(all_functions), "list every function (the default)"},
    {"function", NULL, OPTION_STRING, AT(function), "list only the function of this name"},
    {"counts", NULL, OPTION_FLAG, AT(counts), "print the counts of listed functions, as is always done"},
    {"detailed-summary", NULL, OPTION_FLAG, AT(detailed_summary), "print how the counts are distributed"},
    {"hot-func-list", NULL, OPTION_FLAG, AT(hot_functions), "name the functions that hold a hot count"},
    {"topn", NULL, OPTION_U32, AT(hottest), "name this many of them"},
    {"show-prof-sym-list", NULL, OPTION_FLAG, AT(symbols), "print the list of the profiled binary's functions"},
    {"show-sec-info-only", NULL, OPTION_FLAG, AT(only_sections), "print only the sections of an extensible profile"},
    {"json", NULL, OPTION_SELECT, AT(format), "print JSON", .selects = SHOW_JSON},
    {"show-format", NULL, OPTION_CHOICE, AT(format), "the same, spelt as newer releases do", "text|json"},
    {"instr", "detailed-summary-cutoffs", OPTION_REFUSED, 0, INSTR_ONLY},
    {"ic-targets", "memop-sizes", OPTION_REFUSED, 0, INSTR_ONLY},
    {0},
};

static const Command command = {
    "pgo-profdata show --sample",
    "[options] FILE",
    "Prints a sample profile.",
    "  pgo-profdata show --sample --function=main --topn=10 program.afdo\n"
    "  pgo-profdata show --sample --show-format=json program.afdo\n",
};

static void show_summaries(const ShowArgs *args, SampleProfile *profile, const Release *release, Output *output)
{
    Summary summary = sample_summary(profile, &args->summary, &profile->arena);
    if (args->detailed_summary) {
        Buffer text = {0};
        summary_print_totals(&summary, release, &text);
        summary_print_details(&summary, release, &text);
        output_write(output, buffer_view(&text));
    }
    if (args->hot_functions || args->hottest) {
        sample_profile_order_as_llvm(profile);
        sample_show_hot_functions(profile, &summary, args->hottest, output);
    }
}

static bool show(const ShowArgs *args, const char *path, Output *output, Error *err)
{
    if (args->only_sections)
        return sample_show_sections(path, output, &tool_diagnostics, err);
    Release release;
    SampleNames names = {0};
    SampleProfile profile;
    sample_profile_init(&profile, &names);
    if (!release_from_flag(args->release, &release, err) || !sample_read_file(&profile, path, &args->read, err))
        return false;
    if (args->format == SHOW_JSON)
        sample_show_json(&profile, output);
    else if (!args->function)
        sample_show_functions(&profile, output);
    else if (!sample_show_named(&profile, bytes_of(args->function), output))
        return error_set(err, "%s has no function %s", path, args->function);
    if (args->symbols)
        sample_show_symbols(&profile, output);
    if (args->detailed_summary || args->hot_functions || args->hottest)
        show_summaries(args, &profile, &release, output);
    return true;
}

int sample_show_main(int argc, char **argv)
{
    ShowArgs args = {.output = "-"};
    const OptionGroup groups[] = {{"Options", show_options, &args},
                                  sample_read_flags(&args.read),
                                  summary_flags(&args.summary),
                                  release_flag(&args.release)};
    Arena arena = {0};
    StringArray files = {0};
    tool_parse(&command, groups, COUNT_OF(groups), argc, argv, &arena, &files);
    if (files.count != 1)
        return tool_failf("show takes one profile, not %zu", files.count);
    if (args.all_functions && args.function)
        diagnostics_printf(&tool_diagnostics, SEVERITY_WARNING, "-function argument ignored: showing all functions");
    if (args.all_functions || (args.function && !*args.function))
        args.function = NULL;
    if (args.function && args.format == SHOW_JSON)
        return tool_failf("the JSON format is supported only when all functions are to be printed");

    Error err;
    Output *output = output_open(args.output, &err);
    if (output)
        output_set_rebuildable(output);
    return output && output_end(output, show(&args, files.items[0], output, &err), &err) ? 0 : tool_fail(&err);
}
