/* The order of a walk through libstdc++'s std::unordered_map, after insertions only. */
#pragma once

#include "support/arena.h"

/* `hashes` are those of distinct keys, in the order of insertion. Returns their positions in the order of a walk. */
uint32_t *unordered_map_order(const uint64_t *hashes, size_t count, Arena *arena);
