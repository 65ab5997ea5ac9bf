/* The walk over the blocks that would be left, and the verdict. */
#include "passes/inline/simulation.h"

#include "analysis/pointer.h"
#include "ir/call.h"
#include "passes/inline/walk_memory.h"
#include "support/memory.h"

enum { LOOP_PENALTY = 25, COLD_CONVENTION = 9, COLD_CONVENTION_PENALTY = 2000, LONGEST_ADDRESS_CHAIN = 1 << 12 };

/* Of values. Nothing is remembered about a smaller callee, which is as quickly walked again. */
enum { LARGE_CALLEE = 64 };

typedef ARRAY(const IrBlock *) BlockList;

static void begin_round(Simulation *sim)
{
    StateTables *tables = sim->tables;
    while (tables->values.count < MAX(sim->callee->value_limit, sim->callee->argument_count))
        ARRAY_PUSH(NULL, &tables->values, (ValueState){0});
    while (tables->blocks.count < sim->callee->block_limit)
        ARRAY_PUSH(NULL, &tables->blocks, (BlockState){0});
    tables->round++;
}

/* Follows inbounds GEPs and aliases. The base is NULL if a GEP is of any other kind. */
static void find_address(IrLayout *layout, const IrValue *pointer, ValueState *state)
{
    int64_t offset = 0;
    for (int step = 0; step < LONGEST_ADDRESS_CHAIN; step++) {
        const IrInst *gep = ir_as_op(pointer, OP_GEP);
        if (gep && (!(gep->flags & IR_INBOUNDS) || !pointer_gep_offset(layout, gep, NULL, &offset)))
            return;
        if (gep)
            pointer = ir_operand(gep, 0);
        else if (pointer->kind == VALUE_ALIAS && !ir_linkage_is_interposable(ir_as_global(pointer)->linkage))
            pointer = ir_as_global(pointer)->initializer;
        else
            break;
    }
    state->base = pointer;
    state->offset = offset;
}

static void bind_arguments(Simulation *sim)
{
    Arena *scratch = &sim->model->scratch;
    IntMap allocas = {0};
    for (uint32_t i = 0; i < MIN(sim->callee->argument_count, sim->call->call->argument_count); i++) {
        ValueState *state = value_state(sim, &sim->callee->arguments[i].value);
        IrValue *argument = ir_operand(sim->call, i);
        /* The sample loader asks about indirect calls whose types do not fit. */
        if (!ir_types_compatible(argument->type, sim->callee->arguments[i].value.type))
            continue;
        state->simplified = argument;
        if (argument->type->kind == TYPE_POINTER)
            find_address(&sim->model->layout, argument, state);
        if (!state->base || !ir_as_op(state->base, OP_ALLOCA))
            continue;
        MapValue *known = int_map_put(scratch, &allocas, (uintptr_t)state->base, NULL);
        if (!known->number) {
            ARRAY_PUSH(scratch, &sim->allocas, (SplitAlloca){0});
            known->number = sim->allocas.count;
        }
        state->alloca = (uint32_t)known->number;
    }
}

static bool is_newly_dead(const Simulation *sim, const IrBlock *block)
{
    if (block_state(sim, block)->is_dead)
        return false;
    IR_EACH_USE (use, &block->value)
        if (!edge_is_dead(sim, use->user->block, block))
            return false;
    return true;
}

static void take_only(Simulation *sim, const IrBlock *block, const IrBlock *successor)
{
    BlockList pending = {0};
    block_state(sim, block)->known_successor = successor;
    for (;; block = ARRAY_POP(&pending)) {
        for (uint32_t slot = 0, count = ir_successor_count(block->last); slot < count; slot++) {
            const IrBlock *next = ir_successor(block->last, slot);
            if (is_newly_dead(sim, next)) {
                block_state(sim, next)->is_dead = true;
                ARRAY_PUSH(&sim->model->scratch, &pending, next);
            }
        }
        if (!pending.count)
            return;
    }
}

/* Where a branch or switch goes whose condition has become constant, or NULL. */
static const IrBlock *folded_successor(const Simulation *sim, const IrInst *terminator)
{
    if (ir_opcode(terminator) != OP_BR && ir_opcode(terminator) != OP_SWITCH)
        return NULL;
    const IrValue *condition = folded_constant(sim, ir_operand(terminator, 0));
    return condition && condition->kind == VALUE_INT ? ir_successor_taken(terminator, condition) : NULL;
}

