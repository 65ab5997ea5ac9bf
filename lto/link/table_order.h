/* LLVM walks its hash tables in bucket order. That decides which call reaches a callee first, and so the figures of a
 * failed import, as well as the order of the lines. */
#pragma once

#include "support/arena.h"
#include "support/release.h"

typedef enum { PATH_HASH_BERNSTEIN, PATH_HASH_XXH3, PATH_HASH_CITY } PathHash;

uint32_t table_hash_guid(uint64_t guid, const Release *release);
uint32_t table_hash_path(Bytes path, const Release *release);

/* `hashes` are those of distinct keys, in the order of insertion. Returns their positions in the order of a walk.
 * A table that is not `presized` for them starts small and grows. */
uint32_t *table_order(const uint32_t *hashes, size_t count, bool presized, Arena *arena);
