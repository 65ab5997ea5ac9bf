/* Pairs records that found no function with functions that found no record. Rounds go from the strictest likeness to
 * the loosest, and each sees only what the earlier ones left. */
#include "report/survey/steps.h"

#include "pgo/name_parts.h"
#include "support/demangle.h"

enum { LONGEST_PATH_TAIL = 6 };

typedef struct {
    ProfileRecord *record; /* one of these two is NULL */
    SurveyFunction *function;
    NameParts parts;
    Bytes file_stem, symbol_stem;
    uint64_t shape; /* the CFG hash and the number of counters */
    bool is_trivial, is_paired;
} Orphan;

typedef ARRAY(Orphan) Orphans;

typedef enum { BY_SYMBOL, BY_STEM, BY_BASE_NAME, BY_SHAPE_ALONE } Likeness;

typedef struct {
    Likeness likeness;
    uint32_t path_components;
    bool same_shape;
    bool allow_ties; /* enough to name the cause, but not to repair */
} Round;

typedef struct {
    Orphan *record, *function; /* the first of each */
    uint32_t records, functions;
} Group;

static Orphan orphan_of(Bytes name, uint64_t hash, uint32_t counter_count, Arena *arena)
{
    NameParts parts = name_parts(name);
    return (Orphan){.parts = parts,
                    .file_stem = file_stem(parts.file, arena),
                    .symbol_stem = symbol_stem(parts.symbol, arena),
                    .shape = hash_mix(hash, counter_count)};
}

/* All small functions look alike, and so do all functions to a line-based profile. */
static bool is_trivial(const ProfileRecord *record)
{
    return record->instr ? record->instr->counter_count < 2 : !record->hash || record->samples->body.count < 2;
}

static Orphans list_orphans(Survey *survey, Arena *arena)
{
    Orphans orphans = {0};
    ARRAY_EACH (record, &survey->profile.records) {
        if (record->fate != FATE_ABSENT)
            continue;
        Orphan orphan = orphan_of(record->name, record->hash, record->instr ? record->instr->counter_count : 0, arena);
        orphan.record = record;
        orphan.is_trivial = is_trivial(record);
        ARRAY_PUSH(arena, &orphans, orphan);
    }
    if (!orphans.count)
        return orphans;
    bool has_hashes = !survey->profile.is_sampled || survey->profile.flat.traits.probe_based;
    ARRAY_EACH (each, &survey->functions) {
        SurveyFunction *function = *each;
        if (function->fate != FATE_NO_PROFILE || function->is_copy)
            continue;
        Orphan orphan = orphan_of(function->name, has_hashes ? function->hash : 0, function->counter_count, arena);
        orphan.function = function;
        ARRAY_PUSH(arena, &orphans, orphan);
    }
    return orphans;
}

static uint64_t key_in_round(const Orphan *orphan, Round round, Arena *arena)
{
    Bytes name = round.likeness == BY_SYMBOL      ? orphan->parts.symbol
                 : round.likeness == BY_STEM      ? orphan->symbol_stem
                 : round.likeness == BY_BASE_NAME ? demangle_base_name(orphan->parts.symbol, arena)
                                                  : BYTES("");
    uint64_t key = hash_mix(hash_bytes(name), round.same_shape ? orphan->shape : 0);
    return hash_mix(key, hash_bytes(path_tail(orphan->file_stem, round.path_components)));
}

static Fate cause_of(const Orphan *was, const Orphan *is, Round round, Arena *arena)
{
    if (round.likeness >= BY_BASE_NAME)
        return FATE_RENAMED;
    if (was->shape != is->shape)
        return FATE_CHANGED;
    bool is_rust = file_is_rust_unit(was->parts.file) || demangle_rust(was->parts.symbol, arena).size;
    return is_rust ? FATE_RUST_HASH : FATE_MOVED;
}

static void pair(Orphan *was, Orphan *is, Fate cause)
{
    if (!was->is_paired) {
        was->record->fate = cause;
        was->record->function = is->function;
    }
    if (!is->is_paired) {
        is->function->fate = cause;
        is->function->record = was->record;
    }
    was->is_paired = is->is_paired = true;
}

static void pair_in_group(Orphan *orphan, const Group *group, Round round, Arena *arena)
{
    bool is_unique = group->records == 1 && group->functions == 1;
    if (!group->records || !group->functions || !(is_unique || round.allow_ties))
        return;
    Orphan *was = orphan->record ? orphan : group->record, *is = orphan->function ? orphan : group->function;
    if (round.likeness == BY_SHAPE_ALONE && was->is_trivial)
        return;
    Fate cause = cause_of(was, is, round, arena);
    pair(was, is, cause);
    was->record->can_rekey = is_unique && (cause == FATE_MOVED || cause == FATE_RUST_HASH);
}

/* Drops the orphans that it pairs. */
static void run_round(Orphans *orphans, Round round, Arena *arena)
{
    ArenaMark mark = arena_mark(arena);
    IntMap groups = {0};
    int_map_reserve(arena, &groups, orphans->count);
    Group **group_of = ARENA_ARRAY(arena, Group *, orphans->count);
    for (size_t i = 0; i < orphans->count; i++) {
        Orphan *orphan = &orphans->items[i];
        MapValue *slot = int_map_put(arena, &groups, key_in_round(orphan, round, arena), NULL);
        Group *group = group_of[i] = slot->pointer = slot->pointer ? slot->pointer : ARENA_NEW(arena, Group);
        if (orphan->record && !group->records++)
            group->record = orphan;
        if (orphan->function && !group->functions++)
            group->function = orphan;
    }
    for (size_t i = 0; i < orphans->count; i++)
        pair_in_group(&orphans->items[i], group_of[i], round, arena);
    size_t left = 0;
    ARRAY_EACH (orphan, orphans)
        if (!orphan->is_paired)
            orphans->items[left++] = *orphan;
    orphans->count = left;
    arena_rewind(arena, mark);
}

/* Files may share a function's name, so the longest common end of their paths decides. */
static void run_rounds_by_path(Orphans *orphans, Round round, Arena *arena)
{
    for (uint32_t step = 0; step <= LONGEST_PATH_TAIL; step++) {
        round.path_components = LONGEST_PATH_TAIL - step;
        run_round(orphans, round, arena);
    }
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

void find_causes(Survey *survey)
{
    Arena arena = {0};
    spread_to_namesakes(survey, &arena);
    Orphans orphans = list_orphans(survey, &arena);
    run_rounds_by_path(&orphans, (Round){BY_SYMBOL, .same_shape = true}, &arena);
    run_rounds_by_path(&orphans, (Round){BY_STEM, .same_shape = true}, &arena);
    run_round(&orphans, (Round){BY_STEM, .same_shape = true, .allow_ties = true}, &arena);
    run_round(&orphans, (Round){BY_STEM, 1, .allow_ties = true}, &arena);
    run_round(&orphans, (Round){BY_STEM}, &arena);
    run_round(&orphans, (Round){BY_BASE_NAME, .same_shape = true}, &arena);
    run_round(&orphans, (Round){BY_SHAPE_ALONE, 1, .same_shape = true}, &arena);
    run_round(&orphans, (Round){BY_SHAPE_ALONE, .same_shape = true}, &arena);
    run_round(&orphans, (Round){BY_BASE_NAME}, &arena);
    spread_to_copies(survey, &arena);
    arena_free(&arena);
}
