#include "pgo/memory/record.h"

#include "pgo/sample/name.h"
#include "support/hash.h"
#include "support/hash_blake3.h"

Bytes memory_function_name(Bytes symbol)
{
    return sample_canonical_name(symbol, SUFFIX_ELIDE_SELECTED, true);
}

uint64_t memory_function_guid(Bytes symbol)
{
    return hash_md5(memory_function_name(symbol));
}

bool call_stack_starts_with(CallStack stack, CallStack start)
{
    for (size_t i = 0; i < start.length && start.length <= stack.length; i++)
        if (memcmp(&stack.frames[i], &start.frames[i], offsetof(Frame, is_inline)) != 0)
            return false;
    return start.length <= stack.length;
}

uint64_t call_stack_hash(CallStack stack)
{
    uint64_t hash = 0;
    for (const Frame *frame = stack.frames; frame && frame < stack.frames + stack.length; frame++)
        hash = hash_mix(hash + frame->function, (uint64_t)frame->line_offset << 32 | frame->column);
    return hash;
}

uint64_t call_stack_id(CallStack stack, Arena *scratch)
{
    enum { CALL_SIZE = 16 };
    ArenaMark mark = arena_mark(scratch);
    char *calls = arena_alloc(scratch, stack.length * CALL_SIZE);
    for (size_t i = 0; i < stack.length; i++) {
        store_le64(calls + i * CALL_SIZE, stack.frames[i].function);
        store_le32(calls + i * CALL_SIZE + 8, stack.frames[i].line_offset);
        store_le32(calls + i * CALL_SIZE + 12, stack.frames[i].column);
    }
    uint64_t id = hash_blake3(bytes_make(calls, stack.length * CALL_SIZE));
    arena_rewind(scratch, mark);
    return id;
}

/* LLVM's merge has no flags for the thresholds, and so never finds a hot context. */
void memory_summary_add(MemorySummary *summary, const Schema *schema, const char *stats)
{
    HeatThresholds thresholds = heat_default_thresholds();
    bool is_cold = stats_heat(schema, stats, &thresholds) == HEAT_COLD;
    uint64_t *largest = is_cold ? &summary->largest_cold : &summary->largest_not_cold;
    summary->contexts++;
    summary->cold_contexts += is_cold;
    *largest = MAX(*largest, stat_get(schema, stats, STAT_TOTAL_SIZE));
}
