/* Merges memory profiles. As in LLVM, each input's allocations stay apart, so that one run in which a context is not
 * cold is enough to keep it from being marked cold. The call sites are those of all inputs. */
#pragma once

#include "pgo/memory/profile.h"
#include "pgo/memory/spool.h"

typedef struct {
    CallStack stack;
    bool allocates;
} SummedStack;

typedef struct {
    uint32_t stack;
    U64Array callees;
} SummedCallSite;

typedef struct {
    uint64_t guid, allocation_count;
    uint64_t allocation_frames; /* the lengths of their stacks */
    ARRAY(SummedCallSite) call_sites;
} SummedRecord;

typedef struct MemorySum {
    Schema schema;
    uint32_t version;            /* of the section that it will become */
    ARRAY(SummedRecord) records; /* in order of first appearance */
    ARRAY(SummedStack) stacks;
    Spool allocations; /* a list for each record; an item is a stack's 32-bit number and the statistics */
    DataSum data;
    MemorySummary summary;
    size_t callee_count;
    size_t overflows; /* allocations that could not take their whole weight */

    IntMap record_numbers, call_site_numbers;
    BytesMap stack_numbers;
    Arena arena;
} MemorySum;

/* `stats` are those to keep. */
MemorySum *memory_sum_create(uint32_t stats);
/* Accepts NULL. */
void memory_sum_free(MemorySum *sum);

/* Copies what it needs. Fails only if the temporary file does. */
bool memory_sum_add(MemorySum *sum, const MemoryProfile *profile, uint64_t weight, Error *err);
