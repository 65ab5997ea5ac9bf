/* Calls of intrinsics. Those on floating point are in call_float.c. */
#include "analysis/fold/parts.h"

#include "ir/call.h"

Bytes fold_intrinsic_stem(const IrFunction *intrinsic)
{
    Bytes name = bytes_after(intrinsic->global.name, strlen("llvm."));
    /* The first part with a digit after its first letter spells a type; exp2, log2 and log10 are first parts. */
    Bytes rest = name, stem = bytes_split(&rest, '.');
    while (rest.size) {
        Bytes part = bytes_split(&rest, '.');
        for (size_t i = 1; i < part.size; i++)
            if (part.data[i] >= '0' && part.data[i] <= '9')
                return stem;
        stem = bytes_between(name.data, part.data + part.size);
    }
    return stem;
}

/* The number of arguments of an integer intrinsic that works lane by lane, or 0. */
static uint32_t integer_arity(IrIntrinsic intrinsic)
{
    return ir_intrinsic_is(intrinsic, OF_1_INTEGER)    ? 1
           : ir_intrinsic_is(intrinsic, OF_2_INTEGERS) ? 2
           : ir_intrinsic_is(intrinsic, OF_3_INTEGERS) ? 3
                                                       : 0;
}

/* Reverses the order of groups of `size` bits. */
static Wide reverse_groups(const Wide *value, uint32_t size)
{
    Wide result = {value->width};
    for (uint32_t i = 0; i < value->width / size * size; i++)
        if (wide_bit(value, i))
            wide_set_bit(&result, value->width - size - i / size * size + i % size);
    return result;
}

static Wide funnel_shift(bool left, const Wide *high, const Wide *low, const Wide *amount)
{
    Wide extended = wide_resize(amount, amount->width + 32, false), width = wide_make(extended.width, high->width),
         rest;
    wide_divide(&extended, &width, &rest);
    uint32_t count = left ? (uint32_t)rest.words[0] : high->width - (uint32_t)rest.words[0];
    Wide upper = wide_shift_left(high, count), lower = wide_shift_right(low, high->width - count, false);
    return wide_logic(OP_OR, &upper, &lower);
}

/* The wrapped result, and the sign of the exact one if it overflowed, else 0. */
static int checked_operation(IrOpcode opcode, bool is_signed, const Wide *a, const Wide *b, Wide *result)
{
    Wide x = wide_resize(a, WIDE_MAX_BITS, is_signed), y = wide_resize(b, WIDE_MAX_BITS, is_signed);
    Wide exact = opcode == OP_ADD ? wide_add(&x, &y) : opcode == OP_SUB ? wide_sub(&x, &y) : wide_mul(&x, &y);
    *result = wide_resize(&exact, a->width, false);
    Wide back = wide_resize(result, WIDE_MAX_BITS, is_signed);
    return wide_compare(&back, &exact, false) == 0 ? 0 : wide_is_negative(&exact) ? -1 : 1;
}

static Wide saturate(IrOpcode opcode, bool is_signed, const Wide *a, const Wide *b)
{
    Wide result, least = {a->width};
    int overflow = checked_operation(opcode, is_signed, a, b, &result);
    if (is_signed)
        wide_set_bit(&least, a->width - 1);
    return overflow == 0 ? result : overflow < 0 ? least : wide_not(&least);
}

static IrValue *with_overflow(IrModule *module, const IrType *type, IrOpcode opcode, bool is_signed, const Wide *a,
                              const Wide *b)
{
    if (type->kind != TYPE_STRUCT || type->member_count != 2 || !ir_type_is_int(type->members[0], a->width) ||
        !ir_type_is_int(type->members[1], 1))
        return NULL;
    Wide result;
    bool overflowed = checked_operation(opcode, is_signed, a, b, &result);
    IrValue *members[] = {wide_constant(module, type->members[0], &result), ir_const_bool(module, overflowed)};
    return ir_const_aggregate(module, type, members, 2);
}

