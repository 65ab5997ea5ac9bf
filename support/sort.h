/* Stable sorting: qsort is not stable, and results must not depend on the C library. */
#pragma once

#include "support/bytes.h"
#include "support/memory.h"

/* Defines `static void name(Type *items, size_t count)`. `less` takes two `Type const *` and gets inlined. */
#define DEFINE_STABLE_SORT(name, Type, less)                                                 \
    static void name##_with(Type *items, size_t count, Type *spare)                          \
    {                                                                                        \
        if (count <= 16) {                                                                   \
            for (size_t i = 1; i < count; i++) {                                             \
                Type item = items[i];                                                        \
                size_t at = i;                                                               \
                for (; at > 0 && less(&item, &items[at - 1]); at--)                          \
                    items[at] = items[at - 1];                                               \
                items[at] = item;                                                            \
            }                                                                                \
            return;                                                                          \
        }                                                                                    \
        size_t half = count / 2, left = 0, right = half, out = 0;                            \
        name##_with(items, half, spare);                                                     \
        name##_with(items + half, count - half, spare);                                      \
        if (!less(&items[half], &items[half - 1]))                                           \
            return;                                                                          \
        memcpy(spare, items, half * sizeof(Type));                                           \
        while (left < half && right < count) {                                               \
            bool takes_right = less(&items[right], &spare[left]); /* without a branch */     \
            items[out++] = *(takes_right ? &items[right] : &spare[left]);                    \
            right += takes_right;                                                            \
            left += !takes_right;                                                            \
        }                                                                                    \
        memcpy(items + out, spare + left, (half - left) * sizeof(Type));                     \
    }                                                                                        \
    static void name(Type *items, size_t count)                                              \
    {                                                                                        \
        Type *spare = count > 16 ? (Type *)checked_malloc(count / 2 * sizeof(Type)) : items; \
        name##_with(items, count, spare);                                                    \
        if (spare != items)                                                                  \
            free(spare);                                                                     \
    }

/* Ascending. */
void sort_u32(uint32_t *items, size_t count);
void sort_u64(uint64_t *items, size_t count);
void sort_bytes(Bytes *items, size_t count);
