/* A block of constants. One may mention later ones, so those with parts are built after all have been read. */
#include "ir/bitcode/loader.h"

#include "ir/bitcode/operation.h"
#include "ir/verify.h"

#include <inttypes.h>

/* Bitcode shares the parts of a constant, but text spells each out. */
enum { MAX_CONSTANT_WEIGHT = 1 << 28 };

typedef struct {
    uint64_t at;
    const IrType *type;
    uint64_t *operands;
    uint32_t code, count;
} Postponed;

typedef struct {
    const BitcodeLoader *loader;
    IrModule *module;
    BitReader *r;
    ValueTable *table;
    size_t first;         /* the number of the block's first constant */
    Postponed *postponed; /* by number from `first` */
    uint32_t depth;
    uint64_t weight; /* of the constant being built */
} ConstantReader;

static IrValue *stand_in(IrModule *module)
{
    return ir_const_int(module, ir_type_int(module, 8), 0);
}

IrValue *bitcode_constant(const BitcodeLoader *loader, BitReader *r, uint64_t number)
{
    IrValue *value = bitcode_find_value(&loader->constants, number);
    if (value && ir_is_constant(value))
        return value;
    bit_fail(r, "undefined constant %" PRIu64, number);
    return stand_in(loader->module);
}

IrValue *bitcode_wide_integer(IrModule *module, BitReader *r, const IrType *type, uint64_t first, uint64_t count)
{
    count = bit_need(r, first + count) ? count : 0;
    uint64_t *words = ARENA_ARRAY(r->arena, uint64_t, count);
    for (uint64_t i = 0; i < count; i++)
        words[i] = bit_decode_signed(r->operands[first + i]);
    return ir_const_number(module, type, words, (uint32_t)count);
}

void bitcode_read_range(IrModule *module, BitReader *r, uint64_t width, uint32_t *next, IrValue *bounds[2])
{
    bounds[0] = bounds[1] = stand_in(module);
    if (width == 0 || width > MAX_NUMBER_BITS)
        bit_fail(r, "a range has %" PRIu64 " bits", width);
    if (r->fault || !bit_need(r, (uint64_t)*next + 1))
        return;
    const IrType *type = ir_type_int(module, (uint32_t)width);
    uint64_t counts = width > 64 ? r->operands[(*next)++] : UINT64_C(1) << 32 | 1;
    for (int i = 0; i < 2 && !r->fault; i++, counts >>= 32) {
        bounds[i] = bitcode_wide_integer(module, r, type, *next, (uint32_t)counts);
        *next += r->fault ? 0 : (uint32_t)counts;
    }
}

static IrValue *wrong_type(ConstantReader *c)
{
    bit_fail(c->r, "the constant in record %u does not fit its type", c->r->code);
    return stand_in(c->module);
}

static IrValue *read_number(ConstantReader *c, const IrType *type)
{
    BitReader *r = c->r;
    const IrType *scalar = ir_type_scalar(type);
    if (!bit_need(r, 1) || (r->code == BC_CONST_FLOAT ? !ir_type_is_float(scalar) : scalar->kind != TYPE_INT))
        return wrong_type(c);
    const uint64_t *words = r->operands;
    IrValue *number;
    if (r->code == BC_CONST_INTEGER || r->code == BC_CONST_BYTE)
        number = ir_const_signed(c->module, scalar, (int64_t)bit_decode_signed(words[0]));
    else if (r->code == BC_CONST_WIDE_INTEGER || r->code == BC_CONST_WIDE_BYTE)
        number = bitcode_wide_integer(c->module, r, scalar, 0, r->count);
    else if (scalar->kind == TYPE_X86_FP80) /* stored as the high 64 bits and the low 16 */
        number =
            ir_const_number(c->module, scalar, (uint64_t[]){words[0] << 16 | (words[1] & 0xffff), words[0] >> 48}, 2);
    else
        number = ir_const_number(c->module, scalar, words, r->count);
    return scalar == type ? number : ir_const_splat(c->module, type, number);
}

static IrValue *read_string(ConstantReader *c, const IrType *type)
{
    Bytes text = bit_text(c->r, 0, c->r->arena);
    text.size += c->r->code == BC_CONST_CSTRING;
    IrValue *string = ir_const_string_for(c->module, type, text);
    return string->type == type ? string : wrong_type(c);
}

static bool has_elements(const IrType *type, uint32_t count)
{
    if (type->kind == TYPE_STRUCT)
        return !type->is_opaque && type->member_count == count;
    return (type->kind == TYPE_ARRAY || type->kind == TYPE_VECTOR) && !type->is_scalable && type->length == count;
}

