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
        __builtin_prefetch(bytes_after(names[MIN(i + 16, range.end - 1)].name, range.depth).data);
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
            __builtin_prefetch(bytes_after(names[i + 16].name, range.depth).data);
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

/* Moves the words below `limit` to the front, without a branch to mispredict, and returns where they end. */
static size_t partition_below(SortedName *names, size_t first, size_t end, uint64_t limit)
{
    for (size_t i = first; i < end; i++) {
        bool is_below = names[i].word < limit;
        swap(&names[first], &names[i]);
        first += is_below;
    }
    return first;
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
        size_t low = partition_below(names, range.first, range.end, pivot);
        size_t high = pivot == UINT64_MAX ? range.end : partition_below(names, low, range.end, pivot + 1);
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
