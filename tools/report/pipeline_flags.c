#include "tools/report/pipeline_flags.h"

#include "tools/flags/import_flags.h"
#include "tools/flags/inline_flags.h"
#include "tools/flags/summary_flags.h"

#include <assert.h>

enum { PASS_GROUPS = 4, MOST_OWN_GROUPS = 3 };

static const Option pipeline_options[] = {
    {"thinlto", NULL, OPTION_FLAG, offsetof(PipelineOptions, thinlto),
     "link the modules and import between them; false compiles each alone; by default as the recorded build did",
     .given = OPTION_GIVEN(PipelineOptions, has_thinlto)},
    {"program", NULL, OPTION_STRING, offsetof(PipelineOptions, program),
     "which of several programs is meant: the output of a recorded link, or the source that has main"},
    {0},
};

/* Sets `options` to the defaults. */
static void list_groups(PipelineOptions *options, OptionGroup *groups)
{
    groups[0] = icall_flags(&options->icall);
    groups[1] = thin_link_flags(&options->link);
    groups[2] = inliner_flags(&options->inliner);
    groups[3] = inline_cost_flags(&options->inliner.cost);
}

static bool read_flags(PipelineOptions *options, const StringArray *flags, Error *err)
{
    const PipelineOptions given = *options;
    OptionGroup groups[PASS_GROUPS + 1];
    list_groups(options, groups);
    groups[PASS_GROUPS] = summary_flags(&options->summary);
    *options = given;
    Arena arena = {0};
    StringArray positional = {0};
    bool ok =
        options_parse(groups, COUNT_OF(groups), (int)flags->count, (char **)flags->items, &arena, &positional, err);
    arena_free(&arena);
    return ok;
}

void report_parse_with_pipeline(const Command *command, ReportArgs *args, PipelineOptions *pipeline,
                                const OptionGroup *groups, size_t group_count, int argc, char **argv)
{
    assert(group_count <= MOST_OWN_GROUPS);
    OptionGroup all[MOST_OWN_GROUPS + 1 + PASS_GROUPS];
    memcpy(all, groups, group_count * sizeof *all);
    *pipeline = (PipelineOptions){.thinlto = true, .read_flags = read_flags};
    all[group_count++] = (OptionGroup){"The build", pipeline_options, pipeline};
    list_groups(pipeline, all + group_count);
    report_parse(command, args, all, group_count + PASS_GROUPS, argc, argv);
    pipeline->given = pipeline_flags_among(pipeline, &(StringArray){(const char **)argv, (size_t)argc}, &args->arena);
    pipeline->summary = args->survey.profile.instr.summary;
    pipeline->icall.names = args->survey.profile.instr.plan.names;
    ARRAY_EACH (path, &args->positional)
        if (strcmp(*path, "-") == 0)
            tool_exit(tool_failf("this report reads each module more than once, so it cannot take standard input"));
    args->survey.follows_links = true;
    args->survey.program = pipeline->program;
}
