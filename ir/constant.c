#include "ir/constant.h"

#include "ir/module.h"
#include "support/memory.h"

/* Longer vectors of one repeated element stay a VALUE_SPLAT. */
enum { LONGEST_EXPANDED_SPLAT = 1024 };

/* Describes a constant of any kind; the parts that a kind lacks are zero. */
typedef struct {
    IrValueKind kind;
    const IrType *type;
    Bytes bytes; /* a number's words, a string, an asm's text, a block's name, or the array of elements */
    Bytes constraints;
    uint32_t number; /* an asm's flags, or a block's origin */
    const IrInst *shape;
    IrFunction *function;
} ConstantKey;

static Bytes element_bytes(IrValue *const *elements, uint32_t count)
{
    return bytes_make(elements, count * sizeof(IrValue *));
}

static bool has_indices(const IrInst *inst)
{
    return ir_opcode(inst) == OP_EXTRACTVALUE || ir_opcode(inst) == OP_INSERTVALUE;
}

static bool same_expression(const IrInst *a, const ConstantKey *key)
{
    const IrInst *b = key->shape;
    IrValue *const *operands = (IrValue *const *)key->bytes.data;
    if (ir_opcode(a) != ir_opcode(b) || a->flags != b->flags || a->predicate != b->predicate ||
        a->subject != b->subject || a->operand_count * sizeof(IrValue *) != key->bytes.size)
        return false;
    for (uint32_t i = 0; i < a->operand_count; i++)
        if (ir_operand(a, i) != operands[i])
            return false;
    if (has_indices(a))
        return bytes_equal(bytes_make(a->indices.items, a->indices.count * sizeof(uint32_t)),
                           bytes_make(b->indices.items, b->indices.count * sizeof(uint32_t)));
    return !(a->flags & (IR_INRANGE | IR_INRANGE_INDEX)) ||
           (a->range.low == b->range.low && a->range.high == b->range.high);
}

static bool same_constant(const void *object, const void *wanted)
{
    const IrValue *value = object;
    const ConstantKey *key = wanted;
    if (value->kind != key->kind || value->type != key->type)
        return false;
    const IrNumber *number = object;
    const IrAsm *assembly = object;
    const IrBlockAddress *address = object;
    const IrCompound *compound = object;
    switch (key->kind) {
    case VALUE_INT:
    case VALUE_FLOAT:
        return memcmp(number->words, key->bytes.data, key->bytes.size) == 0;
    case VALUE_ZERO:
    case VALUE_UNDEF:
    case VALUE_POISON:
        return true;
    case VALUE_STRING:
        return bytes_equal(((const IrString *)object)->bytes, key->bytes);
    case VALUE_ASM:
        return assembly->flags == key->number && bytes_equal(assembly->text, key->bytes) &&
               bytes_equal(assembly->constraints, key->constraints);
    case VALUE_BLOCK_ADDRESS:
        return address->function == key->function && address->origin == key->number &&
               bytes_equal(address->name, key->bytes);
    case VALUE_EXPR:
        return same_expression(object, key);
    default:
        return bytes_equal(element_bytes(compound->elements, compound->count), key->bytes);
    }
}

static IrValue *create_expression(Arena *arena, const ConstantKey *key)
{
    const IrInst *shape = key->shape;
    IrInst *expr = ARENA_NEW(arena, IrInst);
    expr->value.opcode = shape->value.opcode;
    expr->flags = shape->flags;
    expr->predicate = shape->predicate;
    expr->subject = shape->subject;
    if (has_indices(shape)) {
        expr->indices.count = shape->indices.count;
        expr->indices.items = ARENA_COPY(arena, uint32_t, shape->indices.items, shape->indices.count);
    } else if (shape->flags & (IR_INRANGE | IR_INRANGE_INDEX)) {
        expr->range = shape->range;
    }
    expr->operand_count = (uint32_t)(key->bytes.size / sizeof(IrValue *));
    expr->operands = ARENA_ARRAY(arena, IrUse, expr->operand_count);
    for (uint32_t i = 0; i < expr->operand_count; i++)
        ir_use_init(&expr->operands[i], expr, ((IrValue *const *)key->bytes.data)[i]);
    return &expr->value;
}

