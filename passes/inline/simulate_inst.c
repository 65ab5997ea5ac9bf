/* What becomes of each instruction other than a call. */
#include "analysis/pointer.h"
#include "analysis/simplify.h"
#include "ir/call.h"
#include "ir/edit.h"
#include "passes/inline/simulation.h"
#include "support/saturate.h"

enum { LARGEST_FOLDED_ALLOCA = 65536 };

void simulation_clobber_memory(Simulation *sim)
{
    simulation_charge(sim, sim->reload_savings);
    sim->reload_savings = 0;
    sim->memory_changed = true;
}

/* As a ValueState has it, unless that alloca has escaped. */
static uint32_t split_alloca_of(const Simulation *sim, const IrValue *value)
{
    uint32_t alloca = operand_state(sim, value)->alloca;
    return alloca && !sim->allocas.items[alloca - 1].escapes ? alloca : 0;
}

static void escape(Simulation *sim, const IrValue *value)
{
    uint32_t alloca = split_alloca_of(sim, value);
    if (!alloca)
        return;
    sim->allocas.items[alloca - 1].escapes = true;
    simulation_charge(sim, sim->allocas.items[alloca - 1].savings);
    simulation_clobber_memory(sim);
}

void simulation_escape_operands(Simulation *sim, const IrInst *inst)
{
    for (uint32_t i = 0; sim->allocas.count && i < inst->operand_count; i++)
        escape(sim, ir_operand(inst, i));
}

/* Whether a use of the pointer would vanish when its alloca is split. */
static bool use_splits(Simulation *sim, const IrValue *pointer, bool is_splittable)
{
    uint32_t alloca = split_alloca_of(sim, pointer);
    if (alloca && is_splittable)
        sim->allocas.items[alloca - 1].savings += sim->options->instruction_cost;
    else
        escape(sim, pointer);
    return alloca && is_splittable;
}

static void inherit_address(Simulation *sim, const IrInst *inst, const IrValue *from)
{
    ValueState *state = value_state(sim, &inst->value);
    state->base = operand_state(sim, from)->base;
    state->offset = operand_state(sim, from)->offset;
}

static void inherit_alloca(Simulation *sim, const IrInst *inst, const IrValue *from)
{
    value_state(sim, &inst->value)->alloca = split_alloca_of(sim, from);
}

static void inherit_pointer(Simulation *sim, const IrInst *inst, const IrValue *from)
{
    if (inst->value.type->kind != TYPE_POINTER || !operand_state(sim, from)->base)
        return;
    inherit_address(sim, inst, from);
    inherit_alloca(sim, inst, from);
}

static bool share_base(const Simulation *sim, const IrValue *a, const IrValue *b)
{
    return operand_state(sim, a)->base && operand_state(sim, a)->base == operand_state(sim, b)->base;
}

static bool share_address(const Simulation *sim, const IrValue *a, const IrValue *b)
{
    return share_base(sim, a, b) && operand_state(sim, a)->offset == operand_state(sim, b)->offset;
}

static IrValue *best_form(const Simulation *sim, IrValue *value)
{
    IrValue *constant = folded_constant(sim, value);
    return constant ? constant : value;
}

static bool operands_are_constant(const Simulation *sim, const IrInst *inst, uint32_t first, uint32_t end)
{
    for (uint32_t i = first; i < end; i++)
        if (!known_constant(sim, ir_operand(inst, i)))
            return false;
    return true;
}

bool simulation_operands(Simulation *sim, const IrInst *inst, uint32_t count, IrValue ***operands)
{
    *operands = ARENA_ARRAY(&sim->model->scratch, IrValue *, count);
    for (uint32_t i = 0; i < count; i++)
        (*operands)[i] = best_form(sim, ir_operand(inst, i));
    return operands_are_constant(sim, inst, 0, count);
}

static bool folds(Simulation *sim, const IrInst *inst)
{
    if (!operands_are_constant(sim, inst, 0, inst->operand_count))
        return false;
    IrValue **operands;
    simulation_operands(sim, inst, inst->operand_count, &operands);
    return simulation_fold(sim, inst, fold_inst(&sim->model->layout, inst, operands));
}

static bool stays(Simulation *sim, const IrInst *inst)
{
    simulation_escape_operands(sim, inst);
    return false;
}

