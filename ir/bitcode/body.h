/* The state of one body while it is read, and the operands of its records. Faults go to `r`, as in loader.h. */
#pragma once

#include "ir/bitcode/loader.h"

typedef ARRAY(IrValue *) IrValueList;

typedef struct {
    const BitcodeLoader *loader;
    const BitcodeScope *scope;
    IrModule *module;
    IrFunction *function;
    BitReader r;
    uint32_t next; /* the record's next operand */

    ValueTable table;
    IntMap placeholders; /* by the number of the value that each stands for */
    size_t unresolved;
    IrBlock **blocks;
    IntMap address_uses;         /* from a block address among the body's own constants to its IrUse */
    IrValueList operands;        /* of the instruction being read */
    IrInst *helper;              /* goes before it, and has no number */
    IrValueList bundle_operands; /* of the next call */
    ARRAY(IrBundle) bundles;
} BodyReader;

static inline bool body_has_more(const BodyReader *b)
{
    return b->next < b->r.count && !b->r.fault;
}

static inline uint64_t body_take(BodyReader *b)
{
    return bit_need(&b->r, (uint64_t)b->next + 1) ? b->r.operands[b->next++] : 0;
}

static inline uint64_t body_take_optional(BodyReader *b)
{
    return b->next < b->r.count ? b->r.operands[b->next++] : 0;
}

static inline const IrType *body_take_type(BodyReader *b)
{
    return bitcode_type(b->loader, &b->r, body_take(b));
}

/* The number that the next value will have. */
static inline uint32_t body_value_count(const BodyReader *b)
{
    return (uint32_t)(b->table.first + b->table.values.count);
}

/* Operands count back from the next value, in 32 bits. */
static inline uint32_t body_take_number(BodyReader *b)
{
    return body_value_count(b) - (uint32_t)body_take(b);
}

/* A placeholder if it is not defined yet. */
IrValue *body_value(BodyReader *b, uint64_t number, const IrType *type);

/* Where the record states the type only of a value that is not defined yet. */
static inline IrValue *body_take_value(BodyReader *b)
{
    uint32_t number = body_take_number(b);
    IrValue *value = bitcode_find_value(&b->table, number);
    return value ? value : body_value(b, number, body_take_type(b));
}

/* Where the type is implied. */
IrValue *body_take_value_of(BodyReader *b, const IrType *type);
IrBlock *body_take_block(BodyReader *b);

/* Gives a value the next number. */
void body_define(BodyReader *b, IrValue *value);

void body_metadata_operand(BodyReader *b, uint64_t number, IrMdOperand *operand);

/* A use-list order counts a block's address as one of its uses, and the model does not. These give the address a place
 * in the list while the body is read: after its constants, before each instruction, and at its end. */
void body_expect_address_uses(BodyReader *b);
void body_add_address_uses(BodyReader *b, IrInst *user, const IrValue *operand);
void body_drop_address_uses(BodyReader *b);

/* The instruction in the current record, in no block yet. NULL after a fault. */
IrInst *body_read_inst(BodyReader *b);
void body_read_bundle(BodyReader *b);
