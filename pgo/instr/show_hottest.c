/* Equally hot functions are listed in the order of the file. In older releases their order follows from a binary heap,
 * and scripts compare the output, so for those this is the same kind of heap: the coolest function on top. */
#include "pgo/instr/show.h"

#include "support/llvm_order/heap.h"
#include "support/sort.h"

#define HOTTER_OR_EARLIER(a, b) \
    ((a)->largest_count != (b)->largest_count ? (a)->largest_count > (b)->largest_count : (a)->record < (b)->record)
DEFINE_STABLE_SORT(sort_hottest_first, HotFunction, HOTTER_OR_EARLIER)

#define HOTTER(a, b) ((a)->largest_count > (b)->largest_count)
DEFINE_HEAP(coolest, HotFunction, HOTTER)

static void offer_to_heap(HotFunctionArray *heap, size_t limit, HotFunction function, Arena *arena)
{
    if (heap->count == limit) {
        if (heap->items[0].largest_count >= function.largest_count)
            return;
        coolest_take(heap->items, &heap->count);
    }
    ARRAY_PUSH(arena, heap, function);
    coolest_rise(heap->items, heap->count);
}

static void keep_hottest(HotFunctionArray *list, size_t limit)
{
    sort_hottest_first(list->items, list->count);
    list->count = MIN(list->count, limit);
}

HotFunctionArray show_hottest(const InstrProfile *profile, const ShowOptions *options, Arena *arena)
{
    HotFunctionArray list = {0};
    size_t limit = options->hottest;
    if (limit == 0 || options->only_below_cutoff)
        return list;
    bool in_file_order = options->release.hottest_ties_in_file_order;
    uint64_t least = options->value_cutoff;
    ARRAY_EACH (record, &profile->records) {
        HotFunction function = {record, record_largest_count(record)};
        if (!instr_profile_selects(profile, record, options->context_sensitive) || record_has_pseudo_count(record) ||
            function.largest_count < least)
            continue;
        if (!in_file_order) {
            offer_to_heap(&list, limit, function, arena);
            continue;
        }
        ARRAY_PUSH(arena, &list, function);
        if (list.count == 2 * limit) {
            keep_hottest(&list, limit);
            least = ARRAY_LAST(&list).largest_count;
        }
    }
    if (in_file_order)
        keep_hottest(&list, limit);
    for (size_t count = list.count; count > 1 && !in_file_order;) {
        HotFunction function = coolest_take(list.items, &count);
        list.items[count] = function;
    }
    return list;
}
