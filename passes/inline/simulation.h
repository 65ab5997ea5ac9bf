/* Running through a callee with what one call site knows, to see which of its instructions would be left. */
#pragma once

#include "ir/constant.h"
#include "passes/inline/model.h"

/* An alloca of the caller that could be split into registers after inlining. */
typedef struct {
    int64_t savings; /* to be paid back if it turns out to escape */
    bool escapes;
} SplitAlloca;

/* Arenas align to 8 bytes only. */
typedef __uint128_t WideCount __attribute__((aligned(8)));

/* What a walk over the callee finds, beside the cost. */
typedef struct {
    uint64_t stack_size;
    int64_t cold_size;
    WideCount folded_cycles; /* over the whole profile; only if the benefit is weighed */
    uint32_t instructions, vector_instructions;
    bool has_branches, has_noduplicate;
} WalkTotals;

typedef struct Simulation {
    CostModel *model;
    const InlineCostOptions *options;
    const Target *target;
    IrInst *call;
    IrFunction *caller, *callee;
    const struct Simulation *outer; /* the one that found this call to be direct, or NULL */
    StateTables *tables;

    int32_t cost, threshold;
    int32_t single_block_bonus, vector_bonus; /* part of the threshold until they are disproved */
    InlineCost result;
    bool counts_everything, weighs_benefit;

    ARRAY(SplitAlloca) allocas;
    IntMap loaded_constants;
    int64_t reload_savings;
    bool memory_changed;
    bool has_return;
    bool depends_on_more;   /* than the callee and the arguments: see walk_memory.h */
    bool *never_simplifies; /* the callee's FunctionFacts have it; NULL for a small one */
    WalkTotals totals;
    const char *obstacle;
} Simulation;

static inline int32_t clamp_cost(int64_t amount)
{
    return (int32_t)MIN(MAX(amount, INT32_MIN), INT32_MAX);
}

static inline void simulation_charge(Simulation *sim, int64_t amount)
{
    sim->cost = clamp_cost((int64_t)sim->cost + clamp_cost(amount));
}

static inline void simulation_charge_instructions(Simulation *sim, int64_t count)
{
    simulation_charge(sim, (int64_t)clamp_cost(count) * sim->options->instruction_cost);
}

/* Of an argument or an instruction of the callee. */
static inline ValueState *value_state(const Simulation *sim, const IrValue *value)
{
    ValueState *state = &sim->tables->values.items[value->id];
    if (state->round != sim->tables->round)
        *state = (ValueState){.round = sim->tables->round};
    return state;
}

static inline BlockState *block_state(const Simulation *sim, const IrBlock *block)
{
    BlockState *state = &sim->tables->blocks.items[block->value.id];
    if (state->round != sim->tables->round)
        *state = (BlockState){.round = sim->tables->round};
    return state;
}

/* Of any operand. */
static inline const ValueState *operand_state(const Simulation *sim, const IrValue *value)
{
    static const ValueState unknown = {0};
    return value->kind == VALUE_INST || value->kind == VALUE_ARGUMENT ? value_state(sim, value) : &unknown;
}

/* The constant that a local value has become, or NULL. */
static inline IrValue *folded_constant(const Simulation *sim, const IrValue *value)
{
    IrValue *simplified = operand_state(sim, value)->simplified;
    return simplified && ir_is_constant(simplified) ? simplified : NULL;
}

static inline IrValue *known_constant(const Simulation *sim, IrValue *value)
{
    return ir_is_constant(value) ? value : folded_constant(sim, value);
}

/* Whether the edge cannot be taken. */
static inline bool edge_is_dead(const Simulation *sim, const IrBlock *source, const IrBlock *target)
{
    const BlockState *state = block_state(sim, source);
    return state->is_dead || (state->known_successor && state->known_successor != target);
}

/* Records what the instruction simplifies to. False if that is NULL. */
static inline bool simulation_fold(Simulation *sim, const IrInst *inst, IrValue *result)
{
    if (result)
        value_state(sim, &inst->value)->simplified = result;
    return result != NULL;
}

/* The whole analysis of a call whose attributes leave the decision open. A callee without a body costs nothing. */
InlineCost simulate_inlining(CostModel *model, IrInst *call, IrFunction *callee, const Simulation *outer);

/* Each charges any extra cost, and says whether the instruction itself would vanish. */
bool simulate_inst(Simulation *sim, IrInst *inst);
bool simulate_call(Simulation *sim, IrInst *call);

/* The first `count` operands, each replaced by its constant if it has one. Returns whether all have. In scratch. */
bool simulation_operands(Simulation *sim, const IrInst *inst, uint32_t count, IrValue ***operands);
/* The operands are used in a way that we cannot follow. */
void simulation_escape_operands(Simulation *sim, const IrInst *inst);
void simulation_clobber_memory(Simulation *sim);

/* Sets the threshold and the bonuses, by the size level and by how hot the call is. */
void simulation_set_threshold(Simulation *sim);
/* What the call instruction and its arguments cost. */
int32_t simulation_call_cost(const Simulation *sim);
bool simulation_is_last_call(const Simulation *sim);

bool simulation_can_weigh_benefit(const Simulation *sim);
/* After the walk. */
__uint128_t simulation_folded_cycles(const Simulation *sim);
/* Decides by cycles saved against size, unless their ratio leaves it open. */
bool simulation_weigh_benefit(Simulation *sim);
