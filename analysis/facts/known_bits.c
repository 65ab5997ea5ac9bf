#include "analysis/facts.h"

#include "analysis/pointer.h"

uint32_t bits_length(Bits bits)
{
    uint64_t high = (uint64_t)(bits >> 64), low = (uint64_t)bits;
    return high ? 128 - (uint32_t)__builtin_clzll(high) : low ? 64 - (uint32_t)__builtin_clzll(low) : 0;
}

uint32_t bits_trailing_zeros(Bits bits, uint32_t width)
{
    return bits ? MIN(bits_length(bits & -bits) - 1, width) : width;
}

static KnownBits unknown(uint32_t width)
{
    return (KnownBits){.width = width};
}

static KnownBits exactly(Bits bits, uint32_t width)
{
    return (KnownBits){~bits & bits_mask(width), bits & bits_mask(width), width};
}

static KnownBits inverted(KnownBits known)
{
    return (KnownBits){known.one, known.zero, known.width};
}

/* What holds for both. */
static KnownBits common(KnownBits a, KnownBits b)
{
    return (KnownBits){a.zero & b.zero, a.one & b.one, a.width};
}

/* What both say together, unless they contradict each other. */
static KnownBits joined(KnownBits a, KnownBits b)
{
    KnownBits both = {a.zero | b.zero, a.one | b.one, a.width};
    return both.zero & both.one ? a : both;
}

/* The leading bits that all numbers from `least` to `greatest` share. */
static KnownBits between(Bits least, Bits greatest, uint32_t width)
{
    Bits shared = bits_mask(width) & ~bits_mask(bits_length(least ^ greatest));
    return (KnownBits){~least & shared, least & shared, width};
}

static KnownBits of_range(Range range)
{
    return range.is_empty ? unknown(range.width)
                          : between(range_least(range, false), range_greatest(range, false), range.width);
}

static KnownBits with_sign(KnownBits known, bool negative)
{
    Bits sign = bits_sign(known.width);
    return joined(known, (KnownBits){negative ? 0 : sign, negative ? sign : 0, known.width});
}

static uint32_t low_zeros(KnownBits known)
{
    return bits_trailing_zeros(~known.zero, known.width);
}

static KnownBits resized(KnownBits known, uint32_t width, bool is_signed)
{
    if (!known.width)
        return unknown(width);
    Bits mask = bits_mask(width), added = mask & ~bits_mask(known.width);
    return (KnownBits){(known.zero & mask) | (!is_signed || known_is_non_negative(known) ? added : 0),
                       (known.one & mask) | (is_signed && known_is_negative(known) ? added : 0), width};
}

static KnownBits sum(KnownBits a, KnownBits b, bool carry)
{
    Bits greatest = ~a.zero + ~b.zero + carry, least = a.one + b.one + carry;
    Bits carries = ~(greatest ^ a.zero ^ b.zero) | (least ^ a.one ^ b.one);
    Bits known = (a.zero | a.one) & (b.zero | b.one) & carries;
    return (KnownBits){~greatest & known, least & known, a.width};
}

static KnownBits add_or_subtract(bool subtracts, uint32_t flags, KnownBits a, KnownBits b)
{
    KnownBits addend = subtracts ? inverted(b) : b, result = sum(a, addend, subtracts);
    Bits sign = bits_sign(a.width), mask = bits_mask(a.width);
    if (flags & IR_NSW && ((a.zero & addend.zero) | (a.one & addend.one)) & sign)
        result = with_sign(result, known_is_negative(a));
    if (flags & IR_NUW && subtracts && known_greatest(a) >= b.one)
        result = joined(result, between(0, known_greatest(a) - b.one, a.width));
    if (flags & IR_NUW && !subtracts && a.one <= mask - b.one)
        result = joined(result, between(a.one + b.one, mask, a.width));
    return result;
}

static KnownBits product(KnownBits a, KnownBits b)
{
    uint32_t width = a.width, a_zeros = low_zeros(a), b_zeros = low_zeros(b);
    uint32_t a_known = bits_trailing_zeros(~(a.zero | a.one), width),
             b_known = bits_trailing_zeros(~(b.zero | b.one), width);
    Bits low = bits_mask(MIN(MIN(a_known - a_zeros, b_known - b_zeros) + a_zeros + b_zeros, width));
    Bits bottom = (a.one & bits_mask(a_known)) * (b.one & bits_mask(b_known)), greatest;
    KnownBits result = {~bottom & low, bottom & low, width};
    if (!__builtin_mul_overflow(known_greatest(a), known_greatest(b), &greatest) && greatest <= bits_mask(width))
        result = joined(result, between(0, greatest, width));
    return result;
}

