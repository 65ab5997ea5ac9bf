/* Anything that an operand can be. Each larger struct starts with its IrValue, so a checked cast reaches it.
 * Arguments, blocks and instructions keep a list of their uses, in LLVM's order: the newest first. */
#pragma once

#include "ir/type.h"

typedef enum {
    VALUE_ARGUMENT, /* IrArgument */
    VALUE_BLOCK,    /* IrBlock */
    VALUE_INST,     /* IrInst */
    VALUE_METADATA, /* IrMdValue: a call's `metadata` argument */
    VALUE_ASM,      /* IrAsm */
    /* The rest are constants. */
    VALUE_FUNCTION, /* IrFunction */
    VALUE_VARIABLE, /* IrGlobal */
    VALUE_ALIAS,    /* IrGlobal */
    VALUE_IFUNC,    /* IrGlobal */
    VALUE_INT,      /* IrNumber */
    VALUE_FLOAT,    /* IrNumber */
    VALUE_ZERO,     /* `null`, `none` or `zeroinitializer`; never of an integer or floating-point type */
    VALUE_UNDEF,
    VALUE_POISON,
    VALUE_STRING,               /* IrString: an array of i8 */
    VALUE_AGGREGATE,            /* IrCompound: a struct, array or vector */
    VALUE_SPLAT,                /* IrCompound with one element: a vector that is scalable or very long */
    VALUE_DSO_LOCAL_EQUIVALENT, /* IrCompound with one element */
    VALUE_NO_CFI,               /* IrCompound with one element */
    VALUE_PTRAUTH,              /* IrCompound with two to five elements */
    VALUE_BLOCK_ADDRESS,        /* IrBlockAddress */
    VALUE_EXPR,                 /* an IrInst outside any block */
} IrValueKind;

struct IrValue {
    uint8_t kind;
    uint8_t opcode; /* of an instruction or constant expression, else OP_NONE */
    uint16_t depth; /* of a constant's nesting, saturating */
    uint32_t id;    /* for side tables: see IrFunction's limits and IrModule's `global_limit` */
    const IrType *type;
    IrUse *uses;
};

struct IrUse {
    IrValue *value;
    IrInst *user; /* NULL where only debug info or metadata mentions the value */
    IrUse *next, **link;
};

static inline bool ir_is_local(const IrValue *value)
{
    return value->kind <= VALUE_INST;
}

static inline bool ir_is_constant(const IrValue *value)
{
    return value->kind >= VALUE_FUNCTION;
}

static inline bool ir_is_undef_or_poison(const IrValue *value)
{
    return value->kind == VALUE_UNDEF || value->kind == VALUE_POISON;
}

/* Fills a use that is in no list. `value` may be NULL. */
static inline void ir_use_init(IrUse *use, IrInst *user, IrValue *value)
{
    use->value = value;
    use->user = user;
    use->link = NULL;
    if (!value || !ir_is_local(value))
        return;
    use->next = value->uses;
    use->link = &value->uses;
    if (use->next)
        use->next->link = &use->next;
    value->uses = use;
}

static inline void ir_use_unlink(IrUse *use)
{
    if (!use->link)
        return;
    *use->link = use->next;
    if (use->next)
        use->next->link = use->link;
    use->link = NULL;
}

static inline IrUse *ir_skip_debug_uses(IrUse *use)
{
    while (use && !use->user)
        use = use->next;
    return use;
}

/* The uses by instructions. The current one must not change meanwhile. */
#define IR_EACH_USE(use, value) \
    for (IrUse *use = ir_skip_debug_uses((value)->uses); use; use = ir_skip_debug_uses(use->next))

static inline bool ir_has_uses(const IrValue *value)
{
    return ir_skip_debug_uses(value->uses) != NULL;
}

/* The use by an instruction, if there is exactly one. */
static inline IrUse *ir_only_use(const IrValue *value)
{
    IrUse *first = ir_skip_debug_uses(value->uses);
    return first && !ir_skip_debug_uses(first->next) ? first : NULL;
}

/* Empty if the value has none. */
Bytes ir_name(const IrValue *value);
