/* How much a call may cost, and what it would gain. */
#include "analysis/probability.h"
#include "analysis/weights.h"
#include "ir/call.h"
#include "passes/inline/simulation.h"

enum {
    MINSIZE_THRESHOLD = 5,
    OPTSIZE_THRESHOLD = 50,
    DEVIRTUALISED_THRESHOLD = 100,
    SINGLE_BLOCK_PERCENT = 50,
    VECTOR_PERCENT = 150,
    MOST_COPIED_WORDS = 8,
};

static const struct {
    const char *text, *flag;
} rules[] = {
    [THRESHOLD_DEFAULT] = {"the default", "inline-threshold"},
    [THRESHOLD_GIVEN] = {"the threshold was given", "inline-threshold"},
    [THRESHOLD_UNREACHABLE] = {"the call leads to unreachable code", NULL},
    [THRESHOLD_MINSIZE] = {"the caller is optimised for minimum size", NULL},
    [THRESHOLD_OPTSIZE] = {"the caller is optimised for size", NULL},
    [THRESHOLD_HINT] = {"the callee has an inline hint", "inlinehint-threshold"},
    [THRESHOLD_HOT_CALL] = {"the call site is hot", "hot-callsite-threshold"},
    [THRESHOLD_LOCALLY_HOT_CALL] = {"the call site is hot within its caller", "locally-hot-callsite-threshold"},
    [THRESHOLD_COLD_CALL] = {"the call site is cold", "inline-cold-callsite-threshold"},
    [THRESHOLD_HOT_CALLEE] = {"the callee is hot", "inlinehint-threshold"},
    [THRESHOLD_COLD_CALLEE] = {"the callee is cold", "inlinecold-threshold"},
    [THRESHOLD_ATTRIBUTE] = {"the function-inline-threshold attribute", NULL},
};

const char *threshold_rule_text(ThresholdRule rule)
{
    return rules[rule].text;
}

const char *threshold_rule_flag(ThresholdRule rule)
{
    return rules[rule].flag;
}

static void set_to(Simulation *sim, int32_t threshold, ThresholdRule rule)
{
    sim->result.base_threshold = threshold;
    sim->result.rule = rule;
}

static void raise_to(Simulation *sim, int32_t threshold, ThresholdRule rule)
{
    if (threshold > sim->result.base_threshold)
        set_to(sim, threshold, rule);
}

static void lower_to(Simulation *sim, int32_t threshold, ThresholdRule rule)
{
    if (threshold < sim->result.base_threshold)
        set_to(sim, threshold, rule);
}

static bool has_summary(const Simulation *sim)
{
    return sim->model->hotness && sim->model->hotness->thresholds.known;
}

/* A sample profile has the count on the call itself. */
static ProfileCount call_block_count(const Simulation *sim)
{
    if (!sim->model->uses_frequencies || hotness_is_sampled(sim->model->hotness))
        return (ProfileCount){0};
    return cost_model_block_count(sim->model, sim->call->block);
}

static bool call_is_hot(const Simulation *sim)
{
    return has_summary(sim) && hotness_call_is_hot(sim->model->hotness, sim->call, call_block_count(sim));
}

static bool call_is_locally_hot(const Simulation *sim)
{
    uint64_t least;
    return sim->model->uses_frequencies && sim->options->has_locally_hot_call_threshold &&
           !__builtin_mul_overflow(model_block_frequency(sim->model, sim->caller->first),
                                   sim->options->hot_call_relative_frequency, &least) &&
           model_block_frequency(sim->model, sim->call->block) >= least;
}

static bool call_is_cold(const Simulation *sim)
{
    if (has_summary(sim))
        return hotness_call_is_cold(sim->model->hotness, sim->call, call_block_count(sim));
    if (!sim->model->uses_frequencies)
        return false;
    Probability share = probability_of((uint64_t)MIN(MAX(sim->options->cold_call_relative_frequency, 0), 100), 100);
    return model_block_frequency(sim->model, sim->call->block) <
           probability_scale(share, model_block_frequency(sim->model, sim->caller->first));
}

/* Returns whether the call may have bonuses, which cold ones may not. */
static bool apply_hotness(Simulation *sim)
{
    const InlineCostOptions *options = sim->options;
    const Hotness *hotness = sim->model->hotness;
    bool for_speed = !ir_function_has_attr(sim->caller, ATTR_OPTSIZE);
    if (ir_function_has_attr(sim->callee, ATTR_INLINEHINT))
        raise_to(sim, options->hint_threshold, THRESHOLD_HINT);
    if (for_speed && call_is_hot(sim)) {
        set_to(sim, options->hot_call_threshold, THRESHOLD_HOT_CALL);
    } else if (for_speed && call_is_locally_hot(sim)) {
        set_to(sim, options->locally_hot_call_threshold, THRESHOLD_LOCALLY_HOT_CALL);
    } else if (call_is_cold(sim)) {
        lower_to(sim, options->cold_call_threshold, THRESHOLD_COLD_CALL);
        return false;
    } else if (hotness && hotness_entry_is_hot(hotness, sim->callee)) {
        raise_to(sim, options->hint_threshold, THRESHOLD_HOT_CALLEE);
    } else if (hotness && hotness_entry_is_cold(hotness, sim->callee)) {
        if (!options->has_threshold || options->has_cold_threshold)
            lower_to(sim, options->cold_threshold, THRESHOLD_COLD_CALLEE);
        return false;
    }
    return true;
}

static bool leads_to_unreachable(const IrInst *call)
{
    const IrBlock *block = ir_opcode(call) == OP_INVOKE ? ir_successor(call, 0) : call->block;
    return ir_opcode(block->last) == OP_UNREACHABLE;
}

