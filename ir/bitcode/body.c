#include "ir/bitcode/body.h"

#include "ir/load.h"

#include <inttypes.h>

IrValue *body_value(BodyReader *b, uint64_t number, const IrType *type)
{
    IrValue *value = bitcode_find_value(&b->table, number);
    if (!value) {
        MapValue *slot = int_map_put(b->r.arena, &b->placeholders, number, NULL);
        if (!slot->pointer) {
            slot->pointer = ir_load_placeholder(b->function, type);
            b->unresolved++;
        }
        value = slot->pointer;
    }
    if (value->type != type)
        bit_fail(&b->r, "value %" PRIu64 " has the wrong type", number);
    return value;
}

void body_define(BodyReader *b, IrValue *value)
{
    const MapValue *slot = b->unresolved ? int_map_find(&b->placeholders, body_value_count(b)) : NULL;
    if (slot) {
        IrValue *placeholder = slot->pointer;
        if (placeholder->type != value->type)
            bit_fail(&b->r, "value %u was used with another type", body_value_count(b));
        ir_replace_uses(placeholder, value);
        b->unresolved--;
    }
    ARRAY_PUSH(b->r.arena, &b->table.values, value);
}

IrValue *body_take_value_of(BodyReader *b, const IrType *type)
{
    uint32_t number = body_take_number(b);
    if (type->kind != TYPE_METADATA)
        return body_value(b, number, type);
    IrMdValue *wrapper = ir_md_value_create(b->function);
    body_metadata_operand(b, number, &wrapper->operand);
    return &wrapper->value;
}

IrBlock *body_take_block(BodyReader *b)
{
    uint64_t number = body_take(b);
    if (number < b->scope->block_count)
        return b->blocks[number];
    bit_fail(&b->r, "undefined block %" PRIu64, number);
    return b->blocks[0];
}

/* NULL if that metadata is not a value. */
static IrValue *wrapped_value(BodyReader *b, uint64_t number)
{
    const BitcodeScope *owner = b->scope;
    const MetadataSlot *slot = bitcode_slot(b->loader, &owner, number);
    if (!slot || slot->kind != SLOT_VALUE)
        return NULL;
    const uint32_t *numbers = &owner->numbers.items[slot->index];
    return body_value(b, numbers[1], bitcode_type(b->loader, &b->r, numbers[0]));
}

static void list_operand(BodyReader *b, const uint32_t *numbers, uint32_t count, IrMdOperand *operand)
{
    IrValue **values = ARENA_ARRAY(b->r.arena, IrValue *, count);
    for (uint32_t i = 0; i < count; i++) {
        if (!(values[i] = wrapped_value(b, numbers[i]))) {
            bit_fail(&b->r, "a DIArgList holds something that is not a value");
            return;
        }
    }
    ir_md_operand_init(b->function, operand, values, count, true);
}

void body_metadata_operand(BodyReader *b, uint64_t number, IrMdOperand *operand)
{
    const BitcodeScope *owner = b->scope;
    const MetadataSlot *slot = bitcode_slot(b->loader, &owner, number);
    if (slot && slot->kind == SLOT_LIST) {
        const uint32_t *list = &owner->numbers.items[slot->index];
        list_operand(b, list + 1, list[0], operand);
    } else if (slot && slot->kind == SLOT_VALUE) {
        ir_md_operand_init(b->function, operand, (IrValue *[]){wrapped_value(b, number)}, 1, false);
    } else {
        operand->field = bitcode_metadata(b->loader, b->scope, &b->r, number);
    }
}

void body_expect_address_uses(BodyReader *b)
{
    if (!b->module->dialect.lazy_block_addresses || !b->module->dialect.addresses_use_blocks)
        return; /* the address is then the oldest use or none, as ir_load_order_uses assumes */
    ARRAY_EACH (value, &b->table.values)
        if ((*value)->kind == VALUE_BLOCK_ADDRESS && ((IrBlockAddress *)*value)->function == b->function &&
            !int_map_find(&b->loader->shared_addresses, (uintptr_t)*value))
            int_map_put(b->r.arena, &b->address_uses, (uintptr_t)*value, NULL);
}

void body_add_address_uses(BodyReader *b, IrInst *user, const IrValue *operand)
{
    MapValue *slot = int_map_find(&b->address_uses, (uintptr_t)operand);
    if (slot && !slot->pointer) {
        slot->pointer = ARENA_NEW(b->r.arena, IrUse);
        ir_use_init(slot->pointer, user, &b->blocks[((const IrBlockAddress *)operand)->origin]->value);
    }
    for (uint32_t i = 0; ir_is_constant(operand) && i < ir_const_part_count(operand); i++)
        body_add_address_uses(b, user, ir_const_part(operand, i));
}

void body_drop_address_uses(BodyReader *b)
{
    for (size_t i = 0; b->address_uses.count && i < b->table.values.count; i++) {
        IrUse *use = pointer_map_get(&b->address_uses, b->table.values.items[i]);
        if (use)
            ir_use_unlink(use);
    }
}
