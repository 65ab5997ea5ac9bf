/* How often a program's static data was accessed: an optional part of a memory profile. */
#pragma once

#include "pgo/instr/profile.h"
#include "support/buffer.h"

typedef struct {
    Bytes file;
    uint32_t line;
} DataPlace;

typedef struct {
    Bytes symbol; /* empty for a string literal, which has a hash instead */
    uint64_t literal_hash, count;
    ARRAY(DataPlace) places;
} DataAccess;

typedef struct {
    ARRAY(DataAccess) sampled;
    BytesArray cold_symbols; /* known to the profiler and never seen */
    U64Array cold_literals;
} DataProfile;

static inline size_t data_profile_size(const DataProfile *data)
{
    return data->sampled.count + data->cold_symbols.count + data->cold_literals.count;
}

/* A zeroed one is empty. */
typedef struct {
    DataProfile total;
    BytesMap sampled_symbols, cold_symbols;
    IntMap sampled_literals, cold_literals;
} DataSum;

/* Copies what it keeps to `arena`. */
void data_sum_add(DataSum *sum, const DataProfile *data, uint64_t weight, Arena *arena);

/* The part of an indexed profile. The result lives in `owner`. */
bool data_profile_read(Bytes part, InstrProfile *owner, DataProfile *data, Error *err);
void data_profile_write(const DataProfile *data, Buffer *out);
