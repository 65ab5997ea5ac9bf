/* The parts of constant folding that its files, and simplification, share. */
#pragma once

#include "analysis/fold.h"
#include "analysis/fold/real.h"

static inline bool fold_is_integer(const IrValue *value)
{
    return value->kind == VALUE_INT && value->type->width <= WIDE_MAX_FOLDED_BITS;
}

/* Each is of `type`, an integer or a vector of integers. `value` is sign-extended. */
IrValue *fold_integer(IrLayout *layout, const IrType *type, int64_t value);
/* The result of comparing values of type `compared`. */
IrValue *fold_truth(IrLayout *layout, const IrType *compared, bool value);
IrValue *fold_nan(IrLayout *layout, const IrType *type);

/* The constant in every lane of a constant vector, or NULL. A scalar is its own. */
IrValue *fold_splat(IrLayout *layout, const IrValue *value);

enum { FOLD_MAX_LANE_OPERANDS = 4 };

/* Folds a vector operation lane by lane. Scalar operands are passed to each lane. `type` is that of the lane's result.
 */
typedef IrValue *FoldLane(IrLayout *layout, const void *context, const IrType *type, IrValue *const *operands);
IrValue *fold_lanes(IrLayout *layout, const IrType *type, IrValue *const *operands, uint32_t count, FoldLane *lane,
                    const void *context);

/* Extends with zeros or cuts, as needed. */
IrValue *fold_resize(IrLayout *layout, IrValue *integer, const IrType *type);

/* Takes the source type, flags and range from `shape`. */
IrValue *fold_gep(IrLayout *layout, const IrInst *shape, IrValue *const *operands);

/* For the five opcodes on elements and members. */
IrValue *fold_element_operation(IrLayout *layout, const IrInst *shape, IrValue *const *operands);

/* An intrinsic's name without "llvm." and without the types that it is overloaded on. */
Bytes fold_intrinsic_stem(const IrFunction *intrinsic);
bool fold_float_call_is_possible(Bytes stem);
bool fold_float_call_rounds(Bytes stem);
/* For a minimum or maximum: the Outcome that picks the first argument, with OUTCOME_UNORDERED if a NaN wins. Else 0. */
unsigned fold_float_call_prefers(Bytes stem);
IrValue *fold_float_call(IrLayout *layout, Bytes stem, const IrType *type, IrValue *const *arguments, uint32_t count);
