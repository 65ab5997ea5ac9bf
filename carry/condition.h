/* Hashes of expressions that survive what edits and compilers do without changing their meaning: inverted and swapped
 * comparisons, casts, and other spellings of an address. */
#pragma once

#include "carry/shape.h"
#include "ir/layout.h"

typedef struct {
    IrLayout *layout;
    const SymbolKey *keys; /* by the id of a global */
} Hasher;

typedef struct {
    Test test;
    ValueRange range;
    uint8_t flags;         /* STEP_NEGATED, STEP_ONLY_YES and STEP_ONLY_NO */
    const IrInst *decider; /* the instruction that makes the test; NULL if it is none */
} Condition;

/* Of an i1. */
Condition condition_of(const Hasher *hasher, const IrValue *value);

/* Of what a switch, a computed goto or an indirect call goes by. */
Test test_of_value(const Hasher *hasher, const IrValue *value);

/* For ValueRange. 0 if it is too plain to be told from others. */
uint16_t print_of_operand(const Hasher *hasher, const IrValue *value);

/* Of a number or a string; 0 for anything else. */
Print print_of_constant(const IrValue *value);

/* Of the constant part of an address: which field it is. */
Print print_of_field(const Hasher *hasher, const IrValue *address);
