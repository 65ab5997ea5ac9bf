#include "carry/orphans.h"

#include "support/llvm_order/heap.h"
#include "support/sort.h"

#include <math.h>

/* More pairs than this in one group are not all tried; keys and callers must settle those. */
enum { MOST_PAIRS_IN_GROUP = 1024, TELLING_FEATURE_COUNT = 12, RARE_STEM_COUNT = 6 };

#define LIKE_NAME 0.7F

typedef struct {
    float score;
    bool has_one_caller; /* partners call the two */
    Orphan *was, *is;
} Candidate;

typedef struct {
    Orphans *sides;
    Orphan **by_index[2]; /* NULL for a function that is none */
    ARRAY(Candidate) heap;
    Arena *arena;
} Search;

static bool is_less_likely(const Candidate *a, const Candidate *b)
{
    return a->score != b->score ? a->score < b->score : a->is != b->is ? a->is > b->is : a->was > b->was;
}

DEFINE_HEAP(candidates, Candidate, is_less_likely)

/* Without a shape only an equal hash lets the counters be used, unless there are none to use. */
static float body_likeness(const Orphan *was, const Orphan *is)
{
    if (was->function->shape && is->function->shape)
        return bag_likeness(&was->features, &is->features);
    if (was->function->hash == is->function->hash && was->function->counter_count == is->function->counter_count)
        return is->function->counter_count > 1 ? 1 : 0.7F;
    return was->function->weight ? 0 : 0.4F;
}

/* Why two functions are compared. */
typedef struct {
    float closeness; /* if partners call them: how near they stand among the callees, up to 1 */
    bool is_rare;    /* few others have their stem */
} Lead;

/* The least that the bodies must have in common. */
static float least_likeness(const Orphan *was, const Orphan *is, Lead lead, float name)
{
    const Shape *before = was->function->shape, *after = is->function->shape;
    if (was->function->key.stem == is->function->key.stem) {
        if (!before || !after)
            return lead.closeness > 0 ? 0 : name >= LIKE_NAME ? 0.1F : INFINITY;
        return lead.closeness > 0 ? 0 : lead.is_rare ? 0.1F : name >= LIKE_NAME ? 0.2F : 0.5F;
    }
    if (!before || !after)
        return INFINITY;
    if (lead.closeness > 0)
        return 0.4F;
    size_t size = MIN(was->features.count, is->features.count);
    if (size < TELLING_FEATURE_COUNT)
        return before->file == after->file && size >= TELLING_FEATURE_COUNT / 4 ? 1 : INFINITY;
    return before->file == after->file ? 0.65F : 0.8F;
}

static void consider(Search *search, Orphan *was, Orphan *is, Lead lead)
{
    const CarryFunction *before = was->function, *after = is->function;
    float body = body_likeness(was, is);
    if (body < least_likeness(was, is, lead, 1))
        return;
    float name = bag_likeness(&was->words.words, &is->words.words);
    if (body < least_likeness(was, is, lead, name))
        return;
    bool same_file = before->shape && after->shape && before->shape->file == after->shape->file;
    float score = 2 * body + 2 * name * name + (float)(before->key.stem == after->key.stem) +
                  (lead.closeness > 0 ? 1 + lead.closeness / 8 : 0) + (same_file ? 0.05F : 0) +
                  (functions_have_one_name(before, after) ? 0.1F : 0);
    score += before->weight ? 0.3F : 0; /* its work is likely to go on somewhere */
    ARRAY_PUSH(search->arena, &search->heap, (Candidate){score, lead.closeness > 0, was, is});
    candidates_rise(search->heap.items, search->heap.count);
}

typedef struct {
    uint32_t key;
    uint32_t side;
    float position; /* among a caller's callees, from 0 to 1 */
    Orphan *orphan;
} Member;

typedef ARRAY(Member) Members;

#define HAS_LOWER_KEY(a, b) ((a)->key < (b)->key)
DEFINE_STABLE_SORT(sort_by_key, Member, HAS_LOWER_KEY)

/* Tries the old members of each key with its new ones, which follow them. */
static void consider_groups(Search *search, Members *members, bool are_callees)
{
    sort_by_key(members->items, members->count);
    for (size_t first = 0, end; first < members->count; first = end) {
        size_t middle = first;
        for (end = first; end < members->count && members->items[end].key == members->items[first].key; end++)
            middle += members->items[end].side == OLD;
        if ((middle - first) * (end - middle) > MOST_PAIRS_IN_GROUP)
            continue;
        for (const Member *was = &members->items[first]; was < &members->items[middle]; was++)
            for (const Member *is = &members->items[middle]; is < &members->items[end]; is++)
                consider(
                    search, was->orphan, is->orphan,
                    (Lead){are_callees ? 1 - fabsf(was->position - is->position) : 0, end - first <= RARE_STEM_COUNT});
    }
}

