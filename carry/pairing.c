/* Rounds of equal keys, from the strictest to the loosest. Each pairs the functions that are alone with their key on
 * both sides, and sees only what the earlier ones left. */
#include "carry/pairing.h"

#include "carry/orphans.h"

enum { LONGEST_PATH_TAIL = 6, TELLING_COUNTER_COUNT = 5 };

#define LIKE_BODY 0.5F

static uint64_t name_key(const CarryFunction *function)
{
    return hash_mix(hash_bytes(function->parts.symbol), hash_bytes(function->parts.file));
}

/* An edit that adds a lambda gives its name to another. */
static bool is_impostor(const CarryFunction *was, const CarryFunction *is, Arena *scratch)
{
    if (!was->shape || !is->shape || !symbol_is_numbered(is->parts.symbol))
        return false;
    ArenaMark mark = arena_mark(scratch);
    Bag before = shape_features(was->shape, scratch), after = shape_features(is->shape, scratch);
    bool differs = bag_likeness(&before, &after) < 1;
    arena_rewind(scratch, mark);
    return differs;
}

static void pair_by_name(Program *old, Program *new, bool with_hash, bool doubt_numbers)
{
    Arena scratch = {0};
    IntMap heaviest = {0};
    int_map_reserve(&scratch, &heaviest, old->functions.count);
    ARRAY_EACH (was, &old->functions) {
        MapValue *slot = int_map_put(&scratch, &heaviest, hash_mix(name_key(was), with_hash ? was->hash : 0), NULL);
        if (!slot->pointer || was->weight > ((const CarryFunction *)slot->pointer)->weight)
            slot->pointer = was;
    }
    ARRAY_EACH (is, &new->functions) {
        const MapValue *found =
            is->partner ? NULL : int_map_find(&heaviest, hash_mix(name_key(is), with_hash ? is->hash : 0));
        CarryFunction *was = found ? found->pointer : NULL;
        if (!was || !functions_have_one_name(was, is) || (doubt_numbers && is_impostor(was, is, &scratch)))
            continue;
        is->partner = was;
        was->partner = was->partner ? was->partner : is;
    }
    arena_free(&scratch);
}

void pair_identical_functions(Program *old, Program *new)
{
    pair_by_name(old, new, true, false);
}

typedef enum { BY_SYMBOL, BY_LOOSE_NAME, BY_NOTHING } NameLikeness;
typedef enum { ANY_BODY, SAME_HASH, SAME_FEATURES } BodyLikeness;

typedef struct {
    NameLikeness name;
    BodyLikeness body;
    uint32_t path_components;
} Round;

/* 0 if it takes no part. */
static uint64_t key_in_round(const Orphan *orphan, Round round)
{
    const CarryFunction *function = orphan->function;
    if ((round.body == SAME_FEATURES && !function->shape) ||
        (round.name == BY_SYMBOL && round.body != SAME_FEATURES && orphan->is_numbered && function->shape &&
         function->record) ||
        (round.name == BY_NOTHING && function->counter_count < TELLING_COUNTER_COUNT))
        return 0;
    uint64_t key = round.name == BY_SYMBOL       ? symbol_key_number(function->key)
                   : round.name == BY_LOOSE_NAME ? orphan->words.loose
                                                 : 0;
    key = hash_mix(key, round.body == ANY_BODY ? 0 : function->hash + function->counter_count);
    key = hash_mix(key, round.body == SAME_FEATURES ? orphan->body_hash : 0);
    return round.path_components ? hash_mix(key, hash_bytes(path_tail(orphan->file, round.path_components))) : key;
}

typedef struct {
    Orphan *first[2];
    uint32_t count[2];
} Group;