static void reach(Simulation *sim, BlockList *live, const IrBlock *block)
{
    if (!block_state(sim, block)->is_queued)
        ARRAY_PUSH(&sim->model->scratch, live, block);
    block_state(sim, block)->is_queued = true;
}

static void note_branches(Simulation *sim)
{
    sim->threshold = clamp_cost((int64_t)sim->threshold - sim->single_block_bonus);
    sim->totals.has_branches = true;
}

static void leave_block(Simulation *sim, BlockList *live, const IrBlock *block, int64_t block_cost)
{
    const IrBlock *only = folded_successor(sim, block->last);
    if (only) {
        reach(sim, live, only);
        take_only(sim, block, only);
        return;
    }
    uint32_t count = ir_successor_count(block->last);
    for (uint32_t slot = 0; slot < count; slot++)
        reach(sim, live, ir_successor(block->last, slot));
    if (sim->weighs_benefit && !cost_model_block_count(sim->model, block).value)
        sim->totals.cold_size += block_cost;
    if (count > 1 && !sim->totals.has_branches)
        note_branches(sim);
}

static bool is_over_threshold(const Simulation *sim)
{
    return !sim->counts_everything && sim->cost >= sim->threshold;
}

/* False if there is no point in going on. */
static bool simulate_block(Simulation *sim, const IrBlock *block, const IntMap *ephemeral)
{
    IR_EACH_INST (inst, block) {
        if (ir_is_debug_or_probe(inst) || (ephemeral->count && int_map_find(ephemeral, (uintptr_t)inst)))
            continue;
        sim->totals.instructions++;
        sim->totals.vector_instructions +=
            ir_opcode(inst) == OP_EXTRACTELEMENT || inst->value.type->kind == TYPE_VECTOR;
        if (!simulate_inst(sim, inst))
            simulation_charge_instructions(sim, 1);
        if (!sim->obstacle && sim->totals.stack_size > sim->options->recursive_max_stack_size &&
            model_calls_itself(sim->model, sim->caller))
            sim->obstacle = RECURSIVE_STACK_REASON;
        if (sim->obstacle || is_over_threshold(sim))
            return false;
    }
    return true;
}

static bool refuse(Simulation *sim, const char *reason)
{
    sim->result.kind = COST_NEVER;
    sim->result.reason = reason;
    return false;
}

static bool refuse_for_obstacle(Simulation *sim)
{
    const ObstacleListener *listener = &sim->model->listener;
    if (listener->hear)
        listener->hear(listener->context, (sim->outer ? sim->outer : sim)->call, sim->call, sim->callee, sim->obstacle);
    return refuse(sim, sim->obstacle);
}

static bool walk_body(Simulation *sim)
{
    IntMap ephemeral = model_ephemeral_values(sim->model, sim->callee);
    BlockList live = {0};
    reach(sim, &live, sim->callee->first);
    for (size_t i = 0; i < live.count; i++) {
        const IrBlock *block = live.items[i];
        int64_t cost_before = sim->cost;
        sim->result.is_partial = true;
        if (is_over_threshold(sim))
            return true;
        if (sim->callee->block_addresses && ir_block_address(block))
            return refuse(sim, "blockaddress used outside of callbr");
        if (!simulate_block(sim, block, &ephemeral))
            return sim->obstacle && refuse_for_obstacle(sim);
        leave_block(sim, &live, block, sim->cost - cost_before);
    }
    sim->result.is_partial = false;
    if (sim->weighs_benefit)
        sim->totals.folded_cycles = simulation_folded_cycles(sim);
    return true;
}

static bool simulate_body(Simulation *sim)
{
    begin_round(sim);
    bind_arguments(sim);
    if (sim->callee->value_limit < LARGE_CALLEE)
        return walk_body(sim);
    FunctionFacts *facts = model_facts(sim->model, sim->callee);
    if (!facts->never_simplifies)
        facts->never_simplifies = checked_calloc(sim->callee->value_limit, sizeof(bool));
    sim->never_simplifies = facts->never_simplifies;

    Bytes key = walk_key(sim);
    const Walk *known = walk_recall(sim, key);
    if (known) {
        simulation_charge(sim, known->cost);
        sim->totals = known->totals;
        if (known->totals.has_branches)
            note_branches(sim);
        return true;
    }
    int64_t cost_before = sim->cost;
    bool is_acceptable = walk_body(sim);
    if (is_acceptable)
        walk_remember(sim, key, sim->cost - cost_before);
    return is_acceptable;
}

