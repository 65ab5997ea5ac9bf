#include "pgo/instr/partition.h"

#include "support/array.h"
#include "support/llvm_order/twister.h"
#include "support/parallel.h"
#include "support/simd.h"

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

/* Of moving a member of a group to the other side; indexed by is_left. */
typedef struct {
    float leaving[2];
} Gains;

/* Rounding fixes the order of each item's additions, so the way to overlap them is to take a block of items at once. */
enum { VECTOR_ITEMS = 8, BLOCK_VECTORS = 2, BLOCK_ITEMS = VECTOR_ITEMS * BLOCK_VECTORS };
typedef float GainVector __attribute__((vector_size(VECTOR_ITEMS * sizeof(float))));
typedef uint32_t MaskVector __attribute__((vector_size(sizeof(GainVector))));

/* A group that has members in a block. */
typedef struct {
    uint32_t group;
    uint8_t members[BLOCK_VECTORS]; /* a bit for each item */
} Term;

typedef struct {
    Part *parts;
    const uint32_t *far_words; /* of their generators */
    const float *scores;       /* of a group with that many members on one side */
    Arena *arenas;
    MaskVector masks[1 << VECTOR_ITEMS]; /* by Term.members */
} Level;

typedef struct {
    Part *part;
    const Level *level;
    Gains *table;     /* for each size of group, a row by the number of members on the left */
    uint32_t *places; /* of each group, in the table */
    Term *terms;      /* block after block, by ascending group */
    Term **block_ends;
    uint8_t *are_left; /* a bit for each item */
    float *sums;       /* of each item */
    size_t left_count;
    uint32_t *lined_up; /* the items, those on the left first */
    uint32_t *misplaced;
    uint64_t *trees; /* room for both tournaments */
    Twister twister;
} Bisection;

static bool is_on_left(const Bisection *b, size_t item)
{
    return b->are_left[item / VECTOR_ITEMS] >> item % VECTOR_ITEMS & 1;
}

static void fill_row(Gains *row, uint32_t size, const float *scores)
{
    for (uint32_t left = 0, right = size; left <= size; left++, right--) {
        float now = scores[right] + scores[left];
        /* No item counts the gain of leaving a side that has none, so any valid index will do there. */
        row[left].leaving[false] = scores[right - (right > 0)] + scores[left + 1] - now;
        row[left].leaving[true] = scores[left - (left > 0)] + scores[right + 1] - now;
    }
}

/* Drops the groups that cannot tell the halves apart, and places the rest as if all their members were on the right.
 * Returns their new, dense numbers; a dropped one has UINT32_MAX. */
static uint32_t *keep_groups(Bisection *b, Arena *arena, size_t *memberships)
{
    Part *part = b->part;
    uint32_t *numbers = ARENA_ZEROED(arena, uint32_t, part->group_limit), kept = 0;
    for (const PartitionItem *item = part->items; item < part->items + part->count; item++)
        for (uint32_t g = 0, group_count = item->group_count; g < group_count; g++)
            numbers[item->groups[g]]++;
    uint32_t *rows = ARENA_ZEROED(arena, uint32_t, part->count + 1), table_size = 1;
    b->places = ARENA_ARRAY(arena, uint32_t, part->group_limit);
    for (uint32_t g = 0; g < part->group_limit; g++) {
        uint32_t size = numbers[g];
        bool tells = (size > 1) & (size < part->count), is_new = tells & !rows[size];
        rows[size] |= is_new * table_size;
        table_size += is_new * (size + 1);
        *memberships += (size_t)tells * size;
        b->places[kept] = rows[size];
        numbers[g] = tells ? kept : UINT32_MAX;
        kept += tells;
    }
    part->group_limit = kept;
    b->table = ARENA_ARRAY(arena, Gains, table_size);
    for (uint32_t size = 2; size < part->count; size++)
        if (rows[size])
            fill_row(b->table + rows[size], size, b->level->scores);
    return numbers;
}

static void renumber_groups(PartitionItem *item, const uint32_t *numbers)
{
    uint32_t *groups = item->groups, count = 0;
    for (uint32_t g = 0, group_count = item->group_count; g < group_count; g++) {
        uint32_t number = groups[count] = numbers[groups[g]];
        count += number != UINT32_MAX;
    }
    item->group_count = count;
}

/* Moves the terms that are present out of `by_group`, and returns where they end. */
static Term *take_terms(Term *by_group, uint8_t *is_present, uint32_t group_limit, Term *out)
{
    for (uint32_t first = 0; first < group_limit; first += sizeof(Bytes16)) {
        for (uint32_t found = matches16_bits(bytes16_load(is_present + first) != 0); found; found &= found - 1) {
            uint32_t group = first + (uint32_t)__builtin_ctz(found);
            *out = by_group[group];
            out++->group = group;
            by_group[group] = (Term){0};
        }
        memset(is_present + first, 0, sizeof(Bytes16));
    }
    return out;
}

