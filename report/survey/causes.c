/* Says why a record found no function. Carrying's matcher finds the function that it has become, and the difference
 * between the two names is the cause. */
#include "report/survey/steps.h"

#include "carry/pairing.h"
#include "report/survey/name_change.h"

static bool has_same_control_flow(const ProfileRecords *profile, const ProfileRecord *record,
                                  const SurveyFunction *function)
{
    if (record->instr)
        return record->hash == function->hash && record->instr->counter_count == function->counter_count;
    return !profile->flat.traits.probe_based || record->hash == function->hash;
}

static bool lacks_record(const SurveyFunction *function)
{
    return function->fate == FATE_NO_PROFILE && !function->is_copy;
}

/* The sample loader looks a function up without its suffixes. */
static Fate change_between(const ProfileRecord *record, const SurveyFunction *function, Arena *arena)
{
    return name_change(record->name, record->instr ? function->name : function->symbol, arena);
}

void survey_pair(const ProfileRecords *profile, ProfileRecord *record, SurveyFunction *function, Arena *scratch)
{
    ArenaMark mark = arena_mark(scratch);
    record->function = function;
    record->fate = change_between(record, function, scratch);
    record->has_same_control_flow = has_same_control_flow(profile, record, function);
    /* A repair of the name alone would not help. */
    if (!record->has_same_control_flow && record->fate != FATE_RENAMED)
        record->fate = FATE_CHANGED;
    if (function->fate == FATE_NO_PROFILE) {
        function->fate = record->fate;
        function->record = record;
    }
    arena_rewind(scratch, mark);
}

static void pair_by_names_and_hashes(Survey *survey, Arena *arena)
{
    const ProfileRecords *profile = &survey->profile;
    Program old = {0}, new = {0};
    ARRAY(ProfileRecord *) records = {0};
    SurveyFunctions functions = {0};
    ARRAY_EACH (record, &profile->records) {
        if (record->fate != FATE_ABSENT)
            continue;
        program_add(&old, record->name, record->hash, record->instr ? record->instr->counter_count : 0)->weight =
            record->weight;
        ARRAY_PUSH(arena, &records, record);
    }
    bool has_hashes = !profile->is_sampled || profile->flat.traits.probe_based;
    ARRAY_EACH (function, &survey->functions) {
        if (!records.count || !lacks_record(*function))
            continue;
        program_add(&new, (*function)->name, has_hashes ? (*function)->hash : 0, (*function)->counter_count);
        ARRAY_PUSH(arena, &functions, *function);
    }
    if (functions.count) {
        program_resolve_calls(&old, survey->options.threads);
        program_resolve_calls(&new, survey->options.threads);
        pair_functions(&old, &new);
    }
    ARRAY_EACH (was, &old.functions)
        if (was->partner)
            survey_pair(profile, records.items[was->index], functions.items[was->partner->index], arena);
    program_free(&old);
    program_free(&new);
}

/* Several functions may fit a record equally well. That is enough to name the cause, though not to repair it. */
static void pair_ties(Survey *survey, Arena *arena)
{
    ARRAY(ProfileRecord *) left = {0};
    ARRAY_EACH (record, &survey->profile.records)
        if (record->fate == FATE_ABSENT && record->weight)
            ARRAY_PUSH(arena, &left, record);
    IntMap by_name = {0};
    ARRAY_EACH (function, &survey->functions) {
        if (!left.count || !lacks_record(*function))
            continue;
        uint64_t name = source_name_hash((*function)->name, arena);
        int_map_put(arena, &by_name, name, NULL)->pointer = *function;
        int_map_put(arena, &by_name, hash_mix(name, (*function)->hash), NULL)->pointer = *function;
    }
    ARRAY_EACH (each, &left) {
        ProfileRecord *record = *each;
        uint64_t name = by_name.count ? source_name_hash(record->name, arena) : 0;
        const MapValue *found = int_map_find(&by_name, hash_mix(name, record->hash));
        found = found ? found : int_map_find(&by_name, name);
        const SurveyFunction *function = found ? found->pointer : NULL;
        if (function && change_between(record, function, arena) != FATE_RENAMED) {
            survey_pair(&survey->profile, record, found->pointer, arena);
            record->is_ambiguous = true;
        }
    }
}