static bool check_limits(Simulation *sim)
{
    uint64_t stack_limit = sim->options->max_stack_size;
    int32_t stated;
    if (!sim->options->has_max_stack_size &&
        attr_as_int(attr_find_string(sim->caller->attrs.function, BYTES("inline-max-stacksize")), &stated))
        stack_limit = (uint64_t)(int64_t)stated;
    const char *reason = sim->totals.stack_size > stack_limit ? "stacksize" : NULL;
    if (sim->totals.has_noduplicate && !simulation_is_last_call(sim))
        reason = "noduplicate";
    /* Once the threshold has been crossed, that is the reason given. */
    return !reason || (!sim->result.is_partial && refuse(sim, reason));
}

static void settle_totals(Simulation *sim)
{
    if (ir_function_has_attr(sim->caller, ATTR_MINSIZE)) {
        const FunctionFacts *facts = model_find_loops(sim->model, sim->callee);
        for (size_t i = 0; i < facts->loop_headers.count; i++)
            simulation_charge(sim, block_state(sim, facts->loop_headers.items[i])->is_dead ? 0 : LOOP_PENALTY);
    }
    if (sim->totals.vector_instructions <= sim->totals.instructions / 2) {
        bool has_few = sim->totals.vector_instructions <= sim->totals.instructions / 10;
        sim->threshold = clamp_cost((int64_t)sim->threshold - sim->vector_bonus / (has_few ? 1 : 2));
    }
    int32_t multiplier;
    attr_as_int(ir_call_string_attr(sim->call, BYTES("function-inline-cost")), &sim->cost);
    if (attr_as_int(ir_call_string_attr(sim->call, BYTES(COST_MULTIPLIER_ATTRIBUTE)), &multiplier))
        sim->cost = clamp_cost((int64_t)sim->cost * multiplier);
    if (attr_as_int(ir_call_string_attr(sim->call, BYTES("function-inline-threshold")), &sim->threshold)) {
        sim->result.rule = THRESHOLD_ATTRIBUTE;
        sim->result.base_threshold = sim->threshold;
    }
}

/* Whether the callee is acceptable. */
static bool simulate(Simulation *sim)
{
    simulation_set_threshold(sim);
    simulation_charge(sim, -(int64_t)simulation_call_cost(sim));
    if (sim->callee->convention == COLD_CONVENTION)
        simulation_charge(sim, COLD_CONVENTION_PENALTY);
    if (is_over_threshold(sim))
        return refuse(sim, "high cost");
    if (!sim->callee->first) {
        sim->result.kind = COST_ALWAYS;
        sim->result.reason = "empty function";
        return true;
    }
    if (!simulate_body(sim) || !check_limits(sim))
        return false;
    settle_totals(sim);
    if (sim->weighs_benefit && sim->threshold && simulation_weigh_benefit(sim))
        return sim->result.kind == COST_ALWAYS;
    return sim->cost < MAX(sim->threshold, 1);
}

InlineCost simulate_inlining(CostModel *model, IrInst *call, IrFunction *callee, const Simulation *outer)
{
    Simulation sim = {
        .model = model,
        .options = model->options,
        .target = outer ? outer->target : target_of(&model->targets, callee),
        .call = call,
        .caller = call->block->function,
        .callee = callee,
        .outer = outer,
        .tables = &model->tables[outer != NULL],
    };
    sim.weighs_benefit = simulation_can_weigh_benefit(&sim);
    sim.counts_everything = model->options->full_cost || sim.weighs_benefit;
    if (simulate(&sim))
        sim.result.spare = clamp_cost(MAX((int64_t)sim.threshold - sim.cost, 0));
    InlineCost fixed = inline_cost_fixed(sim.result.kind, NULL);
    sim.result.cost = sim.result.kind == COST_VARIABLE ? sim.cost : fixed.cost;
    sim.result.threshold = sim.result.kind == COST_VARIABLE ? sim.threshold : fixed.threshold;
    return sim.result;
}
