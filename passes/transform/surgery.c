#include "passes/transform/surgery.h"

#include "ir/debug.h"
#include "support/buffer.h"

#include <inttypes.h>

MdNode *surgery_plain_location(IrModule *module, MdNode *location)
{
    IrLocation plain = ir_location(location);
    if (!plain.atom_group && !plain.atom_rank)
        return location;
    plain.atom_group = plain.atom_rank = 0;
    return ir_location_node(module, plain, false);
}

static void finish_head(IrBlock *head, IrInst *first)
{
    head->last->location = surgery_plain_location(head->function->global.module, first->location);
    head->last->records = first->records;
    first->records = NULL;
}

IrBlock *surgery_split(IrInst *first, Bytes name)
{
    IrBlock *head = first->block, *tail = ir_block_split(first, name);
    finish_head(head, first);
    return tail;
}

static bool has_fewer_before(const IrInst *inst)
{
    const IrInst *backward = inst->previous, *forward = inst->next;
    while (backward && forward) {
        backward = backward->previous;
        forward = forward->next;
    }
    return forward != NULL;
}

/* Hands all that identifies a block, and the edges to it, to an empty one. */
static void take_place_of(IrBlock *heir, IrBlock *block)
{
    Bytes name = block->name;
    ir_set_name(block->function, &block->value, BYTES(""));
    ir_set_name(block->function, &heir->value, name);
    ir_block_place(heir, block);
    uint32_t id = heir->value.id;
    heir->value.id = block->value.id;
    heir->origin = block->origin;
    heir->value.uses = block->value.uses;
    block->value.id = id;
    block->origin = IR_NO_NUMBER;
    block->value.uses = NULL;
    for (IrUse *use = heir->value.uses; use; use = use->next)
        use->value = &heir->value;
    if (heir->value.uses)
        heir->value.uses->link = &heir->value.uses;
}

IrBlock *surgery_split_evenly(IrInst *first, Bytes name)
{
    if (!has_fewer_before(first))
        return surgery_split(first, name);
    IrBlock *tail = first->block, *head = ir_block_create(tail->function, BYTES(""));
    take_place_of(head, tail);
    ir_set_name(tail->function, &tail->value, name);
    ir_splice(tail->first, first, ir_at_end(head));
    ir_build_br(&(IrBuilder){ir_at_end(head), NULL}, tail);
    finish_head(head, first);
    return tail;
}

IrInst *surgery_branch_instead(IrInst *terminator, IrBlock *target)
{
    IrBuilder builder = ir_builder_before(terminator);
    IrInst *branch = ir_build_br(&builder, target);
    ir_erase(terminator);
    return branch;
}

void surgery_insert_operands(IrInst *inst, uint32_t index, IrValue *const *values, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        ir_add_operand(inst->block->function, inst, NULL);
    for (uint32_t i = inst->operand_count; i-- > index;)
        ir_set_operand(inst, i, i >= index + count ? ir_operand(inst, i - count) : values[i - index]);
}

static void mangle(const IrType *type, Buffer *out)
{
    switch (type->kind) {
    case TYPE_VOID:
        BUFFER_LITERAL(out, "isVoid");
        return;
    case TYPE_INT:
        buffer_printf(out, "i%u", type->width);
        return;
    case TYPE_POINTER:
        buffer_printf(out, "p%u", type->address_space);
        break;
    case TYPE_VECTOR:
    case TYPE_ARRAY:
        buffer_printf(out, "%s%" PRIu64,
                      type->kind == TYPE_ARRAY ? "a"
                      : type->is_scalable      ? "nxv"
                                               : "v",
                      type->length);
        break;
    case TYPE_STRUCT:
        buffer_printf(out, "%s_%.*s", type->is_identified ? "s" : "sl", BYTES_ARG(type->name));
        for (uint32_t i = 0; !type->is_identified && i < type->member_count; i++)
            mangle(type->members[i], out);
        buffer_char(out, 's');
        return;
    default:
        buffer_text(out, type->kind == TYPE_BFLOAT ? "bf" : type->kind == TYPE_PPC_FP128 ? "ppcf" : "f");
        buffer_decimal(out, ir_type_scalar_bits(type));
        return;
    }
    if (type->element)
        mangle(type->element, out);
}

IrFunction *surgery_intrinsic(IrModule *module, const char *stem, const IrType *const *overloads, uint32_t count,
                              const IrType *type)
{
    Buffer name = {0};
    BUFFER_LITERAL(&name, "llvm.");
    buffer_text(&name, stem);
    for (uint32_t i = 0; i < count; i++) {
        buffer_char(&name, '.');
        mangle(overloads[i], &name);
    }
    IrFunction *function = ir_module_find_function(module, buffer_view(&name));
    /* Damaged input may declare the name with another type; the new declaration then gets a suffix. */
    if (!function || function->global.value_type != type) {
        function = (IrFunction *)ir_global_create(module, VALUE_FUNCTION, buffer_view(&name), type,
                                                  ir_module_address_space(module, 'P'));
        function->attrs.function = ir_intrinsic_implies(function->intrinsic, ATTR_NOUNWIND)
                                       ? attr_add_kind(module, NULL, ATTR_NOUNWIND)
                                       : NULL;
        ir_module_add(module, &function->global);
    }
    buffer_free(&name);
    return function;
}
