/* Steps that are unique on both sides anchor the alignment, as in patience diff. The gaps between them are aligned for
 * the highest total score (Needleman and Wunsch, with free gaps). */
#include "carry/align.h"

enum {
    NO_MATCH = -1000,
    RUN_BONUS = 8, /* for following a match directly */
    SMALL_GAP = 40 * 40,
    LARGEST_GAP = 400 * 400,
    LEFTOVER_ROUNDS = 2,
    LEFTOVER_TOLL = 22, /* out of order, a match must be this much better */
};

static int score_of_places(Place a, Place b)
{
    if (!a.function || !b.function)
        return 0;
    if (a.function != b.function)
        return a.column == b.column ? 4 : -6;
    return (a.column == b.column ? 20 : -2) + (a.line == b.line ? 12 : 0);
}

static int score_of_blocks(const Item *a, const Item *b)
{
    unsigned differing = a->work ^ b->work;
    if (differing)
        return differing & (differing - 1) ? -3 : -1;
    return !a->work ? 1 : a->print == b->print ? 9 : 3;
}

static int score_of_tests(const Item *a, const Item *b)
{
    return (a->test.comparison == b->test.comparison ? 10 : -9) + (a->test.outline == b->test.outline ? 10 : -6) +
           (a->test.detail != b->test.detail ? -3
            : a->test.detail == VAGUE_DETAIL ? 4
                                             : 18) +
           score_of_places(a->place, b->place) + score_of_blocks(a, b);
}

static inline int score_of(const Item *a, const Item *b)
{
    if (a->kind != b->kind) {
        bool are_two_way = step_is_two_way(&(Step){.kind = a->kind}) && step_is_two_way(&(Step){.kind = b->kind});
        bool are_many_way = a->kind >= STEP_SWITCH && b->kind >= STEP_SWITCH;
        return are_two_way || are_many_way ? score_of_tests(a, b) - 10 : NO_MATCH;
    }
    switch (a->kind) {
    case STEP_WORK:
        return 2 * score_of_blocks(a, b) - 5;
    case STEP_CALL:
        if (a->callee != b->callee && a->stem != b->stem)
            return NO_MATCH;
        return (a->callee == b->callee ? 30 : 20) +
               (a->test.detail != b->test.detail ? -8
                : a->test.detail                 ? 15
                                                 : 0) +
               score_of_blocks(a, b) / 2;
    case STEP_SELECT:
        return score_of_tests(a, b);
    case STEP_BRANCH: {
        int straight = (a->sides[0] == b->sides[0]) + (a->sides[1] == b->sides[1]);
        int crossed = (a->sides[0] == b->sides[1]) + (a->sides[1] == b->sides[0]);
        return score_of_tests(a, b) + MAX(7 * straight, 5 * crossed) - 4;
    }
    default:
        return score_of_tests(a, b) + 25;
    }
}

/* Items that are yet to be matched, in order. */
typedef struct {
    Item **items;
    uint32_t count;
} Run;

typedef struct {
    Listing *old, *new;
    int toll;
    Arena *scratch;
} Aligner;

static Run run_part(Run run, uint32_t first, uint32_t end)
{
    return (Run){run.items + first, end - first};
}

static void match(const Aligner *aligner, Item *was, Item *is, int bonus)
{
    was->match = (uint32_t)(is - aligner->new->items.items);
    is->match = (uint32_t)(was - aligner->old->items.items);
    was->score = is->score = (uint8_t)MIN(MAX(score_of(was, is) + bonus, 1), SURE_SCORE);
}

typedef enum { SKIP_OLD, SKIP_NEW, TAKE_BOTH } Move;

