#include "lto/launcher/launcher.h"
#include "support/process.h"
#include "tools/flags/import_flags.h"
#include "tools/lto/commands.h"

#define AT(field) offsetof(LauncherOptions, field)

static const Option own_options[] = {
    {"work-dir", NULL, OPTION_STRING, AT(work_folder),
     "keeps this link's indexes and objects; .OUTPUT.thinlto by default"},
    {"compiler", NULL, OPTION_STRING, AT(compiler), "the clang for the back ends; the command's by default"},
    {"thinlto-threads", "j", OPTION_U32, AT(link.threads), "back ends at a time; 0 means one per core"},
    {0},
};

static const Option listing_options[] = {
    {"print-import-failures", NULL, OPTION_FLAG, AT(print_failures), "say why each callee was not imported"},
    {0},
};

static const Command command = {
    "pgo-lto link",
    "[options] COMPILER [ARGUMENTS]",
    "Runs a command of clang or ld.lld. In a ThinLTO link, does the thin link and repeats only the back ends whose\n"
    "inputs have changed. The flags of the thin link may also be given as -Wl,-mllvm,FLAG.",
    "  pgo-lto link -print-import-failures clang++ -flto=thin -fuse-ld=lld *.o libutil.a -o app\n"
    "  cmake -B build -DCMAKE_CXX_LINKER_LAUNCHER=\"pgo-lto;link\"\n"
    "  make CC=\"pgo-lto link clang\" CFLAGS='-O2 -flto=thin' LDFLAGS='-flto=thin -fuse-ld=lld'\n",
};

/* What follows the compiler's name is the compiler's. */
static int compiler_position(const OptionGroup *groups, size_t group_count, int argc, char **argv)
{
    int at = 1;
    while (at < argc && argv[at][0] == '-') {
        const Option *option = options_find(groups, group_count, argv[at]);
        at += option && option_takes_value(option) && !strchr(argv[at], '=') ? 2 : 1;
    }
    return MIN(at, argc);
}

void link_main(int argc, char **argv)
{
    LauncherOptions options = {0};
    const OptionGroup groups[] = {
        {"Options", own_options, &options}, {"Listings", listing_options, &options}, import_flags(&options.link)};
    options.llvm_groups = groups + 1;
    options.llvm_group_count = COUNT_OF(groups) - 1;
    int own_count = compiler_position(groups, COUNT_OF(groups), argc, argv);
    const char *const *words = (const char *const *)argv + own_count;
    Arena arena = {0};
    tool_start(&own_count, &argv);
    tool_parse(&command, groups, COUNT_OF(groups), own_count, argv, &arena, &(StringArray){0});
    if (!words[0])
        tool_exit(tool_failf("no compiler given; --help shows examples"));
    int status;
    Error err;
    if (!launcher_run(words, &options, &tool_diagnostics, &status, &err))
        tool_fail(&err);
    process_end_as(status);
}
