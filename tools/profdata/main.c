#include "support/parallel.h"
#include "tools/common/tool.h"
#include "tools/profdata/commands.h"
#include "tools/profdata/sample.h"

static const Command command = {
    "pgo-profdata",
    "COMMAND [options] FILE...",
    "Merges, shows and compares the profiles of LLVM 14 to 23. Stands in for llvm-profdata.\n"
    "'pgo-profdata COMMAND --help' lists a command's options; add --sample for those of sample profiles.",
    "  pgo-profdata merge profiles/ -o program.profdata\n"
    "  pgo-profdata show --topn=10 program.profdata\n",
};

static const Subcommand subcommands[] = {
    {"merge", "add profiles up, or convert one", merge_main},
    {"show", "print a profile", show_main},
    {"overlap", "say how alike two profiles are", overlap_main},
    {"order", "order functions for start-up, from temporal traces", order_main},
};

static int dispatch(const CommandLine *line)
{
    parallel_keep_helpers();
    int status;
    return sample_dispatch(line->argc, line->argv, &status)
               ? status
               : tool_dispatch(&command, subcommands, COUNT_OF(subcommands), line->argc, line->argv);
}

int main(int argc, char **argv)
{
    tool_main(argc, argv, dispatch);
}
