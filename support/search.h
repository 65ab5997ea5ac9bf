/* Binary search for a place. bsearch finds only equal items, and calls its comparison through a pointer. */
#pragma once

#include <stddef.h>

/* Declares `position`: that of the first of `count` items for which `precedes` is false, or `count`. `precedes` is an
 * expression in `position`, and is true of no item after that one. */
#define LOWER_BOUND(position, count, precedes)                                                \
    size_t position = 0;                                                                      \
    for (size_t low_ = 0, high_ = (count); (position = low_ + (high_ - low_) / 2) < high_;) { \
        if (precedes)                                                                         \
            low_ = position + 1;                                                              \
        else                                                                                  \
            high_ = position;                                                                 \
    }
