/* Simplification by opcode, and the rules for addresses, casts, phis, aggregates and vectors. */
#include "analysis/simplify/rules.h"

#include "analysis/pointer.h"
#include "support/memory.h"

enum { BUDGET = 3, FEW_OPERANDS = 16, MAX_INSERTIONS = 1 << 12 };

static IrValue *by_opcode(Simplifier s, IrOpcode opcode, IrValue *left, IrValue *right, uint32_t flags)
{
    switch (opcode) {
    case OP_ADD:
        return rule_add(s, left, right, flags);
    case OP_SUB:
        return rule_subtract(s, left, right, flags);
    case OP_MUL:
        return rule_multiply(s, left, right, flags);
    case OP_UDIV:
    case OP_SDIV:
    case OP_UREM:
    case OP_SREM:
        return rule_divide(s, opcode, left, right, flags);
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR:
        return rule_shift(s, opcode, left, right, flags);
    case OP_AND:
    case OP_OR:
        return rule_and_or(s, opcode, left, right);
    case OP_XOR:
        return rule_xor(s, left, right);
    default:
        return rule_float_binary(s, opcode, left, right, flags);
    }
}

/* The branch that leads here may have found the two operands equal. */
static IrValue *by_guard(Simplifier s, IrOpcode opcode, IrValue *left, IrValue *right)
{
    bool taken, applies = opcode == OP_SUB || opcode == OP_UDIV || opcode == OP_SDIV || opcode == OP_UREM ||
                          opcode == OP_SREM || opcode >= OP_AND;
    const IrValue *guard = applies && s.budget == BUDGET ? facts_guard(s.context, &taken) : NULL;
    if (!guard || facts_implies_comparison(s.layout, guard, taken, (Comparison){ICMP_EQ, left, right}, 0) != ANSWER_YES)
        return NULL;
    return opcode == OP_AND || opcode == OP_OR
               ? right
               : fold_integer(s.layout, left->type, opcode == OP_UDIV || opcode == OP_SDIV);
}

IrValue *rule_binary(Simplifier s, IrOpcode opcode, IrValue *left, IrValue *right, uint32_t flags)
{
    if (ir_is_constant(left) && ir_is_constant(right))
        return fold_binary(s.layout, opcode, left, right);
    if (left->kind == VALUE_POISON || right->kind == VALUE_POISON)
        return rule_poison(s, left);
    bool swaps = ir_is_constant(left) && opcode_is_commutative(opcode);
    IrValue *result = by_opcode(s, opcode, swaps ? right : left, swaps ? left : right, flags);
    return result ? result : by_guard(s, opcode, swaps ? right : left, swaps ? left : right);
}

static bool undoes(Simplifier s, IrOpcode outer, const IrValue *inner, const IrType *type)
{
    switch (outer) {
    case OP_TRUNC:
        return inner->opcode == OP_ZEXT || inner->opcode == OP_SEXT;
    case OP_FPTRUNC:
        return inner->opcode == OP_FPEXT;
    case OP_PTRTOINT:
    case OP_INTTOPTR:
        return inner->opcode == (outer == OP_PTRTOINT ? OP_INTTOPTR : OP_PTRTOINT) &&
               ir_size_in_bits(s.layout, inner->type) >= ir_size_in_bits(s.layout, type);
    default:
        return (outer == OP_BITCAST || outer == OP_ADDRSPACECAST) && inner->opcode == outer;
    }
}

