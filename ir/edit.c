/* Instructions, operands and uses. */
#include "ir/edit.h"

#include "ir/constant.h"
#include "ir/debug.h"
#include "ir/load.h"

static IrFunction *function_of(const IrValue *value)
{
    if (!value || !ir_is_local(value))
        return NULL;
    const IrBlock *block = value->kind == VALUE_INST ? ((const IrInst *)value)->block : ir_as_block(value);
    return block ? block->function : value->kind == VALUE_ARGUMENT ? ir_as_argument(value)->function : NULL;
}

void ir_invalidate_spans(IrFunction *function)
{
    if (function)
        function->edited = function->spans_stale = true;
}

static void forget_span(IrInst *inst)
{
    inst->source.size = 0;
    if (inst->block)
        inst->block->function->edited = true;
}

static void forget_predecessors(IrValue *value)
{
    if (value && value->kind == VALUE_BLOCK)
        ((IrBlock *)value)->source.size = 0;
}

void ir_touch(IrInst *inst)
{
    forget_span(inst);
    IR_EACH_RECORD (record, inst)
        record->source.size = 0;
}

IrInst *ir_inst_create(IrFunction *function, IrOpcode opcode, const IrType *type, IrValue *const *operands,
                       uint32_t count)
{
    IrInst *inst = ir_load_blank_inst(function);
    inst->value = (IrValue){.kind = VALUE_INST, .opcode = (uint8_t)opcode, .id = function->value_limit++, .type = type};
    ir_load_operands(function, inst, operands, count);
    if (opcode == OP_PHI)
        inst->incoming = ARENA_ZEROED(&function->arena, IrBlock *, count);
    else if (ir_is_call(inst))
        inst->call = ARENA_NEW(&function->arena, IrCall);
    return inst;
}

/* Puts the records of `from` ahead of those of `to`. */
static void hand_over_records(IrInst *from, IrInst *to)
{
    if (!from->records)
        return;
    IrRecord *last = from->records;
    while (to->records && last->next)
        last = last->next;
    if (to->records)
        last->next = to->records;
    to->records = from->records;
    from->records = NULL;
}

static void link_run(IrInst *first, IrInst *last, IrPoint point)
{
    first->previous = point.before ? point.before->previous : point.block->last;
    last->next = point.before;
    *(first->previous ? &first->previous->next : &point.block->first) = first;
    *(last->next ? &last->next->previous : &point.block->last) = last;
    if (point.before && !point.ahead_of_records)
        hand_over_records(point.before, first);
    point.block->function->edited = true;
}

static void unlink_run(IrInst *first, IrInst *last)
{
    IrBlock *block = first->block;
    *(first->previous ? &first->previous->next : &block->first) = last->next;
    *(last->next ? &last->next->previous : &block->last) = first->previous;
    first->previous = last->next = NULL;
    block->function->edited = true;
}

static void note_presence_change(const IrInst *inst)
{
    if (inst->name.size == 0 && inst->value.type->kind != TYPE_VOID)
        ir_invalidate_spans(inst->block->function);
    for (uint32_t i = 0; ir_is_terminator(inst) && i < inst->operand_count; i++)
        forget_predecessors(ir_operand(inst, i));
}

void ir_insert(IrInst *inst, IrPoint point)
{
    inst->block = point.block;
    link_run(inst, inst, point);
    note_presence_change(inst);
}

void ir_detach(IrInst *inst)
{
    note_presence_change(inst);
    if (inst->next)
        hand_over_records(inst, inst->next);
    unlink_run(inst, inst);
    inst->block = NULL;
}

void ir_splice(IrInst *first, IrInst *end, IrPoint point)
{
    if (first == end)
        return;
    IrInst *last = end ? end->previous : first->block->last;
    unlink_run(first, last);
    for (IrInst *inst = first; inst; inst = inst->next)
        inst->block = point.block;
    link_run(first, last, point);
    ir_invalidate_spans(point.block->function);
}

/* Takes the values of an operand or record that is being discarded out of the use lists. */
static void ir_md_operand_drop(IrMdOperand *operand)
{
    for (uint32_t i = 0; i < operand->count; i++)
        ir_use_unlink(&operand->values[i]);
}

void ir_record_drop(IrRecord *record)
{
    ir_md_operand_drop(&record->value);
    if (record->assignment)
        ir_md_operand_drop(&record->assignment->address);
}

void ir_erase(IrInst *inst)
{
    for (uint32_t i = 0; i < inst->operand_count; i++) {
        IrValue *operand = ir_operand(inst, i);
        if (operand && operand->kind == VALUE_METADATA)
            ir_md_operand_drop(&((IrMdValue *)operand)->operand);
        ir_use_unlink(&inst->operands[i]);
    }
    if (inst->block) {
        IrFunction *function = inst->block->function;
        if (inst->value.uses)
            ir_replace_uses(&inst->value, ir_const_poison(function->global.module, inst->value.type));
        ir_detach(inst);
        ir_set_name(function, &inst->value, (Bytes){0});
    }
    IR_EACH_RECORD (record, inst)
        ir_record_drop(record);
    inst->records = NULL;
}

