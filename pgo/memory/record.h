/* What a memory profile holds about one function. */
#pragma once

#include "pgo/memory/stats.h"
#include "support/array.h"

/* A call in the source. It has no padding, so that stacks can be hashed and compared as bytes. */
typedef struct {
    uint64_t function;            /* memory_function_guid of the one that makes the call */
    uint32_t line_offset, column; /* lines count from that function's first */
    uint64_t is_inline;           /* 1 if, in the profiled binary, the function was inlined into the next frame */
} Frame;

/* From the innermost call outwards. */
typedef struct {
    const Frame *frames;
    size_t length;
} CallStack;

typedef struct {
    CallStack stack;
    const char *stats;         /* packed by the profile's schema */
    const uint64_t *histogram; /* only from a raw file: STAT_HISTOGRAM_SIZE counts of accesses, by offset */
} Allocation;

/* One call instruction of the profiled binary that led to an allocation. */
typedef struct {
    CallStack stack; /* the frames that were inlined there */
    U64Array callees;
} MemoryCallSite;

/* A site that was inlined is in the record of each function up to the one that it was inlined into. One stack may have
 * several allocations, such as one for each run. */
typedef struct {
    uint64_t guid;
    ARRAY(Allocation) allocations;
    ARRAY(MemoryCallSite) call_sites;
} MemoryRecord;

typedef ARRAY(MemoryRecord) MemoryRecordArray;

/* Bounds what a small file can make us expand. Real stacks have some hundred frames. */
enum { LONGEST_CALL_STACK = 16384 };

/* The symbol without the suffixes that optimisations add, and its hash. Unlike other profiles, this one does not tell
 * local functions of different files apart. */
Bytes memory_function_name(Bytes symbol);
uint64_t memory_function_guid(Bytes symbol);

static inline Bytes call_stack_bytes(CallStack stack)
{
    return bytes_make(stack.frames, stack.length * sizeof(Frame));
}

/* Compares the calls, whether or not they were inlined. */
bool call_stack_starts_with(CallStack stack, CallStack start);

/* A table hash of the calls, whether or not they were inlined. */
uint64_t call_stack_hash(CallStack stack);

/* The number that stands for these calls in IR: one frame's in a stack there, a whole stack's in size reports. */
uint64_t call_stack_id(CallStack stack, Arena *scratch);

/* Counts distinct stacks. */
typedef struct {
    uint64_t contexts, cold_contexts, hot_contexts;
    uint64_t largest_cold, largest_not_cold, largest_hot; /* in bytes */
} MemorySummary;

/* For the first allocation of each stack. */
void memory_summary_add(MemorySummary *summary, const Schema *schema, const char *stats);