/* False if the result is poison. */
static bool integer_result(IrIntrinsic intrinsic, const Wide *a, const Wide *b, const Wide *c, Wide *result)
{
    switch (intrinsic) {
    case INTRINSIC_BITREVERSE:
    case INTRINSIC_BSWAP:
        *result = reverse_groups(a, intrinsic == INTRINSIC_BSWAP ? 8 : 1);
        return true;
    case INTRINSIC_CTPOP:
        *result = wide_make(a->width, wide_population(a));
        return true;
    case INTRINSIC_CTLZ:
    case INTRINSIC_CTTZ:
        *result = wide_make(a->width, intrinsic == INTRINSIC_CTLZ ? a->width - wide_length(a) : wide_trailing_zeros(a));
        return wide_length(a) || !wide_length(b);
    case INTRINSIC_ABS:
        *result = wide_is_negative(a) ? wide_negate(a) : *a;
        return !wide_is_negative(result) || !wide_length(b);
    case INTRINSIC_FSHL:
    case INTRINSIC_FSHR:
        *result = funnel_shift(intrinsic == INTRINSIC_FSHL, a, b, c);
        return true;
    case INTRINSIC_SMAX:
    case INTRINSIC_UMAX:
        *result = wide_compare(a, b, intrinsic == INTRINSIC_SMAX) >= 0 ? *a : *b;
        return true;
    case INTRINSIC_SMIN:
    case INTRINSIC_UMIN:
        *result = wide_compare(a, b, intrinsic == INTRINSIC_SMIN) <= 0 ? *a : *b;
        return true;
    case INTRINSIC_SADD_SAT:
    case INTRINSIC_UADD_SAT:
        *result = saturate(OP_ADD, intrinsic == INTRINSIC_SADD_SAT, a, b);
        return true;
    default:
        *result = saturate(OP_SUB, intrinsic == INTRINSIC_SSUB_SAT, a, b);
        return true;
    }
}

static IrValue *fold_integer_lane(IrLayout *layout, const void *context, const IrType *type, IrValue *const *arguments)
{
    IrModule *module = layout->module;
    IrIntrinsic intrinsic = *(const IrIntrinsic *)context;
    Wide values[3] = {{1}, {1}, {1}}, result;
    for (uint32_t i = 0; i < integer_arity(intrinsic); i++) {
        if (arguments[i]->kind == VALUE_POISON && integer_arity(intrinsic) < 3)
            return ir_const_poison(module, type);
        if (!fold_is_integer(arguments[i]))
            return NULL;
        values[i] = wide_of(arguments[i]);
    }
    const Wide *a = &values[0], *b = &values[1];
    switch (intrinsic) {
    case INTRINSIC_SADD_WITH_OVERFLOW:
    case INTRINSIC_UADD_WITH_OVERFLOW:
        return with_overflow(module, type, OP_ADD, intrinsic == INTRINSIC_SADD_WITH_OVERFLOW, a, b);
    case INTRINSIC_SSUB_WITH_OVERFLOW:
    case INTRINSIC_USUB_WITH_OVERFLOW:
        return with_overflow(module, type, OP_SUB, intrinsic == INTRINSIC_SSUB_WITH_OVERFLOW, a, b);
    case INTRINSIC_SMUL_WITH_OVERFLOW:
    case INTRINSIC_UMUL_WITH_OVERFLOW:
        return with_overflow(module, type, OP_MUL, intrinsic == INTRINSIC_SMUL_WITH_OVERFLOW, a, b);
    case INTRINSIC_SCMP:
    case INTRINSIC_UCMP:
        return type->kind == TYPE_INT ? ir_const_signed(module, type, wide_compare(a, b, intrinsic == INTRINSIC_SCMP))
                                      : NULL;
    default:
        if (type != arguments[0]->type)
            return NULL;
        return integer_result(intrinsic, a, b, &values[2], &result) ? wide_constant(module, type, &result)
                                                                    : ir_const_poison(module, type);
    }
}

typedef struct {
    const char *stem;
    IrOpcode opcode;
    IrIntrinsic intrinsic;
} Reduction;

