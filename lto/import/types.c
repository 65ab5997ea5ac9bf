/* Types and attributes. An identified struct becomes the destination's of the same name if that has its shape, else any
 * with the same fields, else a new one. */
#include "lto/import/mapper.h"

/* Identified structs can nest without limit. Past this depth they are simply copied. */
enum { MAX_DEPTH = IR_MAX_NESTING };

static bool have_same_outline(const IrType *a, const IrType *b)
{
    return a->kind == b->kind && a->is_packed == b->is_packed && a->is_vararg == b->is_vararg &&
           a->is_scalable == b->is_scalable && a->width == b->width && a->address_space == b->address_space &&
           a->length == b->length && a->member_count == b->member_count && !a->element == !b->element &&
           a->kind != TYPE_TARGET;
}

static bool match(ValueMapper *mapper, const IrType *original, const IrType *existing, uint32_t depth)
{
    const IrType *known = pointer_map_get(&mapper->types, original);
    if (known)
        return known == existing;
    if (depth > MAX_DEPTH || original->is_identified != existing->is_identified)
        return false;
    bool is_opaque = original->is_opaque || existing->is_opaque;
    if (!is_opaque && !have_same_outline(original, existing))
        return false;
    if (original->is_identified) {
        pointer_map_set(&mapper->arena, &mapper->types, original, existing);
        ARRAY_PUSH(&mapper->arena, &mapper->assumed, original);
    }
    for (uint32_t i = 0; !is_opaque && i < original->member_count; i++)
        if (!match(mapper, original->members[i], existing->members[i], depth + 1))
            return false;
    return !original->element || match(mapper, original->element, existing->element, depth + 1);
}

static bool is_being_filled(const ValueMapper *mapper, const IrType *type)
{
    for (size_t i = 0; i < mapper->unfilled_structs.count; i++)
        if (mapper->unfilled_structs.items[i].copy == type)
            return true;
    return false;
}

static void try_match(ValueMapper *mapper, const IrType *original, const IrType *existing)
{
    bool matches = match(mapper, original, existing, 0);
    while (mapper->assumed.count) {
        const IrType *type = ARRAY_POP(&mapper->assumed);
        IrType *counterpart = pointer_map_get(&mapper->types, type);
        /* The source may know the fields of a struct that the destination has only declared. */
        if (!matches)
            pointer_map_set(&mapper->arena, &mapper->types, type, NULL);
        else if (counterpart->is_opaque && !type->is_opaque && !is_being_filled(mapper, counterpart))
            ARRAY_PUSH(&mapper->arena, &mapper->unfilled_structs, (UnfilledStruct){type, counterpart});
    }
}

static const IrType *map_type(ValueMapper *mapper, const IrType *type, uint32_t depth);

static const IrType **map_members(ValueMapper *mapper, const IrType *type, uint32_t depth)
{
    const IrType **members = ARENA_ARRAY(&mapper->arena, const IrType *, type->member_count);
    for (uint32_t i = 0; i < type->member_count; i++)
        members[i] = map_type(mapper, type->members[i], depth + 1);
    return members;
}

static const IrType *struct_with_body(Importer *importer, const IrType *body)
{
    IrModule *module = importer->module;
    for (; importer->indexed_structs < module->structs.count; importer->indexed_structs++) {
        const IrType *type = module->structs.items[importer->indexed_structs];
        const IrType *key =
            type->is_opaque ? NULL : ir_type_struct(module, type->members, type->member_count, type->is_packed);
        if (key && !pointer_map_get(&importer->structs_by_body, key))
            pointer_map_set(&importer->arena, &importer->structs_by_body, key, type);
    }
    return pointer_map_get(&importer->structs_by_body, body);
}

static const IrType *map_struct(ValueMapper *mapper, const IrType *type, uint32_t depth)
{
    IrModule *module = mapper->module;
    const IrType *found = type->name.size ? ir_struct_find(module, type->name) : NULL;
    if (found && !is_being_filled(mapper, found))
        try_match(mapper, type, found);
    if ((found = pointer_map_get(&mapper->types, type)))
        return found;
    /* Through typed pointers a struct may hold itself, so there it must exist before its fields do. */
    if (!module->typed_pointers && !type->is_opaque && depth < MAX_DEPTH) {
        const IrType *body =
            ir_type_struct(module, map_members(mapper, type, depth), type->member_count, type->is_packed);
        if ((found = pointer_map_get(&mapper->types, type)) || (found = struct_with_body(mapper->importer, body)))
            return found;
        IrType *copy = ir_struct_create(module, type->name);
        ir_struct_set_body(module, copy, body->members, body->member_count, body->is_packed);
        return copy;
    }
    IrType *copy = ir_struct_create(module, type->name);
    if (!type->is_opaque)
        ARRAY_PUSH(&mapper->arena, &mapper->unfilled_structs, (UnfilledStruct){type, copy});
    return copy;
}

static const IrType *map_type(ValueMapper *mapper, const IrType *type, uint32_t depth)
{
    if (type->kind < TYPE_INT)
        return ir_type_simple(mapper->module, type->kind);
    const IrType *copy = pointer_map_get(&mapper->types, type);
    if (copy)
        return copy;
    if (type->is_identified) {
        copy = map_struct(mapper, type, depth);
    } else {
        IrType shape = *type;
        shape.source = (IrSpan){0};
        shape.element = type->element ? map_type(mapper, type->element, depth + 1) : NULL;
        shape.members = map_members(mapper, type, depth);
        copy = ir_type_intern(mapper->module, &shape);
    }
    pointer_map_set(&mapper->arena, &mapper->types, type, copy);
    return copy;
}

static void fill_structs(ValueMapper *mapper)
{
    for (size_t i = 0; i < mapper->unfilled_structs.count; i++) {
        UnfilledStruct next = mapper->unfilled_structs.items[i];
        ir_struct_set_body(mapper->module, next.copy, map_members(mapper, next.original, 0),
                           next.original->member_count, next.original->is_packed);
    }
    mapper->unfilled_structs.count = 0;
}

const IrType *mapper_type(ValueMapper *mapper, const IrType *type)
{
    const IrType *copy = map_type(mapper, type, 0);
    fill_structs(mapper);
    return copy;
}

void mapper_match_types(ValueMapper *mapper, const IrType *original, const IrType *existing)
{
    try_match(mapper, original, existing);
    fill_structs(mapper);
}

const AttrSet *mapper_attrs(ValueMapper *mapper, const AttrSet *attrs)
{
    const AttrSet *copy = attrs ? pointer_map_get(&mapper->attr_sets, attrs) : NULL;
    if (copy || !attrs)
        return copy;
    Attr *items = ARENA_COPY(&mapper->arena, Attr, attrs->items, attrs->count);
    for (uint32_t i = 0; i < attrs->count; i++) {
        if (items[i].type)
            items[i].type = mapper_type(mapper, items[i].type);
        if (items[i].bounds)
            items[i].bounds = mapper_constant(mapper, (IrValue *)items[i].bounds);
    }
    copy = attr_set(mapper->module, items, attrs->count);
    pointer_map_set(&mapper->arena, &mapper->attr_sets, attrs, copy);
    return copy;
}
