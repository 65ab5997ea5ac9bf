/* Comparisons and select. */
#include "analysis/fold/parts.h"

#include "analysis/pointer.h"

/* No other global can have its address. */
static bool has_own_address(IrLayout *layout, const IrValue *value)
{
    const IrGlobal *global = ir_as_global(value);
    if (!global || value->kind == VALUE_ALIAS || ir_linkage_is_interposable(global->linkage) ||
        global->unnamed_addr == UNNAMED_ADDR_GLOBAL)
        return false;
    return value->kind != VALUE_VARIABLE || ir_size_in_bits(layout, global->value_type) > 0;
}

static bool is_above_null(const IrValue *value)
{
    while (value->opcode == OP_BITCAST || (value->opcode == OP_GEP && ((const IrInst *)value)->flags & IR_INBOUNDS))
        value = ir_operand((const IrInst *)value, 0);
    const IrGlobal *global = ir_as_global(value);
    if (!global)
        return value->kind == VALUE_BLOCK_ADDRESS;
    return global->linkage != LINKAGE_EXTERN_WEAK && value->kind != VALUE_ALIAS && !value->type->address_space;
}

enum { ANY_ORDER = OUTCOME_EQUAL | OUTCOME_GREATER | OUTCOME_LESS, UNEQUAL = OUTCOME_GREATER | OUTCOME_LESS };

/* The outcomes that an unsigned comparison of two addresses may have. */
static unsigned possible_outcomes(IrLayout *layout, const IrValue *left, const IrValue *right)
{
    if (left == right)
        return OUTCOME_EQUAL;
    if (ir_is_zero(right))
        return is_above_null(left) ? OUTCOME_GREATER : OUTCOME_GREATER | OUTCOME_EQUAL;
    if (ir_is_zero(left))
        return is_above_null(right) ? OUTCOME_LESS : OUTCOME_LESS | OUTCOME_EQUAL;
    left = ir_strip_pointer_casts(left);
    right = ir_strip_pointer_casts(right);
    if (left->kind == VALUE_BLOCK_ADDRESS && right->kind == VALUE_BLOCK_ADDRESS)
        return ir_const_part(left, 0) != ir_const_part(right, 0) ? UNEQUAL : ANY_ORDER;
    if ((left->kind == VALUE_BLOCK_ADDRESS && ir_as_global(right)) ||
        (right->kind == VALUE_BLOCK_ADDRESS && ir_as_global(left)))
        return UNEQUAL;
    return left != right && has_own_address(layout, left) && has_own_address(layout, right) ? UNEQUAL : ANY_ORDER;
}

/* What a lossless ptrtoint, or an inttoptr, was given; zero stays zero. */
static IrValue *undo_cast(IrLayout *layout, const IrValue *cast, IrValue *value)
{
    const IrType *source = ir_operand((const IrInst *)cast, 0)->type;
    if (cast->opcode == OP_INTTOPTR) {
        const IrType *address = ir_type_int(layout->module, ir_pointer_bits(layout, cast->type->address_space));
        return ir_is_zero(value) ? ir_const_zero(layout->module, address)
                                 : fold_resize(layout, ir_operand((IrInst *)value, 0), address);
    }
    if (cast->type->width != ir_pointer_bits(layout, source->address_space))
        return NULL;
    IrValue *pointer = ir_is_zero(value) ? ir_const_zero(layout->module, source) : ir_operand((IrInst *)value, 0);
    return pointer->type == source ? pointer : NULL;
}