static KnownBits shifted_by(IrOpcode opcode, KnownBits a, uint32_t count)
{
    Bits mask = bits_mask(a.width);
    if (opcode == OP_SHL)
        return (KnownBits){(a.zero << count | bits_mask(count)) & mask, a.one << count & mask, a.width};
    return resized((KnownBits){a.zero >> count, a.one >> count, a.width - count}, a.width, opcode == OP_ASHR);
}

static KnownBits shifted(IrOpcode opcode, uint32_t flags, KnownBits a, KnownBits amount)
{
    KnownBits result = {~(Bits)0, ~(Bits)0, a.width};
    Bits last = MIN(known_greatest(amount), a.width - 1);
    for (Bits count = amount.one; count <= last && result.zero | result.one; count++)
        if (!(count & amount.zero) && (count & amount.one) == amount.one)
            result = common(result, shifted_by(opcode, a, (uint32_t)count));
    if (result.zero & result.one)
        return exactly(0, a.width);
    bool keeps_sign = opcode == OP_SHL && flags & IR_NSW && (known_is_negative(a) || known_is_non_negative(a));
    return keeps_sign ? with_sign(result, known_is_negative(a)) : result;
}

static KnownBits divided(IrOpcode opcode, KnownBits a, KnownBits b)
{
    bool is_unsigned = opcode == OP_UDIV || opcode == OP_UREM;
    if (opcode == OP_UDIV || opcode == OP_SDIV)
        return is_unsigned || (known_is_non_negative(a) && known_is_non_negative(b))
                   ? between(0, known_greatest(a) / MAX(b.one, 1), a.width)
                   : unknown(a.width);
    Bits low = known_greatest(b) ? bits_mask(low_zeros(b)) : 0;
    KnownBits result = {a.zero & low, a.one & low, a.width};
    if (!is_unsigned && !known_is_non_negative(a))
        return result;
    Bits limit = b.one == known_greatest(b) && bits_is_power_of_two(b.one) ? b.one - 1 : known_greatest(b);
    return joined(
        result, between(0, is_unsigned || known_is_non_negative(b) ? MIN(limit, known_greatest(a)) : known_greatest(a),
                        a.width));
}

static KnownBits of_binary(const IrInst *inst, KnownBits a, KnownBits b)
{
    IrOpcode opcode = ir_opcode(inst);
    switch (opcode) {
    case OP_AND:
        return (KnownBits){a.zero | b.zero, a.one & b.one, a.width};
    case OP_OR:
        return (KnownBits){a.zero & b.zero, a.one | b.one, a.width};
    case OP_XOR:
        return (KnownBits){(a.zero & b.zero) | (a.one & b.one), (a.zero & b.one) | (a.one & b.zero), a.width};
    case OP_ADD:
    case OP_SUB:
        return add_or_subtract(opcode == OP_SUB, inst->flags, a, b);
    case OP_MUL: {
        bool same_signs =
            ((a.zero & b.zero) | (a.one & b.one)) & bits_sign(a.width) || ir_operand(inst, 0) == ir_operand(inst, 1);
        return inst->flags & IR_NSW && same_signs ? with_sign(product(a, b), false) : product(a, b);
    }
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR:
        return shifted(opcode, inst->flags, a, b);
    default:
        return divided(opcode, a, b);
    }
}

/* A value that starts somewhere and is then changed by the same operation again and again. */
static KnownBits of_recurrence(IrLayout *layout, const IrInst *phi, uint32_t width, uint32_t depth)
{
    for (uint32_t i = 0; i < 2 && phi->operand_count == 2; i++) {
        const IrValue *next = ir_operand(phi, i);
        IrOpcode opcode = next->opcode;
        const IrValue *step = ir_opcode_is_binary(opcode) ? match_partner(next, opcode, &phi->value) : NULL;
        if (!step ||
            (!opcode_is_commutative(opcode) && opcode != OP_SUB && match_operand(next, opcode, 0) != &phi->value))
            continue;
        KnownBits start = facts_known_bits(layout, ir_operand(phi, !i), depth + 1);
        if (opcode == OP_SHL)
            return (KnownBits){bits_mask(low_zeros(start)), 0, width};
        if (opcode == OP_LSHR || opcode == OP_UDIV || opcode == OP_UREM ||
            (opcode == OP_ASHR && known_is_non_negative(start)))
            return between(0, known_greatest(start), width);
        if (opcode != OP_ADD && opcode != OP_SUB && opcode != OP_AND && opcode != OP_OR && opcode != OP_MUL)
            continue;
        KnownBits change = facts_known_bits(layout, step, depth + 1);
        KnownBits result = {bits_mask(MIN(low_zeros(start), low_zeros(change))), 0, width};
        bool grows = match_flags(next, IR_NSW) && opcode != OP_SUB && known_is_non_negative(start) &&
                     known_is_non_negative(change);
        return grows ? with_sign(result, false) : result;
    }
    return unknown(width);
}