bool simulation_is_last_call(const Simulation *sim)
{
    return ir_linkage_is_local(sim->callee->global.linkage) && ir_called_function(sim->call) == sim->callee &&
           global_use_count(sim->model->uses, &sim->callee->global) == 1;
}

void simulation_set_threshold(Simulation *sim)
{
    const InlineCostOptions *options = sim->options;
    if (leads_to_unreachable(sim->call)) {
        set_to(sim, 0, THRESHOLD_UNREACHABLE);
        return;
    }
    if (sim->outer)
        set_to(sim, DEVIRTUALISED_THRESHOLD, THRESHOLD_DEFAULT);
    else if (options->has_threshold)
        set_to(sim, options->threshold, THRESHOLD_GIVEN);
    else
        set_to(sim, options->default_threshold, THRESHOLD_DEFAULT);

    bool for_least_size = ir_function_has_attr(sim->caller, ATTR_MINSIZE);
    if (!options->has_threshold && for_least_size)
        lower_to(sim, MINSIZE_THRESHOLD, THRESHOLD_MINSIZE);
    else if (!options->has_threshold && ir_function_has_attr(sim->caller, ATTR_OPTSIZE))
        lower_to(sim, OPTSIZE_THRESHOLD, THRESHOLD_OPTSIZE);
    bool has_bonuses = for_least_size || apply_hotness(sim);

    int64_t base = sim->result.base_threshold;
    if (has_bonuses && !for_least_size) {
        /* Bounded so that taking the bonuses off again gives the base. */
        base = MIN(MAX(base, INT32_MIN / 3), INT32_MAX / 3);
        sim->single_block_bonus = (int32_t)(base * SINGLE_BLOCK_PERCENT / 100);
        sim->vector_bonus = (int32_t)(base * VECTOR_PERCENT / 100);
    }
    sim->threshold = clamp_cost(base + sim->single_block_bonus + sim->vector_bonus);
    if (has_bonuses && simulation_is_last_call(sim)) {
        sim->result.last_call_bonus = LAST_CALL_BONUS;
        simulation_charge(sim, -LAST_CALL_BONUS);
    }
}

int32_t simulation_call_cost(const Simulation *sim)
{
    IrLayout *layout = &sim->model->layout;
    int64_t instructions = 1;
    for (uint32_t i = 0; i < sim->call->call->argument_count; i++) {
        const IrType *type = ir_operand(sim->call, i)->type;
        const Attr *copied = type->kind == TYPE_POINTER ? ir_call_argument_attr(sim->call, i, ATTR_BYVAL) : NULL;
        if (!copied || !copied->type) {
            instructions++;
            continue;
        }
        uint64_t word_bits = ir_pointer_bits(layout, type->address_space);
        uint64_t words = (ir_size_in_bits(layout, copied->type) + word_bits - 1) / word_bits;
        instructions += 2 * (int64_t)MIN(words, MOST_COPIED_WORDS);
    }
    return clamp_cost(instructions * sim->options->instruction_cost + sim->options->call_penalty);
}

bool simulation_can_weigh_benefit(const Simulation *sim)
{
    if (!has_summary(sim) || !sim->model->uses_frequencies)
        return false;
    const InlineCostOptions *options = sim->options;
    uint64_t count;
    return (options->has_cost_benefit ? options->cost_benefit : hotness_is_instrumented(sim->model->hotness)) &&
           entry_count_get(sim->caller, &count) && call_is_hot(sim) && entry_count_get(sim->callee, &count) && count;
}

static bool has_folded(const Simulation *sim, const IrInst *inst)
{
    if (ir_opcode(inst) != OP_BR && ir_opcode(inst) != OP_SWITCH)
        return inst->value.type->kind != TYPE_VOID && value_state(sim, &inst->value)->simplified;
    const IrValue *condition = folded_constant(sim, ir_operand(inst, 0));
    return condition && condition->kind == VALUE_INT;
}

__uint128_t simulation_folded_cycles(const Simulation *sim)
{
    __uint128_t in_callee = 0;
    IR_EACH_BLOCK (block, sim->callee) {
        uint64_t folded = 0;
        if (block_state(sim, block)->is_queued)
            IR_EACH_INST (inst, block)
                folded += has_folded(sim, inst);
        if (folded)
            in_callee += (__uint128_t)folded * (uint32_t)sim->options->instruction_cost *
                         cost_model_block_count(sim->model, block).value;
    }
    return in_callee;
}

/* Over the whole profile, at this call site. */
static __uint128_t cycles_saved(const Simulation *sim)
{
    uint64_t entries;
    entry_count_get(sim->callee, &entries);
    __uint128_t per_call =
        (sim->totals.folded_cycles + entries / 2) / entries + (uint64_t)(int64_t)simulation_call_cost(sim);
    return per_call * cost_model_block_count(sim->model, sim->call->block).value;
}

bool simulation_weigh_benefit(Simulation *sim)
{
    const InlineCostOptions *options = sim->options;
    __uint128_t savings = cycles_saved(sim);
    int64_t size = MAX(sim->cost - sim->totals.cold_size - options->size_allowance, 1);
    __uint128_t price = (__uint128_t)sim->model->hotness->thresholds.hot * (uint64_t)size;
    sim->result.cycle_savings = (uint64_t)MIN(savings, UINT64_MAX);
    sim->result.size = (uint64_t)size;
    bool pays = savings * (uint32_t)options->savings_multiplier >= price;
    if (!pays && savings * (uint32_t)options->profitable_multiplier >= price)
        return false;
    sim->result.kind = pays ? COST_ALWAYS : COST_NEVER;
    sim->result.reason = pays ? "benefit over cost" : "cost over benefit";
    sim->result.by_cost_benefit = true;
    return true;
}
