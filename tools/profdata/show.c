#include "pgo/instr/show.h"
#include "correlate/show.h"
#include "pgo/memory/readers.h"
#include "pgo/memory/show.h"
#include "pgo/sample/read.h"
#include "tools/common/tool.h"
#include "tools/flags/release_flag.h"
#include "tools/profdata/binary_flags.h"
#include "tools/profdata/commands.h"
#include "tools/profdata/sample.h"

typedef enum { SHOW_TEXT, SHOW_JSON, SHOW_YAML } ShowFormat;

typedef struct {
    ShowOptions show;
    const char *output;
    StringArray cutoffs;
    ShowFormat format;
    uint32_t release;
    BinaryArgs binaries;
    bool is_instr, memory, probe_names;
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
    {"show-format", NULL, OPTION_CHOICE, AT(format), "as newer releases spell it; yaml is for --debug-info alone",
     "text|json|yaml"},
    {"memory", NULL, OPTION_FLAG, AT(memory), "print the memory profile instead of the counters"},
    {"show-prof-sym-list", NULL, OPTION_FLAG, AT(probe_names), "with --debug-info alone, name the functions"},
    {"hot-func-list", NULL, OPTION_REFUSED, 0, SAMPLE_ONLY ", or use --topn"},
    {"show-sec-info-only", NULL, OPTION_REFUSED, 0, SAMPLE_ONLY},
    {0},
};

static const Command command = {
    "pgo-profdata show",
    "[options] FILE|--debug-info=PROGRAM",
    "Prints a raw, indexed or text profile.",
    "  pgo-profdata show --topn=10 --detailed-summary program.profdata\n"
    "  pgo-profdata show --function=parse --counts --ic-targets program.profdata\n"
    "  pgo-profdata show --json program.profdata\n"
    "  pgo-profdata show --memory program.profdata\n",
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

static bool check_format(const ShowArgs *args, bool is_memory, Error *err)
{
    if (args->probe_names)
        return error_set(err, "--show-prof-sym-list: it is for --debug-info without a profile, or for --sample");
    return args->format != (is_memory ? SHOW_JSON : SHOW_YAML) ||
           error_set(err,
                     is_memory ? "a memory profile is printed as YAML, not JSON" : "counters are not printed as YAML");
}

static bool run(ShowArgs *args, const char *path, Arena *arena, Error *err)
{
    InstrProfile profile;
    Binaries *binaries;
    if (!release_from_flag(args->release, &args->show.release, err) ||
        !parse_cutoffs(&args->cutoffs, arena, &args->show.cutoffs, err) ||
        !binaries_open(&args->binaries.sources, &binaries, err) || !load_for_listing(&profile, path, binaries, err))
        return false;
    bool is_memory = args->memory || (profile.memory && profile.format != INSTR_FORMAT_INDEXED);
    if (!check_format(args, is_memory, err))
        return false;
    if (is_memory && !profile.memory) {
        diagnostics_printf(&tool_diagnostics, SEVERITY_WARNING, "%s holds no memory profile", input_display_name(path));
        memory_profile_start(&profile, (Schema){0});
    }
    if (args->show.all_functions && args->show.name_part)
        diagnostics_printf(&tool_diagnostics, SEVERITY_WARNING, "-function argument ignored: showing all functions");
    Output *output = output_open(args->output, err);
    if (!output)
        return false;
    output_set_rebuildable(output);
    if (is_memory)
        memory_show(profile.memory, binaries, &args->show.release, output);
    else if (args->format == SHOW_JSON)
        instr_show_json(&profile, &args->show, output);
    else
        instr_show(&profile, &args->show, output);
    binaries_close(binaries, &tool_diagnostics);
    return output_commit(output, err);
}

static bool show_probes(const ShowArgs *args, Error *err)
{
    const BinarySources *sources = &args->binaries.sources;
    if (sources->files.count > 1 || args->format == SHOW_JSON)
        return error_set(err, "without a profile, show takes one --debug-info and prints text or YAML");
    ProbeListing listing = {args->format == SHOW_YAML, args->probe_names, args->show.detailed_summary};
    Buffer text = {0};
    return probes_show(sources->files.items[0], &sources->debug_directories, &listing, &text, err) &&
           output_write_file(args->output, buffer_view(&text), err);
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
    const OptionGroup groups[] = {
        {"Options", show_options, &args}, binary_flags(&args.binaries), release_flag(&args.release)};
    Arena arena = {0};
    StringArray files = {0};
    tool_parse(&command, groups, COUNT_OF(groups), argc, argv, &arena, &files);
    Error err;
    if (files.count == 0 && args.binaries.has_debug_info)
        return show_probes(&args, &err) ? 0 : tool_fail(&err);
    if (files.count != 1)
        return tool_failf("show takes one profile, not %zu", files.count);
    if (run(&args, files.items[0], &arena, &err))
        return 0;
    return !args.is_instr && is_sample_file(files.items[0]) ? sample_show_main(argc, argv) : tool_fail(&err);
}