static bool simulate_alloca(Simulation *sim, const IrInst *alloca)
{
    const IrValue *count = folded_constant(sim, ir_operand(alloca, 0));
    uint64_t size = ir_alloc_size(&sim->model->layout, alloca->subject);
    escape(sim, ir_operand(alloca, 0));
    bool is_dynamic = !ir_alloca_is_static(alloca);
    if (count && count->kind == VALUE_INT) {
        sim->totals.stack_size = saturating_add(sim->totals.stack_size, saturating_mul(ir_int_value(count), size));
        is_dynamic = sim->totals.stack_size > LARGEST_FOLDED_ALLOCA;
    } else if (!is_dynamic) {
        sim->totals.stack_size = saturating_add(sim->totals.stack_size, size);
    }
    if (is_dynamic)
        sim->obstacle = "dynamic alloca";
    return false;
}

static void simulate_phi(Simulation *sim, const IrInst *phi)
{
    IrValue *first = NULL;
    for (uint32_t i = 0; i < phi->operand_count; i++) {
        IrValue *value = best_form(sim, ir_operand(phi, i));
        if (edge_is_dead(sim, phi->incoming[i], phi->block) || value == &phi->value)
            continue;
        first = first ? first : value;
        if (ir_is_constant(first) ? value != first : !share_address(sim, first, value))
            return;
    }
    if (first && ir_is_constant(first))
        simulation_fold(sim, phi, first);
    else if (first)
        inherit_pointer(sim, phi, first);
}

static bool simulate_gep(Simulation *sim, const IrInst *gep)
{
    if (!sim->options->keep_constant_geps && folds(sim, gep))
        return true;
    IrValue *pointer = ir_operand(gep, 0), **operands;
    bool has_constant_offset = operands_are_constant(sim, gep, 1, gep->operand_count);
    const ValueState *from = operand_state(sim, pointer);
    if (has_constant_offset && !from->base && !from->alloca)
        return true;
    simulation_operands(sim, gep, gep->operand_count, &operands);
    operands[0] = pointer;
    if (!has_constant_offset) {
        escape(sim, pointer);
        return target_gep_is_free(sim->target, gep, operands);
    }
    int64_t offset = from->offset;
    if ((gep->flags & IR_INBOUNDS) && from->base && pointer_gep_offset(&sim->model->layout, gep, operands, &offset)) {
        inherit_address(sim, gep, pointer);
        value_state(sim, &gep->value)->offset = offset;
    }
    inherit_alloca(sim, gep, pointer);
    return true;
}

static bool cast_keeps_address(const Simulation *sim, const IrInst *cast)
{
    const IrType *from = ir_type_scalar(ir_operand(cast, 0)->type), *to = ir_type_scalar(cast->value.type);
    if (ir_opcode(cast) == OP_PTRTOINT)
        return to->width == ir_pointer_bits(&sim->model->layout, from->address_space);
    return ir_opcode(cast) == OP_BITCAST || from->width <= ir_pointer_bits(&sim->model->layout, to->address_space);
}

static bool simulate_cast(Simulation *sim, const IrInst *cast)
{
    if (folds(sim, cast))
        return true;
    IrOpcode opcode = ir_opcode(cast);
    const IrValue *operand = ir_operand(cast, 0);
    if (opcode == OP_BITCAST || opcode == OP_PTRTOINT || opcode == OP_INTTOPTR) {
        if (cast_keeps_address(sim, cast))
            inherit_address(sim, cast, operand);
        inherit_alloca(sim, cast, operand);
    } else {
        escape(sim, operand);
    }
    if (opcode >= OP_FPTOUI && opcode <= OP_FPEXT && target_float_is_expensive(sim->target, cast->value.type))
        simulation_charge(sim, sim->options->call_penalty);
    return opcode == OP_BITCAST || target_cast_is_free(sim->target, cast);
}

static IrValue *offset_constant(Simulation *sim, const IrValue *pointer, const IrType *type)
{
    return ir_const_signed(sim->model->module, type, operand_state(sim, pointer)->offset);
}

