#include "report/diff/diff.h"

#include "pgo/name_parts.h"
#include "support/module_files.h"
#include "support/parallel.h"
#include "support/saturate.h"
#include "support/sort.h"
#include "support/tasks.h"

#include <math.h>

/* How many functions ahead the place in a table is asked for. */
enum { LOOKAHEAD = 16 };

typedef struct {
    const Thresholds *thresholds;
    DiffSides *sides;
} Weighing;

static void add_record(void *context, const ProfileRecord *record)
{
    const Weighing *weighing = context;
    DiffSides *sides = weighing->sides;
    uint64_t key = hash_bytes(record->name);
    if (!sides->count || ARRAY_LAST(sides).key != key)
        ARRAY_PUSH(NULL, sides, (DiffSide){record->name, key});
    DiffSide *function = &ARRAY_LAST(sides);
    FunctionHeat heat = record->largest && count_is_hot(weighing->thresholds, record->largest) ? FUNCTION_HOT
                        : count_is_cold(weighing->thresholds, record->largest)                 ? FUNCTION_COLD
                                                                                               : FUNCTION_WARM;
    function->weight = saturating_add(function->weight, record->weight);
    function->heat = MAX(function->heat, heat);
}

static bool weigh_side(void *context, size_t side, uint32_t worker, Arena *scratch, Error *err)
{
    (void)worker;
    (void)scratch;
    ProfileDiff *diff = context;
    Weighing weighing = {&diff->profiles[side].thresholds, &diff->sides[side]};
    return profile_records_each(&diff->profiles[side], add_record, &weighing, err);
}

/* CHANGE_COUNT if there is none. */
static Change change_of(const DiffSide *before, const DiffSide *after)
{
    if (!before || !after)
        return after ? CHANGE_APPEARED : CHANGE_VANISHED;
    if (before->heat == after->heat)
        return CHANGE_COUNT;
    if (after->heat != FUNCTION_WARM)
        return after->heat == FUNCTION_HOT ? CHANGE_BECAME_HOT : CHANGE_BECAME_COLD;
    return before->heat == FUNCTION_HOT ? CHANGE_NO_LONGER_HOT : CHANGE_COUNT;
}

/* One of the two may be NULL. */
static void compare(ProfileDiff *diff, DiffSide *before, DiffSide *after)
{
    double was = diff_percent(diff, SIDE_BEFORE, before), is = diff_percent(diff, SIDE_AFTER, after);
    DiffFunction function = {{before, after}, is - was};
    if (before && after) {
        before->is_matched = after->is_matched = true;
        diff->overlap += MIN(was, is);
        diff->common_functions++;
    }
    Change change = change_of(before, after);
    if (change != CHANGE_COUNT)
        ARRAY_PUSH(NULL, &diff->changes[change], function);
    if (fabs(function.shift) >= DIFF_LEAST_SHIFT)
        ARRAY_PUSH(NULL, &diff->changes[CHANGE_SHIFTED], function);
}

static void prefetch_ahead(const IntMap *map, const DiffSides *sides, const DiffSide *at)
{
    if ((size_t)(at - sides->items) + LOOKAHEAD < sides->count)
        int_map_prefetch(map, at[LOOKAHEAD].key);
}

static void match_by_name(ProfileDiff *diff)
{
    const DiffSides *before = &diff->sides[SIDE_BEFORE], *after = &diff->sides[SIDE_AFTER];
    IntMap by_key = {0};
    int_map_reserve(NULL, &by_key, before->count);
    ARRAY_EACH (function, before) {
        prefetch_ahead(&by_key, before, function);
        int_map_put(NULL, &by_key, function->key, NULL)->pointer = function;
    }
    ARRAY_EACH (function, after) {
        prefetch_ahead(&by_key, after, function);
        const MapValue *found = int_map_find(&by_key, function->key);
        if (found)
            compare(diff, found->pointer, function);
    }
    free(by_key.entries);
}

typedef struct {
    DiffSide *function;
    int side;
    uint64_t stem; /* a hash of its symbol without Rust's hashes */
    Bytes file;
    uint64_t key; /* in the current round */
} Unmatched;