static IrValue *read_data(ConstantReader *c, const IrType *type)
{
    BitReader *r = c->r;
    if (!has_elements(type, r->count) || !type->element || ir_word_count(ir_type_scalar_bits(type->element)) != 1)
        return wrong_type(c);
    IrValue **elements = ARENA_ARRAY(r->arena, IrValue *, r->count);
    for (uint32_t i = 0; i < r->count; i++)
        elements[i] = ir_const_number(c->module, type->element, &r->operands[i], 1);
    return ir_const_aggregate(c->module, type, elements, r->count);
}

static Bytes take_counted_text(BitReader *r, uint32_t *next)
{
    if (!bit_need(r, (uint64_t)*next + 1) || !bit_need(r, (uint64_t)*next + 1 + MIN(r->operands[*next], UINT32_MAX)))
        return BYTES("");
    uint32_t first = *next + 1;
    *next = first + (uint32_t)r->operands[*next];
    return bit_text_between(r, first, *next, r->arena);
}

static IrValue *read_assembly(ConstantReader *c, const IrType *type)
{
    uint32_t next = 2;
    Bytes text = take_counted_text(c->r, &next), constraints = take_counted_text(c->r, &next);
    if (type->kind != TYPE_POINTER || c->r->operands[1] >= (uint64_t)ASM_UNWIND * 2)
        return wrong_type(c);
    return ir_inline_asm(c->module, type, text, constraints, (uint32_t)c->r->operands[1]);
}

/* NULL for a constant that has parts. */
static IrValue *read_simple(ConstantReader *c, const IrType *type)
{
    if (ir_type_scalar(type)->width > MAX_NUMBER_BITS) {
        bit_fail(c->r, "a constant is wider than the limit of %d bits", MAX_NUMBER_BITS);
        return stand_in(c->module);
    }
    switch (c->r->code) {
    case BC_CONST_NULL:
        return ir_const_zero(c->module, type);
    case BC_CONST_UNDEF:
        return ir_const_undef(c->module, type);
    case BC_CONST_POISON:
        return ir_const_poison(c->module, type);
    case BC_CONST_INTEGER:
    case BC_CONST_WIDE_INTEGER:
    case BC_CONST_BYTE:
    case BC_CONST_WIDE_BYTE:
    case BC_CONST_FLOAT:
        return read_number(c, type);
    case BC_CONST_STRING:
    case BC_CONST_CSTRING:
        return read_string(c, type);
    case BC_CONST_DATA:
        return read_data(c, type);
    case BC_CONST_INLINEASM:
        return read_assembly(c, type);
    default:
        return NULL;
    }
}

static void build(ConstantReader *c, size_t number);

static IrValue *part(ConstantReader *c, uint32_t operand)
{
    BitReader *r = c->r;
    uint64_t number = bit_need(r, (uint64_t)operand + 1) ? r->operands[operand] : UINT64_MAX;
    if (number - c->first < c->table->first + c->table->values.count - c->first)
        build(c, number);
    IrValue *value = bitcode_find_value(c->table, number);
    if (!value || !ir_is_constant(value)) {
        bit_fail(r, "undefined constant %" PRIu64, number);
        return stand_in(c->module);
    }
    const ValueTable *owner = number < c->table->first ? c->table->outer : c->table;
    c->weight += owner->weights.items[number - owner->first];
    return value;
}

static IrValue *build_aggregate(ConstantReader *c, const IrType *type)
{
    uint32_t count = c->r->count;
    if (!has_elements(type, count))
        return wrong_type(c);
    IrValue **elements = ARENA_ARRAY(c->r->arena, IrValue *, count);
    for (uint32_t i = 0; i < count; i++)
        if ((elements[i] = part(c, i))->type != ir_type_member(type, i))
            return wrong_type(c);
    return ir_const_aggregate(c->module, type, elements, count);
}

static IrValue *build_block_address(ConstantReader *c, const IrType *type)
{
    IrFunction *function = ir_as_function(part(c, 1));
    uint64_t block = c->r->operands[2];
    if (!function || !function->stored.at || block == 0 || block >= c->loader->scopes[function->stored.at].block_count)
        bit_fail(c->r, "a block address names no block");
    if (c->r->fault || type->kind != TYPE_POINTER)
        return wrong_type(c);
    return ir_const_block_address(c->module, type, function, (Bytes){0}, (uint32_t)block);
}

static IrValue *build_wrapper(ConstantReader *c, IrValueKind kind)
{
    IrValue *global = part(c, 1);
    return ir_as_global(global) ? ir_const_compound(c->module, kind, global->type, &global, 1) : wrong_type(c);
}

