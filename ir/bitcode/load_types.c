/* The type table. Only an identified struct may be mentioned before its record. */
#include "ir/bitcode/loader.h"

#include "ir/bitcode/operation.h"

#include <inttypes.h>

enum { MAX_TYPE_WEIGHT = 1 << 24 };

const IrType *bitcode_missing_type(const BitcodeLoader *loader, BitReader *r, uint64_t number)
{
    bit_fail(r, "undefined type %" PRIu64, number);
    return ir_type_int(loader->module, 8);
}

/* Gives every type its place, and fills those of identified structs. Also finds the dialect of pointers. */
static void declare_types(BitcodeLoader *loader, BitReader *r)
{
    IrModule *module = loader->module;
    module->typed_pointers = module->dialect.typed_pointers_by_default;
    Bytes name = {0};
    while (bit_next_record(r)) {
        if (r->code == BC_TYPE_STRUCT_NAME)
            name = bit_text(r, 0, r->arena);
        if (r->code == BC_TYPE_STRUCT_NAME || r->code == BC_TYPE_COUNT)
            continue;
        if (r->code == BC_TYPE_POINTER || r->code == BC_TYPE_OPAQUE_POINTER)
            module->typed_pointers = r->code == BC_TYPE_POINTER;
        bool identified = r->code == BC_TYPE_STRUCT_NAMED || r->code == BC_TYPE_OPAQUE;
        ARRAY_PUSH(&loader->arena, &loader->types, identified ? ir_struct_create(module, name) : NULL);
        name.size = 0;
    }
}

static const IrType *part(const BitcodeLoader *loader, BitReader *r, uint32_t operand)
{
    const IrType *type = bitcode_type(loader, r, r->operands[operand]);
    return type ? type : bitcode_missing_type(loader, r, r->operands[operand]);
}

static const IrType *element(const BitcodeLoader *loader, BitReader *r, uint32_t operand)
{
    const IrType *type = part(loader, r, operand);
    if (!ir_type_holds_data(type) || type->kind == TYPE_TOKEN)
        bit_fail(r, "invalid element type");
    return type;
}

static const IrType *parameter(const BitcodeLoader *loader, BitReader *r, uint32_t operand)
{
    const IrType *type = part(loader, r, operand);
    if (type->kind == TYPE_VOID || type->kind == TYPE_FUNCTION)
        bit_fail(r, "invalid parameter type");
    return type;
}

typedef const IrType *PartReader(const BitcodeLoader *loader, BitReader *r, uint32_t operand);

static void read_members(const BitcodeLoader *loader, BitReader *r, uint32_t first, uint32_t end, PartReader *read,
                         IrType *shape)
{
    shape->member_count = bit_need(r, MAX(first, end)) ? end - first : 0;
    shape->members = ARENA_ARRAY(r->arena, const IrType *, shape->member_count);
    for (uint32_t i = 0; i < shape->member_count; i++)
        shape->members[i] = read(loader, r, first + i);
}

static uint32_t bounded(BitReader *r, uint32_t operand, uint64_t least, uint64_t most, const char *what)
{
    uint64_t value = r->operands[operand];
    if (value < least || value > most)
        bit_fail(r, "invalid %s %" PRIu64, what, value);
    return (uint32_t)value;
}

static IrType pointer_shape(const BitcodeLoader *loader, BitReader *r)
{
    bool typed = r->code == BC_TYPE_POINTER;
    if (typed != loader->module->typed_pointers)
        bit_fail(r, "typed and opaque pointers are mixed");
    return (IrType){.kind = TYPE_POINTER,
                    .element = typed ? part(loader, r, 0) : NULL,
                    .address_space = bounded(r, typed, 0, IR_MAX_ADDRESS_SPACE, "address space")};
}

static IrType vector_shape(const BitcodeLoader *loader, BitReader *r)
{
    IrType shape = {.kind = TYPE_VECTOR,
                    .length = bounded(r, 0, 1, UINT32_MAX, "vector length"),
                    .element = element(loader, r, 1),
                    .is_scalable = r->operands[2] != 0};
    if (ir_type_is_aggregate(shape.element) || shape.element->kind == TYPE_VECTOR)
        bit_fail(r, "invalid element type");
    return shape;
}

