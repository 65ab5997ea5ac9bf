#include "pgo/instr/order.h"
#include "support/output.h"
#include "tools/common/tool.h"
#include "tools/profdata/commands.h"

typedef struct {
    const char *output;
    uint32_t test_traces, threads;
} OrderArgs;

static const Option order_options[] = {
    {"output", "o", OPTION_STRING, offsetof(OrderArgs, output), "where to write the order"},
    {"num-test-traces", NULL, OPTION_U32, offsetof(OrderArgs, test_traces),
     "keep this many traces aside to judge the order"},
    {"num-threads", "j", OPTION_U32, offsetof(OrderArgs, threads), "workers; 0 means one per core"},
    {0},
};

static const Command command = {
    "pgo-profdata order",
    "[options] FILE",
    "Orders functions so that the program touches few pages as it starts.\n"
    "The profile must come from -pgo-temporal-instrumentation.",
    "  pgo-profdata order program.profdata -o program.order\n",
};

int order_main(int argc, char **argv)
{
    OrderArgs args = {.output = "-"};
    Arena arena = {0};
    StringArray files = {0};
    tool_parse(&command, &(OptionGroup){"Options", order_options, &args}, 1, argc, argv, &arena, &files);
    if (files.count != 1)
        return tool_failf("order takes one profile, not %zu", files.count);
    InstrProfile profile;
    Error err;
    if (!load_for_listing(&profile, files.items[0], NULL, &err))
        return tool_fail(&err);
    if (profile.traces.count == 0)
        diagnostics_printf(&tool_diagnostics, SEVERITY_WARNING,
                           "%s has no temporal traces; instrument with -pgo-temporal-instrumentation", files.items[0]);
    Buffer text = {0};
    bool ok = instr_order(&profile, args.test_traces, args.threads, &text, &err) &&
              output_write_file(args.output, buffer_view(&text), &err);
    return ok ? 0 : tool_fail(&err);
}
