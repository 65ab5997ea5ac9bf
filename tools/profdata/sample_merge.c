#include "carry/samples.h"
#include "pgo/sample/merge_files.h"
#include "pgo/sample/write.h"
#include "tools/common/tool.h"
#include "tools/flags/release_flag.h"
#include "tools/flags/summary_flags.h"
#include "tools/profdata/inputs.h"
#include "tools/profdata/output_checks.h"
#include "tools/profdata/repairs.h"
#include "tools/profdata/sample.h"

typedef struct {
    MergeInputArgs inputs;
    SampleMergeOptions merge;
    SampleWriteOptions write;
    const char *output, *renames, *keep, *drop;
    StringArray rekey_to;
    FailureMode failure_mode;
    uint32_t release;
    bool is_sample, vtables;
} MergeArgs;

#define AT(field) offsetof(MergeArgs, field)

static const Option merge_options[] = {
    {"sample", NULL, OPTION_FLAG, AT(is_sample), "the inputs are sample profiles"},
    {"output", "o", OPTION_STRING, AT(output), "where to write the profile; a name that ends in .lz4 is compressed"},
    {"extbinary", NULL, OPTION_SELECT, AT(write.format), "write the extensible binary format (the default)",
     .selects = SAMPLE_FORMAT_EXTENSIBLE},
    {"binary", NULL, OPTION_SELECT, AT(write.format), "write the plain binary format", .selects = SAMPLE_FORMAT_BINARY},
    {"text", NULL, OPTION_SELECT, AT(write.format), "write text", .selects = SAMPLE_FORMAT_TEXT},
    {"function", NULL, OPTION_STRING, AT(keep), "keep only the functions that match this regular expression"},
    {"no-function", NULL, OPTION_STRING, AT(drop), "leave out the functions that match this regular expression"},
    {"remapping-file", "r", OPTION_STRING, AT(renames), "a file with 'OLD NEW' on each line, to rename functions"},
    {"failure-mode", NULL, OPTION_CHOICE, AT(failure_mode),
     "fail if any input is unreadable (the default), or skip those unless all are", "any|all|warn"},
    {"num-threads", "j", OPTION_U32, AT(write.threads), "workers that compress; 0 means one per core"},
    {"convert-sample-profile-layout", NULL, OPTION_CHOICE, AT(merge.layout),
     "turn contexts into inlined calls, or leave one profile for each function", "nest|flat"},
    {"generate-merged-base-profiles", NULL, OPTION_FLAG, AT(merge.duplicate_into_base),
     "when nesting, also add each context to its function's own profile"},
    {"sample-trim-cold-context", NULL, OPTION_FLAG, AT(merge.trimming.trim), "drop cold contexts"},
    {"sample-merge-cold-context", NULL, OPTION_FLAG, AT(merge.trimming.merge),
     "merge cold contexts by their last frames"},
    {"sample-frame-depth-for-cold-context", NULL, OPTION_U32, AT(merge.trimming.frames_kept),
     "how many frames that is"},
    {"output-size-limit", NULL, OPTION_U64, AT(write.size_limit),
     "drop cold functions until the output has no more bytes"},
    {"split-layout", NULL, OPTION_FLAG, AT(write.split), "set apart the functions without inlined calls"},
    {"rekey-to", NULL, OPTION_LIST, AT(rekey_to), "IR files or a pgo-capture folder: adopt the names in that code"},
    {"prefix-map", NULL, OPTION_REFUSED, 0, "a sampled name holds only a hash of its path, which --rekey-to repairs"},
    {"trained-on", "drop-shapes", OPTION_REFUSED, 0, "sample profiles have no shapes"},
    {"gcc", NULL, OPTION_REFUSED, 0, "GCC's format can only be read"},
    {"instr", "sparse", OPTION_REFUSED, 0, "it is for instrumentation profiles: drop --sample"},
    {0},
};

