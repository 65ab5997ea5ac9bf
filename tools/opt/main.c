#include "ir/read.h"
#include "ir/triple.h"
#include "ir/write.h"
#include "lto/summary/encode.h"
#include "passes/sweep.h"
#include "passes/verify.h"
#include "support/parallel.h"
#include "support/run_files.h"
#include "tools/common/tool.h"
#include "tools/flags/summary_flags.h"
#include "tools/opt/pipeline.h"

#include <unistd.h>

typedef struct {
    const char *output, *passes, *triple;
    IrReadOptions read;
    bool text, no_output, reprint, verify, verify_each, no_verify, on_terminal;
    bool replaces_input;
    bool summary, hash, thin_object;
    SummaryOptions hotness;
} Args;

#define AT(field) offsetof(Args, field)
#define NO_LEVELS "name the profile passes with -passes=, and let clang optimise the result"
#define SPLIT_FLAG BYTES("EnableSplitLTOUnit")
#define NAME_THE_PASS "name the pass with -passes="

static const Option general_options[] = {
    {"passes", "p", OPTION_STRING, AT(passes), "the passes to run, separated by commas"},
    {"o", NULL, OPTION_STRING, AT(output), "where to write the module; standard output by default"},
    {"S", NULL, OPTION_FLAG, AT(text), "write textual IR instead of bitcode"},
    {"module-summary", NULL, OPTION_FLAG, AT(summary), "add the summary that LTO reads to the bitcode"},
    {"module-hash", NULL, OPTION_FLAG, AT(hash), "add a hash of the module to that summary"},
    {"thinlto-bc", NULL, OPTION_FLAG, AT(thin_object), "write a ThinLTO object, which has both"},
    {"disable-output", NULL, OPTION_FLAG, AT(no_output), "write no module"},
    {"llvm-version", NULL, OPTION_U32, AT(read.release),
     "behave as this release; by default the IR's own, else the newest"},
    {"mtriple", NULL, OPTION_STRING, AT(triple), "replace the module's target triple"},
    {"threads", "j", OPTION_U32, AT(read.threads), "the most threads to use; one per core by default"},
    {"reprint", NULL, OPTION_FLAG, AT(reprint), "print everything anew instead of copying untouched text"},
    {"verify", NULL, OPTION_FLAG, AT(verify), "load and check all of the module, before and after the passes"},
    {"verify-each", NULL, OPTION_FLAG, AT(verify_each), "the same, and between the passes"},
    {"disable-verify", NULL, OPTION_FLAG, AT(no_verify), "cancel -verify and -verify-each"},
    {"f", NULL, OPTION_FLAG, AT(on_terminal), "write bitcode even to a terminal"},
    {"O0", "O1", OPTION_REFUSED, 0, NO_LEVELS},
    {"O2", "O3", OPTION_REFUSED, 0, NO_LEVELS},
    {"Os", "Oz", OPTION_REFUSED, 0, NO_LEVELS},
    {"pgo-instr-gen", "pgo-instr-use", OPTION_REFUSED, 0, NAME_THE_PASS},
    {"pgo-icall-prom", "sample-profile", OPTION_REFUSED, 0, NAME_THE_PASS},
    {"instrprof", "pgo-memop-opt", OPTION_REFUSED, 0, NAME_THE_PASS},
    {"inline", "always-inline", OPTION_REFUSED, 0, NAME_THE_PASS},
    {"pgo-kind", "profile-file", OPTION_REFUSED, 0,
     "use -passes=pgo-instr-use -pgo-test-profile-file=FILE, or -passes=sample-profile -sample-profile-file=FILE"},
    {0},
};

static bool run_verify(void *state, IrModule *module, PassContext *context, Error *err)
{
    (void)state;
    (void)context;
    return verify_module(module, err);
}

static const PassEntry general_passes[] = {{"verify", "load and check all of the module", run_verify}, {0}};
static const PassFamily general_family = {.passes = general_passes};

static const char *describe(const Family *families, size_t count, Buffer *text)
{
    BUFFER_LITERAL(text, "Runs profile passes on one LLVM IR file, text or bitcode, as opt does.\n\nPasses:");
    for (size_t i = 0; i < count; i++)
        for (const PassEntry *entry = families[i].family->passes; entry->name; entry++)
            buffer_printf(text, "\n  %-30s  %s", entry->name, entry->help);
    return buffer_c_string(text);
}

static bool check_args(const Args *args, const StringArray *inputs, Error *err)
{
    if (inputs->count > 1)
        return error_set(err, "only one input can be given, but there are '%s' and '%s'", inputs->items[0],
                         inputs->items[1]);
    if (args->read.release && !release_is_supported(args->read.release))
        return error_set(err, "--llvm-version must be from %d to %d", OLDEST_RELEASE, NEWEST_RELEASE);
    if (args->text && args->summary)
        return error_set(err, "only bitcode can hold a summary; leave out -S");
    if (args->hash && !args->summary)
        return error_set(err, "-module-hash needs -module-summary");
    bool is_shown = !args->no_output && strcmp(args->output, "-") == 0 && isatty(STDOUT_FILENO);
    return !is_shown || args->text || args->on_terminal ||
           error_set(err, "bitcode is not written to a terminal; add -S for text, -o FILE, or -f to write it anyway");
}

