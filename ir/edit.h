/* Changing a loaded body. These keep use lists, names and the writer's spans right. After changing a field of an
 * instruction or of its debug records directly, call ir_touch. */
#pragma once

#include "ir/function.h"

void ir_touch(IrInst *inst);

/* The same for a whole body. Accepts NULL. */
void ir_invalidate_spans(IrFunction *function);

/* An instruction in no block yet. `operands` may be NULL, to be set later. A phi gets room for its blocks, and a call
 * an IrCall with nothing in it. */
IrInst *ir_inst_create(IrFunction *function, IrOpcode opcode, const IrType *type, IrValue *const *operands,
                       uint32_t count);

/* Where an instruction goes: before `before`, or at the end of `block` if that is NULL. */
typedef struct {
    IrBlock *block;
    IrInst *before;
    bool ahead_of_records; /* else it goes after the debug records of `before`, and takes them over */
} IrPoint;

static inline IrPoint ir_before(IrInst *inst)
{
    IrPoint point = {inst->block, inst, false};
    return point;
}

/* Before an instruction and its debug records, as LLVM inserts at the start of a block. */
static inline IrPoint ir_ahead_of(IrInst *inst)
{
    IrPoint point = {inst->block, inst, true};
    return point;
}

static inline IrPoint ir_after(IrInst *inst)
{
    IrPoint point = {inst->block, inst->next, true};
    return point;
}

static inline IrPoint ir_at_end(IrBlock *block)
{
    IrPoint point = {block, NULL, false};
    return point;
}

/* Name the instruction first: inserting a result without a name renumbers the body. */
void ir_insert(IrInst *inst, IrPoint point);

/* Takes it out of its block. Its debug records pass to the next instruction, or stay with it if it was the last. */
void ir_detach(IrInst *inst);

/* Detaches it and drops its operands. Any uses that are left become poison. To replace a terminator, insert the new one
 * before it first, so that the debug records survive. */
void ir_erase(IrInst *inst);

void ir_set_use(IrUse *use, IrValue *value);

static inline void ir_set_operand(IrInst *inst, uint32_t index, IrValue *value)
{
    ir_set_use(&inst->operands[index], value);
}

static inline void ir_set_successor(IrInst *inst, uint32_t slot, IrBlock *target)
{
    ir_set_use(ir_successor_use(inst, slot), &target->value);
}

void ir_add_operand(IrFunction *function, IrInst *inst, IrValue *value);
/* Keeps the order of the others. A phi loses the incoming block too. */
void ir_remove_operand(IrInst *inst, uint32_t index);

/* Replaces every use of a local value, those in debug info too. For a block, phis are not updated. */
void ir_replace_uses(IrValue *old, IrValue *replacement);

void ir_phi_add(IrFunction *function, IrInst *phi, IrValue *value, IrBlock *from);
void ir_phi_set_block(IrInst *phi, uint32_t index, IrBlock *from);
/* An entry for `from`, or IR_NO_NUMBER; not always the first. A phi may have thousands, which are mostly wanted in
 * order, so the search starts at the last one found in the phi's block, and among the newest. */
uint32_t ir_phi_find(const IrInst *phi, const IrBlock *from);
/* One edge to `block` now comes from `replacement`: changes one entry of each phi. Call it for all edges from `old`. */
void ir_phis_move_edge(IrBlock *block, const IrBlock *old, IrBlock *replacement);

/* Replaces the attachment of that kind; a NULL `node` removes it. ATTACH_DBG is the location. */
void ir_attach(IrFunction *function, IrInst *inst, MdAttachmentKind kind, MdNode *node);

static inline MdNode *ir_attached(const IrInst *inst, MdAttachmentKind kind)
{
    return kind == ATTACH_DBG ? inst->location : md_attached(inst->attachments, kind);
}

/* `name` is copied. As in LLVM, a taken name gets the function's next number appended; an empty one removes the name.
 */
void ir_set_name(IrFunction *function, IrValue *value, Bytes name);

/* An empty block that is in no place yet. */
IrBlock *ir_block_create(IrFunction *function, Bytes name);
/* Places or moves it before `before`, or last if that is NULL. */
void ir_block_place(IrBlock *block, IrBlock *before);
/* Erases its instructions too. Nothing may go there any more, except from blocks that are about to be erased. */
void ir_block_erase(IrBlock *block);

/* Moves the instructions from `first` up to `end` (NULL: the rest of their block), with their debug records. */
void ir_splice(IrInst *first, IrInst *end, IrPoint point);

/* Moves `first` and all that follows into a new block after its own, and updates the successors' phis. The old block
 * ends in a branch to the new one, with the location of `first`. */
IrBlock *ir_block_split(IrInst *first, Bytes name);
