/* Values that are not zero, are powers of two, or differ from each other. */
#include "analysis/facts.h"

#include "analysis/pointer.h"

/* Whether the pointer's function, if it has one, may have an object at address zero. */
static bool facts_null_is_valid(const IrValue *pointer)
{
    const IrInst *inst = ir_as_inst(pointer);
    const IrFunction *function = inst && inst->block               ? inst->block->function
                                 : pointer->kind == VALUE_ARGUMENT ? ir_as_argument(pointer)->function
                                                                   : NULL;
    return ir_type_scalar(pointer->type)->address_space ||
           (function && ir_function_has_attr(function, ATTR_NULL_POINTER_IS_VALID));
}

bool facts_is_power_of_two(IrLayout *layout, const IrValue *value, bool or_zero, uint32_t depth)
{
    Bits bits;
    if (match_int(value, &bits))
        return bits_is_power_of_two(bits) || (or_zero && !bits);
    if ((or_zero && match_is_boolean(value)) || match_is(match_operand(value, OP_SHL, 0), 1) ||
        match_is(match_operand(value, OP_LSHR, 0), bits_sign(match_width(value->type))))
        return true;
    if (value->kind != VALUE_INST || depth++ >= FACTS_MAX_DEPTH)
        return false;
    const IrInst *inst = ir_as_inst(value);
    switch (value->opcode) {
    case OP_ZEXT:
    case OP_TRUNC:
    case OP_SHL:
    case OP_LSHR:
        return (or_zero || value->opcode == OP_ZEXT || inst->flags & (IR_NUW | IR_NSW | IR_EXACT)) &&
               facts_is_power_of_two(layout, ir_operand(inst, 0), or_zero, depth);
    case OP_AND:
        for (uint32_t i = 0; i < 2; i++) {
            if (or_zero && facts_is_power_of_two(layout, ir_operand(inst, i), true, depth))
                return true;
            if (match_negation(ir_operand(inst, i)) == ir_operand(inst, !i))
                return or_zero || facts_is_nonzero(layout, ir_operand(inst, 0), depth);
        }
        return false;
    case OP_PHI:
        for (uint32_t i = 0; i < inst->operand_count; i++)
            if (ir_operand(inst, i) != value &&
                !facts_is_power_of_two(layout, ir_operand(inst, i), or_zero, MAX(depth, FACTS_MAX_DEPTH - 1)))
                return false;
        return true;
    case OP_SELECT:
        return facts_is_power_of_two(layout, ir_operand(inst, 1), or_zero, depth) &&
               facts_is_power_of_two(layout, ir_operand(inst, 2), or_zero, depth);
    default:
        return match_extreme(match_intrinsic(value, 2)) &&
               facts_is_power_of_two(layout, ir_operand(inst, 0), or_zero, depth) &&
               facts_is_power_of_two(layout, ir_operand(inst, 1), or_zero, depth);
    }
}

/* Whether a comparison of `value` that came out this way rules out zero. */
static bool excludes_zero(const IrValue *condition, bool holds, const IrValue *value)
{
    Comparison comparison;
    if (!facts_comparison_with(condition, holds, value, &comparison))
        return false;
    uint32_t width = match_width(value->type);
    return comparison.predicate == ICMP_UGT || (comparison.predicate == ICMP_NE && match_zero(comparison.right)) ||
           (width && !range_has(facts_range_given(condition, holds, value, width), 0));
}

static bool is_nonzero_recurrence(const IrInst *phi)
{
    for (uint32_t i = 0; i < 2 && phi->operand_count == 2; i++) {
        const IrValue *next = ir_operand(phi, i);
        Bits start, step = 0, sign = bits_sign(match_width(next->type));
        if (!ir_opcode_is_binary(next->opcode) || match_operand(next, next->opcode, 0) != &phi->value ||
            !match_int(ir_operand(phi, !i), &start) || !start)
            continue;
        bool has_step = match_with_int(next, next->opcode, &step);
        if (next->opcode == OP_ADD)
            return match_flags(next, IR_NUW) || (match_flags(next, IR_NSW) && has_step && !((start ^ step) & sign));
        if (next->opcode == OP_MUL || next->opcode == OP_SHL)
            return match_flags(next, IR_NUW | IR_NSW) && (step || next->opcode == OP_SHL);
        return (next->opcode == OP_LSHR || next->opcode == OP_ASHR) && match_flags(next, IR_EXACT);
    }
    return false;
}