static bool write_module(IrModule *module, const Args *args, Error *err)
{
    Output *output = output_open(args->output, err);
    if (output && !args->replaces_input)
        output_set_rebuildable(output);
    return output && output_end(output, ir_write(module, output, err), err);
}

static bool transform(const Args *args, const char *path, const Pipeline *pipeline, PassContext *context, Error *err)
{
    IrModule *module = ir_read_file(path, args->read, err);
    if (!module || (args->verify && !verify_module(module, err)))
        return false;
    module->watcher = &tool_diagnostics;
    if (args->triple)
        module->triple = triple_complete(bytes_of(args->triple), &module->arena);
    if (!args->no_output)
        ir_choose_writer(module, args->text ? IR_FORMAT_TEXT : IR_FORMAT_BITCODE);
    if (args->thin_object && ir_module_flag(module, SPLIT_FLAG).kind == MD_NULL)
        ir_module_set_flag(module, FLAG_ERROR, SPLIT_FLAG, md_int_field(module, 32, 0));
    module->spans_stale |= args->reprint;
    for (size_t i = 0; i < pipeline->count; i++) {
        context->pass_file = pipeline->items[i].file;
        context->walk_continues = pipeline->items[i].walk_continues;
        context->may_retire = i + 1 == pipeline->count && !args->verify && !args->summary;
        if (!pipeline->items[i].entry->run(pipeline->items[i].state, module, context, err))
            return false;
        if ((args->verify_each || (args->verify && i + 1 == pipeline->count)) && !verify_module(module, err))
            return false;
    }
    if (!args->no_output)
        return (!args->summary || summary_add_to_bitcode(module, &args->hotness, args->hash, err)) &&
               write_module(module, args, err);
    return (pipeline->count || sweep_bodies(module, &(BodySweep){.then = THEN_RELEASE}, NULL, err)) &&
           ir_module_check_metadata(module, err);
}

static int run(const CommandLine *line)
{
    Arena arena = {0};
    Args args = {.output = "-", .passes = "", .hotness = summary_default_options()};
    Family families[] = {{&instr_family}, {&inline_family}, {&sample_family}, {&memprof_family}, {&general_family}};
    OptionGroups groups = {0};
    ARRAY_PUSH(&arena, &groups, (OptionGroup){"Options", general_options, &args});
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (families[i].family->create)
            families[i].state = families[i].family->create(&arena, &groups);

    ARRAY_PUSH(&arena, &groups, summary_flags(&args.hotness));

    Buffer summary = {0};
    Command command = {
        "pgo-opt", "[OPTIONS] [FILE]", describe(families, COUNT_OF(families), &summary),
        "  pgo-opt -passes=pgo-instr-gen x.bc -o gen.bc\n"
        "  pgo-opt -passes=pgo-instr-use -pgo-test-profile-file=p.profdata x.ll -S -o use.ll\n"
        "  pgo-opt -passes='require<profile-summary>,cgscc(inline)' -pass-remarks=inline use.ll -disable-output\n"
        "  pgo-opt -passes=sample-profile -sample-profile-file=p.prof x.ll -S -o use.ll\n"};
    StringArray inputs = {0};
    tool_parse(&command, groups.items, groups.count, line->argc, line->argv, &arena, &inputs);
    args.summary |= args.thin_object;
    args.hash |= args.thin_object;
    args.verify_each &= !args.no_verify;
    args.verify = (args.verify && !args.no_verify) || args.verify_each;

    if (inputs.count && !args.no_output)
        args.replaces_input = run_files_allow_update(args.output, inputs.items[0]);
    parallel_keep_helpers();

    Error err;
    Pipeline pipeline = {0};
    PassContext context = {.diagnostics = &tool_diagnostics};
    bool ok = check_args(&args, &inputs, &err) &&
              pipeline_parse(args.passes, families, COUNT_OF(families), &arena, &pipeline, &err);
    size_t started = 0;
    for (; ok && started < COUNT_OF(families); started += ok)
        ok = !families[started].family->start ||
             families[started].family->start(families[started].state, &context, &err);
    ok = ok && transform(&args, inputs.count ? inputs.items[0] : "-", &pipeline, &context, &err);
    for (size_t i = 0; i < started; i++) {
        Error ignored;
        if (families[i].family->finish)
            ok = families[i].family->finish(families[i].state, ok, ok ? &err : &ignored) && ok;
    }
    return ok ? 0 : tool_fail(&err);
}

int main(int argc, char **argv)
{
    tool_main(argc, argv, run);
}