static IrType function_shape(const BitcodeLoader *loader, BitReader *r)
{
    IrType shape = {.kind = TYPE_FUNCTION, .is_vararg = r->operands[0] != 0, .element = part(loader, r, 1)};
    if (!ir_type_holds_data(shape.element) && shape.element->kind != TYPE_VOID)
        bit_fail(r, "invalid result type");
    read_members(loader, r, 2, r->count, parameter, &shape);
    return shape;
}

static IrType target_shape(const BitcodeLoader *loader, BitReader *r, Bytes name)
{
    IrType shape = {.kind = TYPE_TARGET, .name = name};
    uint32_t end = 1 + bounded(r, 0, 0, MAX(r->count, 1) - 1, "number of type arguments");
    if (r->fault || !bit_need(r, end))
        return shape;
    read_members(loader, r, 1, end, part, &shape);
    uint32_t *integers = ARENA_ARRAY(r->arena, uint32_t, r->count - end);
    for (uint32_t i = end; i < r->count; i++)
        integers[shape.integer_count++] = bounded(r, i, 0, UINT32_MAX, "integer argument");
    shape.integers = integers;
    return shape;
}

static IrType plain_shape(BitReader *r)
{
    for (size_t kind = 0; kind < TYPE_INT; kind++)
        if (bitcode_simple_type_codes[kind] == r->code)
            return (IrType){.kind = (uint8_t)kind};
    bit_fail_unknown(r);
    return (IrType){0};
}

static IrType read_shape(const BitcodeLoader *loader, BitReader *r, Bytes name)
{
    IrType structure = {.kind = TYPE_STRUCT, .is_packed = r->operands[0] != 0};
    switch (r->code) {
    case BC_TYPE_INTEGER:
    case BC_TYPE_BYTE:
        return (IrType){.kind = TYPE_INT,
                        .is_byte = r->code == BC_TYPE_BYTE,
                        .width = bounded(r, 0, 1, IR_MAX_INT_WIDTH, "integer width")};
    case BC_TYPE_POINTER:
    case BC_TYPE_OPAQUE_POINTER:
        return pointer_shape(loader, r);
    case BC_TYPE_ARRAY:
        return (IrType){.kind = TYPE_ARRAY, .length = r->operands[0], .element = element(loader, r, 1)};
    case BC_TYPE_VECTOR:
        return vector_shape(loader, r);
    case BC_TYPE_FUNCTION:
        return function_shape(loader, r);
    case BC_TYPE_TARGET:
        return target_shape(loader, r, name);
    case BC_TYPE_STRUCT_ANON:
    case BC_TYPE_STRUCT_NAMED:
        read_members(loader, r, 1, r->count, element, &structure);
        return structure;
    case BC_TYPE_OPAQUE:
        return structure;
    default:
        return plain_shape(r);
    }
}

static void define_type(const BitcodeLoader *loader, BitReader *r, Bytes name, const IrType **place)
{
    IrType shape = read_shape(loader, r, name);
    if (r->fault || r->code == BC_TYPE_OPAQUE)
        return;
    if (r->code == BC_TYPE_STRUCT_NAMED) {
        ir_struct_set_body(loader->module, (IrType *)*place, shape.members, shape.member_count, shape.is_packed);
        return;
    }
    *place = ir_type_intern(loader->module, &shape);
    if ((*place)->depth > IR_MAX_NESTING || (*place)->weight > MAX_TYPE_WEIGHT)
        bit_fail(r, "a type is too large or nested too deeply");
}

void bitcode_read_types(BitcodeLoader *loader, BitReader *r)
{
    declare_types(loader, r);
    if (r->fault)
        return;
    bit_open(r, r->stream, r->block, r->arena);
    Bytes name = {0};
    for (const IrType **place = loader->types.items; bit_next_record(r);) {
        if (r->code == BC_TYPE_STRUCT_NAME)
            name = bit_text(r, 0, r->arena);
        else if (r->code != BC_TYPE_COUNT)
            define_type(loader, r, name, place++);
    }
}
