/* Intrinsics on floating point. As in LLVM, the transcendental ones are computed by the host, in double precision. */
#include "analysis/fold/parts.h"

#include <math.h>

typedef enum {
    DO_FABS,
    DO_COPYSIGN,
    DO_ROUND,   /* detail: the RealRounding */
    DO_EXTREME, /* detail: the Outcome that picks the first operand, with OUTCOME_UNORDERED if a NaN wins */
    DO_FUSED,
    DO_CLASSIFY,
    DO_SATURATE, /* detail: whether it is signed */
    DO_SCALE,
    DO_POWER,
    DO_HOST,
} FloatAction;

typedef struct {
    const char *stem;
    uint8_t arity, action, detail;
    double (*host)(double);
} FloatIntrinsic;

static double power_of_ten(double exponent)
{
    return pow(10, exponent);
}

static double power_of_two(double exponent)
{
    return pow(2, exponent);
}

static const FloatIntrinsic float_intrinsics[] = {
    {"fabs", 1, DO_FABS},
    {"copysign", 2, DO_COPYSIGN},
    {"floor", 1, DO_ROUND, ROUND_DOWN},
    {"ceil", 1, DO_ROUND, ROUND_UP},
    {"trunc", 1, DO_ROUND, ROUND_TO_ZERO},
    {"round", 1, DO_ROUND, ROUND_HALF_AWAY},
    {"roundeven", 1, DO_ROUND, ROUND_HALF_EVEN},
    {"rint", 1, DO_ROUND, ROUND_HALF_EVEN},
    {"nearbyint", 1, DO_ROUND, ROUND_HALF_EVEN},
    {"minnum", 2, DO_EXTREME, OUTCOME_LESS},
    {"maxnum", 2, DO_EXTREME, OUTCOME_GREATER},
    {"minimumnum", 2, DO_EXTREME, OUTCOME_LESS},
    {"maximumnum", 2, DO_EXTREME, OUTCOME_GREATER},
    {"minimum", 2, DO_EXTREME, OUTCOME_LESS | OUTCOME_UNORDERED},
    {"maximum", 2, DO_EXTREME, OUTCOME_GREATER | OUTCOME_UNORDERED},
    {"fma", 3, DO_FUSED},
    {"fmuladd", 3, DO_FUSED},
    {"is.fpclass", 2, DO_CLASSIFY},
    {"fptosi.sat", 1, DO_SATURATE, true},
    {"fptoui.sat", 1, DO_SATURATE, false},
    {"ldexp", 2, DO_SCALE},
    {"pow", 2, DO_POWER},
    {"powi", 2, DO_POWER},
    {"sqrt", 1, DO_HOST, 0, sqrt},
    {"exp", 1, DO_HOST, 0, exp},
    {"exp2", 1, DO_HOST, 0, power_of_two},
    {"exp10", 1, DO_HOST, 0, power_of_ten},
    {"log", 1, DO_HOST, 0, log},
    {"log2", 1, DO_HOST, 0, log2},
    {"log10", 1, DO_HOST, 0, log10},
    {"sin", 1, DO_HOST, 0, sin},
    {"cos", 1, DO_HOST, 0, cos},
    {"sinh", 1, DO_HOST, 0, sinh},
    {"cosh", 1, DO_HOST, 0, cosh},
    {"atan", 1, DO_HOST, 0, atan},
};

static const FloatIntrinsic *float_intrinsic(Bytes stem)
{
    for (size_t i = 0; i < COUNT_OF(float_intrinsics); i++)
        if (bytes_equal(stem, bytes_of(float_intrinsics[i].stem)))
            return &float_intrinsics[i];
    return NULL;
}

bool fold_float_call_is_possible(Bytes stem)
{
    return float_intrinsic(stem) != NULL;
}

static bool host_holds(const IrType *type)
{
    return type->kind == TYPE_HALF || type->kind == TYPE_FLOAT || type->kind == TYPE_DOUBLE;
}

static double to_host(IrLayout *layout, IrValue *number)
{
    const IrType *type = ir_type_simple(layout->module, TYPE_DOUBLE);
    const IrValue *wide = fold_cast(layout, number->kind == VALUE_INT ? OP_SITOFP : OP_FPEXT, number, type);
    double result;
    memcpy(&result, ((const IrNumber *)wide)->words, sizeof result);
    return result;
}

