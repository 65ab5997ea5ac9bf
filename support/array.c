#include "support/array.h"

#include "support/memory.h"

void *array_grow(Arena *arena, const void *items, size_t *capacity, size_t total, size_t item_size)
{
    size_t old_size = *capacity * item_size, size;
    *capacity = MAX(total, MAX(*capacity * 2, (size_t)4));
    if (__builtin_mul_overflow(*capacity, item_size, &size))
        out_of_memory();
    if (!arena)
        return checked_realloc((void *)items, size);
    void *grown = arena_alloc(arena, size);
    return old_size ? memcpy(grown, items, old_size) : grown;
}
