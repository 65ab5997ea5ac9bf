#include "tools/common/tool.h"
#include "tools/report/commands.h"

static const Command command = {
    "pgo-report",
    "COMMAND [options] FILE...",
    "Says what a profile does to a program. FILE is IR, or a folder that pgo-capture filled.\n"
    "'pgo-report COMMAND --help' lists a command's options.",
    "  pgo-report stale --profile=program.profdata ir/\n"
    "  pgo-report diff old.profdata new.profdata\n",
};

static const Subcommand subcommands[] = {
    {"stale", "how much of a profile still applies, what is lost, and how to repair that", stale_main},
    {"heat", "which functions come out hot and cold", heat_main},
    {"why", "why a function is hot or cold, and its calls promoted, imported or inlined", why_main},
    {"memory", "how many bytes of a memory profile still match, and which allocations are cold", memory_main},
    {"diff", "what changed between two profiles", diff_main},
    {"html", "one offline page with all functions, sources, control flow and inlining", html_main},
};

static int dispatch(const CommandLine *line)
{
    return tool_dispatch(&command, subcommands, COUNT_OF(subcommands), line->argc, line->argv);
}

int main(int argc, char **argv)
{
    tool_main(argc, argv, dispatch);
}
