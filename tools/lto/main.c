#include "lto/run.h"
#include "tools/common/tool.h"
#include "tools/flags/import_flags.h"
#include "tools/flags/inline_flags.h"
#include "tools/flags/summary_flags.h"

typedef struct {
    LtoOptions lto;
    const char *threads;
} RunArgs;

#define AT(field) offsetof(RunArgs, lto.field)

static const Option run_options[] = {
    {"o", NULL, OPTION_STRING, AT(backend.output), "module N becomes this name with .N.ll; with --ninja, the program"},
    {"O", "O", OPTION_U32, AT(link.level), "0 to 3; -O0 imports and inlines nothing"},
    {"thinlto-threads", "j", OPTION_STRING, offsetof(RunArgs, threads), "workers; 0 or all means one per core"},
    {"llvm-version", NULL, OPTION_U32, AT(link.load.release), "the release to match, in place of that of the inputs"},
    {"print-import-failures", NULL, OPTION_FLAG, AT(print_failures), "say why each callee was not imported"},
    {"print-imports", NULL, OPTION_FLAG, AT(backend.import.print), "name each import as a back end makes it"},
    {"enable-import-metadata", NULL, OPTION_FLAG, AT(backend.import.mark_origins),
     "mark imported functions with their origin"},
    {"save-temps", NULL, OPTION_FLAG, AT(save_temps), "keep the resolutions, and each module after each stage"},
    {"select-save-temps", NULL, OPTION_LIST, AT(selected_temps),
     "keep some of resolution,preopt,promote,internalize,import,opt"},
    {"thinlto-distributed-indexes", NULL, OPTION_FLAG, AT(distributed),
     "write INPUT.thinlto.bc for clang -fthinlto-index, and run no back end"},
    {"thinlto-emit-indexes", NULL, OPTION_FLAG, AT(files.indexes), "write those files and run the back ends too"},
    {"thinlto-emit-imports", NULL, OPTION_FLAG, AT(files.imports),
     "list the files that each imports from in INPUT.imports"},
    {"ninja", NULL, OPTION_STRING, AT(ninja.path),
     "write the indexes, and a Ninja file that builds the program from them"},
    {"ninja-compiler", NULL, OPTION_STRING, AT(ninja.compiler), "the compiler in that file; clang-N by default"},
    {"ninja-compile-arg", NULL, OPTION_LIST, AT(ninja.compile_arguments),
     "one more argument for each of its back ends"},
    {"ninja-link-arg", NULL, OPTION_LIST, AT(ninja.link_arguments), "one more argument for its final link"},
    {"cache-dir", NULL, OPTION_REFUSED, 0, "--ninja rebuilds only what has changed"},
    {"opt-pipeline", NULL, OPTION_REFUSED, 0, "run pgo-opt or opt on the outputs"},
    {"filetype", NULL, OPTION_REFUSED, 0, "the outputs are text IR; --ninja makes objects"},
    {"cg-opt-level", NULL, OPTION_REFUSED, 0, "give clang its flags with -ninja-compile-arg"},
    {"relocation-model", NULL, OPTION_REFUSED, 0, "give clang its flags with -ninja-compile-arg"},
    {"lto-sample-profile-file", NULL, OPTION_REFUSED, 0, "give clang its flags with -ninja-compile-arg"},
    {"lto-cspgo-profile-file", NULL, OPTION_REFUSED, 0, "give clang its flags with -ninja-compile-arg"},
    {"unified-lto", NULL, OPTION_REFUSED},
    {"dtlto-distributor", NULL, OPTION_REFUSED, 0, "use -thinlto-distributed-indexes"},
    {0},
};

static const Command run_command = {
    "pgo-lto run",
    "[options] INPUT... -o OUTPUT",
    "Links the summaries of ThinLTO objects or IR files, then imports and inlines, or leaves that to clang.",
    "  pgo-lto run *.o -o out -print-import-failures\n"
    "  pgo-lto run *.o -o out -inliner-function-import-stats=verbose\n"
    "  pgo-lto run *.o -o program --ninja=build.ninja && ninja\n"
    "  pgo-lto run @program.resolution.txt -o out -thinlto-distributed-indexes -thinlto-emit-imports\n",
};

static bool check_arguments(RunArgs *args, const StringArray *inputs, Error *err)
{
    ThinLinkOptions *link = &args->lto.link;
    uint64_t threads = 0;
    if (!inputs->count)
        return error_set(err, "no input files");
    if (link->level > 3)
        return error_set(err, "-O%u: the levels are 0 to 3", link->level);
    if (link->load.release && !release_is_supported(link->load.release))
        return error_set(err, "--llvm-version must be from %d to %d", OLDEST_RELEASE, NEWEST_RELEASE);
    if (strcmp(args->threads, "all") != 0 && !bytes_parse_u64(bytes_of(args->threads), 10, &threads))
        return error_set(err, "-thinlto-threads takes a number or 'all', not '%s'", args->threads);
    link->threads = (uint32_t)MIN(threads, UINT32_MAX);
    return true;
}

/* `command` is the command line as it was typed. */
static int run(int argc, char **argv, StringArray command)
{
    RunArgs args = {.lto = {.backend.output = "a.out", .ninja.command = command}, .threads = "all"};
    BackendOptions *backend = &args.lto.backend;
    OptionGroup groups[7] = {{"Options", run_options, &args}};
    groups[1] = thin_link_flags(&args.lto.link);
    groups[2] = summary_flags(&args.lto.link.load.hotness);
    groups[3] = icall_flags(&backend->icall);
    groups[4] = inliner_flags(&backend->inliner);
    groups[5] = inline_cost_flags(&backend->inliner.cost);
    groups[6] = remark_flags(&backend->remarks);
    Arena arena = {0};
    StringArray inputs = {0};
    tool_parse(&run_command, groups, COUNT_OF(groups), argc, argv, &arena, &inputs);
    Error err;
    bool ok = check_arguments(&args, &inputs, &err) && lto_run(&inputs, &args.lto, &tool_diagnostics, &err);
    return ok ? 0 : tool_fail(&err);
}

static int dispatch(const CommandLine *line)
{
    static const Command program = {"pgo-lto", "COMMAND [options]", "ThinLTO's thin link and import.",
                                    "  pgo-lto run *.o -o out -print-import-failures\n"};
    static const Subcommand listed[] = {{"run", "link modules, as llvm-lto2 run does", NULL}};
    if (line->argc > 1 && strcmp(line->argv[1], "run") == 0)
        return run(line->argc - 1, line->argv + 1, line->typed);
    return tool_dispatch(&program, listed, COUNT_OF(listed), line->argc, line->argv);
}

int main(int argc, char **argv)
{
    tool_main(argc, argv, dispatch);
}
