#include "carry/idle.h"

#include "ir/call.h"
#include "ir/constant.h"

typedef struct {
    bool *exposed;
    Arena *scratch;
    IntMap seen; /* constants may share their parts */
    ARRAY(const IrValue *) pending;
} Exposer;

static void expose(Exposer *e, const IrValue *value)
{
    for (; value; value = e->pending.count ? ARRAY_POP(&e->pending) : NULL) {
        uint32_t parts = ir_is_constant(value) ? ir_const_part_count(value) : 0;
        if (ir_as_global(value))
            __atomic_store_n(&e->exposed[value->id], true, __ATOMIC_RELAXED);
        else if (parts && int_set_add(e->scratch, &e->seen, (uintptr_t)value))
            for (uint32_t i = 0; i < parts; i++)
                ARRAY_PUSH(e->scratch, &e->pending, ir_const_part(value, i));
    }
}

void expose_from_globals(const IrModule *module, bool *exposed, Arena *scratch)
{
    Exposer e = {exposed, scratch};
    IR_EACH_GLOBAL (global, module) {
        const IrFunction *function = ir_as_function(&global->value);
        expose(&e, function ? function->personality : global->initializer);
    }
}

void expose_from_body(const IrFunction *function, bool has_shape, bool *exposed, Arena *scratch)
{
    Exposer e = {exposed, scratch};
    IR_EACH_BLOCK (block, function)
        IR_EACH_INST (inst, block) {
            bool ends_in_callee = has_shape && ir_is_call(inst) && ir_as_global(ir_callee(inst));
            for (uint32_t i = 0; i < inst->operand_count - ends_in_callee; i++)
                if (ir_is_constant(ir_operand(inst, i)))
                    expose(&e, ir_operand(inst, i));
        }
}

/* Calls name symbols, so all functions with one symbol are reached together. */
typedef struct {
    IntMap latest;     /* by symbol: 1 + the index of its last function, until it is reached */
    uint32_t *earlier; /* by index: the same for the one before */
    bool *is_idle;
    U32Array pending;
    Arena *arena;
} Reach;

static void reach(Reach *r, SymbolKey key)
{
    MapValue *latest = int_map_find(&r->latest, symbol_key_number(key));
    for (; latest && latest->number; latest->number = r->earlier[latest->number - 1]) {
        r->is_idle[latest->number - 1] = false;
        ARRAY_PUSH(r->arena, &r->pending, (uint32_t)latest->number - 1);
    }
}

static bool may_start(const Program *new, const CarryFunction *function, bool is_whole)
{
    const CarryFunction *was = function->partner;
    if ((was && record_has_counts(was->record)) || int_map_find(&new->exposed, symbol_key_number(function->key)))
        return true;
    if (function->parts.file.size)
        return false;
    /* Code that we do not see may call it, unless that code is known not to have done so. */
    bool is_known = was && functions_have_one_name(was, function);
    return !is_whole || !(is_known || function->is_from_header);
}

bool *idle_functions(const Program *new, const CarriedCounts *counts, bool is_whole, Arena *arena)
{
    size_t count = new->functions.count;
    Reach r = {{0}, ARENA_ARRAY(arena, uint32_t, count), ARENA_ARRAY(arena, bool, count), .arena = arena};
    int_map_reserve(arena, &r.latest, count);
    ARRAY_EACH (function, &new->functions) {
        MapValue *latest = int_map_put(arena, &r.latest, symbol_key_number(function->key), NULL);
        r.earlier[function->index] = (uint32_t)latest->number;
        latest->number = function->index + 1;
        r.is_idle[function->index] = true;
    }
    ARRAY_EACH (function, &new->functions)
        if (may_start(new, function, is_whole))
            reach(&r, function->key);
    while (r.pending.count) {
        const CarryFunction *function = &new->functions.items[ARRAY_POP(&r.pending)];
        const Shape *shape = function->shape;
        /* Only exact counts can say that a call is not made. */
        const uint64_t *flow = counts->of_new[function->index].is_kept ? function->partner->flow : NULL;
        ARRAY_EACH (step, &shape->steps)
            if (step->kind == STEP_CALL && (!flow || flow_through(shape, flow, step->block)))
                reach(&r, shape->callees.items[step->index]);
    }
    return r.is_idle;
}
