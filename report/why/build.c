#include "report/why/build.h"

#include "support/map.h"
#include "support/sort.h"

#include <dirent.h>
#include <unistd.h>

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

static bool read_links(Build *build, Bytes folder, Arena *arena, Error *err)
{
    BytesArray names = {0};
    DIR *entries = opendir(folder.data);
    for (const struct dirent *entry; entries && (entry = readdir(entries));)
        if (bytes_ends_with(bytes_of(entry->d_name), BYTES(LINK_ENDING)))
            ARRAY_PUSH(arena, &names, arena_printf(arena, "%s/%s", folder.data, entry->d_name));
    if (entries)
        closedir(entries);
    sort_bytes(names.items, names.count);
    ARRAY_EACH (name, &names) {
        ARRAY_PUSH(arena, &build->links, (BuildRecord){0});
        if (!build_record_read(name->data, arena, &ARRAY_LAST(&build->links), err))
            return false;
    }
    return true;
}

static bool read_unit(Build *build, size_t number, BytesMap *folders, Arena *arena, Error *err)
{
    Bytes path = bytes_of(build->survey->modules[number].path);
    if (!bytes_ends_with(path, BYTES(CAPTURED_MODULE_ENDING)))
        return true;
    path.size -= strlen(CAPTURED_MODULE_ENDING);
    size_t name_start = bytes_find_last(path, BYTES("/")) + 1;
    Bytes folder = arena_printf(arena, "%.*s" BUILD_FOLDER, (int)name_start, path.data);
    const char *file =
        arena_printf(arena, "%s/%.*s" UNIT_ENDING, folder.data, BYTES_ARG(bytes_after(path, name_start))).data;
    if (access(file, F_OK) != 0)
        return true;
    BuildRecord *record = ARENA_NEW(arena, BuildRecord);
    build->units[number] = record;
    bool is_new;
    bytes_map_put(arena, folders, folder, &is_new);
    if (!build_record_read(file, arena, record, err))
        return false;
    record->flags = pipeline_flags_among(build->options, &record->flags, arena);
    return !is_new || read_links(build, folder, arena, err);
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
    BytesMap folders = {0};
    bool has_thinlto = false;
    for (size_t i = 0; i < survey->module_count; i++) {
        if (!read_unit(build, i, &folders, arena, err))
            return false;
        has_thinlto |= build->units[i] && build->units[i]->lto == LTO_THIN;
    }
    ARRAY_EACH (link, &build->links)
        link->flags = pipeline_flags_among(options, &link->flags, arena);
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