IrValue *rule_cast(Simplifier s, IrOpcode opcode, IrValue *operand, const IrType *type)
{
    if (ir_is_constant(operand))
        return fold_cast(s.layout, opcode, operand, type);
    if (operand->type == type)
        return operand;
    IrValue *source = ir_opcode_is_cast(operand->opcode) ? match_operand(operand, operand->opcode, 0) : NULL;
    if (source)
        return source->type == type && undoes(s, opcode, operand, type) ? source : NULL;
    /* The address of "p + (x - p)". */
    const IrInst *gep = opcode == OP_PTRTOINT ? ir_as_op(operand, OP_GEP) : NULL;
    if (!gep || gep->operand_count != 2 || !ir_type_is_int(gep->subject, 8) || ir_operand(gep, 1)->type != type ||
        ir_size_in_bits(s.layout, type) != ir_size_in_bits(s.layout, operand->type) ||
        match_operand(match_operand(ir_operand(gep, 1), OP_SUB, 1), OP_PTRTOINT, 0) != ir_operand(gep, 0))
        return NULL;
    return match_operand(ir_operand(gep, 1), OP_SUB, 0);
}

/* An index that is the distance from the base to another pointer into the same object. */
static IrValue *by_distance(Simplifier s, const IrInst *gep, IrValue *base, const IrValue *index)
{
    uint64_t size = ir_alloc_size(s.layout, gep->subject);
    if (!size && ir_type_is_sized(s.layout, gep->subject))
        return base;
    Bits c;
    const IrValue *distance = size == 1 ? index : NULL, *scaled;
    if (!distance && (((scaled = match_with_int(index, OP_ASHR, &c)) && c < 64 && (Bits)1 << c == size) ||
                      ((scaled = match_with_int(index, OP_SDIV, &c)) && c == size)))
        distance = scaled;
    IrValue *target = match_operand(match_operand(distance, OP_SUB, 0), OP_PTRTOINT, 0);
    bool reaches = target && target->type == base->type &&
                   match_operand(match_operand(distance, OP_SUB, 1), OP_PTRTOINT, 0) == base &&
                   !ir_type_is_scalable(s.layout, gep->subject) &&
                   ir_size_in_bits(s.layout, index->type) == ir_size_in_bits(s.layout, base->type) &&
                   pointer_underlying_object(target) == pointer_underlying_object(base);
    return reaches ? target : NULL;
}

static IrValue *of_gep(Simplifier s, const IrInst *gep, IrValue *const *operands)
{
    bool moves = false;
    for (uint32_t i = 0; i < gep->operand_count; i++) {
        if (operands[i]->kind == VALUE_POISON)
            return rule_poison(s, &gep->value);
        moves |= i > 0 && !match_zero(operands[i]);
    }
    if (operands[0]->type == gep->value.type && (!moves || rule_is_undef(s, operands[0])))
        return operands[0];
    IrValue *result = operands[0]->type == gep->value.type && gep->operand_count == 2 && !ir_is_constant(operands[1])
                          ? by_distance(s, gep, operands[0], operands[1])
                          : NULL;
    return result ? result : fold_inst(s.layout, gep, operands);
}

static IrValue *of_phi(Simplifier s, const IrInst *phi, IrValue *const *operands)
{
    IrValue *common = NULL;
    bool has_poison = false, has_undef = false;
    for (uint32_t i = 0; i < phi->operand_count; i++) {
        IrValue *value = operands[i];
        if (value->kind == VALUE_POISON)
            has_poison = true;
        else if (rule_is_undef(s, value))
            has_undef = true;
        else if (value != &phi->value && common && value != common)
            return NULL;
        else if (value != &phi->value)
            common = value;
    }
    if (!common)
        return has_undef ? ir_const_undef(s.layout->module, phi->value.type) : rule_poison(s, &phi->value);
    if ((has_poison || has_undef) && !rule_is_available_everywhere(common))
        return NULL;
    return !has_undef || facts_is_defined(common, false, 0) ? common : NULL;
}

static bool paths_overlap(const IrInst *a, const IrInst *b)
{
    return memcmp(a->indices.items, b->indices.items, MIN(a->indices.count, b->indices.count) * sizeof(uint32_t)) == 0;
}

