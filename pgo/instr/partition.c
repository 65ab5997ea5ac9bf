#include "pgo/instr/partition.h"

#include "support/array.h"
#include "support/parallel.h"
#include "support/sort.h"

#include <math.h>

enum { DEEPEST_LEVEL = 18, MOST_ROUNDS = 40, ITEMS_PER_WORKER = 512, TABLED_LOGARITHMS = 16384 };

/* Leaving out a move now and then helps to get out of a local optimum. */
static const float skip_probability = 0.1F;

/* The 32-bit Mersenne Twister, advanced one word at a time. */
enum { TWISTER_WORDS = 624, TWISTER_REACH = 397 };

typedef struct {
    uint32_t words[TWISTER_WORDS];
    uint32_t next;
    bool is_seeded; /* seeding is slow, and small parts seldom draw a number */
} Twister;

static float twister_fraction(Twister *twister)
{
    uint32_t *words = twister->words;
    for (uint32_t i = 1; !twister->is_seeded && i < TWISTER_WORDS; i++)
        words[i] = 1812433253 * (words[i - 1] ^ words[i - 1] >> 30) + i;
    twister->is_seeded = true;
    uint32_t at = twister->next, following = twister->next = (at + 1) % TWISTER_WORDS;
    uint32_t joined = (words[at] & 0x80000000) | (words[following] & 0x7fffffff);
    uint32_t bits = words[at] = words[(at + TWISTER_REACH) % TWISTER_WORDS] ^ joined >> 1 ^ (joined & 1) * 0x9908b0df;
    bits ^= bits >> 11;
    bits ^= bits << 7 & 0x9d2c5680;
    bits ^= bits << 15 & 0xefc60000;
    return (float)(bits ^ bits >> 18) * 0x1p-32F;
}

typedef struct {
    PartitionItem *items;
    size_t count, left_count;
    uint32_t label; /* 1 for the whole; twice that, and one more, for the halves */
    uint32_t group_limit;
} Part;

typedef struct {
    uint32_t members[2]; /* indexed by is_left */
    float gain[2];       /* of moving a member away from that side */
} Group;

typedef struct {
    float gain;
    PartitionItem *item;
} Move;

typedef struct {
    Part *parts;
    const float *logarithms;
    Arena *arenas;
} Level;

typedef struct {
    Part *part;
    const float *logarithms;
    Group *groups;
    Move *moves;
    Twister twister;
} Bisection;

#define LARGER_GAIN(a, b) ((a)->gain > (b)->gain)
DEFINE_STABLE_SORT(sort_by_gain, Move, LARGER_GAIN)

/* Drops the groups that cannot tell the halves apart, and numbers the rest densely. */
static void renumber_groups(Part *part, Arena *arena)
{
    uint32_t *numbers = ARENA_ZEROED(arena, uint32_t, part->group_limit), kept = 0;
    for (size_t i = 0; i < part->count; i++)
        for (uint32_t g = 0; g < part->items[i].group_count; g++)
            numbers[part->items[i].groups[g]]++;
    for (uint32_t g = 0; g < part->group_limit; g++)
        numbers[g] = numbers[g] > 1 && numbers[g] < part->count ? kept++ : UINT32_MAX;
    part->group_limit = kept;
    for (size_t i = 0; i < part->count; i++) {
        PartitionItem *item = &part->items[i];
        uint32_t count = 0;
        for (uint32_t g = 0; g < item->group_count; g++) {
            item->groups[count] = numbers[item->groups[g]];
            count += item->groups[count] != UINT32_MAX;
        }
        item->group_count = count;
    }
}

static float side_score(const Bisection *b, uint32_t members)
{
    return (float)members * (members + 1 < TABLED_LOGARITHMS ? b->logarithms[members + 1] : (float)log2(members + 1));
}

static void update_gains(Bisection *b)
{
    for (Group *group = b->groups; group < b->groups + b->part->group_limit; group++) {
        float now = side_score(b, group->members[0]) + side_score(b, group->members[1]);
        for (int side = 0; side < 2; side++) {
            uint32_t here = group->members[side], there = group->members[!side];
            group->gain[side] = here ? side_score(b, here - 1) + side_score(b, there + 1) - now : 0;
        }
    }
}

/* Puts the left items' moves first, by swapping from both ends. The order that this leaves decides ties. */
static size_t gather_left(Move *moves, size_t count)
{
    size_t low = 0, high = count;
    while (true) {
        while (low < high && moves[low].item->is_left)
            low++;
        while (low < high && !moves[high - 1].item->is_left)
            high--;
        if (low == high)
            return low;
        Move saved = moves[low];
        moves[low++] = moves[--high];
        moves[high] = saved;
    }
}

static bool try_move(Bisection *b, PartitionItem *item)
{
    if (twister_fraction(&b->twister) <= skip_probability)
        return false;
    for (uint32_t g = 0; g < item->group_count; g++) {
        b->groups[item->groups[g]].members[item->is_left]--;
        b->groups[item->groups[g]].members[!item->is_left]++;
    }
    item->is_left = !item->is_left;
    return true;
}

static float move_gain(const Bisection *b, const PartitionItem *item)
{
    float gain = 0;
    for (uint32_t g = 0; g < item->group_count; g++)
        gain += b->groups[item->groups[g]].gain[item->is_left];
    return gain;
}

/* Keeps the moves that gain with the best partner, best first. Most do not, and need no sorting. */
static size_t rank_moves(Move *moves, size_t count, float best_partner)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (moves[i].gain + best_partner > 0)
            moves[kept++] = moves[i];
    sort_by_gain(moves, kept);
    return kept;
}

/* Trades pairs of items between the halves while that gains. Returns whether any item moved. */
static bool trade_items(Bisection *b)
{
    size_t count = b->part->count;
    float best[2] = {-INFINITY, -INFINITY};
    update_gains(b);
    for (size_t i = 0; i < count; i++) {
        PartitionItem *item = &b->part->items[i];
        b->moves[i] = (Move){move_gain(b, item), item};
        best[item->is_left] = MAX(best[item->is_left], b->moves[i].gain);
    }
    size_t left_count = gather_left(b->moves, count);
    Move *left = b->moves, *right = b->moves + left_count;
    size_t left_ranked = rank_moves(left, left_count, best[false]);
    size_t right_ranked = rank_moves(right, count - left_count, best[true]);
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
    b.logarithms = level->logarithms;
    b.groups = ARENA_ZEROED(arena, Group, part->group_limit);
    b.moves = ARENA_ARRAY(arena, Move, part->count);
    b.twister.words[0] = part->label;
    b.twister.next = 0;
    b.twister.is_seeded = false;
    for (size_t i = 0; i < part->count; i++) {
        PartitionItem *item = &part->items[i];
        item->is_left = i < (part->count + 1) / 2;
        for (uint32_t g = 0; g < item->group_count; g++)
            b.groups[item->groups[g]].members[item->is_left]++;
    }
    for (int round = 0; round < MOST_ROUNDS && trade_items(&b); round++) {
    }
    separate_halves(part, arena);
}

void partition_items(PartitionItem *items, size_t count, uint32_t group_limit, uint32_t threads)
{
    Arena arena = {0};
    uint32_t workers = parallel_workers(threads, count / ITEMS_PER_WORKER);
    size_t tabled = MIN(count + 2, (size_t)TABLED_LOGARITHMS);
    float *logarithms = ARENA_ZEROED(&arena, float, tabled);
    for (size_t i = 1; i < tabled; i++)
        logarithms[i] = (float)log2((double)i);
    Level level = {NULL, logarithms, ARENA_ZEROED(&arena, Arena, workers)};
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
