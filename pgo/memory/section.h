/* Reads the memory profile of an indexed profile in place. Errors do not name the file. */
#pragma once

#include "pgo/memory/disk_table.h"
#include "pgo/memory/record.h"
#include "support/error.h"
#include "support/map.h"

/* The version of the section in which each part first appears. */
enum {
    MEMORY_SINCE_VERSION_WORD = 1,
    MEMORY_SINCE_STACK_TABLE = 2, /* before, a record lists the frames of its stacks */
    MEMORY_SINCE_STACK_TREE = 3,  /* frames are in an array, and stacks share their outer parts */
    MEMORY_SINCE_CALLEES = 4,     /* also the summary and data accesses */
    MEMORY_NEWEST_VERSION = 4,
};

enum { STORED_FRAME_SIZE = 17 };

typedef struct {
    uint32_t version;
    Schema schema;
    MemorySummary summary; /* since MEMORY_SINCE_CALLEES */
    Bytes data_accesses;   /* to the end of the file; empty if there are none */

    DiskTable records, frame_table, stack_table;
    Bytes frame_array, stack_tree;
} MemorySection;

/* Borrows `file`. */
bool memory_section_open(MemorySection *section, Bytes file, uint64_t offset, Error *err);

/* One thread's view of a section. Set the first two fields and zero the others. The records live in `arena` and share
 * the stacks that they have in common. */
typedef struct {
    const MemorySection *section;
    Arena *arena;
    IntMap stacks;
    uint64_t frames_read;
} MemoryLookup;

/* False if the file is damaged. Sets `found`, and `out` to the record or to an empty one. */
bool memory_section_find(MemoryLookup *lookup, uint64_t guid, MemoryRecord *out, bool *found, Error *err);

/* In the order of the file. */
bool memory_section_records(MemoryLookup *lookup, MemoryRecordArray *out, Error *err);