static const Reduction *reduction_named(Bytes stem)
{
    static const Reduction reductions[] = {
        {"add", OP_ADD},
        {"mul", OP_MUL},
        {"and", OP_AND},
        {"or", OP_OR},
        {"xor", OP_XOR},
        {"smax", OP_NONE, INTRINSIC_SMAX},
        {"smin", OP_NONE, INTRINSIC_SMIN},
        {"umax", OP_NONE, INTRINSIC_UMAX},
        {"umin", OP_NONE, INTRINSIC_UMIN},
    };
    if (bytes_consume(&stem, BYTES("vector.reduce.")))
        for (size_t i = 0; i < COUNT_OF(reductions); i++)
            if (bytes_equal(stem, bytes_of(reductions[i].stem)))
                return &reductions[i];
    return NULL;
}

static IrValue *reduce(IrLayout *layout, const Reduction *reduction, const IrValue *vector, const IrType *type)
{
    if (vector->type->kind != TYPE_VECTOR || vector->type->element != type || type->kind != TYPE_INT)
        return NULL;
    if (vector->kind != VALUE_AGGREGATE)
        return vector->kind == VALUE_ZERO ? ir_const_zero(layout->module, type) : NULL;
    IrValue *pair[3] = {ir_const_part(vector, 0)};
    for (uint32_t i = 1; pair[0] && i < ir_const_part_count(vector); i++) {
        pair[1] = ir_const_part(vector, i);
        pair[0] = reduction->opcode ? fold_binary(layout, reduction->opcode, pair[0], pair[1])
                                    : fold_integer_lane(layout, &reduction->intrinsic, type, pair);
    }
    return pair[0];
}

/* Holds no address, which only the linker knows. */
static bool is_manifest(const IrValue *constant)
{
    if (ir_as_global(constant) || ir_is_undef_or_poison(constant))
        return false;
    for (uint32_t i = 0; i < ir_const_part_count(constant); i++)
        if (!is_manifest(ir_const_part(constant, i)))
            return false;
    return true;
}

bool fold_call_is_possible(const IrInst *call, const IrFunction *callee)
{
    IrIntrinsic intrinsic = callee->intrinsic;
    if (intrinsic == INTRINSIC_NONE || call->subject != callee->global.value_type ||
        (ir_call_has_attr(call, ATTR_NOBUILTIN) && !ir_call_has_attr(call, ATTR_BUILTIN)))
        return false;
    if (integer_arity(intrinsic) || intrinsic == INTRINSIC_IS_CONSTANT ||
        intrinsic == INTRINSIC_LAUNDER_INVARIANT_GROUP || intrinsic == INTRINSIC_STRIP_INVARIANT_GROUP)
        return true;
    Bytes stem = fold_intrinsic_stem(callee);
    return reduction_named(stem) || (!ir_call_has_attr(call, ATTR_STRICTFP) && fold_float_call_is_possible(stem));
}

IrValue *fold_call(IrLayout *layout, const IrInst *call, const IrFunction *callee, IrValue *const *arguments)
{
    IrIntrinsic intrinsic = callee->intrinsic;
    const IrType *type = call->value.type;
    uint32_t count = call->call->argument_count;
    if (!count || count > FOLD_MAX_LANE_OPERANDS || !fold_call_is_possible(call, callee))
        return NULL;
    if (integer_arity(intrinsic))
        return count == integer_arity(intrinsic)
                   ? fold_lanes(layout, type, arguments, count, fold_integer_lane, &intrinsic)
                   : NULL;
    if (intrinsic == INTRINSIC_IS_CONSTANT)
        return ir_type_is_int(type, 1) && is_manifest(arguments[0]) ? ir_const_bool(layout->module, true) : NULL;
    if (intrinsic == INTRINSIC_LAUNDER_INVARIANT_GROUP || intrinsic == INTRINSIC_STRIP_INVARIANT_GROUP) {
        bool is_null = arguments[0]->kind == VALUE_ZERO && !type->address_space && call->block &&
                       !ir_function_has_attr(call->block->function, ATTR_NULL_POINTER_IS_VALID);
        return (is_null || ir_is_undef_or_poison(arguments[0])) && arguments[0]->type == type ? arguments[0] : NULL;
    }
    Bytes stem = fold_intrinsic_stem(callee);
    const Reduction *reduction = reduction_named(stem);
    return reduction ? reduce(layout, reduction, arguments[0], type)
                     : fold_float_call(layout, stem, type, arguments, count);
}