/* Static functions of unlike files share names by chance, so there the bodies must agree, if they can tell. */
static void pair_in_round(const Orphan *was, const Orphan *is, Round round)
{
    bool in_other_file = was->file.size && is->file.size && !file_is_rust_unit(is->function->parts.file) &&
                         !bytes_equal(path_tail(was->file, 1), path_tail(is->file, 1));
    if (was->function->shape && is->function->shape &&
        (round.name == BY_NOTHING || (in_other_file && bag_likeness(&was->features, &is->features) < LIKE_BODY)))
        return;
    orphans_pair(was, is);
    is->function->is_lookalike =
        round.name == BY_NOTHING || (in_other_file && is->function->counter_count < TELLING_COUNTER_COUNT);
}

static void run_round(Orphans sides[2], Round round, Arena *arena)
{
    ArenaMark mark = arena_mark(arena);
    IntMap numbers = {0};
    ARRAY(Group) groups = {0};
    for (int side = OLD; side <= NEW; side++) {
        ARRAY_EACH (orphan, &sides[side]) {
            uint64_t key = orphan->function->partner ? 0 : key_in_round(orphan, round);
            if (!key || (side == NEW && !int_map_find(&numbers, key)))
                continue;
            bool is_new;
            MapValue *number = int_map_put(arena, &numbers, key, &is_new);
            if (is_new) {
                number->number = groups.count;
                ARRAY_PUSH(arena, &groups, (Group){{orphan}});
            }
            Group *group = &groups.items[number->number];
            if (!group->count[side]++)
                group->first[side] = orphan;
        }
    }
    ARRAY_EACH (group, &groups)
        if (group->count[OLD] == 1 && group->count[NEW] == 1)
            pair_in_round(group->first[OLD], group->first[NEW], round);
    arena_rewind(arena, mark);
}

/* Files may share a function's name, so the longest common end of their paths decides. */
static void run_rounds_by_path(Orphans sides[2], NameLikeness name, BodyLikeness body, Arena *arena)
{
    for (uint32_t step = 0; step <= LONGEST_PATH_TAIL; step++)
        run_round(sides, (Round){name, body, LONGEST_PATH_TAIL - step}, arena);
}

static Orphans list_orphans(const Program *program, Arena *arena)
{
    Orphans orphans = {0};
    ARRAY_EACH (function, &program->functions)
        if (!function->partner)
            ARRAY_PUSH(arena, &orphans, (Orphan){function});
    return orphans;
}

static void examine(Orphan *orphan, Arena *arena)
{
    const CarryFunction *function = orphan->function;
    orphan->words = symbol_words(function->parts.symbol, arena);
    orphan->file = file_stem(function->parts.file, arena);
    orphan->is_numbered = symbol_is_numbered(function->parts.symbol);
    if (!function->shape)
        return;
    orphan->features = shape_features(function->shape, arena);
    orphan->body_hash = hash_bytes(bytes_make(orphan->features.items, orphan->features.count * sizeof(uint32_t)));
}

void pair_functions(Program *old, Program *new)
{
    pair_by_name(old, new, true, true);
    pair_by_name(old, new, false, true);
    Arena arena = {0};
    Orphans sides[2] = {list_orphans(old, &arena), list_orphans(new, &arena)};
    if (sides[OLD].count && sides[NEW].count) {
        for (int side = OLD; side <= NEW; side++)
            ARRAY_EACH (orphan, &sides[side])
                examine(orphan, &arena);
        run_rounds_by_path(sides, BY_SYMBOL, SAME_HASH, &arena);
        run_rounds_by_path(sides, BY_SYMBOL, ANY_BODY, &arena);
        run_round(sides, (Round){BY_LOOSE_NAME, ANY_BODY}, &arena);
        run_round(sides, (Round){BY_LOOSE_NAME, SAME_FEATURES}, &arena);
        orphans_pair_by_likeness(sides, old, new, &arena);
        run_rounds_by_path(sides, BY_LOOSE_NAME, SAME_HASH, &arena);
        run_round(sides, (Round){BY_NOTHING, SAME_HASH}, &arena);
    }
    arena_free(&arena);
}