static KnownBits of_phi(IrLayout *layout, const IrInst *phi, uint32_t width, uint32_t depth)
{
    KnownBits result = of_recurrence(layout, phi, width, depth);
    if (result.zero | result.one || depth >= FACTS_MAX_DEPTH - 1)
        return result;
    result.zero = result.one = bits_mask(width);
    for (uint32_t i = 0; i < phi->operand_count && result.zero | result.one; i++) {
        const IrValue *value = ir_operand(phi, i);
        if (value == &phi->value)
            continue;
        KnownBits known = facts_known_bits(layout, value, FACTS_MAX_DEPTH - 1);
        bool taken;
        const IrValue *condition = facts_edge_condition(phi->incoming[i], phi->block, &taken);
        if (condition)
            known = joined(known, of_range(facts_range_given(condition, taken, value, width)));
        result = common(result, known);
    }
    return result.zero & result.one ? unknown(width) : result;
}

static KnownBits of_gep(IrLayout *layout, const IrInst *gep, uint32_t width, uint32_t depth)
{
    KnownBits result = facts_known_bits(layout, ir_operand(gep, 0), depth + 1);
    const IrType *type = gep->subject;
    for (uint32_t i = 1; i < gep->operand_count && result.zero | result.one; i++) {
        Bits field = 0;
        if (i > 1 && type->kind == TYPE_STRUCT) {
            match_int(ir_operand(gep, i), &field);
            result = sum(result, exactly(ir_field_offset(layout, type, (uint32_t)field), width), false);
            type = type->members[(uint32_t)field];
            continue;
        }
        type = i > 1 ? type->element : type;
        if (ir_type_is_scalable(layout, type) ||
            ir_index_bits(layout, ir_type_scalar(gep->value.type)->address_space) != width)
            return unknown(width);
        KnownBits index = resized(facts_known_bits(layout, ir_operand(gep, i), depth + 1), width, true);
        result = sum(result, product(index, exactly(ir_alloc_size(layout, type), width)), false);
    }
    return result;
}

static KnownBits of_count(IrIntrinsic intrinsic, KnownBits source, bool excludes_zero)
{
    uint32_t width = source.width, most = intrinsic == INTRINSIC_CTLZ ? width - bits_length(source.one)
                                                                      : bits_trailing_zeros(source.one, width);
    Bits possible = known_greatest(source);
    if (intrinsic == INTRINSIC_CTPOP)
        most = (uint32_t)(__builtin_popcountll((uint64_t)possible) + __builtin_popcountll((uint64_t)(possible >> 64)));
    return between(0, MIN(most, width - excludes_zero), width);
}

static KnownBits of_call(IrLayout *layout, const IrInst *call, uint32_t width, uint32_t depth)
{
    IrIntrinsic intrinsic = match_intrinsic(&call->value, 1);
    if (intrinsic == INTRINSIC_CTLZ || intrinsic == INTRINSIC_CTTZ || intrinsic == INTRINSIC_CTPOP)
        return of_count(intrinsic, facts_known_bits(layout, ir_operand(call, 0), depth + 1),
                        match_is(ir_operand(call, 1), 1));
    Bits count;
    if ((intrinsic == INTRINSIC_FSHL || intrinsic == INTRINSIC_FSHR) && match_intrinsic(&call->value, 3) &&
        match_int(ir_operand(call, 2), &count) && count % width) {
        uint32_t left = (uint32_t)(intrinsic == INTRINSIC_FSHL ? count % width : width - count % width);
        KnownBits high = shifted_by(OP_SHL, facts_known_bits(layout, ir_operand(call, 0), depth + 1), left);
        KnownBits low = shifted_by(OP_LSHR, facts_known_bits(layout, ir_operand(call, 1), depth + 1), width - left);
        return (KnownBits){high.zero & low.zero, high.one | low.one, width};
    }
    if (intrinsic == INTRINSIC_ABS && match_is(ir_operand(call, 1), 1))
        return with_sign(unknown(width), false);
    IrPredicate relation = match_extreme(match_intrinsic(&call->value, 2));
    if (!relation)
        return unknown(width);
    KnownBits a = facts_known_bits(layout, ir_operand(call, 0), depth + 1);
    KnownBits b = facts_known_bits(layout, ir_operand(call, 1), depth + 1), result = common(a, b);
    if (relation == ICMP_ULE)
        return joined(result, between(0, MIN(known_greatest(a), known_greatest(b)), width));
    if (relation == ICMP_UGE)
        return joined(result, between(MAX(a.one, b.one), bits_mask(width), width));
    bool decided = (relation == ICMP_SGE ? a.zero | b.zero : a.one | b.one) & bits_sign(width);
    return decided ? with_sign(result, relation == ICMP_SLE) : result;
}

