/* The intrinsics that some pass treats specially. */
#pragma once

#include "ir/attr.h"

typedef enum {
    INTRINSIC_NONE,
    INTRINSIC_OTHER, /* any other name that starts with "llvm." */
#define INTRINSIC(constant, name, properties) INTRINSIC_##constant,
#include "ir/intrinsics.def"
} IrIntrinsic;

typedef enum {
    /* These hold even if the declaration does not say so. An intrinsic with one of those on memory always returns. */
    IS_COLD = 1 << 0,
    NEVER_RETURNS = 1 << 1,
    MAY_THROW = 1 << 2,
    NO_MEMORY = 1 << 3,
    ONLY_ARGUMENT_MEMORY = 1 << 4,
    ONLY_HIDDEN_MEMORY = 1 << 5, /* that which the module cannot reach */
    SETS_MEMORY = 1 << 6,        /* (destination, byte, size, ...) */

    COPIES_MEMORY = 1 << 7,      /* (destination, source, size, ...) */
    ELEMENTWISE_ATOMIC = 1 << 8, /* copies or sets memory, in atomic steps */
    DEBUG_INFO = 1 << 9,         /* what older releases have in place of a debug record */
    ANNOTATES = 1 << 10,         /* its effects exist only to keep it in place */
    COSTS_NOTHING = 1 << 11,     /* for the inliner, on every target */
    RETURNS_POINTER = 1 << 12,   /* into the object of its first argument */
    PASSES_POISON = 1 << 13,     /* the result is poison exactly if an argument is */
    HAS_POISON_FLAG = 1 << 14,   /* the same, unless its second argument is true */

    /* Works lane by lane on this many arguments. */
    OF_1_INTEGER = 1 << 15,
    OF_2_INTEGERS = 1 << 16,
    OF_3_INTEGERS = 1 << 17,

    TESTS_TYPE = 1 << 18, /* against the !type of vtables or functions */
} IrIntrinsicProperty;

extern const uint32_t ir_intrinsic_properties[];

/* Whether it has any of the properties. */
static inline bool ir_intrinsic_is(IrIntrinsic intrinsic, uint32_t properties)
{
    return ir_intrinsic_properties[intrinsic] & properties;
}

/* Ignores the suffixes that name overloaded types. */
IrIntrinsic ir_intrinsic_named(Bytes name);

/* Whether LLVM gives the intrinsic this function attribute whatever its declaration says. */
bool ir_intrinsic_implies(IrIntrinsic intrinsic, AttrKind kind);