static IrValue *of_extractvalue(Simplifier s, const IrInst *inst, IrValue *const *operands)
{
    const IrInst *insert = ir_as_op(operands[0], OP_INSERTVALUE);
    for (uint32_t step = 0; insert && step < MAX_INSERTIONS;
         step++, insert = ir_as_op(ir_operand(insert, 0), OP_INSERTVALUE))
        if (paths_overlap(inst, insert))
            return inst->indices.count == insert->indices.count ? ir_operand(insert, 1) : NULL;
    /* A checked product with one. */
    const IrInst *call = ir_as_op(operands[0], OP_CALL);
    if (call && ir_called_intrinsic(call) == INTRINSIC_UMUL_WITH_OVERFLOW && call->call->argument_count == 2)
        for (uint32_t i = 0; i < 2; i++)
            if (match_is(ir_operand(call, i), 1))
                return inst->indices.items[0] ? rule_zero(s, &inst->value) : ir_operand(call, !i);
    return fold_inst(s.layout, inst, operands);
}

/* Whether `whole` may stand for a result that is the same but for a part which is `part`. */
static bool may_ignore(Simplifier s, const IrValue *part, const IrValue *whole)
{
    return part->kind == VALUE_POISON || (rule_is_undef(s, part) && facts_is_defined(whole, false, 0));
}

static IrValue *of_insertvalue(Simplifier s, const IrInst *inst, IrValue *const *operands)
{
    IrValue *whole = operands[0], *result = fold_inst(s.layout, inst, operands);
    if (result || may_ignore(s, operands[1], whole))
        return result ? result : whole;
    const IrInst *extract = ir_as_op(operands[1], OP_EXTRACTVALUE);
    if (!extract || extract->indices.count != inst->indices.count || !paths_overlap(inst, extract))
        return NULL;
    IrValue *source = ir_operand(extract, 0);
    return source == whole || (source->type == whole->type && may_ignore(s, whole, source)) ? source : NULL;
}

static IrValue *of_lane_access(Simplifier s, const IrInst *inst, IrValue *const *operands)
{
    IrValue *vector = operands[0], *index = operands[inst->operand_count - 1],
            *result = fold_inst(s.layout, inst, operands);
    Bits lane = 0, other;
    bool is_fixed = match_int(index, &lane);
    if (result || rule_is_undef(s, index) || (!vector->type->is_scalable && lane >= vector->type->length))
        return result ? result : rule_poison(s, &inst->value);
    if (ir_opcode(inst) == OP_INSERTELEMENT)
        return may_ignore(s, operands[1], vector) || match_left(operands[1], OP_EXTRACTELEMENT, index) == vector
                   ? vector
                   : NULL;
    for (uint32_t step = 0; vector->opcode == OP_INSERTELEMENT && step < MAX_INSERTIONS; step++) {
        const IrValue *written = match_operand(vector, OP_INSERTELEMENT, 2);
        if (written == index || (is_fixed && match_int(written, &other) && other == lane))
            return match_operand(vector, OP_INSERTELEMENT, 1);
        if (!is_fixed || written->kind != VALUE_INT)
            return NULL;
        vector = match_operand(vector, OP_INSERTELEMENT, 0);
    }
    return is_fixed && ir_is_constant(vector) ? ir_const_element(s.layout->module, vector, (uint64_t)lane) : NULL;
}

/* A shuffle that takes each lane from the same place in one operand. */
static IrValue *of_shuffle(Simplifier s, const IrInst *inst, IrValue *const *operands)
{
    const IrType *type = inst->value.type;
    Bits first;
    if (operands[2]->kind != VALUE_AGGREGATE || operands[0]->type != type ||
        !match_int(ir_const_part(operands[2], 0), &first) || first % type->length)
        return fold_inst(s.layout, inst, operands);
    for (uint32_t i = 1; i < type->length; i++)
        if (!match_is(ir_const_part(operands[2], i), first + i))
            return fold_inst(s.layout, inst, operands);
    return operands[first != 0];
}

