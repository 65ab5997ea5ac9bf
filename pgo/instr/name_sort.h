/* Sorts names by their bytes. Mangled names share long prefixes, so it compares eight bytes at a time and never looks
 * at a byte twice. */
#pragma once

#include "support/bytes.h"

typedef struct {
    Bytes name;
    uint64_t word;  /* scratch */
    uint32_t index; /* the caller's */
} SortedName;

/* Whether the order of the items that end up from `first` to `end - 1` matters. */
typedef bool OrderMatters(size_t first, size_t end);

/* Equal names end up together, in no defined order. With a `matters`, the ranges that it turns down get the right
 * items but are left unsorted. */
void sort_names(SortedName *names, size_t count, OrderMatters *matters, uint32_t threads);
