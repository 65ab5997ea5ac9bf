#include "pgo/instr/audience.h"
#include "pgo/instr/merge_files.h"
#include "pgo/name_filter.h"
#include "pgo/renames.h"
#include "tools/common/tool.h"
#include "tools/flags/release_flag.h"
#include "tools/profdata/binary_flags.h"
#include "tools/profdata/commands.h"
#include "tools/profdata/inputs.h"
#include "tools/profdata/output_checks.h"
#include "tools/profdata/repairs.h"

#include <stdlib.h>

typedef struct {
    MergeInputArgs inputs;
    MergeFilesOptions merging;
    BinaryArgs binaries;
    MemoryFormatArgs memory_format;
    const char *output, *max_skipped, *renames, *keep, *drop;
    Renames new_names;
    Repairs repairs;
    OutputFormat format;
    FailureMode failure_mode;
    uint32_t release;
    bool sparse, is_instr, has_failure_mode;
} MergeArgs;

#define AT(field) offsetof(MergeArgs, field)
#define SAMPLE_ONLY "it is for sample profiles: add --sample"

static const Option merge_options[] = {
    {"output", "o", OPTION_STRING, AT(output), "where to write the profile; a name that ends in .lz4 is compressed"},
    {"binary", "extbinary", OPTION_SELECT, AT(format), "write an indexed profile (the default)",
     .selects = FORMAT_INDEXED},
    {"text", NULL, OPTION_SELECT, AT(format), "write a text profile", .selects = FORMAT_TEXT},
    {"instr", NULL, OPTION_FLAG, AT(is_instr), "the inputs are instrumentation profiles (the default); see --sample"},
    {"sparse", NULL, OPTION_FLAG, AT(sparse), "leave out functions that never ran"},
    {"function", NULL, OPTION_STRING, AT(keep), "keep only the functions that match this regular expression"},
    {"no-function", NULL, OPTION_STRING, AT(drop), "leave out the functions that match this regular expression"},
    {"remapping-file", "r", OPTION_STRING, AT(renames), "a file with 'OLD NEW' on each line, to rename functions"},
    {"failure-mode", NULL, OPTION_CHOICE, AT(failure_mode),
     "fail if any input is unreadable (the default), or skip those unless all are", "any|all|warn",
     .given = OPTION_GIVEN(MergeArgs, has_failure_mode)},
    {"max-skipped", NULL, OPTION_STRING, AT(max_skipped),
     "N or N%: fail if more inputs than that are unreadable or empty"},
    {"num-threads", "j", OPTION_U32, AT(merging.threads), "workers; 0 means one per core"},
    {"keep-vtable-symbols", NULL, OPTION_FLAG, AT(merging.merge.keep_vtable_names), "keep the names of vtables"},
    {"temporal-profile-trace-reservoir-size", NULL, OPTION_U64, AT(merging.merge.max_traces),
     "most temporal traces to keep"},
    {"temporal-profile-max-trace-length", NULL, OPTION_U64, AT(merging.merge.max_trace_length),
     "most functions in a trace"},
    {"ignore-placement", NULL, OPTION_FLAG, AT(merging.merge.ignore_placement),
     "add up or relabel IR counters from both sides of LLVM 18, though the result is wrong"},
    {"write-prev-version", NULL, OPTION_REFUSED, 0, "use --llvm-version=N"},
    {"gcc", "use-md5", OPTION_REFUSED, 0, SAMPLE_ONLY},
    {"compress-all-sections", "gen-partial-profile", OPTION_REFUSED, 0, SAMPLE_ONLY},
    {0},
};

static const Command command = {
    "pgo-profdata merge",
    "[options] FILE|DIRECTORY...",
    "Adds up raw, indexed and text profiles from any of LLVM 14 to 23, for the toolchain that made them.",
    "  pgo-profdata merge profiles/ -o program.profdata\n"
    "  pgo-profdata merge --sparse --failure-mode=all --max-skipped=5% -f list.txt -o coverage.profdata\n"
    "  pgo-profdata merge --llvm-version=19 new.profdata -o old.profdata\n"
    "  pgo-profdata merge --text default.profraw -o -\n",
};

/* How many of `total` inputs may be lost. */
static bool parse_allowance(const char *text, size_t total, double *allowed, Error *err)
{
    char *end;
    *allowed = text ? strtod(text, &end) : (double)total;
    if (!text)
        return true;
    bool is_share = strcmp(end, "%") == 0;
    if (end == text || !(*allowed >= 0) || (is_share ? *allowed > 100 : text[strspn(text, "0123456789")] != '\0'))
        return error_set(err, "--max-skipped: '%s' is neither a number of inputs nor a percentage", text);
    *allowed = is_share ? *allowed * (double)total / 100 : *allowed;
    return true;
}

