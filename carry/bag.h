/* A multiset of hashes, for measuring how alike two names or bodies are. */
#pragma once

#include "support/array.h"

/* Sorted once it is complete. */
typedef U32Array Bag;

/* Dice's coefficient: 0 if they share nothing, 1 if they are equal. */
static inline float bag_likeness(const Bag *a, const Bag *b)
{
    size_t shared = 0;
    for (size_t i = 0, j = 0; i < a->count && j < b->count;) {
        uint32_t x = a->items[i], y = b->items[j];
        shared += x == y;
        i += x <= y;
        j += y <= x;
    }
    return a->count + b->count ? 2 * (float)shared / (float)(a->count + b->count) : 1;
}