static IrValue *build_signed_pointer(ConstantReader *c)
{
    IrValue *parts[5];
    uint32_t count = c->r->code == BC_CONST_PTRAUTH ? 4 : 5;
    for (uint32_t i = 0; i < count; i++)
        parts[i] = part(c, i);
    while (count > 2 && ir_is_zero(parts[count - 1]))
        count--;
    return ir_const_compound(c->module, VALUE_PTRAUTH, parts[0]->type, parts, count);
}

/* Takes the operands from every `step`th place of the record, from `first` on. */
static IrValue **take_parts(ConstantReader *c, IrInst *shape, uint32_t first, uint32_t step, uint32_t count)
{
    IrValue **parts = ARENA_ARRAY(c->r->arena, IrValue *, count);
    for (uint32_t i = 0; i < count; i++)
        parts[i] = part(c, first + i * step);
    shape->operand_count = count;
    return parts;
}

static IrValue **take_gep(ConstantReader *c, IrInst *shape)
{
    BitReader *r = c->r;
    uint32_t next = r->code == BC_CONST_PLAIN_GEP || r->code == BC_CONST_INBOUNDS_GEP ? 1 : 2;
    uint64_t flags = next == 1 ? r->code == BC_CONST_INBOUNDS_GEP : r->operands[1];
    shape->value.opcode = OP_GEP;
    shape->subject = bitcode_type(c->loader, r, r->operands[0]);
    if (r->code == BC_CONST_GEP_WITH_INRANGE_INDEX) {
        shape->flags = IR_INRANGE_INDEX;
        shape->range.low = (int64_t)(uint32_t)(flags >> 1) + 1;
        flags &= 1;
    } else if (r->code == BC_CONST_GEP_WITH_INRANGE) {
        IrValue *bounds[2];
        next++;
        bitcode_read_range(c->module, r, r->operands[2], &next, bounds);
        shape->flags = IR_INRANGE;
        shape->range.low = ir_int_signed(bounds[0]);
        shape->range.high = ir_int_signed(bounds[1]);
    }
    shape->flags |= bitcode_flags(r, OP_GEP, flags);
    return take_parts(c, shape, next + 1, 2, r->count > next ? (r->count - next + 1) / 2 : 1);
}

static IrValue **take_vector_operation(ConstantReader *c, IrInst *shape)
{
    if (c->r->code == BC_CONST_EXTRACTELT) {
        shape->value.opcode = OP_EXTRACTELEMENT;
        return take_parts(c, shape, 1, 2, 2);
    }
    if (c->r->code != BC_CONST_INSERTELT) {
        shape->value.opcode = OP_SHUFFLEVECTOR;
        return take_parts(c, shape, c->r->code == BC_CONST_SHUFVEC_EX, 1, 3);
    }
    IrValue *parts[] = {part(c, 0), part(c, 1), part(c, 3)};
    shape->value.opcode = OP_INSERTELEMENT;
    shape->operand_count = COUNT_OF(parts);
    return ARENA_COPY(c->r->arena, IrValue *, parts, COUNT_OF(parts));
}

static IrValue **take_expression(ConstantReader *c, IrInst *shape)
{
    BitReader *r = c->r;
    IrValue **parts = NULL;
    switch (r->code) {
    case BC_CONST_BINOP:
        parts = take_parts(c, shape, 1, 1, 2);
        shape->value.opcode = bitcode_binary_opcode(r, r->operands[0], parts[0]->type);
        shape->flags = bitcode_flags(r, ir_opcode(shape), r->operands[3]);
        return parts;
    case BC_CONST_UNOP:
        shape->value.opcode = bitcode_unary_opcode(r, r->operands[0]);
        return take_parts(c, shape, 1, 1, 1);
    case BC_CONST_CAST:
        shape->value.opcode = bitcode_cast_opcode(r, r->operands[0]);
        return take_parts(c, shape, 2, 1, 1);
    case BC_CONST_CMP:
        parts = take_parts(c, shape, 1, 1, 2);
        shape->value.opcode = bitcode_compare_opcode(parts[0]->type);
        shape->predicate = (uint8_t)MIN(r->operands[3], UINT8_MAX);
        return parts;
    case BC_CONST_SELECT:
        shape->value.opcode = OP_SELECT;
        return take_parts(c, shape, 0, 1, 3);
    case BC_CONST_EXTRACTELT:
    case BC_CONST_INSERTELT:
    case BC_CONST_SHUFFLEVEC:
    case BC_CONST_SHUFVEC_EX:
        return take_vector_operation(c, shape);
    case BC_CONST_PLAIN_GEP:
    case BC_CONST_INBOUNDS_GEP:
    case BC_CONST_GEP_WITH_INRANGE_INDEX:
    case BC_CONST_GEP_WITH_INRANGE:
    case BC_CONST_GEP:
        return take_gep(c, shape);
    default:
        bit_fail_unknown(r);
        return NULL;
    }
}

