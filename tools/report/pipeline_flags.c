#include "tools/report/pipeline_flags.h"

#include "tools/flags/import_flags.h"
#include "tools/flags/inline_flags.h"
#include "tools/flags/summary_flags.h"

#include <assert.h>

enum { PIPELINE_GROUPS = 5, MOST_OWN_GROUPS = 3 };

static const Option pipeline_options[] = {
    {"thinlto", NULL, OPTION_FLAG, offsetof(PipelineOptions, thinlto),
     "link the modules and import between them; false compiles each alone"},
    {0},
};

/* Sets `options` to the defaults. */
static void list_groups(PipelineOptions *options, OptionGroup *groups)
{
    options->thinlto = true;
    groups[0] = (OptionGroup){"The build", pipeline_options, options};
    groups[1] = icall_flags(&options->icall);
    groups[2] = thin_link_flags(&options->link);
    groups[3] = inliner_flags(&options->inliner);
    groups[4] = inline_cost_flags(&options->inliner.cost);
}

void report_parse_with_pipeline(const Command *command, ReportArgs *args, PipelineOptions *pipeline,
                                const OptionGroup *groups, size_t group_count, int argc, char **argv)
{
    assert(group_count <= MOST_OWN_GROUPS);
    OptionGroup all[MOST_OWN_GROUPS + PIPELINE_GROUPS];
    memcpy(all, groups, group_count * sizeof *all);
    list_groups(pipeline, all + group_count);
    report_parse(command, args, all, group_count + PIPELINE_GROUPS, argc, argv);
    args->survey.keep_modules = true;
    pipeline->summary = args->survey.profile.instr.summary;
    pipeline->icall.names = args->survey.profile.instr.plan.names;
    ARRAY_EACH (path, &args->positional)
        if (strcmp(*path, "-") == 0)
            tool_exit(tool_failf("this report reads each module more than once, so it cannot take standard input"));
}

bool pipeline_read_flags(PipelineOptions *options, const StringArray *flags, Error *err)
{
    const PipelineOptions given = *options;
    OptionGroup groups[PIPELINE_GROUPS + 1];
    list_groups(options, groups);
    groups[PIPELINE_GROUPS] = summary_flags(&options->summary);
    *options = given;
    Arena arena = {0};
    StringArray positional = {0};
    bool ok =
        options_parse(groups, COUNT_OF(groups), (int)flags->count, (char **)flags->items, &arena, &positional, err);
    arena_free(&arena);
    return ok;
}
