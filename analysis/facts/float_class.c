#include "analysis/facts.h"

#include "analysis/fold/parts.h"

static unsigned mirrored(unsigned classes)
{
    unsigned result = classes & CLASS_NAN;
    for (uint32_t step = 0; step < 4; step++) {
        result |= classes & CLASS_NEGATIVE_ZERO >> step ? CLASS_POSITIVE_ZERO << step : 0;
        result |= classes & CLASS_POSITIVE_ZERO << step ? CLASS_NEGATIVE_ZERO >> step : 0;
    }
    return result;
}

static unsigned of_operation(IrLayout *layout, const IrInst *inst, uint32_t depth)
{
    const IrValue *first = inst->operand_count ? ir_operand(inst, 0) : NULL;
    switch (ir_opcode(inst)) {
    case OP_FNEG:
        return mirrored(facts_float_classes(layout, first, depth));
    case OP_SELECT:
        return facts_float_classes(layout, ir_operand(inst, 1), depth) |
               facts_float_classes(layout, ir_operand(inst, 2), depth);
    case OP_SITOFP:
    case OP_UITOFP: {
        bool fits = ir_type_scalar(inst->value.type)->kind != TYPE_HALF && ir_type_scalar(first->type)->width < 128;
        unsigned classes = CLASS_POSITIVE_ZERO | CLASS_POSITIVE_NORMAL | (fits ? 0 : CLASS_POSITIVE_INFINITE);
        return ir_opcode(inst) == OP_UITOFP ? classes : classes | (mirrored(classes) & ~CLASS_NEGATIVE_ZERO);
    }
    case OP_FPEXT: {
        unsigned classes = facts_float_classes(layout, first, depth);
        return classes | (classes & CLASS_NAN ? CLASS_NAN : 0) | (classes & CLASS_POSITIVE_SUBNORMAL) << 1 |
               (classes & CLASS_NEGATIVE_SUBNORMAL) >> 1;
    }
    case OP_FMUL:
        return first == ir_operand(inst, 1) ? CLASS_ANY & ~CLASS_NEGATIVE : CLASS_ANY;
    case OP_FADD:
        return match_zero(ir_operand(inst, 1)) ? CLASS_ANY & ~CLASS_NEGATIVE_ZERO : CLASS_ANY;
    default:
        if (match_intrinsic(&inst->value, 1) == INTRINSIC_FABS) {
            unsigned classes = facts_float_classes(layout, first, depth);
            return (classes | mirrored(classes)) & ~CLASS_NEGATIVE;
        }
        return match_intrinsic(&inst->value, 1) == INTRINSIC_SQRT ? CLASS_ANY & ~CLASS_BELOW_ZERO : CLASS_ANY;
    }
}

unsigned facts_float_classes(IrLayout *layout, const IrValue *value, uint32_t depth)
{
    if (ir_is_constant(value)) {
        const IrValue *scalar = fold_splat(layout, value);
        return scalar && real_is_constant(scalar) ? real_classify(scalar) : CLASS_ANY;
    }
    const IrInst *inst = ir_as_inst(value);
    if (!inst)
        return CLASS_ANY;
    unsigned excluded = (inst->flags & IR_NNAN ? CLASS_NAN : 0) | (inst->flags & IR_NINF ? CLASS_INFINITE : 0);
    return (depth < FACTS_MAX_DEPTH ? of_operation(layout, inst, depth + 1) : CLASS_ANY) & ~excluded;
}
