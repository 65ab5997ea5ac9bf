/* Which of several equally hot functions make the list, and in what order, follows from the binary heap that LLVM
 * keeps them in. Scripts compare the output, so this is the same kind of heap: the coolest function on top, and a
 * removal that sinks the hole to a leaf before it refills it. */
#include "pgo/instr/show.h"

static void rise(HotFunction *heap, size_t hole, HotFunction item)
{
    for (; hole > 0 && heap[(hole - 1) / 2].largest_count > item.largest_count; hole = (hole - 1) / 2)
        heap[hole] = heap[(hole - 1) / 2];
    heap[hole] = item;
}

/* Moves the top to the end, which leaves a heap of `count - 1` before it. */
static void retire_coolest(HotFunction *heap, size_t count)
{
    size_t last = count - 1, hole = 0;
    HotFunction displaced = heap[last];
    heap[last] = heap[0];
    for (size_t child; (child = 2 * hole + 1) < last; hole = child) {
        if (child + 1 < last && heap[child + 1].largest_count <= heap[child].largest_count)
            child++;
        heap[hole] = heap[child];
    }
    rise(heap, hole, displaced);
}

HotFunctionArray show_hottest(const InstrProfile *profile, const ShowOptions *options, Arena *arena)
{
    HotFunctionArray heap = {0};
    if (options->hottest == 0 || options->only_below_cutoff)
        return heap;
    ARRAY_EACH (record, &profile->records) {
        HotFunction function = {record, record_largest_count(record)};
        if (!instr_profile_selects(profile, record, options->context_sensitive) || record_has_pseudo_count(record) ||
            function.largest_count < options->value_cutoff)
            continue;
        if (heap.count == options->hottest) {
            if (heap.items[0].largest_count >= function.largest_count)
                continue;
            retire_coolest(heap.items, heap.count--);
        }
        ARRAY_PUSH(arena, &heap, function);
        rise(heap.items, heap.count - 1, function);
    }
    for (size_t count = heap.count; count > 1; count--)
        retire_coolest(heap.items, count);
    return heap;
}