static inline void forget_use(const IrUse *use, const IrValue *value)
{
    if (use->user) {
        forget_span(use->user);
    } else {
        ir_invalidate_spans(function_of(use->value));
        ir_invalidate_spans(function_of(value));
    }
}

void ir_set_use(IrUse *use, IrValue *value)
{
    forget_use(use, value);
    forget_predecessors(use->value);
    forget_predecessors(value);
    ir_use_unlink(use);
    ir_use_init(use, use->user, value);
}

void ir_replace_uses(IrValue *old, IrValue *replacement)
{
    if (old == replacement || !old->uses)
        return;
    forget_predecessors(old);
    forget_predecessors(replacement);
    for (IrUse *use = old->uses, *next; use; use = next) {
        next = use->next;
        forget_use(use, replacement);
        ir_use_init(use, use->user, replacement);
    }
    old->uses = NULL;
}

/* Keeps its place in the list of uses. */
static void move_use(IrUse *to, const IrUse *from)
{
    *to = *from;
    if (!to->link)
        return;
    *to->link = to;
    if (to->next)
        to->next->link = &to->next;
}

static void grow_operands(IrFunction *function, IrInst *inst)
{
    uint32_t count = inst->operand_count;
    inst->operand_capacity = count + count / 2 + 2;
    IrUse *operands = ARENA_ARRAY(&function->arena, IrUse, inst->operand_capacity);
    for (uint32_t i = 0; i < count; i++)
        move_use(&operands[i], &inst->operands[i]);
    inst->operands = operands;
    if (ir_opcode(inst) == OP_PHI) {
        IrBlock **incoming = ARENA_ARRAY(&function->arena, IrBlock *, inst->operand_capacity);
        inst->incoming = memcpy(incoming, inst->incoming, count * sizeof(IrBlock *));
    }
}

void ir_add_operand(IrFunction *function, IrInst *inst, IrValue *value)
{
    if (inst->operand_count >= inst->operand_capacity)
        grow_operands(function, inst);
    IrUse *use = &inst->operands[inst->operand_count++];
    ir_use_init(use, inst, NULL);
    ir_set_use(use, value);
}

void ir_remove_operand(IrInst *inst, uint32_t index)
{
    ir_set_operand(inst, index, NULL);
    inst->operand_count--;
    for (uint32_t i = index; i < inst->operand_count; i++) {
        move_use(&inst->operands[i], &inst->operands[i + 1]);
        if (ir_opcode(inst) == OP_PHI)
            inst->incoming[i] = inst->incoming[i + 1];
    }
}

void ir_phi_add(IrFunction *function, IrInst *phi, IrValue *value, IrBlock *from)
{
    ir_add_operand(function, phi, value);
    phi->incoming[phi->operand_count - 1] = from;
}

void ir_phi_set_block(IrInst *phi, uint32_t index, IrBlock *from)
{
    phi->incoming[index] = from;
    forget_span(phi);
}

uint32_t ir_phi_find(const IrInst *phi, const IrBlock *from)
{
    enum { NEWEST = 8 };
    uint32_t count = phi->operand_count, start = phi->block->phi_hint < count ? phi->block->phi_hint : 0;
    for (uint32_t distance = 0; distance < count; distance++) {
        if (start + distance < count && phi->incoming[start + distance] == from)
            return phi->block->phi_hint = start + distance;
        if (distance <= start && phi->incoming[start - distance] == from)
            return phi->block->phi_hint = start - distance;
        if (distance < NEWEST && phi->incoming[count - 1 - distance] == from)
            return count - 1 - distance;
    }
    return IR_NO_NUMBER;
}

void ir_phis_move_edge(IrBlock *block, const IrBlock *old, IrBlock *replacement)
{
    IR_EACH_PHI (phi, block) {
        uint32_t index = ir_phi_find(phi, old);
        if (index != IR_NO_NUMBER)
            ir_phi_set_block(phi, index, replacement);
    }
}

void ir_attach(IrFunction *function, IrInst *inst, MdAttachmentKind kind, MdNode *node)
{
    if (ir_attached(inst, kind) == node)
        return;
    uint32_t still_right = MIN(inst->source.size, inst->operation_size);
    forget_span(inst);
    inst->source.size = still_right;
    if (kind == ATTACH_DBG) {
        inst->location = node;
        return;
    }
    md_attachment_remove(&inst->attachments, kind);
    if (node)
        md_attachment_add(&function->arena, &inst->attachments, kind, (Bytes){0}, node);
}
