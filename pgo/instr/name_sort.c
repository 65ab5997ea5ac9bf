#include "pgo/instr/name_sort.h"

#include "support/array.h"
#include "support/cursor.h"
#include "support/hash.h"
#include "support/memory.h"
#include "support/parallel.h"

enum { WORD_SIZE = sizeof(uint64_t), SMALL_RANGE = 8, NAMES_PER_WORKER = 4096 };

/* Names that agree in their first `depth` bytes, taking bytes past the end as zero. */
typedef struct {
    size_t first, end, depth;
    bool has_words;
} Range;

/* The depth down to which the names agree, in whole words. One visit to each name saves a round for each word. */
static size_t common_depth(const SortedName *names, Range range)
{
    Bytes model = names[range.first].name;
    size_t limit = model.size;
    for (size_t i = range.first + 1; i < range.end && limit >= range.depth + WORD_SIZE; i++) {
        prefetch(bytes_after(names[MIN(i + 16, range.end - 1)].name, range.depth).data);
        size_t at = range.depth, end = MIN(limit, names[i].name.size);
        while (at + WORD_SIZE <= end && load_le64(model.data + at) == load_le64(names[i].name.data + at))
            at += WORD_SIZE;
        limit = at;
    }
    return limit >= range.depth + WORD_SIZE ? limit : range.depth;
}

/* Returns false if every name has ended. */
static bool load_words(SortedName *names, Range range)
{
    bool any = false;
    for (size_t i = range.first; i < range.end; i++) {
        if (i + 16 < range.end)
            prefetch(bytes_after(names[i + 16].name, range.depth).data);
        Bytes rest = bytes_after(names[i].name, range.depth);
        char padded[WORD_SIZE] = {0};
        if (rest.size >= WORD_SIZE)
            memcpy(padded, rest.data, WORD_SIZE);
        else if (rest.size)
            memcpy(padded, rest.data, rest.size);
        names[i].word = __builtin_bswap64(load_le64(padded));
        any |= rest.size > 0;
    }
    return any;
}

static void swap(SortedName *a, SortedName *b)
{
    SortedName saved = *a;
    *a = *b;
    *b = saved;
}

static bool precedes(const SortedName *a, const SortedName *b, Range range)
{
    return range.has_words && a->word != b->word ? a->word < b->word : bytes_compare(a->name, b->name) < 0;
}

static void insertion_sort(SortedName *names, Range range)
{
    for (size_t i = range.first + 1; i < range.end; i++)
        for (size_t at = i; at > range.first && precedes(&names[at], &names[at - 1], range); at--)
            swap(&names[at], &names[at - 1]);
}

/* The median of three scattered picks: sorted or patterned input cannot make every split uneven. */
static uint64_t choose_pivot(const SortedName *names, Range range)
{
    uint64_t picks[3], seed = hash_mix(range.first, range.end * 31 + range.depth);
    for (size_t i = 0; i < COUNT_OF(picks); i++) {
        seed = hash_mix(seed, i);
        picks[i] = names[range.first + seed % (range.end - range.first)].word;
    }
    return MAX(MIN(picks[0], picks[1]), MIN(MAX(picks[0], picks[1]), picks[2]));
}

/* Moves the words below `limit` to the front, where they are `count`. Only those on the wrong side move. */
static void partition_below(SortedName *names, size_t first, size_t end, uint64_t limit, size_t count)
{
    enum { BLOCK = 128 };
    size_t at[2] = {first, first + count}, stop[2] = {first + count, end};
    size_t wrong[2][BLOCK], found[2] = {0, 0};
    for (;;) {
        for (size_t side = 0; side < 2; side++) {
            /* Without a branch to mispredict. */
            size_t i = at[side], listed = found[side];
            for (; i < stop[side] && listed < BLOCK; i++) {
                wrong[side][listed] = i;
                listed += (names[i].word < limit) == side;
            }
            at[side] = i;
            found[side] = listed;
        }
        if (!found[0])
            return;
        while (found[0] && found[1])
            swap(&names[wrong[0][--found[0]]], &names[wrong[1][--found[1]]]);
    }
}

typedef ARRAY(Range) RangeArray;

typedef struct {
    SortedName *names;
    OrderMatters *matters;
    RangeArray deferred; /* for the workers */
} Sorting;

/* Ranges of fewer than `smallest` names are only put on the deferred list. */
static void sort_range(Sorting *sorting, Range whole, size_t smallest)
{
    SortedName *names = sorting->names;
    RangeArray pending = {0};
    ARRAY_PUSH(NULL, &pending, whole);
    while (pending.count) {
        Range range = ARRAY_POP(&pending);
        size_t count = range.end - range.first;
        if (count < 2 || (sorting->matters && !sorting->matters(range.first, range.end)))
            continue;
        if (count < smallest) {
            ARRAY_PUSH(NULL, &sorting->deferred, range);
            continue;
        }
        if (!range.has_words && count > SMALL_RANGE)
            range.depth = common_depth(names, range);
        if (count <= SMALL_RANGE || (!range.has_words && !load_words(names, range))) {
            insertion_sort(names, range);
            continue;
        }
        uint64_t pivot = choose_pivot(names, range);
        size_t low = range.first, high = range.first;
        for (size_t i = range.first; i < range.end; i++) {
            low += names[i].word < pivot;
            high += names[i].word <= pivot;
        }
        if (low > range.first)
            partition_below(names, range.first, range.end, pivot, low - range.first);
        if (sorting->matters && !sorting->matters(low, range.end))
            range.end = high = low;
        if (high < range.end)
            partition_below(names, low, range.end, pivot + 1, high - low);
        ARRAY_PUSH(NULL, &pending, (Range){range.first, low, range.depth, true});
        ARRAY_PUSH(NULL, &pending, (Range){high, range.end, range.depth, true});
        ARRAY_PUSH(NULL, &pending, (Range){low, high, range.depth + WORD_SIZE, false});
    }
    free(pending.items);
}

static void sort_deferred(void *context, size_t index, uint32_t worker)
{
    (void)worker;
    Sorting *sorting = context;
    sort_range(sorting, sorting->deferred.items[index], 0);
}

void sort_names(SortedName *names, size_t count, OrderMatters *matters, uint32_t threads)
{
    uint32_t workers = parallel_workers(threads, count / NAMES_PER_WORKER);
    Sorting sorting = {names, matters};
    sort_range(&sorting, (Range){0, count}, workers > 1 ? count / (2 * (size_t)workers) : 0);
    parallel_for(sorting.deferred.count, workers, sort_deferred, &sorting);
    free(sorting.deferred.items);
}