static void align_by_score(const Aligner *aligner, Run old, Run new)
{
    size_t width = (size_t)new.count + 1;
    uint8_t *moves = ARENA_ZEROED(aligner->scratch, uint8_t, (old.count + 1) * width);
    int *above = ARENA_ZEROED(aligner->scratch, int, width), *row = ARENA_ZEROED(aligner->scratch, int, width);
    moves[0] = aligner->toll ? SKIP_OLD : TAKE_BOTH; /* what precedes a gap is a match */
    for (size_t i = 1; i <= old.count; i++) {
        uint8_t *move = moves + i * width;
        for (size_t j = 1; j < width; j++) {
            int gain = score_of(old.items[i - 1], new.items[j - 1]) - aligner->toll;
            gain += moves[(i - 1) * width + j - 1] == TAKE_BOTH ? RUN_BONUS : 0;
            int skipping = MAX(above[j], row[j - 1]), taking = above[j - 1] + gain;
            move[j] = taking > skipping ? TAKE_BOTH : above[j] >= row[j - 1] ? SKIP_OLD : SKIP_NEW;
            row[j] = MAX(taking, skipping);
        }
        int *done = row;
        row = above;
        above = done;
    }
    for (size_t i = old.count, j = new.count; i && j;) {
        Move move = (Move)moves[i * width + j];
        i -= move != SKIP_NEW;
        j -= move != SKIP_OLD;
        if (move == TAKE_BOTH)
            match(aligner, old.items[i], new.items[j], moves[i * width + j] == TAKE_BOTH ? RUN_BONUS : 0);
    }
}

/* Without the line, which shifts with every edit above it. */
static uint64_t anchor_key(const Item *item)
{
    uint64_t key = hash_mix(item->callee, (uint64_t)item->kind << 32 | test_print(item->test));
    return hash_mix(key, (uint64_t)item->work << 40 | (uint64_t)item->print << 32 | (uint64_t)item->place.column << 16 |
                             (uint64_t)item->sides[0] << 8 | item->sides[1]);
}

/* By new item: the old one that alone has its key, as it alone has that one's; else NO_NODE. */
static uint32_t *unique_counterparts(Run old, Run new, Arena *arena)
{
    enum { SEVERAL = NO_NODE };
    IntMap in_old = {0}, in_new = {0};
    for (int side = 0; side < 2; side++) {
        Run run = side ? new : old;
        int_map_reserve(arena, side ? &in_new : &in_old, run.count);
        for (uint32_t i = 0; i < run.count; i++) {
            bool is_new;
            MapValue *slot = int_map_put(arena, side ? &in_new : &in_old, anchor_key(run.items[i]), &is_new);
            slot->number = is_new ? i : (uint32_t)SEVERAL;
        }
    }
    uint32_t *counterparts = graph_no_nodes(new.count, arena);
    for (uint32_t j = 0; j < new.count; j++) {
        uint64_t key = anchor_key(new.items[j]);
        const MapValue *found = int_map_find(&in_old, key);
        if (found && int_map_find(&in_new, key)->number == j && new.items[j]->kind != STEP_WORK)
            counterparts[j] = (uint32_t)found->number;
    }
    return counterparts;
}

/* The places of a longest increasing subsequence of the values that are not NO_NODE. */
static U32Array longest_increasing(const uint32_t *values, uint32_t count, Arena *arena)
{
    U32Array ends = {ARENA_ARRAY(arena, uint32_t, count)};
    uint32_t *before = ARENA_ARRAY(arena, uint32_t, count);
    for (uint32_t at = 0; at < count; at++) {
        if (values[at] == NO_NODE)
            continue;
        size_t low = 0;
        for (size_t high = ends.count; low < high;) {
            size_t middle = (low + high) / 2;
            if (values[ends.items[middle]] < values[at])
                low = middle + 1;
            else
                high = middle;
        }
        before[at] = low ? ends.items[low - 1] : NO_NODE;
        ends.items[low] = at;
        ends.count = MAX(ends.count, low + 1);
    }
    for (size_t i = ends.count; i-- > 1;)
        ends.items[i - 1] = before[ends.items[i]];
    return ends;
}

static void align_gap(const Aligner *aligner, Run old, Run new, int anchor_levels);

