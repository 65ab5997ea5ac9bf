/* A binary heap in an array. Equal items leave in the order that they would leave LLVM's std::priority_queue. */
#pragma once

#include <stddef.h>

/* Defines `name_rise(items, count)`, for after an item was appended, and `name_take(items, &count)`, which removes the
 * greatest. `less` takes two `Type const *`. */
#define DEFINE_HEAP(name, Type, less)                                               \
    static void name##_rise(Type *items, size_t count)                              \
    {                                                                               \
        size_t hole = count - 1;                                                    \
        Type item = items[hole];                                                    \
        for (; hole && less(&items[(hole - 1) / 2], &item); hole = (hole - 1) / 2)  \
            items[hole] = items[(hole - 1) / 2];                                    \
        items[hole] = item;                                                         \
    }                                                                               \
    static Type name##_take(Type *items, size_t *count)                             \
    {                                                                               \
        Type top = items[0];                                                        \
        size_t hole = 0, rest = --*count;                                           \
        for (size_t child = 1; child < rest; hole = child, child = 2 * child + 1) { \
            child += child + 1 < rest && !less(&items[child + 1], &items[child]);   \
            items[hole] = items[child];                                             \
        }                                                                           \
        items[hole] = items[rest];                                                  \
        name##_rise(items, hole + 1);                                               \
        return top;                                                                 \
    }
