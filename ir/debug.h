/* Debug records, metadata operands, and source locations. */
#pragma once

#include "ir/inst.h"

/* Metadata that may wrap local values: `ptr %x`, `!DIArgList(i32 %a, i32 %b)`, or with no values, `field`. */
typedef struct {
    IrUse *values; /* their user is NULL */
    uint32_t count;
    bool is_list;
    MdField field; /* a node or a string */
} IrMdOperand;

/* Belongs to the one call that it is an argument of. */
typedef struct {
    IrValue value;
    IrMdOperand operand;
} IrMdValue;

typedef enum { RECORD_VALUE, RECORD_DECLARE, RECORD_ASSIGN, RECORD_LABEL, RECORD_DECLARE_VALUE } IrRecordKind;

typedef struct {
    MdNode *id, *address_expression;
    IrMdOperand address;
} IrAssignment;

struct IrRecord {
    IrRecord *next;
    IrRecordKind kind;
    IrSpan source;
    IrMdOperand value; /* unused by a label */
    MdNode *variable;  /* or the label */
    MdNode *expression, *location;
    IrAssignment *assignment; /* of RECORD_ASSIGN */
};

#define IR_EACH_RECORD(record, inst) for (IrRecord *record = (inst)->records; record; record = record->next)

/* Makes `operand` wrap these values, in the function's arena. */
void ir_md_operand_init(IrFunction *function, IrMdOperand *operand, IrValue *const *values, uint32_t count,
                        bool is_list);

void ir_record_drop(IrRecord *record);

/* A call argument of type `metadata`, with an empty operand. */
IrMdValue *ir_md_value_create(IrFunction *function);

/* A DILocation's fields. */
typedef struct {
    uint32_t line, column;
    MdNode *scope, *inlined_at;
    uint64_t atom_group;
    uint8_t atom_rank;
    bool is_implicit;
} IrLocation;

/* All zero for NULL. */
IrLocation ir_location(const MdNode *node);
MdNode *ir_location_node(IrModule *module, IrLocation location, bool distinct);

/* The subprogram that holds a local scope, or NULL. */
MdNode *ir_scope_subprogram(const MdNode *scope);

/* Of a location's own scope, if that is a DILexicalBlockFile; else 0. */
uint32_t ir_location_discriminator(const MdNode *location);

/* A subprogram's linkage name, or its name if it has none. */
Bytes ir_subprogram_symbol(const MdNode *subprogram);

/* The `filename:` of a scope's file. */
Bytes ir_scope_filename(const MdNode *scope);