static IrValue *fold_on_host(IrLayout *layout, const FloatIntrinsic *intrinsic, IrValue *const *arguments)
{
    const IrType *type = arguments[0]->type;
    if (!host_holds(type))
        return NULL;
    double argument = to_host(layout, arguments[0]);
    double result = intrinsic->host ? intrinsic->host(argument) : pow(argument, to_host(layout, arguments[1]));
    /* LLVM leaves alone whatever raises an exception, which the result shows. */
    bool underflows = fpclassify(result) == FP_SUBNORMAL || (result == 0 && argument != 0 && argument != 1);
    if (intrinsic->host && (!isfinite(argument) || !isfinite(result) || underflows))
        return NULL;
    uint64_t bits;
    memcpy(&bits, &result, sizeof bits);
    return fold_cast(layout, OP_FPTRUNC,
                     ir_const_number(layout->module, ir_type_simple(layout->module, TYPE_DOUBLE), &bits, 1), type);
}

static Real extreme(unsigned wanted, const Real *a, const Real *b)
{
    Outcome outcome = real_compare(a, b);
    if (outcome == OUTCOME_UNORDERED)
        return real_quiet((a->class_ == REAL_NAN) == !!(wanted & OUTCOME_UNORDERED) ? a : b);
    if (outcome == OUTCOME_EQUAL && a->negative != b->negative)
        outcome = a->negative ? OUTCOME_LESS : OUTCOME_GREATER;
    return outcome & wanted ? *a : *b;
}

static IrValue *saturating_integer(IrModule *module, const Real *value, const IrType *type, bool is_signed)
{
    if (type->kind != TYPE_INT || type->width > WIDE_MAX_FOLDED_BITS)
        return NULL;
    Wide result = {type->width};
    if (value->class_ != REAL_NAN && !real_to_integer(value, type->width, is_signed, &result)) {
        result = wide_make(type->width, 0);
        if (is_signed)
            wide_set_bit(&result, type->width - 1);
        if (!value->negative)
            result = wide_not(&result);
    }
    return wide_constant(module, type, &result);
}

static IrValue *fold_float_lane(IrLayout *layout, const void *context, const IrType *type, IrValue *const *arguments)
{
    const FloatIntrinsic *intrinsic = context;
    Real values[3] = {{0}};
    for (uint32_t i = 0; i < intrinsic->arity; i++) {
        bool takes_integer = i == 1 && (intrinsic->action == DO_CLASSIFY || intrinsic->action == DO_SCALE);
        bool is_integer = arguments[i]->kind == VALUE_INT && arguments[i]->type->width <= 64;
        if (takes_integer || (i == 1 && intrinsic->action == DO_POWER && is_integer)) {
            if (!is_integer)
                return NULL;
        } else if (real_is_constant(arguments[i]) && arguments[i]->type == arguments[0]->type) {
            values[i] = real_of(arguments[i]);
        } else {
            return NULL;
        }
    }
    if (intrinsic->action == DO_SATURATE)
        return saturating_integer(layout->module, &values[0], type, intrinsic->detail);
    if (intrinsic->action == DO_CLASSIFY)
        return ir_type_is_int(type, 1)
                   ? ir_const_bool(layout->module, real_classify(arguments[0]) & ir_int_value(arguments[1]))
                   : NULL;
    if (type != arguments[0]->type || (intrinsic->arity == 1 && !host_holds(type)))
        return NULL;
    Real result = values[0];
    switch (intrinsic->action) {
    case DO_FABS:
    case DO_COPYSIGN:
        result.negative = values[1].negative;
        break;
    case DO_ROUND:
        result = real_round(&result, intrinsic->detail);
        break;
    case DO_EXTREME:
        result = extreme(intrinsic->detail, &values[0], &values[1]);
        break;
    case DO_FUSED:
        result = real_binary(OP_FMUL, &values[0], &values[1]);
        result = real_binary(OP_FADD, &result, &values[2]);
        break;
    case DO_SCALE:
        result = real_quiet(&result);
        result.exponent += (int32_t)MAX(MIN(ir_int_signed(arguments[1]), 1 << 16), -(1 << 16));
        break;
    default:
        return fold_on_host(layout, intrinsic, arguments);
    }
    return real_constant(layout->module, type, &result);
}

IrValue *fold_float_call(IrLayout *layout, Bytes stem, const IrType *type, IrValue *const *arguments, uint32_t count)
{
    const FloatIntrinsic *intrinsic = float_intrinsic(stem);
    return intrinsic && intrinsic->arity == count
               ? fold_lanes(layout, type, arguments, count, fold_float_lane, intrinsic)
               : NULL;
}

bool fold_float_call_rounds(Bytes stem)
{
    const FloatIntrinsic *intrinsic = float_intrinsic(stem);
    return intrinsic && intrinsic->action == DO_ROUND;
}

unsigned fold_float_call_prefers(Bytes stem)
{
    const FloatIntrinsic *intrinsic = float_intrinsic(stem);
    return intrinsic && intrinsic->action == DO_EXTREME ? intrinsic->detail : 0;
}