typedef ARRAY(Unmatched) UnmatchedArray;

typedef struct {
    DiffSide *function[SIDE_COUNT];
    uint32_t count[SIDE_COUNT];
} Namesakes;

static UnmatchedArray list_unmatched(const ProfileDiff *diff, Arena *arena)
{
    UnmatchedArray unmatched = {0};
    for (int side = 0; side < SIDE_COUNT; side++)
        ARRAY_EACH (function, &diff->sides[side]) {
            const DiffSide *ahead = function + MIN((ptrdiff_t)LOOKAHEAD, &ARRAY_LAST(&diff->sides[side]) - function);
            if (!ahead->is_matched)
                prefetch(ahead->name.data);
            if (function->is_matched)
                continue;
            NameParts parts = name_parts(function->name);
            ArenaMark mark = arena_mark(arena);
            uint64_t stem = hash_bytes(symbol_stem(parts.symbol, arena));
            arena_rewind(arena, mark);
            ARRAY_PUSH(NULL, &unmatched, (Unmatched){function, side, stem, file_stem(parts.file, arena)});
        }
    return unmatched;
}

/* A function whose name has only another path or Rust hash is still the same function. */
static void match_moved(ProfileDiff *diff, const UnmatchedArray *unmatched, uint32_t path_components)
{
    IntMap numbers = {0};
    ARRAY(Namesakes) groups = {0};
    int_map_reserve(NULL, &numbers, unmatched->count);
    ARRAY_EACH (each, unmatched)
        each->key = hash_mix(each->stem, hash_bytes(path_tail(each->file, path_components)));
    ARRAY_EACH (each, unmatched) {
        if ((size_t)(each - unmatched->items) + LOOKAHEAD < unmatched->count)
            int_map_prefetch(&numbers, each[LOOKAHEAD].key);
        if (each->function->is_matched)
            continue;
        bool is_new;
        MapValue *number = int_map_put(NULL, &numbers, each->key, &is_new);
        if (is_new) {
            number->number = groups.count;
            ARRAY_PUSH(NULL, &groups, (Namesakes){0});
        }
        groups.items[number->number].function[each->side] = each->function;
        groups.items[number->number].count[each->side]++;
    }
    ARRAY_EACH (group, &groups)
        if (group->count[SIDE_BEFORE] == 1 && group->count[SIDE_AFTER] == 1)
            compare(diff, group->function[SIDE_BEFORE], group->function[SIDE_AFTER]);
    free(numbers.entries);
    free(groups.items);
}

static bool shifts_more(const DiffFunction *a, const DiffFunction *b)
{
    return fabs(a->shift) > fabs(b->shift);
}

DEFINE_STABLE_SORT(sort_by_shift, DiffFunction, shifts_more)

static void compare_functions(ProfileDiff *diff)
{
    match_by_name(diff);
    Arena scratch = {0};
    UnmatchedArray unmatched = list_unmatched(diff, &scratch);
    for (int components = 2; components >= 0; components--)
        match_moved(diff, &unmatched, (uint32_t)components);
    ARRAY_EACH (each, &unmatched)
        if (!each->function->is_matched)
            compare(diff, each->side == SIDE_BEFORE ? each->function : NULL,
                    each->side == SIDE_AFTER ? each->function : NULL);
    for (Change change = 0; change < CHANGE_COUNT; change++)
        sort_by_shift(diff->changes[change].items, diff->changes[change].count);
    free(unmatched.items);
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
    if (!profile_records_open(&diff->profiles[SIDE_AFTER], &source, diagnostics, err) ||
        !tasks_run(SIDE_COUNT, parallel_workers(options->threads, SIDE_COUNT), weigh_side, diff, err))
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
    for (int side = 0; side < SIDE_COUNT; side++) {
        profile_records_close(&diff->profiles[side]);
        free(diff->sides[side].items);
    }
    for (Change change = 0; change < CHANGE_COUNT; change++)
        free(diff->changes[change].items);
    arena_free(&diff->arena);
    free(diff);
}
