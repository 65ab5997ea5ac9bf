#include "lto/run.h"
#include "lto/link/resolution.h"
#include "tools/flags/import_flags.h"
#include "tools/flags/inline_flags.h"
#include "tools/flags/summary_flags.h"
#include "tools/lto/commands.h"

typedef struct {
    LtoOptions lto;
    const char *threads;
} RunArgs;

#define AT(field) offsetof(RunArgs, lto.field)

static const Option run_options[] = {
    {"o", NULL, OPTION_STRING, AT(backend.output), "module N becomes this name with .N.ll; with --ninja, the program"},
    {"emit-bitcode", NULL, OPTION_FLAG, AT(backend.emit_bitcode), "write the modules as bitcode, with .N.bc"},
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
    {"thinlto-emit-indexes", NULL, OPTION_FLAG, AT(layout.files.indexes),
     "write those files and run the back ends too"},
    {"thinlto-emit-imports", NULL, OPTION_FLAG, AT(layout.files.imports),
     "list the files that each imports from in INPUT.imports"},
    {"thinlto-index-only", NULL, OPTION_STRING, AT(layout.object_list),
     "write the indexes, and list the linked modules in this file"},
    {"thinlto-prefix-replace", NULL, OPTION_STRING, AT(layout.prefix_replace),
     "OLD;NEW: where those files go; OLD;NEW;OBJECTS has a third prefix for that list"},
    {"thinlto-object-suffix-replace", NULL, OPTION_STRING, AT(layout.suffix_replace),
     "OLD;NEW: inputs from -fthin-link-bitcode stand for the objects with the new suffix"},
    {"whole-program", NULL, OPTION_FLAG, AT(whole_program),
     "nothing but the inputs uses a symbol, other than main and those of -exported-symbol"},
    {"ninja", NULL, OPTION_STRING, AT(ninja.path),
     "write the indexes, and a Ninja file that builds the program from them"},
    {"ninja-compiler", NULL, OPTION_STRING, AT(ninja.compiler), "the compiler in that file; clang-N by default"},
    {"ninja-compile-arg", NULL, OPTION_LIST, AT(ninja.compile_arguments),
     "one more argument for each of its back ends"},
    {"ninja-link-arg", NULL, OPTION_LIST, AT(ninja.link_arguments),
     "one more argument for its final link; symbols are resolved against these"},
    {"cache-dir", NULL, OPTION_REFUSED, 0, "--ninja rebuilds only what has changed"},
    {"opt-pipeline", NULL, OPTION_REFUSED, 0, "run pgo-opt or opt on the outputs"},
    {"filetype", NULL, OPTION_REFUSED, 0, "the outputs are IR; --ninja makes objects"},
    {"cg-opt-level", NULL, OPTION_REFUSED, 0, "give clang its flags with -ninja-compile-arg"},
    {"relocation-model", NULL, OPTION_REFUSED, 0, "give clang its flags with -ninja-compile-arg"},
    {"lto-sample-profile-file", NULL, OPTION_REFUSED, 0, "give clang its flags with -ninja-compile-arg"},
    {"lto-cspgo-profile-file", NULL, OPTION_REFUSED, 0, "give clang its flags with -ninja-compile-arg"},
    {"unified-lto", NULL, OPTION_REFUSED},
    {"dtlto-distributor", NULL, OPTION_REFUSED, 0, "give -fthinlto-distributor to pgo-lto link"},
    {0},
};

static const Command run_command = {
    "pgo-lto run",
    "[options] INPUT... -o OUTPUT",
    "Links the summaries of ThinLTO objects, archives or IR files, then imports and inlines, or leaves that to clang.",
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

/* Takes the place of the "@" before a resolution file, so that the word passes for an input. No path starts with it. */
enum { RESOLUTION_MARK = '\1' };

void run_set_resolution_files_aside(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        Input file;
        if (argv[i][0] != '@' || !input_peek(&file, argv[i] + 1))
            continue;
        argv[i][0] = resolution_file_matches(file.contents) ? RESOLUTION_MARK : '@';
        input_close(&file);
    }
}

static bool read_resolution_files(const CommandLine *line, StringArray *inputs, StringArray *entries, Arena *arena,
                                  Error *err)
{
    const StringArray words = *inputs;
    *inputs = (StringArray){0};
    ARRAY_EACH (word, &words) {
        Input file;
        if (**word != RESOLUTION_MARK) {
            ARRAY_PUSH(arena, inputs, *word);
            continue;
        }
        if (!input_open(&file, *word + 1, err))
            return false;
        resolution_file_split(file.contents, arena, inputs, entries);
        input_close(&file);
    }
    ARRAY_EACH (word, &line->typed)
        if (**word == RESOLUTION_MARK)
            *(char *)*word = '@';
    return true;
}

int run_main(const CommandLine *line)
{
    RunArgs args = {.lto = {.backend.output = "a.out", .ninja.command = line->typed}, .threads = "all"};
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
    tool_parse(&run_command, groups, COUNT_OF(groups), line->argc - 1, line->argv + 1, &arena, &inputs);
    Error err;
    bool ok = read_resolution_files(line, &inputs, &args.lto.link.resolutions, &arena, &err) &&
              check_arguments(&args, &inputs, &err) && lto_run(&inputs, &args.lto, &tool_diagnostics, &err);
    return ok ? 0 : tool_fail(&err);
}