static bool is_nonzero_phi(IrLayout *layout, const IrInst *phi, uint32_t depth)
{
    if (is_nonzero_recurrence(phi))
        return true;
    for (uint32_t i = 0; i < phi->operand_count; i++) {
        const IrValue *value = ir_operand(phi, i);
        bool taken;
        const IrValue *condition = facts_edge_condition(phi->incoming[i], phi->block, &taken);
        bool is_guarded = condition && excludes_zero(condition, taken, value);
        if (value != &phi->value && !is_guarded && !facts_is_nonzero(layout, value, MAX(depth, FACTS_MAX_DEPTH - 1)))
            return false;
    }
    return true;
}

static bool is_nonzero_gep(IrLayout *layout, const IrInst *gep, uint32_t depth)
{
    if (gep->value.type->kind != TYPE_POINTER ||
        !(gep->flags & IR_NUW || (gep->flags & IR_INBOUNDS && !facts_null_is_valid(&gep->value))))
        return false;
    if (facts_is_nonzero(layout, ir_operand(gep, 0), depth))
        return true;
    const IrType *type = gep->subject;
    for (uint32_t i = 1; i < gep->operand_count; i++) {
        const IrValue *index = ir_operand(gep, i);
        if (i > 1 && type->kind == TYPE_STRUCT) {
            if (ir_field_offset(layout, type, (uint32_t)ir_int_value(index)))
                return true;
            type = type->members[ir_int_value(index)];
            continue;
        }
        type = i > 1 ? type->element : type;
        if (ir_alloc_size(layout, type) && facts_is_nonzero(layout, index, depth + 1))
            return true;
    }
    return false;
}

static bool either_is_nonzero(IrLayout *layout, const IrInst *inst, uint32_t depth)
{
    return facts_is_nonzero(layout, ir_operand(inst, 1), depth) || facts_is_nonzero(layout, ir_operand(inst, 0), depth);
}

static bool both_are_nonzero(IrLayout *layout, const IrInst *inst, uint32_t depth)
{
    return facts_is_nonzero(layout, ir_operand(inst, 1), depth) && facts_is_nonzero(layout, ir_operand(inst, 0), depth);
}

static bool is_nonzero_sum(IrLayout *layout, const IrInst *sum, uint32_t depth)
{
    if (sum->flags & IR_NUW)
        return either_is_nonzero(layout, sum, depth);
    KnownBits a = facts_known_bits(layout, ir_operand(sum, 0), depth),
              b = facts_known_bits(layout, ir_operand(sum, 1), depth);
    if (known_is_non_negative(a) && known_is_non_negative(b) && either_is_nonzero(layout, sum, depth))
        return true;
    if (known_is_negative(a) && known_is_negative(b) && (a.one | b.one) & ~bits_sign(a.width))
        return true;
    return (known_is_non_negative(a) && facts_is_power_of_two(layout, ir_operand(sum, 1), false, depth)) ||
           (known_is_non_negative(b) && facts_is_power_of_two(layout, ir_operand(sum, 0), false, depth));
}

/* Some bit that is known to be set survives the longest possible shift. */
static bool is_nonzero_shift(IrLayout *layout, const IrInst *shift, uint32_t depth)
{
    if (shift->flags & (IR_NUW | IR_NSW | IR_EXACT))
        return facts_is_nonzero(layout, ir_operand(shift, 0), depth);
    KnownBits known = facts_known_bits(layout, ir_operand(shift, 0), depth);
    if (!known.one)
        return false;
    Bits longest = MIN(known_greatest(facts_known_bits(layout, ir_operand(shift, 1), depth)), known.width - 1);
    return ir_opcode(shift) == OP_SHL ? known.one << longest & bits_mask(known.width) : known.one >> longest;
}

static bool is_nonzero_call(IrLayout *layout, const IrInst *call, uint32_t depth)
{
    if (call->value.type->kind == TYPE_POINTER) {
        if (ir_call_result_attr(call, ATTR_NONNULL) ||
            (ir_call_result_attr(call, ATTR_DEREFERENCEABLE) && !facts_null_is_valid(&call->value)))
            return true;
        const IrValue *argument = pointer_returned_argument(call);
        return argument && ir_called_intrinsic(call) != INTRINSIC_PTRMASK && facts_is_nonzero(layout, argument, depth);
    }
    IrIntrinsic unary = match_intrinsic(&call->value, 1), binary = match_intrinsic(&call->value, 2);
    if (unary == INTRINSIC_ABS || unary == INTRINSIC_BITREVERSE || unary == INTRINSIC_BSWAP || unary == INTRINSIC_CTPOP)
        return facts_is_nonzero(layout, ir_operand(call, 0), depth);
    if (binary == INTRINSIC_UMAX || binary == INTRINSIC_UADD_SAT)
        return either_is_nonzero(layout, call, depth);
    for (uint32_t i = 0; i < 2 && binary == INTRINSIC_SMAX; i++)
        if (known_is_non_negative(facts_known_bits(layout, ir_operand(call, i), depth)) &&
            facts_is_nonzero(layout, ir_operand(call, i), depth))
            return true;
    return match_extreme(binary) && both_are_nonzero(layout, call, depth);
}

