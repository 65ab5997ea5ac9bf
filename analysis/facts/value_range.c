/* The range of an integer, from the one operation that computes it. */
#include "analysis/facts.h"

static Range through(Bits least, Bits greatest, uint32_t width)
{
    return range_between(least, greatest + 1, width);
}

Range facts_stated_range(const IrValue *value)
{
    uint32_t width = match_width(value->type);
    if (value->kind == VALUE_ARGUMENT)
        return range_of_attr(
            attr_find(attr_list_parameter(&ir_as_argument(value)->function->attrs, value->id), ATTR_RANGE), width);
    const IrInst *inst = ir_as_inst(value);
    if (!inst || (ir_opcode(inst) != OP_LOAD && !ir_is_call(inst)))
        return range_full(width);
    Range range = range_of_node(md_attached(inst->attachments, ATTACH_RANGE), width);
    if (ir_is_call(inst) && ir_called_function(inst))
        range =
            range_intersect(range, range_of_attr(attr_find(ir_called_function(inst)->attrs.result, ATTR_RANGE), width));
    return ir_is_call(inst)
               ? range_intersect(range, range_of_attr(attr_find(inst->call->attrs.result, ATTR_RANGE), width))
               : range;
}

static Range with_right_constant(const IrInst *inst, Bits c, bool prefers_signed, uint32_t width)
{
    Bits mask = bits_mask(width), least = bits_sign(width), greatest = least - 1;
    bool negative = c & least;
    Bits size = negative ? -c & mask : c;
    switch (ir_opcode(inst)) {
    case OP_ADD:
        if (inst->flags & IR_NUW && !(prefers_signed && inst->flags & IR_NSW))
            return through(c, mask, width);
        if (inst->flags & IR_NSW)
            return negative ? through(least, greatest + c, width) : through(least + c, greatest, width);
        break;
    case OP_AND:
        return through(0, c, width);
    case OP_OR:
        return through(c, mask, width);
    case OP_SHL:
        return c < width ? through(0, mask << c, width) : range_full(width);
    case OP_LSHR:
        return c < width ? through(0, mask >> c, width) : range_full(width);
    case OP_ASHR:
        return c < width ? through(~(greatest >> c), greatest >> c, width) : range_full(width);
    case OP_UDIV:
        return c ? through(0, mask / c, width) : range_full(width);
    case OP_SDIV:
        if (size > 1)
            return negative ? through(-(greatest / size), least / size, width)
                            : through(-(least / size), greatest / size, width);
        break;
    case OP_UREM:
        return range_between(0, c, width);
    case OP_SREM:
        return c ? range_between(1 - size, size, width) : range_full(width);
    default:
        break;
    }
    return range_full(width);
}

static Range with_left_constant(const IrInst *inst, Bits c, bool prefers_signed, uint32_t width)
{
    Bits mask = bits_mask(width), least = bits_sign(width);
    bool negative = c & least;
    uint32_t longest = inst->flags & IR_EXACT && c ? bits_trailing_zeros(c, width) : width - 1;
    switch (ir_opcode(inst)) {
    case OP_SUB:
        if (inst->flags & IR_NUW && !(prefers_signed && inst->flags & IR_NSW))
            return through(0, c, width);
        if (inst->flags & IR_NSW)
            return negative ? through(least, c - least, width) : through(c - (least - 1), least - 1, width);
        break;
    case OP_SHL:
        if (c && (inst->flags & IR_NUW || (inst->flags & IR_NSW && !negative)))
            return through(c, c << (width - bits_length(c) - !(inst->flags & IR_NUW)), width);
        return c == 1 ? through(1, least, width) : range_between(c & 1, 0, width);
    case OP_ASHR:
        return negative ? through(c, ~((~c & mask) >> longest), width) : through(c >> longest, c, width);
    case OP_LSHR:
        return through(c >> longest, c, width);
    case OP_UDIV:
    case OP_UREM:
        return through(0, c, width);
    case OP_SDIV:
        return c == least ? through(least, least >> 1, width)
               : negative ? through(c, -c, width)
                          : through(-c, c, width);
    case OP_SREM:
        return negative ? through(c, 0, width) : through(0, c, width);
    default:
        break;
    }
    return range_full(width);
}

static Range of_intrinsic(const IrInst *call, uint32_t width)
{
    IrIntrinsic unary = match_intrinsic(&call->value, 1), binary = match_intrinsic(&call->value, 2);
    if (unary == INTRINSIC_CTLZ || unary == INTRINSIC_CTTZ || unary == INTRINSIC_CTPOP)
        return through(0, width - (unary != INTRINSIC_CTPOP && match_is(ir_operand(call, 1), 1)), width);
    if (unary == INTRINSIC_ABS)
        return through(0, bits_sign(width) - match_is(ir_operand(call, 1), 1), width);
    if (ir_called_intrinsic(call) == INTRINSIC_SCMP || ir_called_intrinsic(call) == INTRINSIC_UCMP)
        return through(~(Bits)0, 1, width);
    Bits c;
    if (binary == INTRINSIC_NONE || (!match_int(ir_operand(call, 0), &c) && !match_int(ir_operand(call, 1), &c)))
        return range_full(width);
    if (binary == INTRINSIC_USUB_SAT)
        return through(0, ir_is_constant(ir_operand(call, 0)) ? c : ~c, width);
    IrPredicate relation = binary == INTRINSIC_UADD_SAT ? ICMP_UGE : match_extreme(binary);
    return relation ? range_satisfying(relation, c, width) : range_full(width);
}

/* A select between a value and the constant that bounds it. */
static Range of_clamp(const IrInst *select, uint32_t width)
{
    IrPredicate relation;
    Bits bound;
    for (uint32_t arm = 1; arm <= 2; arm++)
        if (match_int(ir_operand(select, arm), &bound) &&
            match_extreme_of(&select->value, ir_operand(select, arm), &relation))
            return range_satisfying(relation, bound, width);
    return range_full(width);
}

Range facts_range(const IrValue *value, bool is_signed, uint32_t depth)
{
    uint32_t width = match_width(value->type);
    Bits c;
    if (match_int(value, &c))
        return through(c, c, width);
    if (depth >= FACTS_MAX_DEPTH)
        return range_full(width);
    const IrInst *inst = ir_as_inst(value);
    if (inst && ir_opcode_is_binary(ir_opcode(inst)))
        return match_int(ir_operand(inst, 1), &c)   ? with_right_constant(inst, c, is_signed, width)
               : match_int(ir_operand(inst, 0), &c) ? with_left_constant(inst, c, is_signed, width)
                                                    : range_full(width);
    if (inst && ir_opcode(inst) == OP_SELECT)
        return range_intersect(range_union(facts_range(ir_operand(inst, 1), is_signed, depth + 1),
                                           facts_range(ir_operand(inst, 2), is_signed, depth + 1)),
                               of_clamp(inst, width));
    if (inst && ir_opcode(inst) == OP_CALL)
        return range_intersect(of_intrinsic(inst, width), facts_stated_range(value));
    return facts_stated_range(value);
}
