#include "passes/sample/loader.h"
#include "tools/flags/inline_flags.h"
#include "tools/flags/instr_flags.h"
#include "tools/flags/sample_loader_flags.h"
#include "tools/flags/summary_flags.h"
#include "tools/opt/family.h"

static void *create(Arena *arena, OptionGroups *groups)
{
    SampleOptions *options = ARENA_NEW(arena, SampleOptions);
    ARRAY_PUSH(arena, groups, sample_loader_flags(options));
    ARRAY_PUSH(arena, groups, inline_cost_flags(&options->inlining.cost));
    ARRAY_PUSH(arena, groups, summary_flags(&options->summary));
    ARRAY_PUSH(arena, groups, misexpect_flags(&options->misexpect));
    return options;
}

static bool run(void *state, IrModule *module, PassContext *context, Error *err)
{
    const SampleOptions *options = state;
    if (!options->path || !*options->path)
        return error_set(err, "sample-profile needs -sample-profile-file=PROFILE");
    return sample_loader_run(module, options, context, err);
}

static bool run_before_thin_link(void *state, IrModule *module, PassContext *context, Error *err)
{
    SampleOptions options = *(const SampleOptions *)state;
    options.thinlto_pre_link = true;
    return run(&options, module, context, err);
}

static const PassEntry passes[] = {
    {"sample-profile", "inline and annotate by a sample profile", run},
    {"sample-profile<thinlto-pre-link>", "the same, but list hot callees for import in place of promoting calls",
     run_before_thin_link},
    {0},
};

const PassFamily sample_family = {.passes = passes, .create = create};
