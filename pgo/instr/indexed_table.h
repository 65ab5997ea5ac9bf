/* Lays out the hash table of an indexed profile: which records go into which bucket, and in what order. A record is
 * known by its position in `records`. */
#pragma once

#include "pgo/instr/record.h"
#include "support/release.h"

typedef struct {
    const InstrRecordArray *records;
    size_t name_count, bucket_count;
    uint32_t *firsts;        /* of each record, the first of its name */
    bool *is_reversed;       /* set for that one; see indexed_table.c */
    uint32_t *chains;        /* all records, bucket by bucket */
    uint32_t *bucket_starts; /* bucket b has chains[bucket_starts[b]] up to chains[bucket_starts[b + 1]] */
} IndexedTable;

/* Everything lives in `arena`. */
IndexedTable indexed_table_create(const InstrRecordArray *records, Arena *arena);

/* Both come next, in any order or at the same time. */
void indexed_table_fill_buckets(IndexedTable *table);
void indexed_table_rank_names(IndexedTable *table);

/* After those, puts one bucket's chain into the order of the file, in which the records of a name follow each other.
 * Threads may do different buckets at once. */
void indexed_table_order_bucket(const IndexedTable *table, size_t bucket, const Release *release);

/* How many buckets LLVM leaves in a table of that many names. */
size_t table_final_bucket_count(size_t names);

static inline size_t table_bucket_of(const IndexedTable *table, const InstrRecord *record)
{
    return record->name_hash & (table->bucket_count - 1);
}
