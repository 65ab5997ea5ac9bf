/* What becomes of the calls inside a callee. */
#include "analysis/fold.h"
#include "analysis/pointer.h"
#include "ir/effects.h"
#include "passes/inline/simulation.h"

/* Lines that are no comment, directive or label, and are not moved to another section. As in LLVM, a line ends
 * only where a tab follows. */
static int64_t count_asm_instructions(const IrAsm *assembly)
{
    int64_t count = 0, section_depth = 0;
    for (Bytes text = assembly->text; text.size;) {
        size_t size = MIN(bytes_find(text, BYTES("\n\t")), text.size);
        Bytes line = bytes_trim(bytes_make(text.data, size));
        text = bytes_make(text.data + size, text.size - size);
        bytes_consume(&text, BYTES("\n\t"));
        line = bytes_split(&line, '#');
        section_depth += bytes_starts_with(line, BYTES(".pushsection")) - bytes_starts_with(line, BYTES(".popsection"));
        count += line.size && line.data[0] != '.' && !bytes_contains(line, BYTES(":")) && !section_depth;
    }
    return count;
}

static bool may_write(IrEffects effects)
{
    return ir_effects_access(effects) & ACCESS_WRITE;
}

/* A call that we know nothing more about. */
static bool stays_opaque(Simulation *sim, const IrInst *call, bool writes)
{
    if (writes)
        simulation_clobber_memory(sim);
    simulation_escape_operands(sim, call);
    return false;
}

static bool simulate_intrinsic(Simulation *sim, const IrInst *call, IrIntrinsic intrinsic)
{
    uint32_t arguments = call->call->argument_count;
    switch (intrinsic) {
    case INTRINSIC_LOAD_RELATIVE:
        simulation_charge_instructions(sim, 3);
        return false;
    case INTRINSIC_MEMCPY:
    case INTRINSIC_MEMMOVE:
    case INTRINSIC_MEMSET:
        simulation_clobber_memory(sim);
        return false;
    case INTRINSIC_ICALL_BRANCH_FUNNEL:
    case INTRINSIC_LOCALESCAPE:
        sim->obstacle = "uninlinable intrinsic";
        return false;
    case INTRINSIC_VA_START:
        sim->obstacle = "varargs";
        return false;
    case INTRINSIC_LAUNDER_INVARIANT_GROUP:
    case INTRINSIC_STRIP_INVARIANT_GROUP: {
        uint32_t alloca = operand_state(sim, ir_operand(call, 0))->alloca;
        value_state(sim, &call->value)->alloca = alloca && !sim->allocas.items[alloca - 1].escapes ? alloca : 0;
        return true;
    }
    case INTRINSIC_IS_CONSTANT:
        return ir_type_is_int(call->value.type, 1) &&
               simulation_fold(sim, call, ir_const_bool(sim->model->module, known_constant(sim, ir_operand(call, 0))));
    case INTRINSIC_OBJECTSIZE:
        return arguments == 4 && ir_is_zero(ir_operand(call, 3)) && call->value.type->kind == TYPE_INT &&
               simulation_fold(sim, call, pointer_lower_objectsize(&sim->model->layout, call));
    default:
        if (!sim->memory_changed && !ir_intrinsic_is(intrinsic, ANNOTATES) && may_write(ir_call_effects(call)))
            simulation_clobber_memory(sim);
        return ir_intrinsic_is(intrinsic, COSTS_NOTHING) || stays_opaque(sim, call, false);
    }
}

/* A fortified copy that is known to fit becomes a plain one. */
static bool is_checked_copy_that_fits(const Simulation *sim, const IrInst *call, const IrFunction *target)
{
    Bytes name = target->global.name;
    if (call->call->argument_count != 4 || !bytes_consume(&name, BYTES("__mem")) ||
        !(bytes_equal(name, BYTES("cpy_chk")) || bytes_equal(name, BYTES("move_chk")) ||
          bytes_equal(name, BYTES("pcpy_chk")) || bytes_equal(name, BYTES("set_chk"))))
        return false;
    const IrValue *length = known_constant(sim, ir_operand(call, 2)), *room = known_constant(sim, ir_operand(call, 3));
    return length && room && length->kind == VALUE_INT && room->kind == VALUE_INT &&
           ir_int_value(length) <= ir_int_value(room);
}

