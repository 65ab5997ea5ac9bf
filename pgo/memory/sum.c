#include "pgo/memory/sum.h"

#include "support/memory.h"

MemorySum *memory_sum_create(uint32_t stats)
{
    MemorySum *sum = checked_calloc(1, sizeof *sum);
    sum->schema = schema_of(stats);
    return sum;
}

void memory_sum_free(MemorySum *sum)
{
    if (!sum)
        return;
    ARRAY_EACH (record, &sum->records)
        buffer_free(&record->allocations);
    arena_free(&sum->arena);
    free(sum);
}

/* An input being added. */
typedef struct {
    MemorySum *sum;
    const Schema *schema;
    uint64_t weight;
    IntMap stack_at; /* the numbers of its stacks, by address: records share them */
} Addition;

static uint32_t stack_number(Addition *addition, CallStack stack)
{
    MemorySum *sum = addition->sum;
    bool is_new;
    MapValue *number = int_map_put(NULL, &addition->stack_at, stack.length ? (uintptr_t)stack.frames : 0, &is_new);
    if (!is_new)
        return (uint32_t)number->number;
    const MapValue *known = bytes_map_find(&sum->stack_numbers, call_stack_bytes(stack));
    number->number = known ? known->number : sum->stacks.count;
    if (!known) {
        stack.frames = ARENA_COPY(&sum->arena, Frame, stack.frames, stack.length);
        *bytes_map_put(&sum->arena, &sum->stack_numbers, call_stack_bytes(stack), NULL) = *number;
        ARRAY_PUSH(&sum->arena, &sum->stacks, stack);
    }
    return (uint32_t)number->number;
}

static void add_allocation(Addition *addition, SummedRecord *record, const Allocation *allocation)
{
    MemorySum *sum = addition->sum;
    uint32_t stack = stack_number(addition, allocation->stack);
    char stats[ALL_STATS_SIZE];
    sum->overflows += !stats_repack(addition->schema, allocation->stats, addition->weight, &sum->schema, stats);
    bool is_new;
    MapValue *alike =
        int_map_put(&sum->arena, &record->alike, (uint64_t)stack << 32 | stats_band(&sum->schema, stats), &is_new);
    if (!is_new && sum->input_count >= INPUTS_KEPT_APART &&
        stats_add_run(&sum->schema, record->allocations.data + alike->number, stats))
        return;
    buffer_le32(&record->allocations, stack);
    alike->number = record->allocations.size;
    buffer_append(&record->allocations, stats, sum->schema.size);
    record->allocation_count++;
    record->allocation_frames += allocation->stack.length;
}

/* The first input that has a record keeps its call sites as they are, repeated ones too. */
static void add_call_site(Addition *addition, size_t record_number, const MemoryCallSite *site, bool is_first_input)
{
    MemorySum *sum = addition->sum;
    SummedRecord *record = &sum->records.items[record_number];
    uint32_t stack = stack_number(addition, site->stack);
    bool is_new;
    MapValue *number = int_map_put(&sum->arena, &sum->call_site_numbers, record_number << 32 | stack, &is_new);
    if (is_new || is_first_input) {
        number->number = record->call_sites.count;
        ARRAY_PUSH(&sum->arena, &record->call_sites, (SummedCallSite){stack});
    }
    U64Array *callees = &record->call_sites.items[number->number].callees;
    IntMap known = {0};
    for (size_t i = 0; site->callees.count && i < callees->count; i++)
        int_set_add(NULL, &known, callees->items[i]);
    ARRAY_EACH (callee, &site->callees) {
        if (int_map_find(&known, *callee))
            continue;
        ARRAY_PUSH(&sum->arena, callees, *callee);
        sum->callee_count++;
    }
    free(known.entries);
}

static void add_record(Addition *addition, const MemoryRecord *record)
{
    MemorySum *sum = addition->sum;
    bool is_new;
    MapValue *number = int_map_put(&sum->arena, &sum->record_numbers, record->guid, &is_new);
    if (is_new) {
        number->number = sum->records.count;
        ARRAY_PUSH(&sum->arena, &sum->records, (SummedRecord){record->guid});
    }
    ARRAY_EACH (allocation, &record->allocations)
        add_allocation(addition, &sum->records.items[number->number], allocation);
    ARRAY_EACH (site, &record->call_sites)
        add_call_site(addition, number->number, site, is_new);
}

void memory_sum_add(MemorySum *sum, const MemoryProfile *profile, uint64_t weight)
{
    Addition addition = {sum, &profile->schema, weight};
    ARRAY_EACH (record, &profile->records)
        add_record(&addition, record);
    free(addition.stack_at.entries);
    data_sum_add(&sum->data, &profile->data, weight, &sum->arena);
    sum->input_count++;
}