static bool merge_inputs(MergeArgs *args, const WeightedFileArray *files, InstrProfile *sum, size_t *skipped,
                         Error *err)
{
    double allowed;
    if (!parse_allowance(args->max_skipped, files->count, &allowed, err) ||
        !binaries_open(&args->binaries.sources, &args->merging.binaries, err))
        return false;
    args->merging.skip_unreadable =
        args->has_failure_mode ? args->failure_mode != FAIL_IF_ANY : args->max_skipped != NULL;
    MergeTally tally;
    bool ok = merge_files(files->items, files->count, &args->merging, &tool_diagnostics, sum, &tally, err);
    *skipped = tally.unreadable + tally.empty;
    if (ok && (double)*skipped > allowed)
        return error_set(err, "skipped %zu of %zu inputs, which is more than --max-skipped=%s", *skipped, files->count,
                         args->max_skipped);
    return ok;
}

static Bytes look_up_new_name(const void *renames, Bytes name, Arena *arena)
{
    (void)arena;
    return renames_apply(renames, name);
}

static bool passes_filter(const void *filter, Bytes name)
{
    return name_filter_keeps(filter, name);
}

static bool repair(void *context, InstrProfile *sum, Error *err)
{
    MergeArgs *args = context;
    if (args->renames)
        instr_profile_rename(sum, look_up_new_name, &args->new_names, &tool_diagnostics);
    return repairs_apply(&args->repairs, sum, err);
}

static void filter_sum(InstrProfile *sum, const MergeArgs *args, const NameFilter *filter)
{
    if (name_filter_is_set(filter)) {
        size_t total, removed = instr_profile_keep_names(sum, passes_filter, filter, &total);
        diagnostics_printf(&tool_diagnostics, SEVERITY_DUMP,
                           "%zu of %zu functions in the original profile are filtered.\n", removed, total);
    }
    if (args->sparse)
        instr_profile_drop_unexecuted(sum);
}

static bool run(MergeArgs *args, Arena *arena, Error *err)
{
    WriteOptions writing = {.as_text = args->format == FORMAT_TEXT, .threads = args->merging.threads};
    WeightedFileArray files;
    Repairs *repairs = &args->repairs;
    NameFilter filter;
    InstrProfile sum;
    size_t skipped;
    args->merging.rekey = repairs->rekey_to.count ? repair : NULL;
    args->merging.rekey_context = args;
    args->merging.drop_shapes = repairs->drop_shapes;
    repairs->carrying.drop_shapes = writing.as_text;
    repairs->carrying.code.threads = args->merging.threads;
    if (!release_requested(&args->release, err) || !repairs_prepare(repairs, &args->inputs.positional, arena, err) ||
        !merge_inputs_collect(&args->inputs, args->output, arena, &files, err) ||
        (!writing.as_text && !check_binary_output(args->output, err)) ||
        (args->renames && !renames_load(&args->new_names, args->renames, arena, err)) ||
        !name_filter_open(&filter, args->keep, args->drop, err))
        return false;
    repairs->carrying.code.release = args->release;
    memory_format_apply(&args->memory_format, &args->merging.merge, &writing);
    if (!merge_inputs(args, &files, &sum, &skipped, err) || (!args->merging.rekey && !repair(args, &sum, err)))
        return false;
    if (!instr_choose_audience(&sum, args->release ? args->release : repairs->oldest_reader,
                               args->merging.merge.ignore_placement, &writing, &tool_diagnostics, err))
        return false;
    filter_sum(&sum, args, &filter);
    name_filter_free(&filter);
    if (!instr_profile_save(&sum, &writing, &tool_diagnostics, args->output, err))
        return false;
    binaries_close(args->merging.binaries, &tool_diagnostics);
    if (skipped)
        diagnostics_printf(&tool_diagnostics, SEVERITY_WARNING, "skipped %zu of %zu inputs", skipped, files.count);
    return true;
}

int merge_main(int argc, char **argv)
{
    MergeArgs args = {.output = "-", .merging.merge = merge_default_options()};
    const OptionGroup groups[] = {{"Options", merge_options, &args},        repair_flags(&args.repairs),
                                  merge_input_flags(&args.inputs),          binary_flags(&args.binaries),
                                  memory_format_flags(&args.memory_format), release_flag(&args.release)};
    Arena arena = {0};
    tool_parse(&command, groups, COUNT_OF(groups), argc, argv, &arena, &args.inputs.positional);
    Error err;
    return run(&args, &arena, &err) ? 0 : tool_fail(&err);
}
