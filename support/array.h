/* A growable array. A zeroed one is empty. It grows in `arena`, or on the heap if that is NULL (then free its items).
 */
#pragma once

#include "support/arena.h"

#define ARRAY(Type)             \
    struct {                    \
        Type *items;            \
        size_t count, capacity; \
    }

typedef ARRAY(uint32_t) U32Array;
typedef ARRAY(uint64_t) U64Array;
typedef ARRAY(Bytes) BytesArray;
typedef ARRAY(const char *) StringArray;

/* Makes room for `total` items. */
#define ARRAY_RESERVE(arena, array, total)                                                                           \
    ((size_t)(total) > (array)->capacity                                                                             \
         ? (void)((array)->items = (__typeof__((array)->items))array_grow(arena, (array)->items, &(array)->capacity, \
                                                                          total, sizeof(*(array)->items)))           \
         : (void)0)

/* The value is computed first, so it may itself push to the array. */
#define ARRAY_PUSH(arena, array, ...)                        \
    do {                                                     \
        __typeof__(*(array)->items) pushed_ = (__VA_ARGS__); \
        ARRAY_RESERVE(arena, array, (array)->count + 1);     \
        (array)->items[(array)->count++] = pushed_;          \
    } while (0)

#define ARRAY_POP(array) ((array)->items[--(array)->count])
#define ARRAY_LAST(array) ((array)->items[(array)->count - 1])

/* `item` points at each element in turn. The array must not grow meanwhile. */
#define ARRAY_EACH(item, array) \
    for (__typeof__(&*(array)->items) item = (array)->items; item && item < (array)->items + (array)->count; item++)

void *array_grow(Arena *arena, const void *items, size_t *capacity, size_t total, size_t item_size);