/* The wrapped result of an addition, subtraction or multiplication that is checked for overflow. */
static KnownBits of_checked(IrLayout *layout, const IrInst *member, uint32_t width, uint32_t depth)
{
    const IrInst *call = ir_as_op(ir_operand(member, 0), OP_CALL);
    IrIntrinsic intrinsic = call && !member->indices.items[0] ? ir_called_intrinsic(call) : INTRINSIC_NONE;
    bool subtracts = intrinsic == INTRINSIC_USUB_WITH_OVERFLOW || intrinsic == INTRINSIC_SSUB_WITH_OVERFLOW;
    bool multiplies = intrinsic == INTRINSIC_UMUL_WITH_OVERFLOW || intrinsic == INTRINSIC_SMUL_WITH_OVERFLOW;
    if ((!subtracts && !multiplies && intrinsic != INTRINSIC_UADD_WITH_OVERFLOW &&
         intrinsic != INTRINSIC_SADD_WITH_OVERFLOW) ||
        call->call->argument_count != 2)
        return unknown(width);
    KnownBits a = resized(facts_known_bits(layout, ir_operand(call, 0), depth + 1), width, false);
    KnownBits b = resized(facts_known_bits(layout, ir_operand(call, 1), depth + 1), width, false);
    return multiplies ? product(a, b) : add_or_subtract(subtracts, 0, a, b);
}

static KnownBits of_operation(IrLayout *layout, const IrInst *inst, uint32_t width, uint32_t depth)
{
    IrOpcode opcode = ir_opcode(inst);
    if (ir_opcode_is_binary(opcode))
        return of_binary(inst, facts_known_bits(layout, ir_operand(inst, 0), depth + 1),
                         facts_known_bits(layout, ir_operand(inst, 1), depth + 1));
    switch (opcode) {
    case OP_TRUNC:
    case OP_ZEXT:
    case OP_SEXT:
    case OP_PTRTOINT:
    case OP_INTTOPTR: {
        KnownBits source = facts_known_bits(layout, ir_operand(inst, 0), depth + 1);
        return resized(inst->flags & IR_NNEG ? with_sign(source, false) : source, width, opcode == OP_SEXT);
    }
    case OP_BITCAST:
        return inst->value.type->kind == TYPE_POINTER ? facts_known_bits(layout, ir_operand(inst, 0), depth + 1)
                                                      : unknown(width);
    case OP_SELECT: {
        KnownBits arms[2];
        for (uint32_t i = 0; i < 2; i++) {
            const IrValue *arm = ir_operand(inst, i + 1);
            KnownBits implied = of_range(facts_range_given(ir_operand(inst, 0), i == 0, arm, width));
            arms[i] = facts_known_bits(layout, arm, depth + 1);
            if (implied.zero | implied.one && facts_is_defined(arm, true, depth + 1))
                arms[i] = joined(arms[i], implied);
        }
        return common(arms[0], arms[1]);
    }
    case OP_PHI:
        return of_phi(layout, inst, width, depth);
    case OP_GEP:
        return of_gep(layout, inst, width, depth);
    case OP_CALL:
        return of_call(layout, inst, width, depth);
    case OP_EXTRACTVALUE:
        return of_checked(layout, inst, width, depth);
    case OP_FREEZE:
        return facts_is_defined(ir_operand(inst, 0), false, depth + 1)
                   ? facts_known_bits(layout, ir_operand(inst, 0), depth + 1)
                   : unknown(width);
    default:
        return unknown(width);
    }
}

KnownBits facts_known_bits(IrLayout *layout, const IrValue *value, uint32_t depth)
{
    const IrType *scalar = ir_type_scalar(value->type);
    uint32_t width =
        scalar->kind == TYPE_POINTER ? ir_pointer_bits(layout, scalar->address_space) : match_width(scalar);
    Bits constant = 0;
    if (!width || width > BITS_MAX_WIDTH)
        return unknown(0);
    if (match_int(value, &constant) || value->kind == VALUE_ZERO)
        return exactly(constant, width);
    KnownBits known = unknown(width);
    if (value->kind == VALUE_AGGREGATE) {
        known = facts_known_bits(layout, ir_const_part(value, 0), depth);
        for (uint32_t i = 1; i < ir_const_part_count(value); i++)
            known = common(known, facts_known_bits(layout, ir_const_part(value, i), depth));
    }
    if (depth >= FACTS_MAX_DEPTH && value->kind != VALUE_ARGUMENT)
        return known;
    if (value->opcode != OP_NONE)
        known = of_operation(layout, (const IrInst *)value, width, depth);
    if (value->type->kind == TYPE_POINTER)
        return joined(known, (KnownBits){(pointer_alignment(layout, value) - 1) & bits_mask(width), 0, width});
    return scalar->kind == TYPE_INT ? joined(known, of_range(facts_stated_range(value))) : known;
}