static IrValue *create_block_address(Arena *arena, const ConstantKey *key)
{
    IrBlockAddress *address = ARENA_NEW(arena, IrBlockAddress);
    address->function = key->function;
    address->name = arena_bytes(arena, key->bytes);
    address->origin = key->number;
    IrBlockAddress **list = &key->function->block_addresses;
    address->next = __atomic_load_n(list, __ATOMIC_ACQUIRE);
    while (!__atomic_compare_exchange_n(list, &address->next, address, true, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
        continue;
    return &address->value;
}

/* A header of `size` bytes with the key's bytes right behind it. */
static void *create_with_tail(Arena *arena, size_t size, const ConstantKey *key)
{
    char *object = arena_zeroed(arena, size + key->bytes.size);
    if (key->bytes.size)
        memcpy(object + size, key->bytes.data, key->bytes.size);
    return object;
}

static IrValue *create_payload(Arena *arena, const ConstantKey *key)
{
    switch (key->kind) {
    case VALUE_INT:
    case VALUE_FLOAT:
    case VALUE_ZERO:
    case VALUE_UNDEF:
    case VALUE_POISON:
        return create_with_tail(arena, sizeof(IrNumber), key);
    case VALUE_STRING: {
        IrString *string = create_with_tail(arena, sizeof(IrString), key);
        string->bytes = bytes_make(string + 1, key->bytes.size);
        return &string->value;
    }
    case VALUE_ASM: {
        IrAsm *assembly = ARENA_NEW(arena, IrAsm);
        *assembly = (IrAsm){{0}, arena_bytes(arena, key->bytes), arena_bytes(arena, key->constraints), key->number};
        return &assembly->value;
    }
    case VALUE_BLOCK_ADDRESS:
        return create_block_address(arena, key);
    case VALUE_EXPR:
        return create_expression(arena, key);
    default: {
        IrCompound *compound = create_with_tail(arena, sizeof(IrCompound), key);
        compound->count = (uint32_t)(key->bytes.size / sizeof(IrValue *));
        return &compound->value;
    }
    }
}

static void *create_constant(Arena *arena, const void *wanted)
{
    const ConstantKey *key = wanted;
    IrValue *value = create_payload(arena, key);
    value->kind = (uint8_t)key->kind;
    value->type = key->type;
    for (uint32_t i = 0, count = ir_const_part_count(value); i < count; i++)
        value->depth = (uint16_t)MIN(MAX((int)value->depth, ir_const_part(value, i)->depth + 1), UINT16_MAX);
    return value;
}

static IrValue *intern_constant(IrModule *module, const ConstantKey *key)
{
    uint64_t hash =
        hash_mix_pointer(hash_bytes(key->bytes) + key->kind + key->number + (uintptr_t)key->function, key->type);
    return intern(module->constants, hash, key, same_constant, create_constant);
}

/* Words past `count` are `fill`. */
static IrValue *make_number(IrModule *module, const IrType *type, const uint64_t *words, uint32_t count, uint64_t fill)
{
    uint32_t bits = ir_type_scalar_bits(type), size = ir_word_count(bits);
    uint64_t few[2], *all = size <= COUNT_OF(few) ? few : checked_malloc(size * sizeof(uint64_t));
    for (uint32_t i = 0; i < size; i++)
        all[i] = i < count ? words[i] : fill;
    if (bits % 64)
        all[size - 1] &= (UINT64_C(1) << bits % 64) - 1;
    ConstantKey key = {type->kind == TYPE_INT ? VALUE_INT : VALUE_FLOAT, type,
                       bytes_make(all, size * sizeof(uint64_t))};
    IrValue *value = intern_constant(module, &key);
    if (all != few)
        free(all);
    return value;
}

IrValue *ir_const_number(IrModule *module, const IrType *type, const uint64_t *words, uint32_t count)
{
    return make_number(module, type, words, count, 0);
}

IrValue *ir_const_int(IrModule *module, const IrType *type, uint64_t value)
{
    enum { SMALL = 1024 };
    if (value >= SMALL || type->kind != TYPE_INT)
        return make_number(module, type, &value, 1, 0);
    IrValue **slot = &module->recent_ints[(value + (uint64_t)type->width * 41) % COUNT_OF(module->recent_ints)];
    IrValue *number = __atomic_load_n(slot, __ATOMIC_ACQUIRE);
    if (!number || number->type != type || ir_int_value(number) != value) {
        number = make_number(module, type, &value, 1, 0);
        __atomic_store_n(slot, number, __ATOMIC_RELEASE);
    }
    return number;
}

IrValue *ir_const_signed(IrModule *module, const IrType *type, int64_t value)
{
    uint64_t word = (uint64_t)value;
    return make_number(module, type, &word, 1, value < 0 ? UINT64_MAX : 0);
}

IrValue *ir_const_bool(IrModule *module, bool value)
{
    return ir_const_int(module, ir_type_int(module, 1), value);
}

IrValue *ir_const_zero(IrModule *module, const IrType *type)
{
    return ir_type_scalar_bits(type) ? ir_const_int(module, type, 0)
                                     : intern_constant(module, &(ConstantKey){VALUE_ZERO, type});
}

IrValue *ir_const_undef(IrModule *module, const IrType *type)
{
    return intern_constant(module, &(ConstantKey){VALUE_UNDEF, type});
}

IrValue *ir_const_poison(IrModule *module, const IrType *type)
{
    return intern_constant(module, &(ConstantKey){VALUE_POISON, type});
}

IrValue *ir_const_string(IrModule *module, Bytes bytes)
{
    const IrType *type = ir_type_array(module, ir_type_int(module, 8), bytes.size);
    size_t zeros = 0;
    while (zeros < bytes.size && bytes.data[zeros] == 0)
        zeros++;
    return zeros == bytes.size ? ir_const_zero(module, type)
                               : intern_constant(module, &(ConstantKey){VALUE_STRING, type, bytes});
}

IrValue *ir_const_string_for(IrModule *module, const IrType *type, Bytes bytes)
{
    if (type->kind != TYPE_ARRAY || !type->element->is_byte || type->element->width != 8 || type->length != bytes.size)
        return ir_const_string(module, bytes);
    IrValue **elements = checked_calloc(bytes.size, sizeof(IrValue *));
    for (size_t i = 0; i < bytes.size; i++)
        elements[i] = ir_const_int(module, type->element, (uint8_t)bytes.data[i]);
    IrValue *array = ir_const_aggregate(module, type, elements, (uint32_t)bytes.size);
    free(elements);
    return array;
}

IrValue *ir_const_compound(IrModule *module, IrValueKind kind, const IrType *type, IrValue *const *elements,
                           uint32_t count)
{
    return intern_constant(module, &(ConstantKey){kind, type, element_bytes(elements, count)});
}

/* The one constant that stands for elements which are all zero, all undef or all poison. Else NULL. */
static IrValue *uniform_constant(IrModule *module, const IrType *type, IrValue *const *elements, uint32_t count)
{
    bool zero = true, undefined = count > 0 && ir_is_undef_or_poison(elements[0]);
    for (uint32_t i = 0; i < count && (zero || undefined); i++) {
        zero = zero && ir_is_zero(elements[i]);
        undefined = undefined && elements[i]->kind == elements[0]->kind;
    }
    return zero || undefined ? intern_constant(module, &(ConstantKey){zero ? VALUE_ZERO : elements[0]->kind, type})
                             : NULL;
}

static IrValue *string_of_elements(IrModule *module, IrValue *const *elements, uint32_t count)
{
    char *text = checked_malloc(count);
    uint32_t size = 0;
    for (; size < count && elements[size]->kind == VALUE_INT; size++)
        text[size] = (char)ir_int_value(elements[size]);
    IrValue *string = size == count ? ir_const_string(module, bytes_make(text, size)) : NULL;
    free(text);
    return string;
}

IrValue *ir_const_aggregate(IrModule *module, const IrType *type, IrValue *const *elements, uint32_t count)
{
    IrValue *simpler = uniform_constant(module, type, elements, count);
    if (!simpler && type->kind == TYPE_ARRAY && ir_type_is_int(type->element, 8))
        simpler = string_of_elements(module, elements, count);
    return simpler ? simpler : ir_const_compound(module, VALUE_AGGREGATE, type, elements, count);
}

IrValue *ir_const_splat(IrModule *module, const IrType *vector, IrValue *element)
{
    IrValue *simpler = uniform_constant(module, vector, &element, 1);
    if (simpler)
        return simpler;
    if (vector->is_scalable || vector->length > LONGEST_EXPANDED_SPLAT)
        return ir_const_compound(module, VALUE_SPLAT, vector, &element, 1);
    IrValue *elements[LONGEST_EXPANDED_SPLAT];
    for (uint32_t i = 0; i < vector->length; i++)
        elements[i] = element;
    return ir_const_compound(module, VALUE_AGGREGATE, vector, elements, (uint32_t)vector->length);
}

IrValue *ir_const_expr(IrModule *module, const IrInst *shape, IrValue *const *operands, uint32_t count)
{
    return intern_constant(
        module, &(ConstantKey){VALUE_EXPR, shape->value.type, element_bytes(operands, count), .shape = shape});
}

IrValue *ir_const_cast(IrModule *module, IrOpcode opcode, IrValue *value, const IrType *type)
{
    IrInst shape = {.value = {.opcode = (uint8_t)opcode, .type = type}};
    return value->type == type ? value : ir_const_expr(module, &shape, &value, 1);
}

IrValue *ir_const_element_address(IrGlobal *array, uint32_t index)
{
    IrModule *module = array->module;
    const IrType *type = ir_type_pointer(module, array->value_type->element, array->value.type->address_space);
    if (index == 0 && type == array->value.type)
        return &array->value;
    const IrType *int32 = ir_type_int(module, 32);
    IrValue *operands[] = {&array->value, ir_const_int(module, int32, 0), ir_const_int(module, int32, index)};
    IrInst shape = {
        .value = {.opcode = OP_GEP, .type = type}, .flags = IR_INBOUNDS | IR_NUSW, .subject = array->value_type};
    return ir_const_expr(module, &shape, operands, COUNT_OF(operands));
}

IrValue *ir_const_block_address(IrModule *module, const IrType *type, IrFunction *function, Bytes name, uint32_t origin)
{
    ConstantKey key = {VALUE_BLOCK_ADDRESS, type, name, .number = name.size ? IR_NO_NUMBER : origin,
                       .function = function};
    return intern_constant(module, &key);
}

IrValue *ir_inline_asm(IrModule *module, const IrType *type, Bytes text, Bytes constraints, uint32_t flags)
{
    return intern_constant(module, &(ConstantKey){VALUE_ASM, type, text, constraints, flags});
}
