#include "ir/clone.h"

#include "ir/constant.h"
#include "ir/load.h"

static const IrType *clone_type(IrCloner *cloner, const IrType *type)
{
    return type && cloner->maps.type ? cloner->maps.type(cloner->context, type) : type;
}

static MdField clone_field(IrCloner *cloner, MdField field)
{
    return cloner->maps.field ? cloner->maps.field(cloner->context, field) : field;
}

static MdNode *clone_node(IrCloner *cloner, MdNode *node)
{
    return node && cloner->maps.field ? md_as_node(clone_field(cloner, md_node_field(node))) : node;
}

/* Text may lie in the original's body, which can be freed before the copy. */
static Bytes clone_text(IrCloner *cloner, Arena *arena, Bytes text)
{
    if (!text.size)
        return text;
    return cloner->maps.text ? cloner->maps.text(cloner->context, text) : arena_bytes(arena, text);
}

static void clone_md_operand(IrCloner *cloner, const IrMdOperand *original, IrMdOperand *copy)
{
    *copy = (IrMdOperand){.is_list = original->is_list, .field = clone_field(cloner, original->field)};
    if (original->count)
        ARRAY_PUSH(cloner->scratch, &cloner->pending, (IrPendingOperand){copy, original});
}

static IrValue *poison_like(IrCloner *cloner, const IrValue *value)
{
    return ir_const_poison(cloner->into->global.module, clone_type(cloner, value->type));
}

IrValue *ir_clone_value(IrCloner *cloner, IrValue *value)
{
    switch (value->kind) {
    case VALUE_ARGUMENT:
    case VALUE_INST:
        if (!cloner->values)
            return value;
        return cloner->values[value->id] ? cloner->values[value->id] : poison_like(cloner, value);
    case VALUE_BLOCK:
        return cloner->blocks ? &cloner->blocks[value->id]->value : value;
    case VALUE_METADATA: {
        IrMdValue *copy = ir_md_value_create(cloner->into);
        clone_md_operand(cloner, &((IrMdValue *)value)->operand, &copy->operand);
        return &copy->value;
    }
    default:
        return cloner->maps.constant ? cloner->maps.constant(cloner->context, value) : value;
    }
}

MdAttachment *ir_clone_attachments(IrCloner *cloner, Arena *arena, const MdAttachment *list)
{
    MdAttachment *first = NULL, **tail = &first;
    for (; list; list = list->next) {
        MdAttachment *copy = ARENA_NEW(arena, MdAttachment);
        copy->kind = list->kind;
        if (list->kind == ATTACH_OTHER)
            copy->name = clone_text(cloner, arena, list->name);
        copy->node = clone_node(cloner, list->node);
        *tail = copy;
        tail = &copy->next;
    }
    return first;
}

static const AttrSet *clone_attr_set(IrCloner *cloner, const AttrSet *set)
{
    return set && cloner->maps.attrs ? cloner->maps.attrs(cloner->context, set) : set;
}

AttrList ir_clone_attrs(IrCloner *cloner, Arena *arena, const AttrList *list)
{
    AttrList copy = {clone_attr_set(cloner, list->function), clone_attr_set(cloner, list->result), NULL,
                     list->parameter_count};
    if (copy.parameter_count)
        copy.parameters = ARENA_ARRAY(arena, const AttrSet *, copy.parameter_count);
    for (uint32_t i = 0; i < copy.parameter_count; i++)
        copy.parameters[i] = clone_attr_set(cloner, list->parameters[i]);
    return copy;
}

static void clone_call(IrCloner *cloner, const IrCall *original, IrCall *copy)
{
    Arena *arena = &cloner->into->arena;
    *copy = *original;
    copy->attrs = ir_clone_attrs(cloner, arena, &original->attrs);
    if (copy->bundle_count)
        copy->bundles = ARENA_COPY(arena, IrBundle, original->bundles, copy->bundle_count);
    for (uint32_t i = 0; i < copy->bundle_count; i++)
        copy->bundles[i].tag = clone_text(cloner, arena, original->bundles[i].tag);
}

IrInst *ir_clone_inst(IrCloner *cloner, const IrInst *original, IrValue *const *operands)
{
    Arena *arena = &cloner->into->arena;
    IrOpcode opcode = ir_opcode(original);
    IrInst *copy = ir_inst_create(cloner->into, opcode, clone_type(cloner, original->value.type), operands,
                                  original->operand_count);
    copy->flags = original->flags;
    copy->predicate = original->predicate;
    copy->alignment = original->alignment;
    copy->ordering = original->ordering;
    copy->failure_ordering = original->failure_ordering;
    copy->subject = clone_type(cloner, original->subject);
    copy->location = clone_node(cloner, original->location);
    copy->attachments = ir_clone_attachments(cloner, arena, original->attachments);
    if (ir_is_call(original)) {
        clone_call(cloner, original->call, copy->call);
    } else if (opcode == OP_EXTRACTVALUE || opcode == OP_INSERTVALUE) {
        copy->indices.items = ARENA_COPY(arena, uint32_t, original->indices.items, original->indices.count);
        copy->indices.count = original->indices.count;
    } else if (original->ordering != ORDER_NOT_ATOMIC) {
        copy->sync_scope = clone_text(cloner, arena, original->sync_scope);
    }
    return copy;
}

