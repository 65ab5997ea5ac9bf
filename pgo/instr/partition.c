#include "pgo/instr/partition.h"

#include "support/array.h"
#include "support/llvm_order/twister.h"
#include "support/parallel.h"
#include "support/sort.h"

#include <math.h>

enum { DEEPEST_LEVEL = 18, MOST_ROUNDS = 40, ITEMS_PER_WORKER = 512 };

/* Gains are computed once for a round, so two halves could trade the same items back and forth for ever. One move in
 * ten is therefore not made. */
static const float skip_probability = 0.1F;

typedef struct {
    PartitionItem *items;
    size_t count, left_count;
    uint32_t label; /* 1 for the whole; twice that, and one more, for the halves */
    uint32_t group_limit;
} Part;

typedef struct {
    float gain;
    PartitionItem *item;
} Move;

typedef struct {
    Part *parts;
    const float *scores; /* of a group with that many members on one side */
    Arena *arenas;
} Level;

typedef struct {
    Part *part;
    const float *scores;
    uint32_t *members[2]; /* of each group, indexed by is_left first */
    float *gains[2];      /* likewise, of moving a member away from that side */
    size_t left_count;
    Move *moves;
    uint32_t *misplaced;
    Twister twister;
} Bisection;

#define LARGER_GAIN(a, b) ((a)->gain > (b)->gain)
DEFINE_STABLE_SORT(sort_by_gain, Move, LARGER_GAIN)

/* Drops the groups that cannot tell the halves apart, and numbers the rest densely. */
static void renumber_groups(Part *part, Arena *arena)
{
    uint32_t *numbers = ARENA_ZEROED(arena, uint32_t, part->group_limit), kept = 0;
    for (const PartitionItem *item = part->items; item < part->items + part->count; item++)
        for (uint32_t g = 0, group_count = item->group_count; g < group_count; g++)
            numbers[item->groups[g]]++;
    for (uint32_t g = 0; g < part->group_limit; g++)
        numbers[g] = numbers[g] > 1 && numbers[g] < part->count ? kept++ : UINT32_MAX;
    part->group_limit = kept;
    for (size_t i = 0; i < part->count; i++) {
        PartitionItem *item = &part->items[i];
        uint32_t count = 0;
        for (uint32_t g = 0, group_count = item->group_count; g < group_count; g++) {
            uint32_t number = item->groups[count] = numbers[item->groups[g]];
            count += number != UINT32_MAX;
        }
        item->group_count = count;
    }
}

static void update_gains(Bisection *b)
{
    const float *scores = b->scores;
    for (size_t g = 0; g < b->part->group_limit; g++) {
        uint32_t right = b->members[false][g], left = b->members[true][g];
        float now = scores[right] + scores[left];
        /* No item reads the gain of leaving a side that has none, so any valid index will do there. */
        b->gains[false][g] = scores[right - (right > 0)] + scores[left + 1] - now;
        b->gains[true][g] = scores[left - (left > 0)] + scores[right + 1] - now;
    }
}

/* Puts the left items' moves first: the first misplaced one trades places with the last, and so on. The order that this
 * leaves decides ties. Sides are too mixed to predict, so the loops do not branch on them. */
static void gather_left(Bisection *b)
{
    const PartitionItem *items = b->part->items;
    size_t misplaced = 0;
    for (size_t i = 0; i < b->part->count; i++) {
        b->misplaced[misplaced] = (uint32_t)i;
        misplaced += items[i].is_left != (i < b->left_count);
    }
    for (size_t i = 0; i < misplaced / 2; i++) {
        Move *first = &b->moves[b->misplaced[i]], *last = &b->moves[b->misplaced[misplaced - 1 - i]], saved = *first;
        *first = *last;
        *last = saved;
    }
}

static bool try_move(Bisection *b, PartitionItem *item)
{
    if (twister_fraction(&b->twister) <= skip_probability)
        return false;
    uint32_t *from = b->members[item->is_left], *to = b->members[!item->is_left];
    for (const uint32_t *group = item->groups, *end = group + item->group_count; group < end; group++) {
        from[*group]--;
        to[*group]++;
    }
    item->is_left = !item->is_left;
    b->left_count = item->is_left ? b->left_count + 1 : b->left_count - 1;
    return true;
}

static float add_gains(const Bisection *b, const PartitionItem *item, uint32_t first, float sum)
{
    const float *gains = b->gains[item->is_left];
    for (uint32_t g = first; g < item->group_count; g++)
        sum += gains[item->groups[g]];
    return sum;
}

/* Rounding fixes the order of each item's additions, so the way to overlap them is to take several items at once. */
static void compute_moves(Bisection *b)
{
    enum { LANES = 4 };
    PartitionItem *items = b->part->items;
    size_t i = 0;
    for (; i + LANES <= b->part->count; i += LANES) {
        float sums[LANES] = {0};
        const float *gains[LANES];
        uint32_t common = UINT32_MAX;
        for (size_t lane = 0; lane < LANES; lane++) {
            common = MIN(common, items[i + lane].group_count);
            gains[lane] = b->gains[items[i + lane].is_left];
        }
        for (uint32_t g = 0; g < common; g++)
#pragma GCC unroll 4
            for (size_t lane = 0; lane < LANES; lane++)
                sums[lane] += gains[lane][items[i + lane].groups[g]];
        for (size_t lane = 0; lane < LANES; lane++)
            b->moves[i + lane] = (Move){add_gains(b, &items[i + lane], common, sums[lane]), &items[i + lane]};
    }
    for (; i < b->part->count; i++)
        b->moves[i] = (Move){add_gains(b, &items[i], 0, 0), &items[i]};
}