/* Puts the first half of the items on the left, and lists the terms of each block. */
static void start_bisection(Bisection *b, Arena *arena)
{
    Part *part = b->part;
    size_t memberships = 0, block_count = (part->count + BLOCK_ITEMS - 1) / BLOCK_ITEMS;
    const uint32_t *numbers = keep_groups(b, arena, &memberships);
    Term *end = b->terms = ARENA_ARRAY(arena, Term, MIN(memberships, block_count * part->group_limit));
    b->block_ends = ARENA_ARRAY(arena, Term *, block_count);
    b->left_count = (part->count + 1) / 2;
    b->are_left = ARENA_ZEROED(arena, uint8_t, block_count *BLOCK_VECTORS);
    Term *by_group = ARENA_ZEROED(arena, Term, part->group_limit);
    uint8_t *is_present = ARENA_ZEROED(arena, uint8_t, part->group_limit + sizeof(Bytes16));
    uint32_t *places = b->places;
    for (size_t i = 0; i < part->count; i++) {
        PartitionItem *item = &part->items[i];
        renumber_groups(item, numbers);
        bool is_left = i < b->left_count;
        b->are_left[i / VECTOR_ITEMS] |= (uint8_t)(is_left << i % VECTOR_ITEMS);
        for (const uint32_t *group = item->groups, *last = group + item->group_count; group < last; group++) {
            places[*group] += is_left;
            by_group[*group].members[i / VECTOR_ITEMS % BLOCK_VECTORS] |= (uint8_t)(1 << i % VECTOR_ITEMS);
            is_present[*group] = true;
        }
        if ((i + 1) % BLOCK_ITEMS == 0 || i + 1 == part->count)
            b->block_ends[i / BLOCK_ITEMS] = end = take_terms(by_group, is_present, part->group_limit, end);
    }
}

/* Adding zero for an item that is not a member leaves its sum as it is. */
INLINED void sum_blocks(Bisection *b)
{
    const MaskVector *masks = b->level->masks;
    const Term *term = b->terms;
    for (size_t block = 0; block * BLOCK_ITEMS < b->part->count; block++) {
        GainVector sums[BLOCK_VECTORS] = {0};
        const uint8_t *are_left = b->are_left + block * BLOCK_VECTORS;
        for (const Term *end = b->block_ends[block]; term < end; term++) {
            const Gains *gains = &b->table[b->places[term->group]];
            MaskVector from_left = (MaskVector)(gains->leaving[true] - (GainVector){0}); /* in every lane */
            MaskVector from_right = (MaskVector)(gains->leaving[false] - (GainVector){0});
#pragma GCC unroll 4
            for (size_t v = 0; v < BLOCK_VECTORS; v++) {
                MaskVector own = (masks[are_left[v]] & from_left) | (~masks[are_left[v]] & from_right);
                sums[v] += (GainVector)(masks[term->members[v]] & own);
            }
        }
#pragma GCC unroll 4
        for (size_t v = 0; v < BLOCK_VECTORS; v++)
            memcpy(b->sums + block * BLOCK_ITEMS + VECTOR_ITEMS * v, &sums[v], sizeof sums[v]);
    }
}

DEFINE_VECTORISED(sum_gains, (Bisection * b), (b), sum_blocks)

/* The first misplaced item trades places with the last, and so on. The order that this leaves decides ties. Sides are
 * too mixed to predict, so the loops do not branch on them. */
static void line_up(Bisection *b)
{
    uint32_t *lined_up = b->lined_up, *misplaced = b->misplaced, count = 0;
    for (uint32_t i = 0, end = (uint32_t)b->part->count, left_count = (uint32_t)b->left_count; i < end; i++) {
        misplaced[count] = lined_up[i] = i;
        count += is_on_left(b, i) != (i < left_count);
    }
    for (uint32_t i = 0; i < count; i++)
        lined_up[misplaced[i]] = misplaced[count - 1 - i];
}

/* Few of a side's items move in a round, so they are not sorted. Node i holds the larger key of nodes 2i and 2i + 1,
 * and the leaves start at `count`. A key is a gain above a place in the line, both such that larger is better. */
typedef struct {
    uint64_t *nodes;
    const uint32_t *items;
    size_t count;
    bool is_left;
} Tournament;