static const Option extensible_options[] = {
    {"compress-all-sections", NULL, OPTION_FLAG, AT(write.compress), "compress with zlib"},
    {"use-md5", NULL, OPTION_FLAG, AT(write.hash_names), "store the MD5 of each name instead of the name"},
    {"gen-partial-profile", NULL, OPTION_FLAG, AT(merge.partial), "code without samples is not known to be cold"},
    {"prof-sym-list", NULL, OPTION_STRING, AT(merge.symbol_file), "a file that names the profiled binary's functions"},
    {"drop-profile-symbol-list", NULL, OPTION_FLAG, AT(merge.drop_symbols), "drop the inputs' lists of those"},
    {"extbinary-write-vtable-type-prof", NULL, OPTION_FLAG, AT(vtables), "keep vtable counts (the default)"},
    {0},
};

static const Command command = {
    "pgo-profdata merge --sample",
    "[options] FILE|DIRECTORY...",
    "Adds up sample profiles in the text, binary, extensible binary and GCC formats, or converts one.",
    "  pgo-profdata merge --sample --weighted-input=3,today.prof yesterday.prof -o all.afdo\n"
    "  pgo-profdata merge --sample --text --convert-sample-profile-layout=nest contexts.afdo -o -\n",
};

static void warn_of_extensible_flags(const MergeArgs *args)
{
    const char *const flags[] = {args->write.compress ? "compress-all-sections" : NULL,
                                 args->write.hash_names ? "use-md5" : NULL};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (flags[i] && args->write.format != SAMPLE_FORMAT_EXTENSIBLE)
            diagnostics_printf(&tool_diagnostics, SEVERITY_WARNING, "--%s has no effect without --extbinary", flags[i]);
}

static bool save(SampleProfile *sum, const MergeArgs *args, Error *err)
{
    Output *output = output_open(args->output, err);
    return output && output_end(output, sample_write(sum, &args->write, output, &tool_diagnostics, err), err);
}

static bool run(MergeArgs *args, Arena *arena, Error *err)
{
    WeightedFileArray files;
    Renames renames = {0};
    NameFilter filter;
    Release release;
    take_modules(&args->inputs.positional, &args->rekey_to, arena);
    if (!release_requested(&args->release, err) || !release_from_flag(args->release, &release, err) ||
        !merge_inputs_collect(&args->inputs, args->output, arena, &files, err) ||
        (args->write.format != SAMPLE_FORMAT_TEXT && !check_binary_output(args->output, err)) ||
        (args->renames && !renames_load(&renames, args->renames, arena, err)) ||
        !name_filter_open(&filter, args->keep, args->drop, err))
        return false;
    warn_of_extensible_flags(args);
    SampleMergeOptions merging = args->merge;
    merging.renames = args->renames ? &renames : NULL;
    merging.filter = &filter;
    merging.skip_unreadable = args->failure_mode != FAIL_IF_ANY;
    args->write.packs_as_llvm = args->release || args->write.size_limit;
    args->write.summary = merging.summary;
    args->write.omit_vtables = !args->vtables || !release.sample_vtable_counts;

    SampleNames names = {0};
    SampleProfile sum;
    sample_profile_init(&sum, &names);
    bool merged = sample_merge_files(&files, &merging, &tool_diagnostics, &sum, err);
    name_filter_free(&filter);
    CodeSource code = {args->rekey_to, .threads = args->write.threads};
    return merged && (!code.paths.count || carry_sample_names(&sum, code, &tool_diagnostics, err)) &&
           save(&sum, args, err);
}

int sample_merge_main(int argc, char **argv)
{
    MergeArgs args = {.merge = {.layout = SAMPLE_LAYOUT_UNCHANGED, .trimming.frames_kept = 1},
                      .write.format = SAMPLE_FORMAT_EXTENSIBLE,
                      .output = "-",
                      .vtables = true};
    const OptionGroup groups[] = {
        {"Options", merge_options, &args},  {"The extensible binary format", extensible_options, &args},
        merge_input_flags(&args.inputs),    sample_read_flags(&args.merge.read),
        summary_flags(&args.merge.summary), release_flag(&args.release),
    };
    Arena arena = {0};
    tool_parse(&command, groups, COUNT_OF(groups), argc, argv, &arena, &args.inputs.positional);
    Error err;
    return run(&args, &arena, &err) ? 0 : tool_fail(&err);
}
