/* Types are interned in their module, so equal types are the same pointer. Any thread may make one. */
#pragma once

#include "ir/fwd.h"

typedef enum {
    TYPE_VOID,
    TYPE_HALF,
    TYPE_BFLOAT,
    TYPE_FLOAT,
    TYPE_DOUBLE,
    TYPE_X86_FP80,
    TYPE_FP128,
    TYPE_PPC_FP128,
    TYPE_LABEL,
    TYPE_METADATA,
    TYPE_TOKEN,
    TYPE_X86_MMX,
    TYPE_X86_AMX,
    TYPE_INT, /* the kinds before this one have no parameters */
    TYPE_POINTER,
    TYPE_VECTOR,
    TYPE_ARRAY,
    TYPE_STRUCT,
    TYPE_FUNCTION,
    TYPE_TARGET,
} IrTypeKind;

enum { IR_MAX_INT_WIDTH = 1 << 23, IR_MAX_ADDRESS_SPACE = (1 << 24) - 1 };

struct IrType {
    uint8_t kind;
    bool is_packed, is_vararg, is_scalable;
    bool is_byte;       /* b8: an integer type for raw memory, which may hold a pointer and has no arithmetic */
    bool is_identified; /* a struct that is declared by name or number, and equal only to itself */
    bool is_opaque;     /* an identified struct without a body */
    uint16_t depth;     /* of nesting, saturating; an identified struct counts as a leaf */
    uint32_t weight;    /* the number of types in its spelling, saturating: loaders refuse huge ones */
    uint32_t width;     /* of an integer */
    uint32_t address_space;
    uint32_t number; /* of an identified struct without a name */
    uint32_t member_count, integer_count;
    uint64_t length;          /* of an array or vector */
    const IrType *element;    /* of an array or vector; a function's result; a typed pointer's pointee, else NULL */
    const IrType **members;   /* fields, parameters, or a target type's type arguments */
    const uint32_t *integers; /* a target type's integer arguments */
    Bytes name;               /* of an identified struct or a target type */
    IrSpan source;
};

/* The type that equals `shape`, whose arrays and name are copied. Not for identified structs. */
const IrType *ir_type_intern(IrModule *module, const IrType *shape);

const IrType *ir_type_simple(const IrModule *module, IrTypeKind kind);
const IrType *ir_type_int(IrModule *module, uint32_t width);
/* In the module's dialect: `pointee` counts only where pointers are typed, and there NULL means i8. */
const IrType *ir_type_pointer(IrModule *module, const IrType *pointee, uint32_t address_space);
const IrType *ir_type_array(IrModule *module, const IrType *element, uint64_t length);
const IrType *ir_type_vector(IrModule *module, const IrType *element, uint64_t length, bool scalable);
const IrType *ir_type_struct(IrModule *module, const IrType *const *fields, uint32_t count, bool packed);
const IrType *ir_type_function(IrModule *module, const IrType *result, const IrType *const *parameters, uint32_t count,
                               bool vararg);
/* `scalar`, or a vector of it if `like` is a vector. */
const IrType *ir_type_shaped_like(IrModule *module, const IrType *scalar, const IrType *like);

/* Declares an opaque identified struct. A taken name gets a ".N" suffix, and an empty one a number. One thread. */
IrType *ir_struct_create(IrModule *module, Bytes name);
void ir_struct_set_body(IrModule *module, IrType *type, const IrType *const *fields, uint32_t count, bool packed);
IrType *ir_struct_find(const IrModule *module, Bytes name);

/* The type of a struct's field, or of an array's or vector's element. NULL if there is no such field. */
const IrType *ir_type_member(const IrType *aggregate, uint64_t index);

/* Equal, or different only in what pointers point at. */
bool ir_types_compatible(const IrType *a, const IrType *b);

/* The bits of an integer or floating-point type, else 0. */
uint32_t ir_type_scalar_bits(const IrType *type);

static inline const IrType *ir_type_scalar(const IrType *type)
{
    return type->kind == TYPE_VECTOR ? type->element : type;
}

static inline bool ir_type_is_float(const IrType *type)
{
    return type->kind >= TYPE_HALF && type->kind <= TYPE_PPC_FP128;
}

static inline bool ir_type_is_int(const IrType *type, uint32_t width)
{
    return type->kind == TYPE_INT && type->width == width && !type->is_byte;
}

static inline bool ir_type_is_aggregate(const IrType *type)
{
    return type->kind == TYPE_ARRAY || type->kind == TYPE_STRUCT;
}

/* A type that a value, field or variable can have. */
static inline bool ir_type_holds_data(const IrType *type)
{
    return type->kind != TYPE_VOID && type->kind != TYPE_LABEL && type->kind != TYPE_METADATA &&
           type->kind != TYPE_FUNCTION;
}