INLINED Tournament hold_tournament(const Bisection *b, bool is_left)
{
    size_t first = is_left ? 0 : b->left_count, count = is_left ? b->left_count : b->part->count - first;
    Tournament t = {b->trees + 2 * first, b->lined_up + first, count, is_left};
    for (size_t i = 0; i < count; i++) {
        uint32_t bits;
        memcpy(&bits, &b->sums[t.items[i]], sizeof bits);
        t.nodes[count + i] = (uint64_t)(bits ^ (-(bits >> 31) | 1U << 31)) << 32 | (uint32_t)~i;
    }
    for (size_t i = count; i-- > 1;)
        t.nodes[i] = MAX(t.nodes[2 * i], t.nodes[2 * i + 1]);
    return t;
}

static uint32_t winner(const Tournament *t)
{
    return t->items[(uint32_t)~t->nodes[1]];
}

static void remove_winner(const Tournament *t)
{
    uint64_t *nodes = t->nodes, best = 0;
    for (size_t i = t->count + (uint32_t)~nodes[1]; i > 1; i /= 2) {
        nodes[i] = best;
        best = MAX(best, nodes[i ^ 1]);
    }
    nodes[1] = best;
}

INLINED bool try_move(Bisection *b, const Tournament *from)
{
    uint32_t index = winner(from);
    const PartitionItem *item = &b->part->items[index];
    remove_winner(from);
    if (twister_fraction(&b->twister) <= skip_probability)
        return false;
    uint32_t *places = b->places;
    int step = from->is_left ? -1 : 1;
    for (const uint32_t *group = item->groups, *end = group + item->group_count; group < end; group++)
        places[*group] += step;
    b->are_left[index / VECTOR_ITEMS] ^= (uint8_t)(1 << index % VECTOR_ITEMS);
    b->left_count += step;
    return true;
}

/* Trades pairs of items between the halves, best first, while that gains. Returns whether any item moved. */
static bool trade_items(Bisection *b)
{
    sum_gains(b);
    line_up(b);
    Tournament left = hold_tournament(b, true), right = hold_tournament(b, false);
    bool moved = false;
    for (size_t pairs = MIN(left.count, right.count); pairs && b->sums[winner(&left)] + b->sums[winner(&right)] > 0;
         pairs--) {
        moved |= try_move(b, &left);
        moved |= try_move(b, &right);
    }
    return moved;
}

/* Leaves each half in the order of the input. */
static void separate_halves(const Bisection *b, Arena *arena)
{
    Part *part = b->part;
    PartitionItem *right = ARENA_ARRAY(arena, PartitionItem, part->count);
    size_t right_count = 0;
    for (size_t i = 0; i < part->count; i++) {
        if (is_on_left(b, i))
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
    Bisection b;
    b.part = part;
    b.level = level;
    start_bisection(&b, arena);
    b.sums = ARENA_ARRAY(arena, float, part->count + BLOCK_ITEMS);
    b.lined_up = ARENA_ARRAY(arena, uint32_t, part->count);
    b.misplaced = ARENA_ARRAY(arena, uint32_t, part->count);
    b.trees = ARENA_ARRAY(arena, uint64_t, 2 * part->count);
    twister_start(&b.twister, part->label, level->far_words[index]);
    for (int round = 0; round < MOST_ROUNDS && trade_items(&b); round++) {
    }
    separate_halves(&b, arena);
}

DEFINE_VECTORISED(reach_batch, (uint32_t *seeds), (seeds), twister_reach)

static const uint32_t *reach_far_words(const Part *parts, size_t count, Arena *arena)
{
    uint32_t *words = ARENA_ZEROED(arena, uint32_t, count + TWISTER_BATCH);
    for (size_t i = 0; i < count; i++)
        words[i] = parts[i].label;
    for (size_t i = 0; i < count; i += TWISTER_BATCH)
        reach_batch(words + i);
    return words;
}

void partition_items(PartitionItem *items, size_t count, uint32_t group_limit, uint32_t threads)
{
    Arena arena = {0};
    uint32_t workers = parallel_workers(threads, count / ITEMS_PER_WORKER);
    float *scores = ARENA_ARRAY(&arena, float, count + 2);
    for (size_t members = 0; members < count + 2; members++)
        scores[members] = (float)members * (float)log2((double)members + 1);
    Level level = {.scores = scores, .arenas = ARENA_ZEROED(&arena, Arena, workers)};
    for (size_t members = 0; members < COUNT_OF(level.masks); members++)
        for (size_t item = 0; item < VECTOR_ITEMS; item++)
            level.masks[members][item] = -(uint32_t)(members >> item & 1);
    ARRAY(Part) parts = {0}, halves = {0};
    ARRAY_PUSH(&arena, &parts, (Part){items, count, 0, 1, group_limit});
    for (int depth = 0; depth < DEEPEST_LEVEL && count > 1; depth++) {
        level.parts = parts.items;
        level.far_words = reach_far_words(parts.items, parts.count, &arena);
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