static IrValue *build_expression(ConstantReader *c, const IrType *type)
{
    IrInst shape = {.value.type = type};
    IrValue **parts = take_expression(c, &shape);
    if (c->r->fault)
        return stand_in(c->module);
    const IrType *between = bitcode_cast_detour(c->module, ir_opcode(&shape), parts[0]->type, type);
    if (between)
        return ir_const_cast(c->module, OP_INTTOPTR, ir_const_cast(c->module, OP_PTRTOINT, parts[0], between), type);
    IrValue *value = ir_const_expr(c->module, &shape, parts, shape.operand_count);
    bool fits = ir_opcode_is_cast(ir_opcode(&shape)) ? ir_cast_is_valid(ir_opcode(&shape), parts[0]->type, type)
                                                     : ir_infer_type(c->module, (IrInst *)value) == type;
    return fits ? value : wrong_type(c);
}

static IrValue *build_from_record(ConstantReader *c, const IrType *type)
{
    switch (c->r->code) {
    case BC_CONST_AGGREGATE:
        return build_aggregate(c, type);
    case BC_CONST_BLOCKADDRESS:
        return build_block_address(c, type);
    case BC_CONST_DSO_LOCAL_EQUIVALENT:
        return build_wrapper(c, VALUE_DSO_LOCAL_EQUIVALENT);
    case BC_CONST_NO_CFI:
        return build_wrapper(c, VALUE_NO_CFI);
    case BC_CONST_PTRAUTH:
    case BC_CONST_PTRAUTH2:
        return build_signed_pointer(c);
    default:
        return build_expression(c, type);
    }
}

/* Makes `record` the reader's current one, and leaves the one that was in its place. */
static void swap_record(BitReader *r, Postponed *record)
{
    Postponed was = {r->entry_at, record->type, r->operands, r->code, r->count};
    r->entry_at = record->at;
    r->operands = record->operands;
    r->code = record->code;
    r->count = record->count;
    *record = was;
}

static void build(ConstantReader *c, size_t number)
{
    size_t index = number - c->table->first;
    if (c->table->values.items[index] || c->r->fault)
        return;
    Postponed record = c->postponed[number - c->first];
    uint64_t outer_weight = c->weight;
    swap_record(c->r, &record);
    c->weight = 1;
    IrValue *value = ++c->depth <= IR_MAX_NESTING ? build_from_record(c, record.type) : NULL;
    if (!value || value->depth > IR_MAX_NESTING || c->weight > MAX_CONSTANT_WEIGHT)
        bit_fail(c->r, "a constant contains itself, or is too large or nested too deeply");
    c->table->values.items[index] = value;
    c->table->weights.items[index] = (uint32_t)c->weight;
    c->depth--;
    c->weight = outer_weight;
    swap_record(c->r, &record);
}

void bitcode_read_constants(const BitcodeLoader *loader, BitReader *r, ValueTable *table, Arena *arena)
{
    enum { OPTIONAL_OPERANDS = 4 }; /* may be read without a check, as zeros */
    ConstantReader c = {loader, loader->module, r, table, table->first + table->values.count};
    ARRAY(Postponed) postponed = {0};
    const IrType *type = ir_type_int(c.module, 32);
    while (bit_next_record(r)) {
        if (r->code == BC_CONST_SETTYPE) {
            if (!ir_type_holds_data(type = bitcode_type(loader, r, r->operands[0])))
                bit_fail(r, "no constant can have this type");
            continue;
        }
        IrValue *value = read_simple(&c, type);
        uint64_t *operands =
            value ? NULL : ARENA_COPY(r->arena, uint64_t, r->operands, MAX(r->count, OPTIONAL_OPERANDS));
        ARRAY_PUSH(arena, &table->values, value);
        ARRAY_PUSH(r->arena, &postponed, (Postponed){r->entry_at, type, operands, r->code, r->count});
    }
    while (table->weights.count < table->values.count)
        ARRAY_PUSH(arena, &table->weights, 1);
    c.postponed = postponed.items;
    for (size_t i = 0; i < postponed.count; i++)
        build(&c, c.first + i);
}
