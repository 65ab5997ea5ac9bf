/* Hashes for tables, and the MD5 that names functions in LLVM's formats. */
#pragma once

#include "support/bytes.h"

/* XXH3, whose values are fixed. This and hash_mix must keep theirs, for they reach files: docs/architecture.md says
 * where. */
uint64_t hash_bytes(Bytes bytes);

/* Folds `value` into a running table hash. */
static inline uint64_t hash_mix(uint64_t hash, uint64_t value)
{
    __uint128_t product = (__uint128_t)(hash ^ value ^ 0x2d358dccaa6c78a5) * 0x9e3779b97f4a7c15;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint64_t hash_mix_pointer(uint64_t hash, const void *pointer)
{
    return hash_mix(hash, (uintptr_t)pointer);
}

/* The first eight bytes of the MD5, little-endian: a GUID or a profile's name hash. */
uint64_t hash_md5(Bytes bytes);
