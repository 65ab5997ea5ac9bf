/* Lays out the hash table of an indexed profile: which names go into which bucket, and in what order. */
#pragma once

#include "pgo/instr/record.h"
#include "support/release.h"

typedef struct {
    uint64_t name_hash;
    const InstrRecord *record; /* the first of that name */
    uint64_t size;             /* of the whole entry in the file */
    uint32_t others;           /* where more_records lists the rest; 0 if there are none */
    bool inserted_in_reverse;
} TableEntry;

typedef struct {
    size_t bucket_count, entry_count;
    TableEntry *entries;              /* in the order of the file */
    uint32_t *bucket_ends;            /* bucket b ends before entries[bucket_ends[b]] */
    const InstrRecord **more_records; /* lists that each end in NULL */
} IndexedTable;

/* The size of a record without its name. */
typedef uint64_t RecordSize(const InstrRecord *record, uint32_t version);

/* Everything lives in `arena`. */
IndexedTable indexed_table_build(const InstrRecordArray *records, const Release *release, RecordSize *record_size,
                                 Arena *arena);

/* How many buckets LLVM leaves in a table of that many names. */
size_t table_final_bucket_count(size_t names);

static inline size_t table_bucket_start(const IndexedTable *table, size_t bucket)
{
    return bucket ? table->bucket_ends[bucket - 1] : 0;
}
