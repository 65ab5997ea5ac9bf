#include "pgo/instr/audience.h"
#include "pgo/instr/merge_files.h"
#include "pgo/sample/supplement.h"
#include "tools/common/tool.h"
#include "tools/flags/release_flag.h"
#include "tools/profdata/commands.h"
#include "tools/profdata/inputs.h"
#include "tools/profdata/output_checks.h"
#include "tools/profdata/sample.h"

typedef struct {
    MergeInputArgs inputs;
    SampleReadOptions read;
    SupplementOptions supplement;
    const char *output, *samples;
    OutputFormat format;
    uint32_t release;
    bool is_instr, sparse, ignore_placement;
} SupplementArgs;

#define AT(field) offsetof(SupplementArgs, field)

static const Option supplement_options[] = {
    {"supplement-instr-with-sample", NULL, OPTION_STRING, AT(samples), "the sample profile"},
    {"output", "o", OPTION_STRING, AT(output), "where to write the instrumentation profile"},
    {"binary", "extbinary", OPTION_SELECT, AT(format), "write an indexed profile (the default)",
     .selects = FORMAT_INDEXED},
    {"text", NULL, OPTION_SELECT, AT(format), "write a text profile", .selects = FORMAT_TEXT},
    {"instr", NULL, OPTION_FLAG, AT(is_instr), "the inputs are instrumentation profiles (the default)"},
    {"sparse", NULL, OPTION_FLAG, AT(sparse), "leave out functions that never ran"},
    {"ignore-placement", NULL, OPTION_FLAG, AT(ignore_placement), "as in a plain merge"},
    {"suppl-min-size-threshold", NULL, OPTION_U32, AT(supplement.fewest_counters),
     "leave functions with fewer counters alone"},
    {"zero-counter-threshold", NULL, OPTION_DOUBLE, AT(supplement.most_zero_share),
     "with a larger share of zeros, mark a function hot or warm instead of scaling it"},
    {"instr-prof-cold-threshold", NULL, OPTION_U32, AT(supplement.cold_threshold),
     "the largest count that is cold in the inputs"},
    {"sample", NULL, OPTION_REFUSED, 0, "--supplement-instr-with-sample changes an instrumentation profile"},
    {0},
};

static const Command command = {
    "pgo-profdata merge --supplement-instr-with-sample=SAMPLES",
    "[options] FILE|DIRECTORY...",
    "Raises the counts of functions that are cold in an instrumentation profile but not in a sample profile.",
    "  pgo-profdata merge --supplement-instr-with-sample=production.afdo training.profdata -o both.profdata\n",
};

static bool run(SupplementArgs *args, Arena *arena, Error *err)
{
    WriteOptions writing = {.as_text = args->format == FORMAT_TEXT};
    MergeFilesOptions merging = {.merge = merge_default_options()};
    merging.merge.ignore_placement = args->ignore_placement;
    WeightedFileArray files;
    MergeTally tally;
    InstrProfile counts;
    SampleNames names = {0};
    SampleProfile samples;
    sample_profile_init(&samples, &names);
    if (!release_requested(&args->release, err) ||
        !merge_inputs_collect(&args->inputs, args->output, arena, &files, err) ||
        (!writing.as_text && !check_binary_output(args->output, err)) ||
        !sample_read_file(&samples, args->samples, &args->read, err) ||
        !merge_files(files.items, files.count, &merging, &tool_diagnostics, &counts, &tally, err) ||
        !instr_choose_audience(&counts, args->release, merging.merge.ignore_placement, &writing, &tool_diagnostics,
                               err))
        return false;
    if (!sample_supplement(counts.records.items, counts.records.count, &samples, &args->supplement, &tool_diagnostics,
                           err))
        return error_prefix(err, "%s", args->samples);
    if (args->sparse)
        instr_profile_drop_unexecuted(&counts);
    return instr_profile_save(&counts, &writing, &tool_diagnostics, args->output, err);
}

int sample_supplement_main(int argc, char **argv)
{
    SupplementArgs args = {
        .supplement = {.fewest_counters = 10, .most_zero_share = 0.7, .summary = summary_default_options()},
        .output = "-",
        .samples = ""};
    const OptionGroup groups[] = {{"Options", supplement_options, &args},
                                  merge_input_flags(&args.inputs),
                                  sample_read_flags(&args.read),
                                  release_flag(&args.release)};
    Arena arena = {0};
    tool_parse(&command, groups, COUNT_OF(groups), argc, argv, &arena, &args.inputs.positional);
    Error err;
    return run(&args, &arena, &err) ? 0 : tool_fail(&err);
}