static IrValue *compare_symbolic(IrLayout *layout, IrPredicate predicate, IrValue *left, IrValue *right)
{
    if (left->kind != VALUE_EXPR && right->kind == VALUE_EXPR)
        return compare_symbolic(layout, predicate_swapped(predicate), right, left);
    if ((left->opcode == OP_INTTOPTR || left->opcode == OP_PTRTOINT) &&
        (ir_is_zero(right) || right->opcode == left->opcode)) {
        IrValue *a = undo_cast(layout, left, left), *b = undo_cast(layout, left, right);
        if (a && b)
            return fold_compare(layout, predicate, a, b);
    }
    if (left->type->kind == TYPE_POINTER && !predicate_is_signed(predicate)) {
        int64_t a = 0, b = 0;
        bool inbounds_only = !predicate_is_equality(predicate);
        if (pointer_strip_offsets(layout, left, inbounds_only, &a) ==
            pointer_strip_offsets(layout, right, inbounds_only, &b))
            return ir_const_bool(layout->module, predicate_accepts(predicate, (a > b) - (a < b)));
    }
    unsigned possible = possible_outcomes(layout, left, right), accepted = predicate_outcomes(predicate);
    if (predicate_is_signed(predicate) && possible != OUTCOME_EQUAL)
        return NULL;
    if (!(possible & accepted) || !(possible & ~accepted))
        return ir_const_bool(layout->module, possible & accepted);
    return NULL;
}

static IrValue *compare_scalars(IrLayout *layout, const void *context, const IrType *type, IrValue *const *operands)
{
    IrModule *module = layout->module;
    IrPredicate predicate = *(const IrPredicate *)context;
    IrValue *left = operands[0], *right = operands[1];
    if (predicate == FCMP_FALSE || predicate == FCMP_TRUE)
        return ir_const_bool(module, predicate == FCMP_TRUE);
    if (left->kind == VALUE_POISON || right->kind == VALUE_POISON)
        return ir_const_poison(module, type);
    if (left->kind == VALUE_UNDEF || right->kind == VALUE_UNDEF) {
        if (!predicate_is_integer(predicate))
            return ir_const_bool(module, predicate & OUTCOME_UNORDERED);
        if (predicate_is_equality(predicate) || left == right)
            return ir_const_undef(module, type);
        return ir_const_bool(module, predicate_accepts(predicate, 0));
    }
    if (fold_is_integer(left) && fold_is_integer(right)) {
        Wide a = wide_of(left), b = wide_of(right);
        return ir_const_bool(module,
                             predicate_accepts(predicate, wide_compare(&a, &b, predicate_is_signed(predicate))));
    }
    if (real_is_constant(left) && real_is_constant(right)) {
        Real a = real_of(left), b = real_of(right);
        return ir_const_bool(module, (unsigned)predicate & real_compare(&a, &b));
    }
    return predicate_is_integer(predicate) ? compare_symbolic(layout, predicate, left, right) : NULL;
}

IrValue *fold_compare(IrLayout *layout, IrPredicate predicate, IrValue *left, IrValue *right)
{
    IrValue *operands[] = {left, right};
    const IrType *type = ir_type_shaped_like(layout->module, ir_type_int(layout->module, 1), left->type);
    return fold_lanes(layout, type, operands, 2, compare_scalars, &predicate);
}

static IrValue *select_whole(IrLayout *layout, const void *context, const IrType *type, IrValue *const *operands)
{
    (void)context;
    IrValue *condition = operands[0], *if_true = operands[1], *if_false = operands[2];
    if (condition->kind == VALUE_INT)
        return ir_is_zero(condition) ? if_false : if_true;
    if (condition->kind == VALUE_POISON)
        return ir_const_poison(layout->module, type);
    if (condition->kind == VALUE_UNDEF)
        return ir_is_undef_or_poison(if_true) ? if_true : if_false;
    if (if_true == if_false || if_false->kind == VALUE_POISON)
        return if_true;
    return if_true->kind == VALUE_POISON ? if_false : NULL;
}

IrValue *fold_select(IrLayout *layout, IrValue *condition, IrValue *if_true, IrValue *if_false)
{
    IrValue *operands[] = {condition, if_true, if_false};
    if (condition->type->kind != TYPE_VECTOR)
        return select_whole(layout, NULL, if_true->type, operands);
    return fold_lanes(layout, if_true->type, operands, 3, select_whole, NULL);
}
