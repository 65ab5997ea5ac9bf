#include "report/diff/diff.h"

#include "pgo/name_parts.h"
#include "support/module_files.h"
#include "support/saturate.h"
#include "support/sort.h"

#include <math.h>

static void add_side(DiffFunctions *functions, BytesMap *places, const ProfileRecords *profile, int side, Arena *arena)
{
    ARRAY_EACH (record, &profile->records) {
        bool is_new;
        MapValue *place = bytes_map_put(arena, places, record->name, &is_new);
        if (is_new) {
            place->number = functions->count;
            ARRAY_PUSH(arena, functions, (DiffFunction){0});
        }
        DiffSide *own = &functions->items[place->number].side[side];
        own->name = record->name;
        own->weight = saturating_add(own->weight, record->weight);
        own->largest = MAX(own->largest, record->largest);
        own->percent = profile->total ? 100 * (double)own->weight / (double)profile->total : 0;
        own->heat = own->largest && count_is_hot(&profile->thresholds, own->largest) ? FUNCTION_HOT
                    : count_is_cold(&profile->thresholds, own->largest)              ? FUNCTION_COLD
                                                                                     : FUNCTION_WARM;
    }
}

typedef struct {
    DiffFunction *function[SIDE_COUNT];
    uint32_t count[SIDE_COUNT];
} Namesakes;

/* A function whose name has only another path or Rust hash is still the same function. */
static void join_moved(DiffFunctions *functions, uint32_t path_components)
{
    Arena arena = {0};
    IntMap by_stem = {0};
    ARRAY(Namesakes *) groups = {0};
    ARRAY_EACH (function, functions) {
        int side = function->side[SIDE_BEFORE].heat ? SIDE_BEFORE : SIDE_AFTER;
        if (!function->side[side].heat || function->side[!side].heat)
            continue;
        NameParts parts = name_parts(function->side[side].name);
        uint64_t key = hash_mix(hash_bytes(symbol_stem(parts.symbol, &arena)),
                                hash_bytes(path_tail(file_stem(parts.file, &arena), path_components)));
        MapValue *slot = int_map_put(&arena, &by_stem, key, NULL);
        if (!slot->pointer)
            ARRAY_PUSH(&arena, &groups, slot->pointer = ARENA_NEW(&arena, Namesakes));
        Namesakes *group = slot->pointer;
        group->function[side] = function;
        group->count[side]++;
    }
    ARRAY_EACH (each, &groups) {
        Namesakes *group = *each;
        if (group->count[SIDE_BEFORE] == 1 && group->count[SIDE_AFTER] == 1) {
            group->function[SIDE_BEFORE]->side[SIDE_AFTER] = group->function[SIDE_AFTER]->side[SIDE_AFTER];
            *group->function[SIDE_AFTER] = (DiffFunction){0};
        }
    }
    arena_free(&arena);
}

/* CHANGE_COUNT if there is none. */
static Change change_of(const DiffFunction *function)
{
    FunctionHeat before = function->side[SIDE_BEFORE].heat, after = function->side[SIDE_AFTER].heat;
    if (before == after)
        return CHANGE_COUNT;
    if (before == FUNCTION_UNPROFILED || after == FUNCTION_UNPROFILED)
        return after ? CHANGE_APPEARED : CHANGE_VANISHED;
    if (after != FUNCTION_WARM)
        return after == FUNCTION_HOT ? CHANGE_BECAME_HOT : CHANGE_BECAME_COLD;
    return before == FUNCTION_HOT ? CHANGE_NO_LONGER_HOT : CHANGE_COUNT;
}

static bool shifts_more(const DiffFunction *a, const DiffFunction *b)
{
    return fabs(diff_shift(a)) > fabs(diff_shift(b));
}

DEFINE_STABLE_SORT(sort_by_shift, DiffFunction, shifts_more)

static void compare_functions(ProfileDiff *diff)
{
    Arena scratch = {0};
    DiffFunctions functions = {0};
    BytesMap places = {0};
    for (int side = 0; side < SIDE_COUNT; side++)
        add_side(&functions, &places, &diff->profiles[side], side, &scratch);
    for (int components = 2; components >= 0; components--)
        join_moved(&functions, (uint32_t)components);
    ARRAY_EACH (function, &functions) {
        const DiffSide *sides = function->side;
        diff->overlap += MIN(sides[SIDE_BEFORE].percent, sides[SIDE_AFTER].percent);
        diff->common_functions += sides[SIDE_BEFORE].heat && sides[SIDE_AFTER].heat;
        if (change_of(function) != CHANGE_COUNT)
            ARRAY_PUSH(&diff->arena, &diff->changes[change_of(function)], *function);
        if (fabs(diff_shift(function)) >= DIFF_LEAST_SHIFT)
            ARRAY_PUSH(&diff->arena, &diff->changes[CHANGE_SHIFTED], *function);
    }
    for (Change change = 0; change < CHANGE_COUNT; change++)
        sort_by_shift(diff->changes[change].items, diff->changes[change].count);
    arena_free(&scratch);
}

static bool fill(ProfileDiff *diff, const SurveyOptions *options, const char *second_path, const StringArray *paths,
                 const Diagnostics *diagnostics, Error *err)
{
    StringArray files = {0};
    if (!module_files_list(paths, &files, &diff->arena, err))
        return false;
    ProfileSource source = options->profile;
    source.module_count = files.count;
    if (!profile_records_open(&diff->profiles[SIDE_BEFORE], &source, diagnostics, err))
        return false;
    source.path = second_path;
    if (!profile_records_open(&diff->profiles[SIDE_AFTER], &source, diagnostics, err))
        return false;
    compare_functions(diff);
    diff->has_modules = files.count;
    return !files.count || diff_find_flips(diff, &files, options, err);
}

ProfileDiff *diff_open(const SurveyOptions *options, const char *second_path, const StringArray *paths,
                       const Diagnostics *diagnostics, Error *err)
{
    ProfileDiff *diff = checked_calloc(1, sizeof *diff);
    if (fill(diff, options, second_path, paths, diagnostics, err))
        return diff;
    diff_close(diff);
    return NULL;
}

void diff_close(ProfileDiff *diff)
{
    for (int side = 0; side < SIDE_COUNT; side++)
        profile_records_close(&diff->profiles[side]);
    arena_free(&diff->arena);
    free(diff);
}
