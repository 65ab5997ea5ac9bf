/* Instrumentation, the use of its profiles, and the analyses that both rest on. */
#include "carry/fit.h"
#include "passes/instr/gen.h"
#include "passes/instr/inspect.h"
#include "passes/instr/use.h"
#include "tools/flags/instr_flags.h"
#include "tools/flags/lower_flags.h"
#include "tools/flags/summary_flags.h"
#include "tools/opt/family.h"

typedef struct {
    InstrOptions instr; /* first, since most passes take the state for just this */
    LowerOptions lower;
    MemopOptions memop;
} InstrState;

static void *create(Arena *arena, OptionGroups *groups)
{
    InstrState *state = ARENA_NEW(arena, InstrState);
    InstrOptions *options = &state->instr;
    *options = instr_default_options();
    ARRAY_PUSH(arena, groups, instr_use_flags(options));
    ARRAY_PUSH(arena, groups, instr_gen_flags(options));
    ARRAY_PUSH(arena, groups, instr_plan_flags(options));
    ARRAY_PUSH(arena, groups, instr_inspect_flags(&options->inspect));
    ARRAY_PUSH(arena, groups, misexpect_flags(&options->misexpect));
    ARRAY_PUSH(arena, groups, summary_flags(&options->summary));
    ARRAY_PUSH(arena, groups, name_flags(&options->plan.names));
    ARRAY_PUSH(arena, groups, lower_flags(&state->lower));
    ARRAY_PUSH(arena, groups, memop_flags(&state->memop));
    return state;
}

static InstrOptions context_sensitive(const InstrOptions *options)
{
    InstrOptions copy = *options;
    copy.plan.context_sensitive = true;
    return copy;
}

static bool gen(void *state, IrModule *module, PassContext *context, Error *err)
{
    return instr_gen_run(module, state, context, err);
}

static bool gen_cs(void *state, IrModule *module, PassContext *context, Error *err)
{
    InstrOptions options = context_sensitive(state);
    return instr_gen_run(module, &options, context, err);
}

static bool use(void *state, IrModule *module, PassContext *context, Error *err)
{
    return carry_use_run(module, state, context, err);
}

static bool use_cs(void *state, IrModule *module, PassContext *context, Error *err)
{
    InstrOptions options = context_sensitive(state);
    return instr_use_run(module, &options, context, err);
}

static bool lower(void *opaque, IrModule *module, PassContext *context, Error *err)
{
    const InstrState *state = opaque;
    return instrprof_run(module, &state->lower, &state->instr, context, err);
}

static bool version_memops(void *opaque, IrModule *module, PassContext *context, Error *err)
{
    const InstrState *state = opaque;
    MemopOptions options = state->memop;
    options.with_memcmp = state->instr.plan.profile_memcmp;
    return memop_run(module, &options, context, err);
}

static bool print_probs(void *state, IrModule *module, PassContext *context, Error *err)
{
    (void)state;
    return print_branch_probs_run(module, context, err);
}

static bool print_freqs(void *state, IrModule *module, PassContext *context, Error *err)
{
    (void)state;
    return print_block_freqs_run(module, context, err);
}

static const PassEntry passes[] = {
    {"pgo-instr-gen", "add counters and value probes", gen},
    {"pgo-instr-gen<cs>", "the same for a second, context-sensitive round, after inlining", gen_cs},
    {"instrprof", "lower counters and probes to code and tables, for llc", lower},
    {"pgo-instr-use", "annotate the module with an instrumentation profile", use},
    {"pgo-instr-use<cs>", "the same with the profile's context-sensitive counts", use_cs},
    {"pgo-memop-opt", "give memory operations a version for each of their usual sizes", version_memops},
    {"print<branch-prob>", "print each edge's probability", print_probs},
    {"print<block-freq>", "print each block's frequency", print_freqs},
    {0},
};

const PassFamily instr_family = {passes, create};
