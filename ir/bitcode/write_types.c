/* The type table: load_types.c in reverse. */
#include "ir/bitcode/draft.h"

#include "ir/bitcode/operation.h"
#include "support/sort.h"

static void draft_members(Draft *d, const IrType *type)
{
    for (uint32_t i = 0; i < type->member_count; i++)
        draft_type(d, type->members[i]);
}

/* Returns the record's code. */
static uint32_t draft_shape(Draft *d, const IrType *type, bool typed_pointers)
{
    switch (type->kind) {
    case TYPE_INT:
        draft_number(d, type->width);
        draft_require(d, !type->is_byte || d->module->dialect.has_byte_types, "a byte type");
        return type->is_byte ? BC_TYPE_BYTE : BC_TYPE_INTEGER;
    case TYPE_POINTER:
        if (typed_pointers)
            draft_type(d, type->element);
        draft_number(d, type->address_space);
        return typed_pointers ? BC_TYPE_POINTER : BC_TYPE_OPAQUE_POINTER;
    case TYPE_VECTOR:
    case TYPE_ARRAY:
        draft_number(d, type->length);
        draft_type(d, type->element);
        if (type->is_scalable)
            draft_number(d, true);
        return type->kind == TYPE_ARRAY ? BC_TYPE_ARRAY : BC_TYPE_VECTOR;
    case TYPE_STRUCT:
        draft_number(d, type->is_packed);
        draft_members(d, type);
        return type->is_opaque ? BC_TYPE_OPAQUE : type->is_identified ? BC_TYPE_STRUCT_NAMED : BC_TYPE_STRUCT_ANON;
    case TYPE_FUNCTION:
        draft_number(d, type->is_vararg);
        draft_type(d, type->element);
        draft_members(d, type);
        return BC_TYPE_FUNCTION;
    case TYPE_TARGET:
        draft_require(d, d->module->dialect.has_target_types, "a target type");
        draft_number(d, type->member_count);
        draft_members(d, type);
        for (uint32_t i = 0; i < type->integer_count; i++)
            draft_number(d, type->integers[i]);
        return BC_TYPE_TARGET;
    default:
        return bitcode_simple_type_codes[type->kind];
    }
}

/* Adds the parts of all types. Returns whether pointers are typed: text may have both kinds, and LLVM then makes them
 * all opaque. */
static bool complete_types(Draft *d)
{
    bool typed_pointers = d->module->typed_pointers;
    for (size_t i = 0; i < d->entries.count; i++) {
        if (d->entries.items[i].kind != ENTRY_TYPE)
            continue;
        const IrType *type = d->entries.items[i].object;
        if (type->element)
            draft_entry(d, ENTRY_TYPE, type->element);
        for (uint32_t member = 0; member < type->member_count; member++)
            draft_entry(d, ENTRY_TYPE, type->members[member]);
        typed_pointers &= type->kind != TYPE_POINTER || type->element;
    }
    return typed_pointers;
}

/* Only an identified struct may be mentioned before its record, so those follow the rest, which go by their depth.
 * LLVM 22 wants a parameter to be complete; a function type can come last of all unless a pointer may name it. */
static U64Array ordered_types(Draft *d, bool typed_pointers)
{
    U32Array types = draft_entries_of(d, ENTRY_TYPE);
    U64Array order = {0};
    ARRAY_EACH (index, &types) {
        const IrType *type = d->entries.items[*index].object;
        uint64_t rank = type->kind == TYPE_FUNCTION && !typed_pointers ? UINT16_MAX + 2
                        : type->is_identified                          ? UINT16_MAX + 1
                                                                       : type->depth;
        ARRAY_PUSH(d->arena, &order, rank << 32 | *index);
    }
    sort_u64(order.items, order.count);
    return order;
}

uint32_t draft_type_block(Draft *d)
{
    bool typed_pointers = complete_types(d);
    U64Array order = ordered_types(d, typed_pointers);
    size_t entered = draft_enter(d, BLOCK_TYPES);
    draft_number(d, order.count);
    draft_record(d, BC_TYPE_COUNT);
    for (uint32_t number = 0; number < order.count; number++) {
        DraftEntry *entry = &d->entries.items[(uint32_t)order.items[number]];
        const IrType *type = entry->object;
        entry->number = number;
        if (type->name.size)
            draft_text_record(d, BC_TYPE_STRUCT_NAME, type->name);
        draft_record(d, draft_shape(d, type, typed_pointers));
    }
    draft_leave(d, entered);
    return (uint32_t)order.count;
}