/* False leaves the question open. */
static bool is_nonzero_operation(IrLayout *layout, const IrInst *inst, uint32_t depth)
{
    const IrValue *first = inst->operand_count ? ir_operand(inst, 0) : NULL;
    switch (ir_opcode(inst)) {
    case OP_ALLOCA:
        return !inst->value.type->address_space;
    case OP_GEP:
        return is_nonzero_gep(layout, inst, depth);
    case OP_BITCAST:
        return inst->value.type->kind == TYPE_POINTER && facts_is_nonzero(layout, first, depth);
    case OP_INTTOPTR:
    case OP_PTRTOINT:
    case OP_ZEXT:
    case OP_SEXT:
    case OP_TRUNC:
        return (inst->flags & (IR_NUW | IR_NSW) ||
                ir_size_in_bits(layout, first->type) <= ir_size_in_bits(layout, inst->value.type)) &&
               facts_is_nonzero(layout, first, depth);
    case OP_SUB:
    case OP_XOR:
        return facts_differ(layout, first, ir_operand(inst, 1), depth);
    case OP_OR:
        return either_is_nonzero(layout, inst, depth);
    case OP_ADD:
        return is_nonzero_sum(layout, inst, depth);
    case OP_MUL:
        return (inst->flags & (IR_NUW | IR_NSW) || facts_known_bits(layout, ir_operand(inst, 1), depth).one & 1) &&
               both_are_nonzero(layout, inst, depth);
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR:
        return is_nonzero_shift(layout, inst, depth);
    case OP_UDIV:
    case OP_SDIV:
        return inst->flags & IR_EXACT && facts_is_nonzero(layout, first, depth);
    case OP_SELECT:
        for (uint32_t arm = 1; arm <= 2; arm++)
            if (!facts_is_nonzero(layout, ir_operand(inst, arm), depth) &&
                !excludes_zero(first, arm == 1, ir_operand(inst, arm)))
                return false;
        return true;
    case OP_PHI:
        return is_nonzero_phi(layout, inst, depth);
    case OP_FREEZE:
        return facts_is_nonzero(layout, first, depth) && facts_is_defined(first, false, depth);
    case OP_LOAD:
        return md_attached(inst->attachments, ATTACH_NONNULL) ||
               (md_attached(inst->attachments, ATTACH_DEREFERENCEABLE) && !facts_null_is_valid(&inst->value));
    case OP_CALL:
    case OP_INVOKE:
        return is_nonzero_call(layout, inst, depth);
    default:
        return false;
    }
}

bool facts_is_nonzero(IrLayout *layout, const IrValue *value, uint32_t depth)
{
    const IrGlobal *global = ir_as_global(value);
    if (global)
        return global->linkage != LINKAGE_EXTERN_WEAK && !value->type->address_space &&
               !md_attached(global->attachments, ATTACH_ABSOLUTE_SYMBOL);
    if (ir_is_constant(value) && value->kind != VALUE_EXPR) {
        Bits bits;
        return match_int(value, &bits) && bits;
    }
    if (match_width(value->type) && (value->kind == VALUE_ARGUMENT || depth < FACTS_MAX_DEPTH) &&
        !range_has(facts_stated_range(value), 0))
        return true;
    if (depth++ >= FACTS_MAX_DEPTH)
        return false;
    if (value->kind == VALUE_ARGUMENT && value->type->kind == TYPE_POINTER) {
        const AttrSet *attrs = attr_list_parameter(&ir_as_argument(value)->function->attrs, value->id);
        return attr_has(attrs, ATTR_NONNULL) || ((attr_has(attrs, ATTR_DEREFERENCEABLE) ||
                                                  attr_has(attrs, ATTR_BYVAL) || attr_has(attrs, ATTR_INALLOCA)) &&
                                                 !facts_null_is_valid(value));
    }
    if (value->opcode == OP_NONE)
        return false;
    if (is_nonzero_operation(layout, (const IrInst *)value, depth))
        return true;
    return value->opcode != OP_PHI && value->opcode != OP_GEP && facts_known_bits(layout, value, depth).one;
}