static void consider_namesakes(Search *search)
{
    Members by_stem = {0}, by_name = {0}, by_body = {0};
    for (uint32_t side = OLD; side <= NEW; side++) {
        ARRAY_EACH (orphan, &search->sides[side]) {
            if (orphan->function->partner)
                continue;
            ARRAY_PUSH(search->arena, &by_stem, (Member){orphan->function->key.stem, side, 0, orphan});
            ARRAY_PUSH(search->arena, &by_name, (Member){(uint32_t)hash_mix(0, orphan->words.loose), side, 0, orphan});
            if (orphan->features.count)
                ARRAY_PUSH(search->arena, &by_body, (Member){(uint32_t)orphan->body_hash, side, 0, orphan});
        }
    }
    consider_groups(search, &by_stem, false);
    consider_groups(search, &by_name, false);
    consider_groups(search, &by_body, false);
}

static void consider_callees(Search *search, const CarryFunction *was, const CarryFunction *is, Members *members)
{
    if (!was->shape || !is->shape)
        return;
    members->count = 0;
    size_t counts[2] = {0, 0};
    for (uint32_t side = OLD; side <= NEW; side++) {
        const CarryFunction *caller = side == OLD ? was : is;
        for (size_t i = 0; i < caller->shape->callees.count; i++) {
            const CarryFunction *callee = caller->callees[i];
            if (!callee || callee->partner)
                continue;
            counts[side]++;
            ARRAY_PUSH(search->arena, members,
                       (Member){callee->key.stem, side, (float)i / (float)caller->shape->callees.count,
                                search->by_index[side][callee->index]});
        }
    }
    if (counts[OLD] * counts[NEW] <= MOST_PAIRS_IN_GROUP)
        ARRAY_EACH (member, members)
            member->key = 0;
    consider_groups(search, members, true);
}

/* For plain renames: each new function tries the old one that alone has most of its features. */
static void consider_lookalikes(Search *search)
{
    IntMap owners = {0}; /* by feature; NULL if there are several */
    ARRAY_EACH (was, &search->sides[OLD]) {
        for (size_t i = 0; !was->function->partner && i < was->features.count; i++) {
            bool is_new;
            MapValue *owner = int_map_put(search->arena, &owners, was->features.items[i], &is_new);
            owner->pointer = is_new || owner->pointer == was ? was : NULL;
        }
    }
    ARRAY_EACH (is, &search->sides[NEW]) {
        Orphan *leader = NULL; /* of Boyer and Moore's majority vote */
        size_t lead = 0;
        for (size_t i = 0; !is->function->partner && i < is->features.count; i++) {
            const MapValue *owner = int_map_find(&owners, is->features.items[i]);
            if (!owner || !owner->pointer)
                continue;
            leader = lead ? leader : owner->pointer;
            lead = leader == owner->pointer ? lead + 1 : lead - 1;
        }
        if (leader)
            consider(search, leader, is, (Lead){0});
    }
}

static bool is_open(const Candidate *candidate)
{
    return !candidate->was->function->partner && !candidate->is->function->partner;
}

/* Takes the best candidates off the heap, all of one score. Those that compete for a function cancel each other, since
 * a wrong twin has wrong counts; a caller may tell them apart later. */
static void pair_likeliest(Search *search, uint8_t *const claims[2], Members *members)
{
    Candidate *heap = search->heap.items;
    size_t end = search->heap.count;
    for (float score = heap->score; search->heap.count && heap->score == score;) {
        Candidate best = candidates_take(heap, &search->heap.count);
        const Candidate *last = &heap[search->heap.count + 1];
        bool repeats = last < &heap[end] && last->was == best.was && last->is == best.is;
        heap[search->heap.count] = best;
        if (!repeats && is_open(&best) && !best.has_one_caller) {
            claims[OLD][best.was->function->index] += claims[OLD][best.was->function->index] < 2;
            claims[NEW][best.is->function->index] += claims[NEW][best.is->function->index] < 2;
        }
    }
    size_t count = end - search->heap.count;
    const Candidate *taken = ARENA_COPY(search->arena, Candidate, heap + search->heap.count, count);
    while (count--) {
        const CarryFunction *was = taken[count].was->function, *is = taken[count].is->function;
        bool is_contested = claims[OLD][was->index] > 1 || claims[NEW][is->index] > 1;
        if (is_open(&taken[count]) && (taken[count].has_one_caller || !is_contested)) {
            orphans_pair(taken[count].was, taken[count].is);
            taken[count].is->function->is_lookalike = true;
            consider_callees(search, was, is, members);
        }
    }
}

void orphans_pair_by_likeness(Orphans sides[2], const Program *old, const Program *new, Arena *arena)
{
    Search search = {sides, .arena = arena};
    uint8_t *claims[2];
    for (int side = OLD; side <= NEW; side++) {
        size_t count = (side == OLD ? old : new)->functions.count;
        claims[side] = ARENA_ZEROED(arena, uint8_t, count);
        search.by_index[side] = ARENA_ZEROED(arena, Orphan *, count);
        ARRAY_EACH (orphan, &sides[side])
            search.by_index[side][orphan->function->index] = orphan;
    }
    Members members = {0};
    ARRAY_EACH (function, &new->functions)
        if (function->partner)
            consider_callees(&search, function->partner, function, &members);
    consider_namesakes(&search);
    consider_lookalikes(&search);
    while (search.heap.count)
        pair_likeliest(&search, claims, &members);
}