static bool code_has_rust_mangling(const Survey *survey, const char *scheme, Arena *scratch)
{
    bool has_it = false;
    for (size_t i = 0; i < survey->functions.count && !has_it; i++) {
        const char *own = rust_mangling(survey->functions.items[i]->name, scratch);
        has_it = own && strcmp(own, scheme) == 0;
        arena_reset(scratch);
    }
    return has_it;
}

/* The two schemes spell generic functions too differently to pair them, but a whole build has only one. */
static void blame_rust_mangling(Survey *survey)
{
    Arena scratch = {0};
    const char *scheme = NULL;
    bool has_gone = false;
    ARRAY_EACH (record, &survey->profile.records) {
        const char *own = record->fate == FATE_ABSENT ? rust_mangling(record->name, &scratch) : NULL;
        if (own && !scheme) {
            scheme = own;
            has_gone = !code_has_rust_mangling(survey, own, &scratch) &&
                       code_has_rust_mangling(survey, strcmp(own, "v0") == 0 ? "legacy" : "v0", &scratch);
        }
        if (own && has_gone && strcmp(own, scheme) == 0)
            record->fate = FATE_MANGLING;
        arena_reset(&scratch);
    }
    arena_free(&scratch);
}

/* A function points at only one of the records that have its name. */
static void spread_to_namesakes(Survey *survey, Arena *arena)
{
    BytesMap owners = {0};
    ARRAY_EACH (function, &survey->functions)
        if ((*function)->record && !bytes_map_find(&owners, (*function)->record->name))
            bytes_map_put(arena, &owners, (*function)->record->name, NULL)->pointer = *function;
    ARRAY_EACH (record, &survey->profile.records)
        if (record->fate == FATE_ABSENT && (record->function = bytes_map_get(&owners, record->name)))
            record->fate = FATE_CHANGED;
}

static void spread_to_copies(Survey *survey, Arena *arena)
{
    IntMap originals = {0};
    ARRAY_EACH (each, &survey->functions) {
        SurveyFunction *function = *each;
        bool was_orphan =
            function->is_copy ? function->fate == FATE_NO_PROFILE : function->record && !fate_is_used(function->fate);
        if (!was_orphan)
            continue;
        MapValue *slot = int_map_put(arena, &originals, hash_mix(hash_bytes(function->name), function->hash), NULL);
        const SurveyFunction *original = slot->pointer;
        if (!function->is_copy) {
            slot->pointer = function;
        } else if (original) {
            function->fate = original->fate;
            function->record = original->record;
        }
    }
}

/* Without shapes, carrying only renames records and moves counters. */
static bool names_alone_would_help(const Survey *survey)
{
    ARRAY_EACH (record, &survey->profile.records)
        if (record->weight && record->has_same_control_flow)
            return true;
    for (size_t i = 0; i < survey->module_count; i++)
        if (survey_module_misreads(&survey->modules[i], &survey->modules[i].release))
            return true;
    return false;
}

bool find_causes(Survey *survey, Error *err)
{
    Arena arena = {0};
    spread_to_namesakes(survey, &arena);
    bool can_carry = survey_can_carry(survey), by_shapes = can_carry && profile_has_shapes(&survey->profile);
    if (!by_shapes && !survey->profile.flat.traits.hashed_names)
        pair_by_names_and_hashes(survey, &arena);
    bool ok = !(by_shapes || (can_carry && names_alone_would_help(survey))) || survey_try_carrying(survey, err);
    pair_ties(survey, &arena);
    blame_rust_mangling(survey);
    spread_to_copies(survey, &arena);
    arena_free(&arena);
    return ok;
}
