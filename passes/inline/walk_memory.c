#include "passes/inline/walk_memory.h"

#include "analysis/weights.h"
#include "ir/call.h"
#include "support/memory.h"

/* Costs saturate, so only those far from the limits can be added up in another order. */
enum { LARGEST_EXACT_COST = INT32_MAX / 4 };

struct WalkMemory {
    BytesMap by_key;
    Arena arena;
};

Bytes walk_key(const Simulation *sim)
{
    /* For the last two, the verdict goes on to look at the call or at which blocks were reached. */
    if (!sim->counts_everything || sim->outer || sim->caller == sim->callee ||
        ir_function_has_attr(sim->caller, ATTR_MINSIZE))
        return BYTES("");
    Arena *scratch = &sim->model->scratch;
    U64Array key = {0};
    uint64_t entry_count = 0;
    bool has_count = entry_count_get(sim->callee, &entry_count);
    ARRAY_PUSH(scratch, &key, entry_count);
    ARRAY_PUSH(scratch, &key, 2U * has_count + sim->weighs_benefit);
    IntMap bases = {0};
    for (uint32_t i = 0; i < sim->callee->argument_count; i++) {
        const IrValue *argument = &sim->callee->arguments[i].value;
        const ValueState *state = value_state(sim, argument);
        if (ir_type_is_aggregate(argument->type)) /* the walk looks at how the caller made it */
            return BYTES("");
        bool is_new;
        MapValue *base = int_map_put(scratch, &bases, (uintptr_t)state->base, &is_new);
        if (is_new)
            base->number = state->base ? i + 1 : 0;
        ARRAY_PUSH(scratch, &key, (uintptr_t)folded_constant(sim, argument));
        ARRAY_PUSH(scratch, &key, (uint64_t)state->offset);
        ARRAY_PUSH(scratch, &key, base->number << 32 | state->alloca);
        ARRAY_PUSH(scratch, &key, ir_call_argument_attr(sim->call, i, ATTR_NONNULL) != NULL);
    }
    return bytes_make(key.items, key.count * sizeof *key.items);
}

const Walk *walk_recall(const Simulation *sim, Bytes key)
{
    const WalkMemory *memory = model_facts(sim->model, sim->callee)->walks;
    return memory && key.size && llabs(sim->cost) < LARGEST_EXACT_COST ? bytes_map_get(&memory->by_key, key) : NULL;
}

void walk_remember(const Simulation *sim, Bytes key, int64_t cost)
{
    /* A large frame is an obstacle for some callers. */
    if (!key.size || sim->depends_on_more || sim->totals.stack_size > sim->options->recursive_max_stack_size ||
        llabs(cost) >= LARGEST_EXACT_COST || llabs(sim->cost) >= LARGEST_EXACT_COST)
        return;
    FunctionFacts *facts = model_facts(sim->model, sim->callee);
    if (!facts->walks)
        facts->walks = checked_calloc(1, sizeof(WalkMemory));
    Arena *arena = &facts->walks->arena;
    Walk walk = {cost, sim->totals};
    bytes_map_put(arena, &facts->walks->by_key, arena_bytes(arena, key), NULL)->pointer =
        ARENA_COPY(arena, Walk, &walk, 1);
}

void walk_memory_free(WalkMemory *memory)
{
    if (memory)
        arena_free(&memory->arena);
    free(memory);
}
