/* Constants are immutable and interned in their module, so equal constants are the same pointer. Any thread may make
 * one. Nothing here folds an expression. */
#pragma once

#include "ir/inst.h"

typedef struct {
    IrValue value;
    uint64_t words[]; /* the bits, lowest word first, zero-extended; as many words as the type needs */
} IrNumber;

typedef struct {
    IrValue value;
    Bytes bytes;
} IrString;

typedef struct {
    IrValue value;
    uint32_t count;
    IrValue *elements[];
} IrCompound;

/* Names its block as the input does, since the body need not be loaded. */
typedef struct IrBlockAddress {
    IrValue value;
    IrFunction *function;
    Bytes name;                  /* of a named block in text */
    uint32_t origin;             /* else the block's `origin` */
    struct IrBlockAddress *next; /* in the same function */
} IrBlockAddress;

typedef enum { ASM_SIDE_EFFECT = 1, ASM_ALIGN_STACK = 2, ASM_INTEL_DIALECT = 4, ASM_UNWIND = 8 } IrAsmFlag;

typedef struct {
    IrValue value;
    Bytes text, constraints;
    uint32_t flags;
} IrAsm;

static inline uint32_t ir_word_count(uint32_t bits)
{
    return (bits + 63) / 64;
}

/* `value` is cut, or zero-extended, to the integer type's width. */
IrValue *ir_const_int(IrModule *module, const IrType *type, uint64_t value);
/* Sign-extended. */
IrValue *ir_const_signed(IrModule *module, const IrType *type, int64_t value);
IrValue *ir_const_bool(IrModule *module, bool value);
/* An integer, or a floating-point number's bits as a bitcast to an integer gives them. Cut or zero-extended. */
IrValue *ir_const_number(IrModule *module, const IrType *type, const uint64_t *words, uint32_t count);

/* Of any type, integers and floating point included. */
IrValue *ir_const_zero(IrModule *module, const IrType *type);
IrValue *ir_const_undef(IrModule *module, const IrType *type);
IrValue *ir_const_poison(IrModule *module, const IrType *type);

/* These three give the form that LLVM would: zero, undef, poison or a string where the elements allow it. */
IrValue *ir_const_string(IrModule *module, Bytes bytes);
/* The same, unless `type` is an array of as many b8: then an aggregate of that type. */
IrValue *ir_const_string_for(IrModule *module, const IrType *type, Bytes bytes);
IrValue *ir_const_aggregate(IrModule *module, const IrType *type, IrValue *const *elements, uint32_t count);
IrValue *ir_const_splat(IrModule *module, const IrType *vector, IrValue *element);

/* Any IrCompound, as it is given. */
IrValue *ir_const_compound(IrModule *module, IrValueKind kind, const IrType *type, IrValue *const *elements,
                           uint32_t count);

/* Takes the opcode, type, flags, predicate, subject, and indices or range from `shape`. */
IrValue *ir_const_expr(IrModule *module, const IrInst *shape, IrValue *const *operands, uint32_t count);
/* `value` itself if it has that type already. */
IrValue *ir_const_cast(IrModule *module, IrOpcode opcode, IrValue *value, const IrType *type);
/* The address of an element of a variable that is an array. */
IrValue *ir_const_element_address(IrGlobal *array, uint32_t index);

IrValue *ir_const_block_address(IrModule *module, const IrType *type, IrFunction *function, Bytes name,
                                uint32_t origin);
IrValue *ir_inline_asm(IrModule *module, const IrType *type, Bytes text, Bytes constraints, uint32_t flags);

/* The low 64 bits of a VALUE_INT. */
static inline uint64_t ir_int_value(const IrValue *value)
{
    return ((const IrNumber *)value)->words[0];
}

static inline int64_t ir_int_signed(const IrValue *value)
{
    uint32_t unused = value->type->width < 64 ? 64 - value->type->width : 0;
    return (int64_t)(ir_int_value(value) << unused) >> unused;
}

/* Each is false for any other value. Zero is all zero bits, of any type; the other two are for scalar integers. */
bool ir_is_zero(const IrValue *value);
bool ir_is_one(const IrValue *value);
bool ir_is_all_ones(const IrValue *value);

/* A field or element of a constant struct, array or vector. NULL if out of range or unknown. */
IrValue *ir_const_element(IrModule *module, const IrValue *aggregate, uint64_t index);

/* The constants that a constant is built from; a block address has its function, and a global has none. */
uint32_t ir_const_part_count(const IrValue *constant);
IrValue *ir_const_part(const IrValue *constant, uint32_t index);

/* As in LLVM, metadata lets go of a global that is deleted: writers ask this of the values in it. */
bool ir_names_removed_global(const IrValue *value);

/* Looks through bitcasts, address space casts and GEPs whose indices are all zero, constant or not. */
IrValue *ir_strip_pointer_casts(const IrValue *value);
