#include "pgo/instr/overlap.h"
#include "support/output.h"
#include "tools/common/tool.h"
#include "tools/flags/release_flag.h"
#include "tools/profdata/commands.h"

typedef struct {
    OverlapOptions overlap;
    const char *output;
    uint32_t release;
    bool is_instr, has_cutoff;
} OverlapArgs;

#define AT(field) offsetof(OverlapArgs, field)

static const Option overlap_options[] = {
    {"output", "o", OPTION_STRING, AT(output), "where to write the comparison"},
    {"instr", NULL, OPTION_FLAG, AT(is_instr), "the files are instrumentation profiles (the default); see --sample"},
    {"cs", NULL, OPTION_FLAG, AT(overlap.context_sensitive), "take the totals from the context-sensitive records"},
    {"function", NULL, OPTION_STRING, AT(overlap.name_part), "also compare each function whose name contains this"},
    {"value-cutoff", NULL, OPTION_U64, AT(overlap.value_cutoff),
     "also compare each function with a count this large in TEST", .given = OPTION_GIVEN(OverlapArgs, has_cutoff)},
    {"similarity-cutoff", NULL, OPTION_REFUSED, 0, "it is for sample profiles: add --sample"},
    {0},
};

static const Command command = {
    "pgo-profdata overlap",
    "[options] BASE TEST",
    "Says how alike the distributions of counts in two profiles are.",
    "  pgo-profdata overlap training.profdata production.profdata\n"
    "  pgo-profdata overlap --value-cutoff=1000000 training.profdata production.profdata\n",
};

int overlap_main(int argc, char **argv)
{
    OverlapArgs args = {.output = "-"};
    const OptionGroup groups[] = {{"Options", overlap_options, &args}, release_flag(&args.release)};
    Arena arena = {0};
    StringArray files = {0};
    tool_parse(&command, groups, COUNT_OF(groups), argc, argv, &arena, &files);
    if (files.count != 2)
        return tool_failf("overlap takes two profiles, not %zu", files.count);
    OverlapOptions *options = &args.overlap;
    options->base_name = files.items[0];
    options->test_name = files.items[1];
    options->value_cutoff = args.has_cutoff ? options->value_cutoff : UINT64_MAX;

    InstrProfile base, test;
    Error err;
    if (!release_from_flag(args.release, &options->release, &err) ||
        !load_for_listing(&base, options->base_name, NULL, &err) ||
        !load_for_listing(&test, options->test_name, NULL, &err))
        return tool_fail(&err);
    Buffer text = {0};
    instr_overlap(&base, &test, options, &tool_diagnostics, &text);
    return output_write_file(args.output, buffer_view(&text), &err) ? 0 : tool_fail(&err);
}
