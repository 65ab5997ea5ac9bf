/* The intrinsics that some pass treats specially. */
#pragma once

#include "ir/attr.h"

typedef enum {
    INTRINSIC_NONE,
    INTRINSIC_OTHER, /* any other name that starts with "llvm." */
#define INTRINSIC(constant, name, implied) INTRINSIC_##constant,
#include "ir/intrinsics.def"
} IrIntrinsic;

/* Ignores the suffixes that name overloaded types. */
IrIntrinsic ir_intrinsic_named(Bytes name);

/* Whether LLVM gives the intrinsic this function attribute whatever its declaration says. */
bool ir_intrinsic_implies(IrIntrinsic intrinsic, AttrKind kind);
