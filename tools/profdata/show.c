#include "pgo/instr/show.h"
#include "pgo/sample/read.h"
#include "tools/common/tool.h"
#include "tools/flags/release_flag.h"
#include "tools/profdata/commands.h"
#include "tools/profdata/sample.h"

typedef enum { SHOW_TEXT, SHOW_JSON } ShowFormat;

typedef struct {
    ShowOptions show;
    const char *output;
    StringArray cutoffs;
    ShowFormat format;
    uint32_t release;
    bool is_instr;
} ShowArgs;

#define AT(field) offsetof(ShowArgs, field)
#define SAMPLE_ONLY "it is for sample profiles: add --sample"

static const Option show_options[] = {
    {"output", "o", OPTION_STRING, AT(output), "where to write the listing"},
    {"instr", NULL, OPTION_FLAG, AT(is_instr), "the file is an instrumentation profile (the default); see --sample"},
    {"all-functions", NULL, OPTION_FLAG, AT(show.all_functions), "list every function"},
    {"function", NULL, OPTION_STRING, AT(show.name_part), "list the functions whose names contain this"},
    {"showcs", NULL, OPTION_FLAG, AT(show.context_sensitive), "look at the context-sensitive records"},
    {"value-cutoff", NULL, OPTION_U64, AT(show.value_cutoff), "leave out functions whose largest count is below this"},
    {"list-below-cutoff", NULL, OPTION_FLAG, AT(show.only_below_cutoff), "name those functions instead"},
    {"covered", NULL, OPTION_FLAG, AT(show.only_covered), "only name the functions that ran"},
    {"counts", NULL, OPTION_FLAG, AT(show.counts), "print the counters of listed functions"},
    {"ic-targets", NULL, OPTION_FLAG, AT(show.values[VALUE_CALL_TARGET]), "print their indirect call targets"},
    {"memop-sizes", NULL, OPTION_FLAG, AT(show.values[VALUE_MEMOP_SIZE]), "print the sizes of their memory operations"},
    {"show-vtables", NULL, OPTION_FLAG, AT(show.values[VALUE_VTABLE]), "print the vtables that they use"},
    {"topn", NULL, OPTION_U32, AT(show.hottest), "name this many functions with the largest counts"},
    {"detailed-summary", NULL, OPTION_FLAG, AT(show.detailed_summary), "print how the counts are distributed"},
    {"detailed-summary-cutoffs", NULL, OPTION_LIST, AT(cutoffs), "its cutoffs, in parts per million: 800000,999999"},
    {"binary-ids", NULL, OPTION_FLAG, AT(show.binary_ids), "print the ids of the binaries that ran"},
    {"profile-version", NULL, OPTION_FLAG, AT(show.version), "print the version of the format"},
    {"temporal-profile-traces", NULL, OPTION_FLAG, AT(show.traces), "print the temporal traces"},
    {"text", NULL, OPTION_FLAG, AT(show.as_text_profile), "print listed functions as a text profile"},
    {"json", NULL, OPTION_SELECT, AT(format), "print JSON", .selects = SHOW_JSON},
    {"show-format", NULL, OPTION_CHOICE, AT(format), "the same, spelt as newer releases do", "text|json"},
    {"memory", "profiled-binary", OPTION_REFUSED, 0, "memory profiles are not supported"},
    {"debug-info", "max-debug-info-correlation-warnings", OPTION_REFUSED, 0, "debug-info correlation is not supported"},
    {"hot-func-list", NULL, OPTION_REFUSED, 0, SAMPLE_ONLY ", or use --topn"},
    {"show-prof-sym-list", "show-sec-info-only", OPTION_REFUSED, 0, SAMPLE_ONLY},
    {0},
};

static const Command command = {
    "pgo-profdata show",
    "[options] FILE",
    "Prints a raw, indexed or text profile.",
    "  pgo-profdata show --topn=10 --detailed-summary program.profdata\n"
    "  pgo-profdata show --function=parse --counts --ic-targets program.profdata\n"
    "  pgo-profdata show --json program.profdata\n",
};

static bool parse_cutoffs(const StringArray *lists, Arena *arena, U32Array *cutoffs, Error *err)
{
    ARRAY_EACH (list, lists) {
        for (Bytes rest = bytes_of(*list); rest.size;) {
            Bytes text = bytes_split(&rest, ',');
            uint64_t cutoff;
            if (!bytes_parse_u64(text, 10, &cutoff) || cutoff > CUTOFF_SCALE)
                return error_set(err, "--detailed-summary-cutoffs: '%.*s' is not a whole number from 0 to %d",
                                 BYTES_ARG(text), CUTOFF_SCALE);
            ARRAY_PUSH(arena, cutoffs, (uint32_t)cutoff);
        }
    }
    return true;
}

static bool run(ShowArgs *args, const char *path, Arena *arena, Error *err)
{
    InstrProfile profile;
    if (!release_from_flag(args->release, &args->show.release, err) ||
        !parse_cutoffs(&args->cutoffs, arena, &args->show.cutoffs, err) ||
        !load_for_listing(&profile, path, args->output, err))
        return false;
    if (args->show.all_functions && args->show.name_part)
        diagnostics_printf(&tool_diagnostics, SEVERITY_WARNING, "-function argument ignored: showing all functions");
    Output *output = output_open(args->output, err);
    if (!output)
        return false;
    if (args->format == SHOW_JSON)
        instr_show_json(&profile, &args->show, output);
    else
        instr_show(&profile, &args->show, output);
    return output_commit(output, err);
}

static bool is_sample_file(const char *path)
{
    Input input = {0};
    bool is_sample = input_peek(&input, path) && sample_is_profile(input.contents);
    input_close(&input);
    return is_sample;
}

int show_main(int argc, char **argv)
{
    ShowArgs args = {.output = "-"};
    const OptionGroup groups[] = {{"Options", show_options, &args}, release_flag(&args.release)};
    Arena arena = {0};
    StringArray files = {0};
    tool_parse(&command, groups, COUNT_OF(groups), argc, argv, &arena, &files);
    if (files.count != 1)
        return tool_failf("show takes one profile, not %zu", files.count);
    Error err;
    if (run(&args, files.items[0], &arena, &err))
        return 0;
    return !args.is_instr && is_sample_file(files.items[0]) ? sample_show_main(argc, argv) : tool_fail(&err);
}
