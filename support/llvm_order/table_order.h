/* LLVM walks its hash tables in bucket order, and that order shows in its files, reports and rounding. This replays the
 * insertions to find it. */
#pragma once

#include "support/arena.h"
#include "support/release.h"

typedef enum {
    TABLE_GROWING,    /* a DenseMap that starts empty */
    TABLE_PRESIZED,   /* one that is made for its number of keys */
    TABLE_SMALL,      /* a SmallDenseMap with four inline buckets */
    TABLE_OF_STRINGS, /* a StringMap */
} TableKind;

/* The hash of a 32-bit key. */
static inline uint32_t table_hash_u32(uint32_t key)
{
    return key * 37;
}

uint32_t table_hash_u64(uint64_t key, const Release *release);

/* `hashes` are those of distinct keys, in the order of insertion. Returns their positions in the order of a walk. */
uint32_t *table_order(const uint32_t *hashes, size_t count, TableKind kind, Arena *arena);
