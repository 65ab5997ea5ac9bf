#include "tools/lto/commands.h"

static bool is_command(int argc, char **argv, const char *name)
{
    return argc > 1 && strcmp(argv[1], name) == 0;
}

static int dispatch(const CommandLine *line)
{
    static const Command program = {"pgo-lto", "COMMAND [options]", "ThinLTO's thin link and import.",
                                    "  pgo-lto link clang++ -flto=thin -fuse-ld=lld *.o libutil.a -o app\n"
                                    "  pgo-lto run *.o -o out -print-import-failures\n"};
    static const Subcommand listed[] = {{"link", "do a link command's ThinLTO in place of lld", NULL},
                                        {"run", "link modules, as llvm-lto2 run does", NULL}};
    if (is_command(line->argc, line->argv, "link"))
        return tool_failf("the word 'link' cannot come from a file");
    if (is_command(line->argc, line->argv, "run"))
        return run_main(line);
    return tool_dispatch(&program, listed, COUNT_OF(listed), line->argc, line->argv);
}

int main(int argc, char **argv)
{
    if (is_command(argc, argv, "link"))
        link_main(argc - 1, argv + 1);
    if (is_command(argc, argv, "run"))
        run_set_resolution_files_aside(argc, argv);
    tool_main(argc, argv, dispatch);
}