static bool align_by_anchors(const Aligner *aligner, Run old, Run new, int anchor_levels)
{
    const uint32_t *counterparts = unique_counterparts(old, new, aligner->scratch);
    U32Array anchors = longest_increasing(counterparts, new.count, aligner->scratch);
    if (!anchors.count)
        return false;
    uint32_t i = 0, j = 0;
    ARRAY_EACH (anchor, &anchors) {
        align_gap(aligner, run_part(old, i, counterparts[*anchor]), run_part(new, j, *anchor), anchor_levels - 1);
        match(aligner, old.items[counterparts[*anchor]], new.items[*anchor], RUN_BONUS);
        i = counterparts[*anchor] + 1;
        j = *anchor + 1;
    }
    align_gap(aligner, run_part(old, i, old.count), run_part(new, j, new.count), anchor_levels - 1);
    return true;
}

/* For repetitive code: equal ends are matched, and a middle that is still too large is halved. */
static void align_by_position(const Aligner *aligner, Run old, Run new)
{
    while (old.count && new.count && anchor_key(*old.items) == anchor_key(*new.items)) {
        match(aligner, *old.items, *new.items, 0);
        old = run_part(old, 1, old.count);
        new = run_part(new, 1, new.count);
    }
    while (old.count && new.count && anchor_key(old.items[old.count - 1]) == anchor_key(new.items[new.count - 1]))
        match(aligner, old.items[--old.count], new.items[--new.count], 0);
    align_gap(aligner, run_part(old, 0, old.count / 2), run_part(new, 0, new.count / 2), 0);
    align_gap(aligner, run_part(old, old.count / 2, old.count), run_part(new, new.count / 2, new.count), 0);
}

static void align_gap(const Aligner *aligner, Run old, Run new, int anchor_levels)
{
    uint64_t cells = (uint64_t)old.count * new.count;
    ArenaMark mark = arena_mark(aligner->scratch);
    if (cells && (cells <= SMALL_GAP || !anchor_levels || !align_by_anchors(aligner, old, new, anchor_levels)))
        (cells <= LARGEST_GAP ? align_by_score : align_by_position)(aligner, old, new);
    arena_rewind(aligner->scratch, mark);
}

/* Out of order, only steps that share this can score enough. 0 for plain work, which never does. */
static uint64_t leftover_key(const Item *item)
{
    return item->kind == STEP_WORK   ? 0
           : item->kind == STEP_CALL ? (uint64_t)item->stem << 2 | 1
                                     : (uint64_t)item->test.comparison << 2 | 2;
}

/* With `other`, only those that something unmatched there is like. */
static Run unmatched_items(const Listing *listing, const Listing *other, Arena *arena)
{
    IntMap keys = {0};
    for (size_t i = 0; other && i < other->items.count; i++)
        if (other->items.items[i].match == NO_NODE && leftover_key(&other->items.items[i]))
            int_set_add(arena, &keys, leftover_key(&other->items.items[i]));
    Run run = {ARENA_ARRAY(arena, Item *, listing->items.count)};
    ARRAY_EACH (item, &listing->items)
        if (item->match == NO_NODE && (!other || int_map_find(&keys, leftover_key(item))))
            run.items[run.count++] = item;
    return run;
}

void listings_align(Listing *old, Listing *new, Arena *scratch)
{
    enum { ANCHOR_LEVELS = 4 };
    ArenaMark mark = arena_mark(scratch);
    Aligner aligner = {old, new, 0, scratch};
    align_gap(&aligner, unmatched_items(old, NULL, scratch), unmatched_items(new, NULL, scratch), ANCHOR_LEVELS);
    aligner.toll = LEFTOVER_TOLL;
    for (uint32_t round = 0, left = NO_NODE; round < LEFTOVER_ROUNDS; round++) {
        Run rest = unmatched_items(new, old, scratch);
        if (rest.count == left)
            break;
        left = rest.count;
        align_gap(&aligner, unmatched_items(old, new, scratch), rest, ANCHOR_LEVELS);
    }
    arena_rewind(scratch, mark);
}
