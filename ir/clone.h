/* Copying instructions into a function of the same module or of another. Call promotion, inlining and import differ
 * only in the maps that they give. */
#pragma once

#include "ir/debug.h"
#include "ir/edit.h"
#include "ir/module.h"

/* What stands for the source module's entities in the destination. A NULL member keeps them as they are. */
typedef struct {
    const IrType *(*type)(void *context, const IrType *type);
    IrValue *(*constant)(void *context, IrValue *constant); /* globals and inline assembly too */
    const AttrSet *(*attrs)(void *context, const AttrSet *attrs);
    MdField (*field)(void *context, MdField field);
    Bytes (*text)(void *context, Bytes text);
} IrCloneMaps;

typedef struct {
    IrMdOperand *copy;
    const IrMdOperand *original;
} IrPendingOperand;

typedef struct {
    IrFunction *into;
    /* The copies, by the originals' ids; NULL where there is none yet. Without these tables, locals stay themselves. */
    IrValue **values;
    IrBlock **blocks;
    IrCloneMaps maps;
    void *context;
    Arena *scratch;
    ARRAY(IrPendingOperand) pending; /* debug info may mention a value before it is defined */
} IrCloner;

/* What stands for `value`. A local that has no copy becomes poison. */
IrValue *ir_clone_value(IrCloner *cloner, IrValue *value);

/* A copy in no block, with attributes and metadata but without name or debug records. `operands` are as many as the
 * original has, or NULL for ir_clone_operands to set them later. */
IrInst *ir_clone_inst(IrCloner *cloner, const IrInst *original, IrValue *const *operands);

/* Sets the copy's operands, and a phi's blocks. */
void ir_clone_operands(IrCloner *cloner, const IrInst *original, IrInst *copy);

/* Copies the debug records to `*tail`, and returns the new end of that list. */
IrRecord **ir_clone_records(IrCloner *cloner, const IrInst *original, IrRecord **tail);

MdAttachment *ir_clone_attachments(IrCloner *cloner, Arena *arena, const MdAttachment *list);
AttrList ir_clone_attrs(IrCloner *cloner, Arena *arena, const AttrList *list);

/* Fills in the values that debug info mentions, once every copy is made. */
void ir_clone_finish(IrCloner *cloner);

/* Gives `into`, a declaration of the same shape, a copy of the whole body. Makes the cloner's tables. */
void ir_clone_body(IrCloner *cloner, const IrFunction *original);