static float best_gain(const Move *moves, size_t count)
{
    float best = -INFINITY;
    for (size_t i = 0; i < count; i++)
        best = MAX(best, moves[i].gain);
    return best;
}

/* Keeps the moves that gain with the best partner, best first. Most do not, and need no sorting. */
static size_t rank_moves(Move *moves, size_t count, float best_partner)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        moves[kept] = moves[i];
        kept += moves[i].gain + best_partner > 0;
    }
    sort_by_gain(moves, kept);
    return kept;
}

/* Trades pairs of items between the halves while that gains. Returns whether any item moved. */
static bool trade_items(Bisection *b)
{
    size_t count = b->part->count;
    update_gains(b);
    compute_moves(b);
    gather_left(b);
    size_t left_count = b->left_count;
    Move *left = b->moves, *right = b->moves + left_count;
    float best_left = best_gain(left, left_count);
    size_t left_ranked = rank_moves(left, left_count, best_gain(right, count - left_count));
    size_t right_ranked = rank_moves(right, count - left_count, best_left);
    bool moved = false;
    for (size_t i = 0; i < MIN(left_ranked, right_ranked) && left[i].gain + right[i].gain > 0; i++) {
        moved |= try_move(b, left[i].item);
        moved |= try_move(b, right[i].item);
    }
    return moved;
}

/* Leaves each half in the order of the input. */
static void separate_halves(Part *part, Arena *arena)
{
    PartitionItem *right = ARENA_ARRAY(arena, PartitionItem, part->count);
    size_t right_count = 0;
    for (size_t i = 0; i < part->count; i++) {
        if (part->items[i].is_left)
            part->items[part->left_count++] = part->items[i];
        else
            right[right_count++] = part->items[i];
    }
    memcpy(part->items + part->left_count, right, right_count * sizeof *right);
}

static void bisect(void *context, size_t index, uint32_t worker)
{
    const Level *level = context;
    Part *part = &level->parts[index];
    Arena *arena = &level->arenas[worker];
    arena_reset(arena);
    renumber_groups(part, arena);
    Bisection b;
    b.part = part;
    b.scores = level->scores;
    for (int side = 0; side < 2; side++) {
        b.members[side] = ARENA_ZEROED(arena, uint32_t, part->group_limit);
        b.gains[side] = ARENA_ARRAY(arena, float, part->group_limit);
    }
    b.moves = ARENA_ARRAY(arena, Move, part->count);
    b.misplaced = ARENA_ARRAY(arena, uint32_t, part->count);
    b.left_count = (part->count + 1) / 2;
    twister_start(&b.twister, part->label);
    for (size_t i = 0; i < part->count; i++) {
        PartitionItem *item = &part->items[i];
        item->is_left = i < b.left_count;
        uint32_t *members = b.members[item->is_left];
        for (uint32_t g = 0, group_count = item->group_count; g < group_count; g++)
            members[item->groups[g]]++;
    }
    for (int round = 0; round < MOST_ROUNDS && trade_items(&b); round++) {
    }
    separate_halves(part, arena);
}

void partition_items(PartitionItem *items, size_t count, uint32_t group_limit, uint32_t threads)
{
    Arena arena = {0};
    uint32_t workers = parallel_workers(threads, count / ITEMS_PER_WORKER);
    float *scores = ARENA_ARRAY(&arena, float, count + 2);
    for (size_t members = 0; members < count + 2; members++)
        scores[members] = (float)members * (float)log2((double)members + 1);
    Level level = {NULL, scores, ARENA_ZEROED(&arena, Arena, workers)};
    ARRAY(Part) parts = {0}, halves = {0};
    ARRAY_PUSH(&arena, &parts, (Part){items, count, 0, 1, group_limit});
    for (int depth = 0; depth < DEEPEST_LEVEL && count > 1; depth++) {
        level.parts = parts.items;
        parallel_for(parts.count, workers, bisect, &level);
        ARRAY_EACH (part, &parts) {
            size_t left = part->left_count, right = part->count - left;
            /* Without groups, a part stays as it is. */
            if (left > 1 && part->group_limit)
                ARRAY_PUSH(&arena, &halves, (Part){part->items, left, 0, 2 * part->label, part->group_limit});
            if (right > 1 && part->group_limit)
                ARRAY_PUSH(&arena, &halves,
                           (Part){part->items + left, right, 0, 2 * part->label + 1, part->group_limit});
        }
        __typeof__(parts) done = parts;
        parts = halves;
        halves = done;
        halves.count = 0;
    }
    for (uint32_t i = 0; i < workers; i++)
        arena_free(&level.arenas[i]);
    arena_free(&arena);
}
