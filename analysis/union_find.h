/* Disjoint sets as an array of links. A root links to itself. */
#pragma once

#include "support/arena.h"

static inline uint32_t *union_find_create(uint32_t count, Arena *arena)
{
    uint32_t *link = ARENA_ARRAY(arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        link[i] = i;
    return link;
}

/* Halves the path on the way. */
static inline uint32_t union_find_root(uint32_t *link, uint32_t item)
{
    while (link[item] != item)
        item = link[item] = link[link[item]];
    return item;
}
