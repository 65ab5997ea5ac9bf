/* The hash tables of a memory profile, whose 64-bit keys are their own hashes. First come the chains, each a 16-bit
 * length and its entries: hash, size of the key (which the table of stacks omits), size of the value, key and value.
 * Then, aligned to 8 bytes, come the numbers of buckets and entries, and the file offset of each chain or 0. */
#pragma once

#include "support/arena.h"
#include "support/buffer.h"
#include "support/error.h"

typedef struct {
    Bytes file;
    uint64_t chains_start, chains_end, bucket_count, entry_count;
    const uint8_t *buckets;
    bool has_key_sizes;
} DiskTable;

bool disk_table_open(DiskTable *table, Bytes file, uint64_t chains_start, uint64_t chains_end, bool has_key_sizes,
                     Error *err);

/* False on damage. If the key is absent, the value's `data` is NULL. */
bool disk_table_find(const DiskTable *table, uint64_t key, Bytes *value);

typedef struct {
    const DiskTable *table;
    Cursor cursor; /* fails on damage */
    uint64_t entries_left;
    uint32_t left_in_chain;
} DiskWalk;

DiskWalk disk_table_walk(const DiskTable *table);
bool disk_table_next(DiskWalk *walk, uint64_t *key, Bytes *value);

/* Writing. */

typedef struct {
    uint64_t key, value_size;
    uint32_t item; /* for the caller */
} DiskEntry;

typedef struct {
    DiskEntry *entries; /* in the order of the file */
    size_t entry_count, bucket_count;
    bool has_key_sizes;
    uint64_t start, buckets_start, end; /* file offsets */
    size_t padding;
} DiskLayout;

/* Orders `entries`, whose keys are distinct, as LLVM does after inserting them one by one. Fails if a chain is too
 * long. */
bool disk_layout_plan(DiskLayout *layout, const DiskEntry *entries, size_t count, bool has_key_sizes, uint64_t start,
                      Arena *arena, Error *err);

/* What precedes the value of entry `index`, and what follows the last value. */
void disk_layout_write_key(const DiskLayout *layout, size_t index, Buffer *out);
void disk_layout_write_buckets(const DiskLayout *layout, Buffer *out);
