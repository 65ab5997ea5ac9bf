/* Finds records in an array, by name or by name and hash. At four bytes a slot, it mostly stays in the cache where an
 * IntMap would not. */
#pragma once

#include "pgo/instr/record.h"

#define RECORD_ABSENT UINT32_MAX

/* A slot is 0 or holds a position plus one in the bits of `mask`, and more of the key's hash in the bits above. */
typedef struct {
    uint32_t *slots;
    uint32_t mask;
    bool by_name;
} RecordIndex;

/* An empty one with room for positions below `capacity`. Its slots are in `arena`, or on the heap if that is NULL. */
RecordIndex record_index_create(size_t capacity, bool by_name, Arena *arena);

static inline size_t record_index_capacity(const RecordIndex *index)
{
    return index->mask / 2;
}

static inline uint64_t record_index_hash(const RecordIndex *index, uint64_t name_hash, uint64_t hash)
{
    return hash_mix(name_hash, index->by_name ? 0 : hash * 3);
}

/* The slot that holds such a record, or else the free one where it belongs. */
static inline uint32_t *record_index_probe(const RecordIndex *index, const InstrRecord *records, uint64_t name_hash,
                                           uint64_t hash)
{
    uint64_t mixed = record_index_hash(index, name_hash, hash);
    for (uint32_t at = (uint32_t)mixed, mask = index->mask;; at++) {
        uint32_t *slot = &index->slots[at & mask];
        if (!*slot)
            return slot;
        if ((*slot ^ mixed >> 32) & ~mask)
            continue;
        const InstrRecord *held = &records[(*slot & mask) - 1];
        if (held->name_hash == name_hash && (index->by_name || held->hash == hash))
            return slot;
    }
}

/* The position of such a record, or RECORD_ABSENT. */
static inline uint32_t record_index_find(const RecordIndex *index, const InstrRecord *records, uint64_t name_hash,
                                         uint64_t hash)
{
    return (*record_index_probe(index, records, name_hash, hash) & index->mask) - 1;
}

/* The position of an earlier record like `record`; or else `position`, where the caller keeps it from now on. */
static inline uint32_t record_index_add(const RecordIndex *index, const InstrRecord *records, const InstrRecord *record,
                                        size_t position)
{
    uint32_t *slot = record_index_probe(index, records, record->name_hash, record->hash);
    uint32_t tag = (uint32_t)(record_index_hash(index, record->name_hash, record->hash) >> 32) & ~index->mask;
    if (!*slot)
        *slot = tag | (uint32_t)(position + 1);
    return (*slot & index->mask) - 1;
}

/* Starts to load the slot of a record that will be needed soon. */
static inline void record_index_prefetch(const RecordIndex *index, const InstrRecord *record)
{
    prefetch(&index->slots[record_index_hash(index, record->name_hash, record->hash) & index->mask]);
}

/* Indexes all of `records`. If `firsts` is not NULL, sets firsts[i] to the position of the first that is like i. */
void record_index_add_all(const RecordIndex *index, const InstrRecordArray *records, uint32_t *firsts);
