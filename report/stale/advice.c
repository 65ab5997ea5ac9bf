/* What to do about each cause of loss. A new profile is asked for only where nothing else helps. */
#include "report/stale/stale.h"

#include "pgo/name_parts.h"
#include "report/stale/repairs.h"
#include "report/survey/name_change.h"

static const ProfileRecord *heaviest_with(const Survey *survey, Fate fate)
{
    ARRAY_EACH (record, &survey->profile.records)
        if (record->fate == fate && record->weight)
            return record;
    return NULL;
}

static const char *advise_on_unique_names(const ProfileRecord *example)
{
    return sample_name_is_unique(example->name)
               ? "The profiled build had -funique-internal-linkage-names. Give this build that flag too."
               : "This build has -funique-internal-linkage-names, and the profiled one had not. Leave that flag out.";
}

static const char *advise_on_mangling(const ProfileRecord *example, Arena *arena)
{
    const char *scheme = rust_mangling(example->name, arena);
    if (!scheme)
        return "The profiled build mangled names differently, as another standard library, ABI or language does.";
    return arena_printf(arena, "The profiled build had -Csymbol-mangling-version=%s, and this one has another scheme.",
                        scheme)
        .data;
}

/* A format stands for all the releases that write it, and merge writes the oldest that suits its inputs. */
static const char *advise_on_release(const Survey *survey, const StaleTally *tally, Arena *arena)
{
    uint32_t version = survey->profile.indexed_version;
    const SurveyModule *module = survey->modules;
    if (survey->profile.is_sampled || module->release_origin == RELEASE_ASSUMED ||
        version == module->release.indexed_version)
        return NULL;
    uint32_t writer = OLDEST_RELEASE;
    while (writer < NEWEST_RELEASE && release_traits(writer).indexed_version < version)
        writer++;
    if (version > module->release.indexed_version)
        return survey->profile.converted.size
                   ? NULL
                   : arena_printf(
                         arena,
                         "This code is from LLVM %u, which cannot read the profile: it has the format of LLVM %u. "
                         "Merge it with --llvm-version=%u.",
                         module->release.number, writer, module->release.number)
                         .data;
    if (!tally->by_fate[FATE_CHANGED].weight && !tally->by_fate[FATE_OTHER_RELEASE].weight)
        return NULL;
    Release old = release_traits(writer);
    if (!placement_is_same(&old, &module->release))
        return arena_printf(arena,
                            "The profile is from another compiler release, which alone changes control flow. "
                            "It has the format of LLVM %u, and this code is from LLVM %u.",
                            writer, module->release.number)
            .data;
    if (profile_has_shapes(&survey->profile) || tally->by_fate[FATE_CHANGED].weight < tally->total.weight / 100)
        return NULL;
    return arena_printf(arena,
                        "Another compiler release changes control flow as an edit does. This code is from LLVM %u; "
                        "the profile may be from any release since %u.",
                        module->release.number, writer)
        .data;
}

static const char *advise_on_changed_code(const Survey *survey, const StaleTally *tally, const StringArray *paths,
                                          Page *page)
{
    const ProfileRecords *profile = &survey->profile;
    if (profile->is_sampled)
        return tally->by_fate[FATE_CHANGED].weight
                   ? "With -mllvm -salvage-stale-profile, the compiler fits samples to changed functions."
                   : NULL;
    bool is_left = false;
    ARRAY_EACH (record, &profile->records)
        is_left |=
            record->weight && !fate_is_used(record->fate) && record->fate < FATE_UNUSABLE && !record->carried.how;
    if (!is_left)
        return NULL;
    if (profile_has_shapes(profile))
        return "Only a new profile wins back the functions that carrying cannot place.";
    return arena_printf(&page->arena,
                        "To carry counts to changed functions, capture the code that was trained, too:\n%s",
                        repair_by_shapes(survey, paths, page))
        .data;
}

/* The profile's record is not lost, so the headline does not show this. */
static const char *advise_on_second_compiles(const Survey *survey, Page *page)
{
    size_t count = 0;
    const SurveyFunction *worst = NULL;
    ARRAY_EACH (each, &survey->functions) {
        const SurveyFunction *function = *each;
        const ProfileRecord *record = function->record;
        if (!function_is_unprofiled(function) || !record || !record->weight ||
            !bytes_equal(function->module->source, record->function->module->source))
            continue;
        count++;
        worst = worst && worst->record->weight >= record->weight ? worst : function;
    }
    if (!worst)
        return NULL;
    return arena_printf(&page->arena,
                        "%s is compiled more than once, as for a static and a shared library, and its counts fit only "
                        "one of the builds. The others lose those of %s, such as %s. Train them too, or carry the "
                        "profile to them.",
                        page_place(page, worst->module->source, 0), page_counted(page, count, "function"),
                        page_name(page, worst->name))
        .data;
}

static const char *advise_on_absence(const ProfileRecords *profile)
{
    if (profile->flat.traits.hashed_names)
        return "The profile has only the MD5 of each name, so an absent function may also have a new name. "
               "Check that both builds agree on -funique-internal-linkage-names, or use a profile with names.";
    return "Absent functions were deleted, renamed or inlined early, or are in modules that were not given.";
}

StringArray stale_advice(const Survey *survey, const StaleTally *tally, const StringArray *paths, Page *page)
{
    Arena *arena = &page->arena;
    const ProfileRecord *unique = heaviest_with(survey, FATE_UNIQUE_NAMES),
                        *mangled = heaviest_with(survey, FATE_MANGLING);
    const Amount *by_fate = tally->by_fate;
    const char *const all[] = {
        unique ? advise_on_unique_names(unique) : NULL,
        mangled ? advise_on_mangling(mangled, arena) : NULL,
        by_fate[FATE_BECAME_STATIC].weight || by_fate[FATE_NO_LONGER_STATIC].weight
            ? "A function's linkage is part of its name in a profile."
            : NULL,
        advise_on_release(survey, tally, arena),
        !by_fate[FATE_UNUSABLE].weight ? NULL
        : survey->profile.flat.traits.probe_based
            ? "Capture a build that has -fprofile-sample-use and -fpseudo-probe-for-profiling."
            : "Capture a build that has -fprofile-sample-use and -gline-tables-only.",
        advise_on_changed_code(survey, tally, paths, page),
        advise_on_second_compiles(survey, page),
        by_fate[FATE_ABSENT].weight ? advise_on_absence(&survey->profile) : NULL,
    };
    StringArray advice = {0};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (all[i])
            ARRAY_PUSH(arena, &advice, all[i]);
    return advice;
}