/* What a comparison with a constant gives for the negated value, given that it held for the value itself. */
static IrValue *compare_negated(Simulation *sim, const IrInst *compare, const IrValue *argument)
{
    const IrInst *negation = ir_as_op(argument, OP_FNEG);
    bool is_strict = compare->predicate == FCMP_OLT || compare->predicate == FCMP_OGT;
    if (negation && ir_operand(negation, 0) == ir_operand(compare, 0) && is_strict &&
        ir_is_zero(ir_operand(compare, 1)))
        return ir_const_bool(sim->model->module, false);
    return NULL;
}

/* A recursive call behind a test of an argument: if the call's own argument fails the test, the recursion ends. */
static bool ends_recursion(Simulation *sim, const IrInst *compare)
{
    const IrArgument *tested = ir_as_argument(ir_operand(compare, 0));
    const IrBlock *guard = sim->caller == sim->callee ? ir_single_predecessor(sim->call->block) : NULL;
    if (!tested || !guard || !ir_is_constant(ir_operand(compare, 1)) || ir_opcode(guard->last) != OP_BR ||
        ir_operand(guard->last, 0) != &compare->value)
        return false;
    IrValue *argument = ir_operand(sim->call, tested->value.id);
    bool recurses_if = ir_successor(guard->last, 0) == sim->call->block;
    IrValue *outcome = simplify_compare(&sim->model->layout, (IrPredicate)compare->predicate, argument,
                                        ir_operand(compare, 1), compare->flags);
    if (!outcome && recurses_if)
        outcome = compare_negated(sim, compare, argument);
    return outcome && outcome->kind == VALUE_INT && ir_is_one(outcome) != recurses_if &&
           simulation_fold(sim, compare, outcome);
}

static bool is_known_not_null(const Simulation *sim, const IrValue *pointer)
{
    return operand_state(sim, pointer)->alloca ||
           (ir_as_argument(pointer) && ir_call_argument_attr(sim->call, pointer->id, ATTR_NONNULL));
}

static bool only_feeds_implicit_checks(const IrInst *compare)
{
    IR_EACH_USE (use, &compare->value)
        if (!ir_attached(use->user, ATTACH_MAKE_IMPLICIT))
            return false;
    return true;
}

static bool simulate_compare(Simulation *sim, const IrInst *compare)
{
    if (folds(sim, compare) || ends_recursion(sim, compare))
        return true;
    if (ir_opcode(compare) == OP_FCMP)
        return false;
    IrModule *module = sim->model->module;
    IrPredicate predicate = (IrPredicate)compare->predicate;
    const IrValue *left = ir_operand(compare, 0), *right = ir_operand(compare, 1);
    if (share_base(sim, left, right) && left->type->kind != TYPE_VECTOR) {
        const IrType *type = ir_type_int(module, 64);
        return simulation_fold(sim, compare,
                               fold_compare(&sim->model->layout, predicate, offset_constant(sim, left, type),
                                            offset_constant(sim, right, type)));
    }
    bool is_with_null = right->kind == VALUE_ZERO && right->type->kind == TYPE_POINTER;
    if (is_with_null && (predicate == ICMP_EQ || predicate == ICMP_NE)) {
        if (is_known_not_null(sim, left))
            return simulation_fold(sim, compare, ir_const_bool(module, predicate == ICMP_NE));
        if (only_feeds_implicit_checks(compare))
            return true;
    }
    return use_splits(sim, left, is_with_null);
}

/* The instruction vanishes if there is a result, but only a constant one is followed further. */
static bool simplifies_to(Simulation *sim, const IrInst *inst, IrValue *result)
{
    if (result && ir_is_constant(result))
        simulation_fold(sim, inst, result);
    return result || stays(sim, inst);
}

static bool is_negation(Simulation *sim, const IrInst *inst)
{
    IrValue *left = ir_operand(inst, 0);
    if (ir_opcode(inst) != OP_FSUB || left->kind != VALUE_FLOAT)
        return false;
    const IrValue *negated = fold_fneg(&sim->model->layout, left);
    return (negated && ir_is_zero(negated)) || ((inst->flags & IR_NSZ) && ir_is_zero(left));
}

