/* Merges memory profiles. The call sites are those of all inputs.
 *
 * LLVM lists each input's allocations apart, and so do we for the first inputs. The allocations of later ones are added
 * to those of the same stack that are on the same side of every default threshold. That bounds the size of the sum,
 * and never averages a run in which a context is cold with one in which it is not. */
#pragma once

#include "pgo/memory/profile.h"

enum { INPUTS_KEPT_APART = 8 };

typedef struct {
    uint32_t stack;
    U64Array callees;
} SummedCallSite;

typedef struct {
    uint64_t guid, allocation_count;
    Buffer allocations;         /* an item is a stack's 32-bit number and the statistics */
    IntMap alike;               /* by stack and stats_band, the offset of such an item */
    uint64_t allocation_frames; /* the lengths of their stacks */
    ARRAY(SummedCallSite) call_sites;
} SummedRecord;

typedef struct MemorySum {
    Schema schema;
    uint32_t version;            /* of the section that it will become */
    ARRAY(SummedRecord) records; /* in order of first appearance */
    ARRAY(CallStack) stacks;
    DataSum data;
    size_t input_count, callee_count;
    size_t overflows; /* allocations that could not take their whole weight */

    IntMap record_numbers, call_site_numbers;
    BytesMap stack_numbers;
    Arena arena;
} MemorySum;

/* Whether it holds what only the newest version of the section can. */
static inline bool memory_sum_has_extras(const MemorySum *sum)
{
    return sum->callee_count || data_profile_size(&sum->data.total);
}

/* `stats` are those to keep. */
MemorySum *memory_sum_create(uint32_t stats);
/* Accepts NULL. */
void memory_sum_free(MemorySum *sum);

/* Copies what it needs. */
void memory_sum_add(MemorySum *sum, const MemoryProfile *profile, uint64_t weight);
