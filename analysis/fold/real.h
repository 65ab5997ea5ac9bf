/* IEEE arithmetic in software, so that every format folds exactly and alike on every host. Operations are exact, or
 * keep enough digits for one correct rounding to nearest, which real_constant does. */
#pragma once

#include "analysis/fold/wide.h"
#include "analysis/predicate.h"

typedef enum { REAL_ZERO, REAL_FINITE, REAL_INFINITE, REAL_NAN } RealClass;

typedef struct {
    RealClass class_;
    bool negative;
    int32_t exponent; /* the value is digits * 2^exponent */
    Wide digits;      /* of a NaN: its payload, with the quiet bit at position 127 */
} Real;

typedef enum { ROUND_TO_ZERO, ROUND_DOWN, ROUND_UP, ROUND_HALF_AWAY, ROUND_HALF_EVEN } RealRounding;

/* Every floating-point type but ppc_fp128. */
bool real_supports(const IrType *type);

Real real_of(const IrValue *constant);
IrValue *real_constant(IrModule *module, const IrType *type, const Real *value);

Real real_nan(void);
/* A NaN becomes quiet; anything else is unchanged. */
Real real_quiet(const Real *value);

Real real_from_integer(const Wide *value, bool is_signed);
/* Truncates. False if the result does not fit. */
bool real_to_integer(const Real *value, uint32_t width, bool is_signed, Wide *result);

Outcome real_compare(const Real *a, const Real *b);
/* `opcode` is OP_FADD, OP_FSUB, OP_FMUL, OP_FDIV or OP_FREM. A product is exact. */
Real real_binary(IrOpcode opcode, const Real *a, const Real *b);
Real real_round(const Real *value, RealRounding rounding);

/* Classes as in llvm.is.fpclass and nofpclass. */
typedef enum {
    CLASS_SIGNALING_NAN = 1 << 0,
    CLASS_QUIET_NAN = 1 << 1,
    CLASS_NEGATIVE_INFINITE = 1 << 2,
    CLASS_NEGATIVE_NORMAL = 1 << 3,
    CLASS_NEGATIVE_SUBNORMAL = 1 << 4,
    CLASS_NEGATIVE_ZERO = 1 << 5,
    CLASS_POSITIVE_ZERO = 1 << 6,
    CLASS_POSITIVE_SUBNORMAL = 1 << 7,
    CLASS_POSITIVE_NORMAL = 1 << 8,
    CLASS_POSITIVE_INFINITE = 1 << 9,
    CLASS_NAN = CLASS_SIGNALING_NAN | CLASS_QUIET_NAN,
    CLASS_INFINITE = CLASS_NEGATIVE_INFINITE | CLASS_POSITIVE_INFINITE,
    CLASS_SUBNORMAL = CLASS_NEGATIVE_SUBNORMAL | CLASS_POSITIVE_SUBNORMAL,
    CLASS_ZERO = CLASS_NEGATIVE_ZERO | CLASS_POSITIVE_ZERO,
    CLASS_BELOW_ZERO = CLASS_NEGATIVE_INFINITE | CLASS_NEGATIVE_NORMAL | CLASS_NEGATIVE_SUBNORMAL,
    CLASS_NEGATIVE = CLASS_BELOW_ZERO | CLASS_NEGATIVE_ZERO,
    CLASS_ANY = (1 << 10) - 1,
} RealClassBit;

static inline bool real_is_constant(const IrValue *value)
{
    return value->kind == VALUE_FLOAT && real_supports(value->type);
}

RealClassBit real_classify(const IrValue *constant);