/* The search is the dearest step of a walk, and most operands are the same at every call. */
static IrValue *simplify_operation(const Simulation *sim, const IrInst *inst)
{
    IrValue *left = best_form(sim, ir_operand(inst, 0)), *right = best_form(sim, ir_operand(inst, 1));
    bool is_as_ever = sim->never_simplifies && left == ir_operand(inst, 0) && right == ir_operand(inst, 1);
    if (is_as_ever && sim->never_simplifies[inst->value.id])
        return NULL;
    IrValue *result = simplify_binary(&sim->model->layout, ir_opcode(inst), left, right, inst->flags & IR_FAST);
    if (is_as_ever)
        sim->never_simplifies[inst->value.id] = !result;
    return result;
}

static bool simulate_binary(Simulation *sim, const IrInst *inst)
{
    IrLayout *layout = &sim->model->layout;
    IrValue *left = ir_operand(inst, 0), *right = ir_operand(inst, 1);
    const IrType *type = inst->value.type;
    if (ir_opcode(inst) == OP_SUB && type->kind == TYPE_INT && share_base(sim, left, right))
        return simulation_fold(
            sim, inst,
            fold_binary(layout, OP_SUB, offset_constant(sim, left, type), offset_constant(sim, right, type)));
    if (simplifies_to(sim, inst, simplify_operation(sim, inst)))
        return true;
    if (ir_type_is_float(type) && target_float_is_expensive(sim->target, type) && !is_negation(sim, inst))
        simulation_charge(sim, sim->options->call_penalty);
    return false;
}

static bool was_loaded_before(Simulation *sim, const IrValue *pointer)
{
    if (!ir_is_local(pointer))
        return !int_set_add(&sim->model->scratch, &sim->loaded_constants, (uintptr_t)pointer);
    ValueState *state = value_state(sim, pointer);
    bool was_loaded = state->was_loaded;
    state->was_loaded = true;
    return was_loaded;
}

static bool simulate_access(Simulation *sim, const IrInst *inst)
{
    bool is_store = ir_opcode(inst) == OP_STORE, is_volatile = inst->flags & IR_VOLATILE;
    const IrValue *pointer = ir_operand(inst, is_store);
    if (use_splits(sim, pointer, !is_volatile && inst->ordering == ORDER_NOT_ATOMIC))
        return true;
    if (is_store) {
        simulation_clobber_memory(sim);
    } else if (!sim->memory_changed && was_loaded_before(sim, pointer) && !is_volatile &&
               inst->ordering <= ORDER_UNORDERED) {
        sim->reload_savings += sim->options->instruction_cost;
        return true;
    }
    simulation_charge(sim, sim->options->memory_access_cost);
    return false;
}

static bool is_all_true(IrModule *module, const IrValue *condition)
{
    if (condition->type->kind != TYPE_VECTOR)
        return ir_is_one(condition);
    return condition == ir_const_splat(module, condition->type, ir_const_bool(module, true));
}

static bool simulate_select(Simulation *sim, const IrInst *select)
{
    IrValue *condition = folded_constant(sim, ir_operand(select, 0));
    IrValue *if_true = ir_operand(select, 1), *if_false = ir_operand(select, 2), *chosen = NULL;
    if (!condition) {
        if (known_constant(sim, if_true) && known_constant(sim, if_true) == known_constant(sim, if_false))
            return simulation_fold(sim, select, known_constant(sim, if_true));
        if (select->value.type->kind == TYPE_POINTER && share_address(sim, if_true, if_false))
            chosen = if_true;
    } else if (ir_is_zero(condition) || is_all_true(sim->model->module, condition)) {
        chosen = ir_is_zero(condition) ? if_false : if_true;
    } else if (folds(sim, select)) {
        return true;
    }
    if (!chosen)
        return stays(sim, select);
    if (ir_is_constant(chosen))
        return simulation_fold(sim, select, chosen);
    inherit_pointer(sim, select, chosen);
    return true;
}

/* The aggregate may be one that the caller has just put together. */
static void simulate_extract(Simulation *sim, const IrInst *extract)
{
    IrValue *aggregate = operand_state(sim, ir_operand(extract, 0))->simplified;
    if (aggregate)
        simulation_fold(sim, extract, simplify_inst(&sim->model->layout, extract, &aggregate));
}

static bool has_known_condition(const Simulation *sim, const IrInst *terminator)
{
    const IrValue *condition = known_constant(sim, ir_operand(terminator, 0));
    return condition && condition->kind == VALUE_INT;
}

