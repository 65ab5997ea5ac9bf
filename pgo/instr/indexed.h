/* Reads an indexed profile in place. Opening looks only at the header; records are found through the file's own hash
 * table and checked as they are read. Every function that takes a const profile is safe to call from several threads,
 * each with its own arena. Errors do not name the file. */
#pragma once

#include "pgo/instr/record.h"
#include "pgo/remap/remapper.h"
#include "summary/summary.h"
#include "support/cursor.h"
#include "support/error.h"

/* The version of the format in which each part first appears. */
enum {
    INDEXED_SINCE_COUNTER_COUNT = 2,
    INDEXED_SINCE_VALUES = 3,
    INDEXED_SINCE_SUMMARY = 4,
    INDEXED_SINCE_MEMORY_PROFILE = 8,
    INDEXED_SINCE_BINARY_IDS = 9,
    INDEXED_SINCE_TRACES = 10,
    INDEXED_SINCE_BITMAPS = 11,
    INDEXED_SINCE_VTABLES = 12,
    INDEXED_SINCE_UNIFORMITY = 14, /* and packed bitmaps: before, each of their bytes took a whole word */
    INDEXED_NEWEST_VERSION = 14,
};

typedef struct {
    Bytes file;
    uint32_t version;
    uint64_t variant; /* VARIANT_ bits */
    Summary summary;
    Summary cs_summary; /* has no entries unless VARIANT_CONTEXT_SENSITIVE is set */
    uint64_t name_count;

    uint64_t bucket_count;
    const uint8_t *buckets;
    size_t records_start, records_end;
    uint64_t memory_offset, binary_ids_offset, traces_offset, vtable_names_offset; /* 0 if absent; not checked yet */
    uint64_t shapes_offset;                                                        /* likewise */
    const NameRemapper *remapper;
    char name_separator;
} IndexedProfile;

/* Borrows `file`; the summaries live in `arena`. The error for a raw or text profile says to merge it first. */
bool indexed_open(IndexedProfile *profile, Bytes file, Arena *arena, Error *err);

/* From now on, lookups also find the names that `remapper` equates with the one asked for. Adds the profile's names to
 * it and borrows it. `separator` is the release's name_separator. */
bool indexed_use_remapper(IndexedProfile *profile, NameRemapper *remapper, char separator, Error *err);

/* Sets `out` to all records of that name, in `arena`: none if the name is absent. False if the file is damaged. */
bool indexed_find_all(const IndexedProfile *profile, Bytes name, Arena *arena, InstrRecordArray *out, Error *err);

typedef enum {
    LOOKUP_FOUND,
    LOOKUP_MISSING,       /* no record of that name, or only ones whose HASH_CONTEXT_SENSITIVE bit differs */
    LOOKUP_HASH_MISMATCH, /* records of that name and kind, none with that hash */
    LOOKUP_DAMAGED,
} LookupResult;

typedef struct {
    const InstrRecord *record; /* if found */
    InstrRecordArray same_name;
    uint64_t mismatched_sum; /* on a mismatch, the largest sum of counters among the records of that kind */
} Lookup;

/* `legacy_name`, which may be empty, is tried only if there is no record at all under `name`. */
LookupResult indexed_find(const IndexedProfile *profile, Bytes name, Bytes legacy_name, uint64_t hash, Arena *arena,
                          Lookup *out, Error *err);

/* Visits every name in the order of the file. */
typedef struct {
    const IndexedProfile *profile;
    Cursor cursor;
    uint64_t names_left;
    uint64_t stop; /* it pauses before a bucket that starts at this offset or later */
    uint32_t left_in_bucket;
    bool failed;
    bool leaves_counters; /* where they are in the file; otherwise they are copied, and so aligned */
} IndexedWalk;

typedef struct {
    Bytes name;
    uint64_t name_hash; /* as stored */
    Bytes encoded_records;
} IndexedEntry;

IndexedWalk indexed_walk(const IndexedProfile *profile);

/* Starts at the first bucket from that number on that has names, and does not know how many names are left. Only a
 * damaged table puts it anywhere but on the way of a whole walk. */
IndexedWalk indexed_walk_from(const IndexedProfile *profile, uint64_t bucket);

static inline uint64_t indexed_walk_offset(const IndexedWalk *walk)
{
    return (uint64_t)((const char *)walk->cursor.at - walk->profile->file.data);
}

/* False at the end or the stop; also on damage, which sets `failed` and `err`. */
bool indexed_next(IndexedWalk *walk, IndexedEntry *entry, Error *err);

/* Appends the entry's records to `out`, which grows in `arena`. */
bool indexed_decode(const IndexedProfile *profile, const IndexedEntry *entry, Arena *arena, InstrRecordArray *out,
                    Error *err);

/* Appends the records of the next buckets to `out`, which grows in `list_arena`: so few that they stay in the cache. */
bool indexed_walk_batch(IndexedWalk *walk, Arena *arena, Arena *list_arena, InstrRecordArray *out, Error *err);

/* A few names have several. */
static inline size_t indexed_likely_records(const IndexedProfile *profile)
{
    return profile->name_count + profile->name_count / 16;
}
