#include "ir/type.h"

#include "ir/module.h"

static bool same_shape(const void *object, const void *key)
{
    const IrType *a = object, *b = key;
    return a->kind == b->kind && a->element == b->element && a->length == b->length && a->width == b->width &&
           a->address_space == b->address_space && a->is_packed == b->is_packed && a->is_vararg == b->is_vararg &&
           a->is_scalable == b->is_scalable && a->is_byte == b->is_byte && bytes_equal(a->name, b->name) &&
           bytes_equal(bytes_make(a->members, a->member_count * sizeof(IrType *)),
                       bytes_make(b->members, b->member_count * sizeof(IrType *))) &&
           bytes_equal(bytes_make(a->integers, a->integer_count * sizeof(uint32_t)),
                       bytes_make(b->integers, b->integer_count * sizeof(uint32_t)));
}

static void count_part(IrType *type, const IrType *part)
{
    type->depth = (uint16_t)MIN(MAX((int)type->depth, part->depth + 1), UINT16_MAX);
    type->weight = (uint32_t)MIN((uint64_t)type->weight + part->weight, (uint64_t)UINT32_MAX);
}

static void *copy_shape(Arena *arena, const void *key)
{
    IrType *type = ARENA_COPY(arena, IrType, key, 1);
    type->members = ARENA_COPY(arena, const IrType *, type->members, type->member_count);
    type->integers = ARENA_COPY(arena, uint32_t, type->integers, type->integer_count);
    if (type->name.size)
        type->name = arena_bytes(arena, type->name);
    type->depth = 0;
    type->weight = 1;
    if (type->element)
        count_part(type, type->element);
    for (uint32_t i = 0; i < type->member_count; i++)
        count_part(type, type->members[i]);
    return type;
}

const IrType *ir_type_intern(IrModule *module, const IrType *shape)
{
    if (shape->kind < TYPE_INT)
        return &module->simple_types[shape->kind];
    uint64_t hash = hash_mix_pointer(shape->kind | (uint64_t)(shape->width ^ shape->address_space) << 8, NULL);
    hash = hash_mix_pointer(hash + shape->length, shape->element);
    for (uint32_t i = 0; i < shape->member_count; i++)
        hash = hash_mix_pointer(hash, shape->members[i]);
    for (uint32_t i = 0; i < shape->integer_count; i++)
        hash = hash_mix(hash, shape->integers[i]);
    if (shape->name.size)
        hash = hash_mix(hash, hash_bytes(shape->name));
    return intern(module->types, hash, shape, same_shape, copy_shape);
}

const IrType *ir_type_simple(const IrModule *module, IrTypeKind kind)
{
    return &module->simple_types[kind];
}

const IrType *ir_type_int(IrModule *module, uint32_t width)
{
    if (width < COUNT_OF(module->small_ints) && module->small_ints[width])
        return module->small_ints[width];
    return ir_type_intern(module, &(IrType){.kind = TYPE_INT, .width = width});
}

const IrType *ir_type_pointer(IrModule *module, const IrType *pointee, uint32_t address_space)
{
    if (!module->typed_pointers && address_space == 0)
        return module->opaque_pointer;
    pointee = !module->typed_pointers ? NULL : pointee ? pointee : ir_type_int(module, 8);
    return ir_type_intern(module, &(IrType){.kind = TYPE_POINTER, .element = pointee, .address_space = address_space});
}

const IrType *ir_type_array(IrModule *module, const IrType *element, uint64_t length)
{
    return ir_type_intern(module, &(IrType){.kind = TYPE_ARRAY, .element = element, .length = length});
}

const IrType *ir_type_vector(IrModule *module, const IrType *element, uint64_t length, bool scalable)
{
    return ir_type_intern(
        module, &(IrType){.kind = TYPE_VECTOR, .element = element, .length = length, .is_scalable = scalable});
}

const IrType *ir_type_struct(IrModule *module, const IrType *const *fields, uint32_t count, bool packed)
{
    IrType shape = {
        .kind = TYPE_STRUCT, .members = (const IrType **)fields, .member_count = count, .is_packed = packed};
    return ir_type_intern(module, &shape);
}

const IrType *ir_type_function(IrModule *module, const IrType *result, const IrType *const *parameters, uint32_t count,
                               bool vararg)
{
    IrType shape = {.kind = TYPE_FUNCTION,
                    .element = result,
                    .members = (const IrType **)parameters,
                    .member_count = count,
                    .is_vararg = vararg};
    return ir_type_intern(module, &shape);
}

const IrType *ir_type_shaped_like(IrModule *module, const IrType *scalar, const IrType *like)
{
    return like->kind == TYPE_VECTOR ? ir_type_vector(module, scalar, like->length, like->is_scalable) : scalar;
}

IrType *ir_struct_create(IrModule *module, Bytes name)
{
    IrType *type = ARENA_NEW(&module->arena, IrType);
    *type = (IrType){.kind = TYPE_STRUCT, .is_identified = true, .is_opaque = true, .weight = 1};
    if (name.size) {
        type->name = ir_module_keep(module, name);
        MapValue *slot;
        while ((slot = bytes_map_put(NULL, &module->structs_by_name, type->name, NULL))->pointer)
            type->name = arena_printf(&module->arena, "%.*s.%u", BYTES_ARG(name), module->struct_suffix++);
        slot->pointer = type;
    } else {
        type->number = module->struct_number++;
    }
    ARRAY_PUSH(NULL, &module->structs, type);
    return type;
}

void ir_struct_set_body(IrModule *module, IrType *type, const IrType *const *fields, uint32_t count, bool packed)
{
    type->members = ir_module_alloc(module, count * sizeof(IrType *));
    for (uint32_t i = 0; i < count; i++)
        type->members[i] = fields[i];
    type->member_count = count;
    type->is_packed = packed;
    type->is_opaque = false;
    type->source.size = 0;
}

IrType *ir_struct_find(const IrModule *module, Bytes name)
{
    return bytes_map_get(&module->structs_by_name, name);
}

const IrType *ir_type_member(const IrType *aggregate, uint64_t index)
{
    if (aggregate->kind == TYPE_STRUCT)
        return index < aggregate->member_count ? aggregate->members[index] : NULL;
    return aggregate->kind == TYPE_ARRAY || aggregate->kind == TYPE_VECTOR ? aggregate->element : NULL;
}

bool ir_types_compatible(const IrType *a, const IrType *b)
{
    if (a == b)
        return true;
    if (a->kind != b->kind || a->kind < TYPE_POINTER || a->kind == TYPE_TARGET || a->is_identified || b->is_identified)
        return false;
    if (a->kind == TYPE_POINTER)
        return a->address_space == b->address_space;
    if (a->length != b->length || a->member_count != b->member_count || a->is_packed != b->is_packed ||
        a->is_vararg != b->is_vararg || a->is_scalable != b->is_scalable)
        return false;
    for (uint32_t i = 0; i < a->member_count; i++)
        if (!ir_types_compatible(a->members[i], b->members[i]))
            return false;
    return !a->element || ir_types_compatible(a->element, b->element);
}

uint32_t ir_type_scalar_bits(const IrType *type)
{
    static const uint8_t bits[] = {[TYPE_HALF] = 16,     [TYPE_BFLOAT] = 16, [TYPE_FLOAT] = 32,     [TYPE_DOUBLE] = 64,
                                   [TYPE_X86_FP80] = 80, [TYPE_FP128] = 128, [TYPE_PPC_FP128] = 128};
    return ir_type_is_float(type) ? bits[type->kind] : type->width;
}