static IrValue *of_call(Simplifier s, const IrInst *call, IrValue *const *operands)
{
    const IrValue *callee = operands[call->operand_count - 1];
    if (call->flags & IR_MUSTTAIL || call->value.type->kind == TYPE_VOID)
        return NULL;
    if (ir_is_undef_or_poison(callee) || (callee->kind == VALUE_ZERO && !callee->type->address_space))
        return rule_poison(s, &call->value);
    IrValue *result = fold_inst(s.layout, call, operands);
    return result ? result : rule_intrinsic(s, call, operands);
}

IrValue *rule_inst(Simplifier s, const IrInst *inst, IrValue *const *operands)
{
    IrOpcode opcode = ir_opcode(inst);
    bool is_constant_pair = inst->operand_count == 2 && ir_is_constant(operands[0]) && ir_is_constant(operands[1]);
    if (ir_opcode_is_binary(opcode))
        return is_constant_pair ? fold_inst(s.layout, inst, operands)
                                : rule_binary(s, opcode, operands[0], operands[1], inst->flags);
    if (ir_opcode_is_cast(opcode))
        return rule_cast(s, opcode, operands[0], inst->value.type);
    switch (opcode) {
    case OP_FNEG:
        return simplify_fneg(s.layout, operands[0]);
    case OP_FREEZE:
        return facts_is_defined(operands[0], true, 0) ? operands[0] : NULL;
    case OP_ICMP:
    case OP_FCMP:
        return is_constant_pair ? fold_inst(s.layout, inst, operands)
                                : rule_compare(s, inst->predicate, operands[0], operands[1], inst->flags);
    case OP_SELECT:
        return rule_select(s, operands[0], operands[1], operands[2]);
    case OP_PHI:
        return of_phi(s, inst, operands);
    case OP_GEP:
        return of_gep(s, inst, operands);
    case OP_LOAD:
        return inst->flags & IR_VOLATILE ? NULL : fold_load(s.layout, operands[0], inst->value.type);
    case OP_CALL:
        return of_call(s, inst, operands);
    case OP_EXTRACTVALUE:
        return of_extractvalue(s, inst, operands);
    case OP_INSERTVALUE:
        return of_insertvalue(s, inst, operands);
    case OP_EXTRACTELEMENT:
    case OP_INSERTELEMENT:
        return of_lane_access(s, inst, operands);
    case OP_SHUFFLEVECTOR:
        return of_shuffle(s, inst, operands);
    default:
        return NULL;
    }
}

IrValue *simplify_inst(IrLayout *layout, const IrInst *inst, IrValue *const *operands)
{
    if (inst->value.type->kind == TYPE_VOID)
        return NULL;
    IrValue *few[FEW_OPERANDS], **own = few;
    few[0] = NULL;
    if (!operands) {
        if (inst->operand_count > FEW_OPERANDS)
            own = checked_calloc(inst->operand_count, sizeof *own);
        for (uint32_t i = 0; i < inst->operand_count; i++)
            own[i] = ir_operand(inst, i);
    }
    IrValue *result = rule_inst((Simplifier){layout, inst, BUDGET}, inst, operands ? operands : own);
    if (own != few)
        free(own);
    /* Only in unreachable code can a value be defined by itself. */
    if (result == &inst->value)
        return ir_const_poison(layout->module, result->type);
    return result && result->type == inst->value.type ? result : NULL;
}

IrValue *simplify_binary(IrLayout *layout, IrOpcode opcode, IrValue *left, IrValue *right, uint32_t flags)
{
    return rule_binary((Simplifier){layout, NULL, BUDGET}, opcode, left, right, flags);
}

IrValue *simplify_compare(IrLayout *layout, IrPredicate predicate, IrValue *left, IrValue *right, uint32_t flags)
{
    return rule_compare((Simplifier){layout, NULL, BUDGET}, predicate, left, right, flags);
}
