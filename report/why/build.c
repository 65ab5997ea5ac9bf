#include "report/why/build.h"

#include "report/build/folder.h"

static bool is_known(const PipelineOptions *options, const char *flag)
{
    PipelineOptions scratch = {.read_flags = options->read_flags};
    Error unknown;
    return options->read_flags(&scratch, &(StringArray){&flag, 1}, &unknown);
}

StringArray pipeline_flags_among(const PipelineOptions *options, const StringArray *words, Arena *arena)
{
    StringArray known = {0};
    for (size_t i = 0; i < words->count; i++) {
        const char *flag = words->items[i];
        if (flag[0] != '-' || !flag[1])
            continue;
        flag += flag[1] == '-';
        if (!is_known(options, flag) && !strchr(flag, '=') && i + 1 < words->count)
            flag = arena_printf(arena, "%s=%s", flag, words->items[i + 1]).data;
        if (is_known(options, flag))
            ARRAY_PUSH(arena, &known, flag);
    }
    return known;
}

static bool has_flag(const BuildRecord *record, const char *flag)
{
    for (size_t i = 0; record && i < record->flags.count; i++)
        if (strcmp(record->flags.items[i], flag) == 0)
            return true;
    return false;
}

static bool was_given_to_build(const Build *build, const char *flag)
{
    for (size_t i = 0; i < build->survey->module_count; i++)
        if (has_flag(build->units[i], flag))
            return true;
    ARRAY_EACH (link, &build->links)
        if (has_flag(link, flag))
            return true;
    return false;
}

bool build_read(Build *build, const Survey *survey, const PipelineOptions *options, Arena *arena, Error *err)
{
    *build = (Build){survey, options, ARENA_ZEROED(arena, const BuildRecord *, survey->module_count),
                     .profile = build_profile_fingerprint(survey->profile.path)};
    BuildFolders folders = {0};
    bool has_thinlto = false;
    for (size_t i = 0; i < survey->module_count; i++) {
        BuildRecord *unit;
        if (!build_folders_read_unit(&folders, survey->modules[i].path, &unit, arena, err))
            return false;
        if (!unit)
            continue;
        unit->flags = pipeline_flags_among(options, &unit->flags, arena);
        build->units[i] = unit;
        has_thinlto |= unit->lto == LTO_THIN;
    }
    ARRAY_EACH (link, &folders.links) {
        link->flags = pipeline_flags_among(options, &link->flags, arena);
        ARRAY_PUSH(arena, &build->links, *link);
    }
    ARRAY_EACH (flag, &options->given)
        build->is_what_if |= !was_given_to_build(build, *flag);
    build->is_what_if |= options->has_thinlto && options->thinlto != has_thinlto;
    return true;
}

BuildRelevance build_relevance(const Build *build, const SurveyModule *module)
{
    const BuildRecord *unit = build_unit(build, module);
    if (!unit)
        return BUILD_UNRECORDED;
    if (!unit->profile)
        return BUILD_WITHOUT_PROFILE;
    if (unit->profile != build->profile)
        return BUILD_WITH_OTHER_PROFILE;
    return build->is_what_if ? BUILD_WITH_OTHER_FLAGS : BUILD_APPLIES;
}

static void apply_unless_given(PipelineOptions *options, const char *flag)
{
    size_t length = strcspn(flag, "=");
    ARRAY_EACH (given, &options->given)
        if (strcspn(*given, "=") == length && strncmp(*given, flag, length) == 0)
            return;
    Error unexpected;
    options->read_flags(options, &(StringArray){&flag, 1}, &unexpected);
}

PipelineOptions build_options(const Build *build, const BuildRecord *record)
{
    PipelineOptions options = *build->options;
    if (!record)
        return options;
    /* -Os and -Oz are attributes in the IR. */
    if (record->level == '3') {
        apply_unless_given(&options, "-inlinedefault-threshold=250");
        apply_unless_given(&options, "-locally-hot-callsite-threshold=525");
    }
    ARRAY_EACH (flag, &record->flags)
        apply_unless_given(&options, *flag);
    return options;
}
