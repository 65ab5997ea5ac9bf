#include "support/sort.h"

#define NUMBER_LESS(a, b) (*(a) < *(b))
#define BYTES_LESS(a, b) (bytes_compare(*(a), *(b)) < 0)

DEFINE_STABLE_SORT(merge_u32, uint32_t, NUMBER_LESS)
DEFINE_STABLE_SORT(merge_u64, uint64_t, NUMBER_LESS)
DEFINE_STABLE_SORT(merge_bytes, Bytes, BYTES_LESS)

void sort_u32(uint32_t *items, size_t count)
{
    merge_u32(items, count);
}

void sort_u64(uint64_t *items, size_t count)
{
    merge_u64(items, count);
}

void sort_bytes(Bytes *items, size_t count)
{
    merge_bytes(items, count);
}
