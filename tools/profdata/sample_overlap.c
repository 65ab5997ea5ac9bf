#include "pgo/sample/overlap.h"
#include "tools/common/tool.h"
#include "tools/flags/summary_flags.h"
#include "tools/profdata/sample.h"

typedef struct {
    SampleOverlapOptions overlap;
    SampleReadOptions read;
    const char *output;
    bool is_sample;
} OverlapArgs;

#define AT(field) offsetof(OverlapArgs, field)

static const Option overlap_options[] = {
    {"sample", NULL, OPTION_FLAG, AT(is_sample), "the files are sample profiles"},
    {"output", "o", OPTION_STRING, AT(output), "where to write the comparison"},
    {"function", NULL, OPTION_STRING, AT(overlap.function),
     "also compare each function whose name or context contains this"},
    {"value-cutoff", NULL, OPTION_U64, AT(overlap.value_cutoff),
     "also compare each function with a count this large in TEST"},
    {"similarity-cutoff", NULL, OPTION_U64, AT(overlap.similarity_cutoff),
     "also compare each function that is less alike than this, in parts per million"},
    {"instr", "cs", OPTION_REFUSED, 0, "it is for instrumentation profiles: drop --sample"},
    {0},
};

static const Command command = {
    "pgo-profdata overlap --sample",
    "[options] BASE TEST",
    "Says how alike the distributions of samples in two profiles are.",
    "  pgo-profdata overlap --sample --similarity-cutoff=800000 old.afdo new.afdo\n",
};

static bool load(SampleProfile *profile, SampleNames *names, const char *path, const OverlapArgs *args, Error *err)
{
    sample_profile_init(profile, names);
    return sample_read_file(profile, path, &args->read, err);
}

static bool run(const OverlapArgs *args, Error *err)
{
    SampleNames names = {0};
    SampleProfile base, test;
    if (!load(&base, &names, args->overlap.base_path, args, err) ||
        !load(&test, &names, args->overlap.test_path, args, err))
        return false;
    Output *output = output_open(args->output, err);
    return output && output_end(output, sample_overlap(&base, &test, &args->overlap, output, err), err);
}

int sample_overlap_main(int argc, char **argv)
{
    OverlapArgs args = {.overlap.value_cutoff = UINT64_MAX, .output = "-"};
    const OptionGroup groups[] = {
        {"Options", overlap_options, &args}, sample_read_flags(&args.read), summary_flags(&args.overlap.summary)};
    Arena arena = {0};
    StringArray files = {0};
    tool_parse(&command, groups, COUNT_OF(groups), argc, argv, &arena, &files);
    if (files.count != 2)
        return tool_failf("overlap takes two profiles, not %zu", files.count);
    args.overlap.base_path = files.items[0];
    args.overlap.test_path = files.items[1];
    Error err;
    return run(&args, &err) ? 0 : tool_fail(&err);
}