void ir_clone_operands(IrCloner *cloner, const IrInst *original, IrInst *copy)
{
    for (uint32_t i = 0; i < original->operand_count; i++) {
        ir_use_init(&copy->operands[i], copy, ir_clone_value(cloner, ir_operand(original, i)));
        if (ir_opcode(original) == OP_PHI)
            copy->incoming[i] = ir_as_block(ir_clone_value(cloner, &original->incoming[i]->value));
    }
}

IrRecord **ir_clone_records(IrCloner *cloner, const IrInst *original, IrRecord **tail)
{
    Arena *arena = &cloner->into->arena;
    IR_EACH_RECORD (record, original) {
        IrRecord *copy = ARENA_NEW(arena, IrRecord);
        copy->kind = record->kind;
        copy->variable = clone_node(cloner, record->variable);
        copy->expression = clone_node(cloner, record->expression);
        copy->location = clone_node(cloner, record->location);
        clone_md_operand(cloner, &record->value, &copy->value);
        if (record->assignment) {
            copy->assignment = ARENA_NEW(arena, IrAssignment);
            copy->assignment->id = clone_node(cloner, record->assignment->id);
            copy->assignment->address_expression = clone_node(cloner, record->assignment->address_expression);
            clone_md_operand(cloner, &record->assignment->address, &copy->assignment->address);
        }
        *tail = copy;
        tail = &copy->next;
    }
    return tail;
}

static bool lacks_a_value(const IrCloner *cloner, const IrMdOperand *operand)
{
    for (uint32_t i = 0; cloner->values && i < operand->count; i++) {
        const IrValue *value = operand->values[i].value;
        if (ir_is_local(value) && !cloner->values[value->id])
            return true;
    }
    return false;
}

void ir_clone_finish(IrCloner *cloner)
{
    ARRAY_EACH (pending, &cloner->pending) {
        const IrMdOperand *original = pending->original;
        IrMdOperand *copy = pending->copy;
        /* A location that is computed from several values is lost with any of them. */
        bool lost = original->count > 1 && lacks_a_value(cloner, original);
        copy->count = original->count;
        copy->values = ARENA_ARRAY(&cloner->into->arena, IrUse, original->count);
        for (uint32_t i = 0; i < original->count; i++) {
            IrValue *value = original->values[i].value;
            ir_use_init(&copy->values[i], NULL, lost ? poison_like(cloner, value) : ir_clone_value(cloner, value));
        }
    }
    cloner->pending.count = 0;
}

static void clone_block(IrCloner *cloner, const IrBlock *original)
{
    IrBlock *block = ir_block_create(cloner->into, original->name);
    block->origin = original->origin;
    ir_block_place(block, NULL);
    cloner->blocks[original->value.id] = block;
    IR_EACH_INST (inst, original) {
        IrInst *copy = ir_clone_inst(cloner, inst, NULL);
        ir_load_append(block, copy);
        if (inst->name.size)
            ir_set_name(cloner->into, &copy->value, inst->name);
        ir_clone_records(cloner, inst, &copy->records);
        cloner->values[inst->value.id] = &copy->value;
    }
}

void ir_clone_body(IrCloner *cloner, const IrFunction *original)
{
    IrFunction *into = cloner->into;
    cloner->values = ARENA_ZEROED(cloner->scratch, IrValue *, original->value_limit);
    cloner->blocks = ARENA_ZEROED(cloner->scratch, IrBlock *, original->block_limit);
    for (uint32_t i = 0; i < original->argument_count; i++) {
        into->arguments[i].name = ir_module_keep(into->global.module, original->arguments[i].name);
        cloner->values[i] = &into->arguments[i].value;
    }
    ir_body_begin(into);
    into->edited = into->spans_stale = true;
    into->stored.size = original->stored.size;
    IR_EACH_BLOCK (block, original)
        clone_block(cloner, block);
    IR_EACH_BLOCK (block, original)
        IR_EACH_INST (inst, block)
            ir_clone_operands(cloner, inst, ir_as_inst(cloner->values[inst->value.id]));
    ir_clone_finish(cloner);
}