/* Code that a profile shows to matter little is compiled for size. */
static bool is_compiled_for_size(const Simulation *sim, const IrBlock *block)
{
    enum { INSTR_CUTOFF = 950000, SAMPLE_CUTOFF = 990000 };
    if (ir_function_has_attr(sim->callee, ATTR_OPTSIZE) || ir_function_has_attr(sim->callee, ATTR_MINSIZE))
        return true;
    const Hotness *hotness = sim->model->hotness;
    if (!hotness || !hotness->thresholds.known || !sim->model->uses_frequencies)
        return false;
    ProfileCount count = cost_model_block_count(sim->model, block);
    bool is_sampled = hotness_is_sampled(hotness);
    const SummaryEntry *cutoff = summary_entry_at(&hotness->summary, is_sampled ? SAMPLE_CUTOFF : INSTR_CUTOFF);
    if (!hotness->thresholds.large_working_set || !cutoff)
        return count.known && count_is_cold(&hotness->thresholds, count.value);
    return is_sampled ? count.known && count.value <= cutoff->min_count
                      : !count.known || count.value < cutoff->min_count;
}

static bool simulate_switch(Simulation *sim, const IrInst *inst)
{
    if (has_known_condition(sim, inst))
        return true;
    SwitchLowering lowering =
        target_lower_switch(target_of(&sim->model->targets, sim->callee), inst, is_compiled_for_size(sim, inst->block));
    /* A test is a comparison and a branch; a table takes a load and a jump beside its entries. */
    int64_t clusters = lowering.clusters, saved_tests = ir_block_is_only_unreachable(ir_successor(inst, 0));
    if (lowering.table_size)
        simulation_charge_instructions(sim, (int64_t)lowering.table_size + 2 + 2 * (1 - saved_tests));
    else
        simulation_charge_instructions(sim, 2 * (clusters <= 3 ? clusters - saved_tests : 3 * clusters / 2 - 1));
    return false;
}

static bool simulate_terminator(Simulation *sim, const IrInst *inst)
{
    switch (ir_opcode(inst)) {
    case OP_RET: {
        bool is_first = !sim->has_return;
        sim->has_return = true;
        return is_first;
    }
    case OP_BR:
        return inst->operand_count == 1 || has_known_condition(sim, inst) || ir_attached(inst, ATTACH_MAKE_IMPLICIT);
    case OP_SWITCH:
        return simulate_switch(sim, inst);
    case OP_INDIRECTBR:
        sim->obstacle = "indirect branch";
        return false;
    default:
        return ir_opcode(inst) == OP_UNREACHABLE;
    }
}

bool simulate_inst(Simulation *sim, IrInst *inst)
{
    IrOpcode opcode = ir_opcode(inst);
    if (ir_is_call(inst))
        return simulate_call(sim, inst);
    if (ir_is_terminator(inst))
        return simulate_terminator(sim, inst);
    if (ir_opcode_is_binary(opcode))
        return simulate_binary(sim, inst);
    if (ir_opcode_is_cast(opcode))
        return simulate_cast(sim, inst);
    switch (opcode) {
    case OP_ALLOCA:
        return simulate_alloca(sim, inst);
    case OP_LOAD:
    case OP_STORE:
        return simulate_access(sim, inst);
    case OP_GEP:
        return simulate_gep(sim, inst);
    case OP_ICMP:
    case OP_FCMP:
        return simulate_compare(sim, inst);
    case OP_SELECT:
        return simulate_select(sim, inst);
    case OP_FNEG:
        return simplifies_to(sim, inst, simplify_fneg(&sim->model->layout, best_form(sim, ir_operand(inst, 0))));
    case OP_PHI:
        simulate_phi(sim, inst);
        return true;
    case OP_EXTRACTVALUE:
        simulate_extract(sim, inst);
        return true;
    case OP_INSERTVALUE:
        return folds(sim, inst) || stays(sim, inst);
    case OP_EXTRACTELEMENT:
    case OP_INSERTELEMENT:
    case OP_SHUFFLEVECTOR:
        return target_vector_move_is_free(sim->target, inst) || stays(sim, inst);
    default:
        return opcode == OP_FREEZE || stays(sim, inst);
    }
}