/* If both apply the same one-to-one operation, the operands that decide. */
static bool undo_both(const IrValue **a, const IrValue **b)
{
    IrOpcode opcode = (*a)->opcode;
    const IrInst *x = (const IrInst *)*a, *y = (const IrInst *)*b;
    if (opcode == OP_NONE || opcode != (*b)->opcode)
        return false;
    uint32_t flags = x->flags & y->flags, open = 0;
    Bits factor;
    if (opcode == OP_ZEXT || opcode == OP_SEXT) {
        if (ir_operand(x, 0)->type != ir_operand(y, 0)->type)
            return false;
    } else if (opcode == OP_ADD || opcode == OP_SUB || opcode == OP_XOR || (opcode == OP_OR && flags & IR_DISJOINT)) {
        open = ir_operand(x, 0) == ir_operand(y, 0);
        if (!open && ir_operand(x, 1) != ir_operand(y, 1))
            return false;
    } else if (!ir_opcode_is_binary(opcode) || !(flags & (IR_NUW | IR_NSW | IR_EXACT)) ||
               ir_operand(x, 1) != ir_operand(y, 1) ||
               ((opcode < OP_SHL || opcode > OP_ASHR) && (!match_with_int(*a, OP_MUL, &factor) || !factor))) {
        return false;
    }
    *a = ir_operand(x, open);
    *b = ir_operand(y, open);
    return true;
}

static bool phis_differ(IrLayout *layout, const IrInst *a, const IrInst *b, uint32_t depth)
{
    bool searched = false;
    for (uint32_t i = 0; i < a->operand_count; i++) {
        uint32_t index = ir_phi_index(b, a->incoming[i]);
        if (index == IR_NO_NUMBER)
            return false;
        const IrValue *x = ir_operand(a, i), *y = ir_operand(b, index);
        if (x->kind == VALUE_INT && y->kind == VALUE_INT && x != y)
            continue;
        if (searched || !facts_differ(layout, x, y, depth + 1))
            return false;
        searched = true;
    }
    return true;
}

/* Looks only at how `a` is computed. */
static bool differs_by_definition(IrLayout *layout, const IrValue *a, const IrValue *b, uint32_t depth)
{
    bool changes = a->opcode == OP_ADD || a->opcode == OP_XOR || (a->opcode == OP_OR && match_flags(a, IR_DISJOINT));
    const IrValue *change = changes ? match_partner(a, a->opcode, b) : NULL;
    if (change)
        return facts_is_nonzero(layout, change, depth + 1);
    Bits factor;
    if (match_flags(a, IR_NUW | IR_NSW) && ((match_with_int(a, OP_MUL, &factor) == b && factor > 1) ||
                                            (match_with_int(a, OP_SHL, &factor) == b && factor)))
        return facts_is_nonzero(layout, b, depth + 1);
    if (a->opcode != OP_SELECT)
        return false;
    bool in_step = match_operand(b, OP_SELECT, 0) == match_operand(a, OP_SELECT, 0);
    for (uint32_t arm = 1; arm <= 2; arm++)
        if (!facts_differ(layout, match_operand(a, OP_SELECT, arm), in_step ? match_operand(b, OP_SELECT, arm) : b,
                          depth + 1))
            return false;
    return true;
}

bool facts_differ(IrLayout *layout, const IrValue *a, const IrValue *b, uint32_t depth)
{
    if (a == b || a->type != b->type || depth >= FACTS_MAX_DEPTH)
        return false;
    if (undo_both(&a, &b))
        return facts_differ(layout, a, b, depth + 1);
    if (a->opcode == OP_PHI && b->opcode == OP_PHI && ir_as_inst(a)->block == ir_as_inst(b)->block &&
        phis_differ(layout, ir_as_inst(a), ir_as_inst(b), depth))
        return true;
    if (match_zero(a) || match_zero(b))
        return facts_is_nonzero(layout, match_zero(a) ? b : a, depth + 1);
    if (differs_by_definition(layout, a, b, depth) || differs_by_definition(layout, b, a, depth))
        return true;
    if (!match_width(a->type))
        return false;
    KnownBits x = facts_known_bits(layout, a, depth);
    KnownBits y = x.zero | x.one ? facts_known_bits(layout, b, depth) : x;
    if ((x.zero & y.one) | (x.one & y.zero))
        return true;
    const IrValue *p = match_operand(a, OP_PTRTOINT, 0), *q = match_operand(b, OP_PTRTOINT, 0);
    return p && q && ir_size_in_bits(layout, p->type) == ir_size_in_bits(layout, a->type) &&
           facts_differ(layout, p, q, depth + 1);
}