/* If the call that has become direct could be inlined in turn, its spare threshold is a bonus. */
static void credit_devirtualisation(Simulation *sim, IrInst *call, IrFunction *target)
{
    sim->depends_on_more = true;
    Error ignored; /* whoever needs the body will report it */
    if (!ir_body_load(target, &ignored) || target->state == BODY_RETIRED)
        return;
    simulation_charge(sim, -(int64_t)simulate_inlining(sim->model, call, target, sim).spare);
}

/* Attributes for tests and tuning. True if they state the call's whole cost. */
static bool apply_stated_costs(Simulation *sim, const IrInst *call)
{
    int32_t amount;
    if (attr_as_int(ir_call_string_attr(call, BYTES("call-threshold-bonus")), &amount)) {
        sim->threshold = clamp_cost((int64_t)sim->threshold + amount);
        sim->depends_on_more = true;
    }
    if (!attr_as_int(ir_call_string_attr(call, BYTES("call-inline-cost")), &amount))
        return false;
    simulation_charge(sim, amount);
    return true;
}

static bool call_folds(Simulation *sim, const IrInst *call, const IrFunction *target)
{
    for (uint32_t i = 0; i < call->call->argument_count; i++)
        if (!known_constant(sim, ir_operand(call, i)))
            return false;
    IrValue **arguments;
    return fold_call_is_possible(call, target) &&
           simulation_operands(sim, call, call->call->argument_count, &arguments) &&
           simulation_fold(sim, call, fold_call(&sim->model->layout, call, target, arguments));
}

/* The function that the call goes to once the callee is inlined, or NULL. */
static IrFunction *resolve(const Simulation *sim, const IrInst *call)
{
    const IrValue *known = known_constant(sim, ir_callee(call));
    IrFunction *target = known ? ir_as_function(known) : NULL;
    return target && ir_types_compatible(target->global.value_type, call->subject) ? target : NULL;
}

bool simulate_call(Simulation *sim, IrInst *call)
{
    if (apply_stated_costs(sim, call))
        return true;
    if (ir_call_has_attr(call, ATTR_RETURNS_TWICE) && !ir_function_has_attr(sim->callee, ATTR_RETURNS_TWICE)) {
        sim->obstacle = "exposes returns twice";
        return false;
    }
    sim->totals.has_noduplicate |= ir_opcode(call) == OP_CALL && ir_call_has_attr(call, ATTR_NODUPLICATE);
    if (ir_callee(call)->kind == VALUE_ASM && sim->options->asm_instruction_cost)
        simulation_charge(sim,
                          count_asm_instructions((const IrAsm *)ir_callee(call)) * sim->options->asm_instruction_cost);

    IrFunction *target = resolve(sim, call);
    if (target && call_folds(sim, call, target))
        return true;
    if (ir_opcode(call) == OP_CALL && ir_called_intrinsic(call) != INTRINSIC_NONE)
        return simulate_intrinsic(sim, call, target->intrinsic);
    if (target == sim->callee && !sim->options->allow_recursive_call) {
        sim->obstacle = "recursive";
        return false;
    }
    bool became_direct = target && ir_call_is_indirect(call);
    if (!target || (target_lowers_to_call(target) && !is_checked_copy_that_fits(sim, call, target))) {
        simulation_charge_instructions(sim, call->call->argument_count);
        if (became_direct && !sim->outer)
            credit_devirtualisation(sim, call, target);
        else if (target)
            simulation_charge(sim, sim->options->call_penalty);
    }
    return stays_opaque(sim, call,
                        !sim->memory_changed && may_write(ir_call_effects(call)) &&
                            (!became_direct || may_write(ir_function_effects(target))));
}
