#include "analysis/facts.h"

enum { MAX_PHI_VALUES = 4 };

static uint32_t fewest(IrLayout *layout, const IrInst *inst, uint32_t first, uint32_t depth)
{
    uint32_t least = BITS_MAX_WIDTH;
    for (uint32_t i = first; i < inst->operand_count && least > 1; i++) {
        uint32_t bits = facts_sign_bits(layout, ir_operand(inst, i), depth + 1);
        least = MIN(least, bits);
    }
    return least;
}

static uint32_t of_operation(IrLayout *layout, const IrInst *inst, uint32_t width, uint32_t depth)
{
    Bits count;
    switch (ir_opcode(inst)) {
    case OP_SEXT:
        return fewest(layout, inst, 0, depth) + width - match_width(ir_operand(inst, 0)->type);
    case OP_TRUNC: {
        uint32_t bits = fewest(layout, inst, 0, depth) + width,
                 whole = ir_type_scalar(ir_operand(inst, 0)->type)->width;
        return bits > whole ? bits - whole : 1;
    }
    case OP_ASHR: {
        uint32_t bits = facts_sign_bits(layout, ir_operand(inst, 0), depth + 1);
        return match_int(ir_operand(inst, 1), &count) && count < width ? MIN(bits + (uint32_t)count, width) : bits;
    }
    case OP_AND:
    case OP_OR:
    case OP_XOR:
        return fewest(layout, inst, 0, depth);
    case OP_SELECT:
        return fewest(layout, inst, 1, depth);
    case OP_ADD:
    case OP_SUB: {
        /* 0 - X and X - 1 make a mask of a value that is 0 or 1. */
        const IrValue *flag = ir_opcode(inst) == OP_SUB             ? match_negation(&inst->value)
                              : match_all_ones(ir_operand(inst, 1)) ? ir_operand(inst, 0)
                                                                    : NULL;
        return flag && known_greatest(facts_known_bits(layout, flag, depth + 1)) <= 1 ? width : 1;
    }
    default:
        return 1;
    }
}

uint32_t facts_sign_bits(IrLayout *layout, const IrValue *value, uint32_t depth)
{
    uint32_t width = match_width(value->type), bits = 1;
    const IrInst *inst = (const IrInst *)value;
    if (!width || (depth >= FACTS_MAX_DEPTH && !ir_is_constant(value)))
        return 1;
    if (value->opcode == OP_PHI && inst->operand_count && inst->operand_count <= MAX_PHI_VALUES)
        return fewest(layout, inst, 0, depth);
    if (value->kind == VALUE_INST)
        bits = of_operation(layout, inst, width, depth);
    if (value->opcode == OP_ASHR || value->opcode == OP_SEXT)
        return bits;
    KnownBits known = facts_known_bits(layout, value, depth);
    uint32_t alike = width - bits_length(~(known_is_negative(known) ? known.one : known.zero) & bits_mask(width));
    return MAX(bits, alike);
}
