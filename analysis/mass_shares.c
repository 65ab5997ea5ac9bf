#include "analysis/mass_shares.h"

#include "analysis/probability.h"
#include "support/llvm_order/table_order.h"
#include "support/saturate.h"
#include "support/sort.h"

/* Beyond this many shares LLVM merges them in a hash table, whose order then decides where rounding errors go. */
enum { MOST_SHARES_SORTED = 128 };

#define BY_TARGET(a, b) ((a)->target < (b)->target)
DEFINE_STABLE_SORT(sort_by_target, Share, BY_TARGET)

static void merge_by_sorting(Shares *shares)
{
    sort_by_target(shares->items, shares->count);
    Share *last = shares->items;
    for (size_t i = 1; i < shares->count; i++) {
        if (shares->items[i].target == last->target)
            last->amount = saturating_add(last->amount, shares->items[i].amount);
        else
            *++last = shares->items[i];
    }
    shares->count = (size_t)(last - shares->items) + 1;
}

static size_t power_of_two_above(size_t number)
{
    return (size_t)1 << (64 - __builtin_clzll(number));
}

static size_t buckets_for(size_t entries)
{
    return power_of_two_above(entries * 4 / 3 + 1);
}

static bool repeats_a_target(const Shares *shares, Arena *scratch)
{
    uint32_t largest = 0;
    ARRAY_EACH (share, shares)
        largest = MAX(largest, share->target);
    ArenaMark mark = arena_mark(scratch);
    uint64_t *seen = ARENA_ZEROED(scratch, uint64_t, largest / 64 + 1), repeats = 0;
    ARRAY_EACH (share, shares) {
        uint64_t bit = UINT64_C(1) << share->target % 64;
        repeats |= seen[share->target / 64] & bit;
        seen[share->target / 64] |= bit;
    }
    arena_rewind(scratch, mark);
    return repeats;
}

/* Without repeats, the order stays. */
static void merge_by_hashing(Shares *shares, Arena *scratch)
{
    if (!repeats_a_target(shares, scratch))
        return;
    ArenaMark mark = arena_mark(scratch);
    size_t size = buckets_for(power_of_two_above(2 * shares->count));
    Share *table = ARENA_ZEROED(scratch, Share, size);
    ARRAY_EACH (share, shares) {
        size_t at = table_hash_u32(share->target) & (size - 1);
        for (size_t step = 1; table[at].amount && table[at].target != share->target; step++)
            at = (at + step) & (size - 1);
        table[at] = (Share){share->target, saturating_add(table[at].amount, share->amount)};
    }
    shares->count = 0;
    for (size_t at = 0; at < size; at++)
        if (table[at].amount)
            shares->items[shares->count++] = table[at];
    arena_rewind(scratch, mark);
}

uint32_t *shares_hash_order(uint32_t count, Arena *arena)
{
    uint32_t *hashes = ARENA_ARRAY(arena, uint32_t, count);
    for (uint32_t number = 0; number < count; number++)
        hashes[number] = table_hash_u32(number);
    return table_order(hashes, count, TABLE_GROWING, arena);
}

/* Makes the weights, whose sum is `total`, fit 32 bits together. Returns their new sum. */
static uint64_t shrink(Shares *shares, __uint128_t total)
{
    if (total <= UINT32_MAX)
        return (uint64_t)total;
    int shift = total > UINT64_MAX ? 33 : 33 - __builtin_clzll((uint64_t)total);
    uint64_t sum = 0;
    ARRAY_EACH (share, shares) {
        uint64_t rounded = (share->amount >> shift) + (share->amount >> (shift - 1) & 1);
        sum += share->amount = MAX(rounded, 1);
    }
    return sum;
}

void shares_divide(Shares *shares, uint64_t mass, Arena *scratch)
{
    if (shares->count == 0)
        return;
    __uint128_t total = 0;
    ARRAY_EACH (share, shares)
        total += share->amount;
    if (shares->count > MOST_SHARES_SORTED)
        merge_by_hashing(shares, scratch);
    else
        merge_by_sorting(shares);

    uint64_t weight_left = shrink(shares, total);
    for (Share *share = shares->items; share < &ARRAY_LAST(shares); share++) {
        uint64_t weight = share->amount;
        share->amount = probability_scale(probability_of(weight, weight_left), mass);
        mass -= share->amount;
        weight_left -= weight;
    }
    ARRAY_LAST(shares).amount = mass;
}
