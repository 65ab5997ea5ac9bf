/* A block of constants: load_constants.c in reverse. */
#include "ir/bitcode/draft.h"

#include "ir/bitcode/operation.h"
#include "support/sort.h"

Gap draft_constant(Draft *d, const IrValue *constant)
{
    return constant ? draft_entry(d, ir_as_global(constant) ? ENTRY_GLOBAL : ENTRY_CONSTANT, constant) : 0;
}

/* In bitcode, the same code with another function type is another value. */
Gap draft_assembly(Draft *d, const IrValue *assembly, const IrType *function_type)
{
    const IrType *known = pointer_map_get(&d->assembly_types, assembly);
    if (known && known != function_type)
        assembly = &ARENA_COPY(d->arena, IrAsm, assembly, 1)->value;
    pointer_map_set(d->arena, &d->assembly_types, assembly, function_type);
    return draft_constant(d, assembly);
}

void draft_operation(Draft *d, IrOpcode opcode)
{
    draft_require(d, opcode != OP_PTRTOADDR || d->module->dialect.has_ptrtoaddr, "ptrtoaddr");
    draft_number(d, bitcode_operation_code(opcode));
}

uint64_t draft_flags(Draft *d, const IrInst *inst)
{
    uint64_t bits;
    if (!bitcode_flag_bits(inst, &d->module->dialect, &bits))
        draft_require(d, false, arena_printf(d->arena, "these flags on %s", ir_opcode_name(ir_opcode(inst))).data);
    return bits;
}

static const uint64_t *words_of(const IrValue *number)
{
    return ((const IrNumber *)number)->words;
}

void draft_words_of(Draft *d, const IrValue *integer)
{
    for (uint32_t i = 0; i < ir_word_count(integer->type->width); i++)
        draft_number(d, bit_encode_signed((int64_t)words_of(integer)[i]));
}

/* Returns the code that a constant's record has. */
static uint32_t draft_integer(Draft *d, const IrValue *integer)
{
    if (integer->type->width > MAX_NUMBER_BITS)
        draft_fail(d, "a constant is wider than the limit of %d bits", MAX_NUMBER_BITS);
    if (integer->type->width > 64) {
        draft_words_of(d, integer);
        return integer->type->is_byte ? BC_CONST_WIDE_BYTE : BC_CONST_WIDE_INTEGER;
    }
    draft_number(d, bit_encode_signed(ir_int_signed(integer)));
    return integer->type->is_byte ? BC_CONST_BYTE : BC_CONST_INTEGER;
}

void draft_range(Draft *d, const IrValue *low, const IrValue *high)
{
    uint64_t count = ir_word_count(low->type->width);
    if (count > 1)
        draft_number(d, count << 32 | count);
    draft_integer(d, low);
    draft_integer(d, high);
}

static uint32_t draft_scalar(Draft *d, const IrValue *number)
{
    const uint64_t *words = words_of(number);
    if (number->kind == VALUE_INT)
        return draft_integer(d, number);
    bool is_extended = number->type->kind == TYPE_X86_FP80; /* stored as the high 64 bits and the low 16 */
    draft_number(d, is_extended ? words[1] << 48 | words[0] >> 16 : words[0]);
    if (ir_type_scalar_bits(number->type) > 64)
        draft_number(d, is_extended ? words[0] & 0xffff : words[1]);
    return BC_CONST_FLOAT;
}

static bool is_number(const IrValue *value)
{
    return value->kind == VALUE_INT || value->kind == VALUE_FLOAT;
}

/* Whether the record holds the bits of the elements, not their numbers. */
static bool holds_its_elements(const Draft *d, const IrValue *constant)
{
    if (constant->kind == VALUE_SPLAT)
        return d->module->dialect.has_vector_numbers && is_number(ir_const_part(constant, 0));
    uint32_t bits =
        constant->kind == VALUE_AGGREGATE && constant->type->element ? ir_type_scalar_bits(constant->type->element) : 0;
    bool holds = bits == 8 || bits == 16 || bits == 32 || bits == 64;
    for (uint32_t i = 0; holds && i < ((const IrCompound *)constant)->count; i++)
        holds = is_number(((const IrCompound *)constant)->elements[i]);
    return holds;
}

/* What stands for the constant in its record: a splat as LLVM builds it, or a signed pointer with all its parts. */
static const IrValue *spelled_out(const Draft *d, const IrValue *constant)
{
    enum { POINTER_AND_KEY = 2, USUAL_SIGNING_PARTS = 4 };
    IrModule *module = d->module;
    const IrType *type = constant->type;
    if (constant->kind == VALUE_PTRAUTH && ir_const_part_count(constant) < USUAL_SIGNING_PARTS) {
        IrValue *parts[] = {NULL, NULL, ir_const_int(module, ir_type_int(module, 64), 0),
                            ir_const_zero(module, module->opaque_pointer)};
        for (uint32_t i = 0; i < MAX(ir_const_part_count(constant), (uint32_t)POINTER_AND_KEY); i++)
            parts[i] = ir_const_part(constant, i);
        return ir_const_compound(module, VALUE_PTRAUTH, type, parts, USUAL_SIGNING_PARTS);
    }
    if (constant->kind != VALUE_SPLAT || holds_its_elements(d, constant))
        return constant;
    IrValue *poison = ir_const_poison(module, type);
    IrValue *inserted = ir_const_expr(
        module, &(IrInst){.value = {.opcode = OP_INSERTELEMENT, .type = type}},
        (IrValue *[]){poison, ir_const_part(constant, 0), ir_const_int(module, ir_type_int(module, 64), 0)}, 3);
    IrValue *mask = ir_const_zero(module, ir_type_shaped_like(module, ir_type_int(module, 32), type));
    return ir_const_expr(module, &(IrInst){.value = {.opcode = OP_SHUFFLEVECTOR, .type = type}},
                         (IrValue *[]){inserted, poison, mask}, 3);
}

/* The parts in `typed`, a bit for each, have their type before them. */
static void draft_parts(Draft *d, const IrValue *constant, uint32_t typed)
{
    for (uint32_t i = 0, count = ir_const_part_count(constant); i < count; i++) {
        const IrValue *part = ir_const_part(constant, i);
        if (typed >> MIN(i, 31U) & 1)
            draft_type(d, part->type);
        draft_word(d, draft_constant(d, part));
    }
}

static uint32_t draft_gep(Draft *d, const IrInst *gep)
{
    uint64_t flags = draft_flags(d, gep);
    uint32_t code = BC_CONST_GEP;
    draft_type(d, gep->subject);
    if (gep->flags & IR_INRANGE_INDEX) {
        code = BC_CONST_GEP_WITH_INRANGE_INDEX;
        draft_number(d, (uint64_t)(gep->range.low - 1) << 1 | (flags & 1));
    } else if (d->module->dialect.gep_wrap_flags) {
        draft_number(d, flags);
    } else {
        code = flags ? BC_CONST_INBOUNDS_GEP : BC_CONST_PLAIN_GEP;
    }
    if (gep->flags & IR_INRANGE) {
        draft_require(d, code == BC_CONST_GEP, "inrange with bounds");
        code = BC_CONST_GEP_WITH_INRANGE;
        uint32_t width = ir_index_bits(&d->writer->layout, ir_type_scalar(gep->value.type)->address_space);
        const IrType *index = ir_type_int(d->module, MAX(width, 1U));
        draft_number(d, index->width);
        draft_range(d, ir_const_signed(d->module, index, gep->range.low),
                    ir_const_signed(d->module, index, gep->range.high));
    }
    draft_parts(d, &gep->value, UINT32_MAX);
    return code;
}

static uint32_t draft_expression(Draft *d, const IrInst *expression)
{
    const IrValue *value = &expression->value;
    IrOpcode opcode = ir_opcode(expression);
    if (ir_opcode_is_cast(opcode) || ir_opcode_is_binary(opcode) || opcode == OP_FNEG) {
        draft_operation(d, opcode);
        draft_parts(d, value, ir_opcode_is_cast(opcode));
        if (ir_opcode_is_binary(opcode) && expression->flags)
            draft_number(d, draft_flags(d, expression));
        return ir_opcode_is_cast(opcode) ? BC_CONST_CAST : opcode == OP_FNEG ? BC_CONST_UNOP : BC_CONST_BINOP;
    }
    switch (opcode) {
    case OP_GEP:
        return draft_gep(d, expression);
    case OP_ICMP:
    case OP_FCMP:
        draft_parts(d, value, 1 << 0);
        draft_number(d, expression->predicate);
        return BC_CONST_CMP;
    case OP_SELECT:
        draft_parts(d, value, 0);
        return BC_CONST_SELECT;
    case OP_EXTRACTELEMENT:
        draft_parts(d, value, 1 << 0 | 1 << 1);
        return BC_CONST_EXTRACTELT;
    case OP_INSERTELEMENT:
        draft_parts(d, value, 1 << 2);
        return BC_CONST_INSERTELT;
    case OP_SHUFFLEVECTOR:
        draft_parts(d, value, ir_operand_type(expression, 0) != value->type);
        return ir_operand_type(expression, 0) != value->type ? BC_CONST_SHUFVEC_EX : BC_CONST_SHUFFLEVEC;
    default:
        draft_require(d, false, arena_printf(d->arena, "a constant %s", ir_opcode_name(opcode)).data);
        return BC_CONST_UNDEF;
    }
}

static uint32_t draft_string(Draft *d, Bytes text)
{
    bool is_terminated = text.size > 1 && memchr(text.data, 0, text.size) == text.data + text.size - 1;
    draft_text(d, bytes_first(text, text.size - is_terminated));
    return is_terminated ? BC_CONST_CSTRING : BC_CONST_STRING;
}

static uint32_t draft_assembly_record(Draft *d, const IrAsm *assembly)
{
    const IrType *type = pointer_map_get(&d->assembly_types, assembly);
    draft_require(d, type, "inline assembly that is not called");
    draft_type(d, type ? type : assembly->value.type);
    draft_number(d, assembly->flags);
    draft_number(d, assembly->text.size);
    draft_text(d, assembly->text);
    draft_number(d, assembly->constraints.size);
    draft_text(d, assembly->constraints);
    return BC_CONST_INLINEASM;
}

static uint32_t draft_aggregate(Draft *d, const IrCompound *aggregate)
{
    if (!holds_its_elements(d, &aggregate->value)) {
        draft_parts(d, &aggregate->value, 0);
        return BC_CONST_AGGREGATE;
    }
    for (uint32_t i = 0; i < aggregate->count; i++)
        draft_number(d, words_of(aggregate->elements[i])[0]);
    return BC_CONST_DATA;
}

/* Returns the record's code. */
static uint32_t draft_content(Draft *d, const IrValue *constant)
{
    const Release *release = &d->module->dialect;
    switch (constant->kind) {
    case VALUE_INT:
    case VALUE_FLOAT:
        return ir_is_zero(constant) ? BC_CONST_NULL : draft_scalar(d, constant);
    case VALUE_SPLAT:
        return draft_scalar(d, ir_const_part(constant, 0));
    case VALUE_ZERO:
        return BC_CONST_NULL;
    case VALUE_UNDEF:
        return BC_CONST_UNDEF;
    case VALUE_POISON:
        return BC_CONST_POISON;
    case VALUE_STRING:
        return draft_string(d, ((const IrString *)constant)->bytes);
    case VALUE_AGGREGATE:
        return draft_aggregate(d, (const IrCompound *)constant);
    case VALUE_DSO_LOCAL_EQUIVALENT:
    case VALUE_NO_CFI:
        draft_parts(d, constant, 1 << 0);
        return constant->kind == VALUE_NO_CFI ? BC_CONST_NO_CFI : BC_CONST_DSO_LOCAL_EQUIVALENT;
    case VALUE_PTRAUTH:
        draft_require(
            d, ir_const_part_count(constant) > 4 ? release->has_deactivation_symbols : release->has_signed_pointers,
            "this ptrauth constant");
        draft_parts(d, constant, 0);
        return ir_const_part_count(constant) > 4 ? BC_CONST_PTRAUTH2 : BC_CONST_PTRAUTH;
    case VALUE_BLOCK_ADDRESS:
        draft_parts(d, constant, 1 << 0);
        draft_word(d, draft_entry(d, ENTRY_BLOCK, constant));
        return BC_CONST_BLOCKADDRESS;
    case VALUE_ASM:
        return draft_assembly_record(d, (const IrAsm *)constant);
    default:
        return draft_expression(d, (const IrInst *)constant);
    }
}

/* Parts come before their users, as LLVM 14 needs for the indices of a GEP. Those of one type stay together. */
static U64Array ordered_constants(Draft *d)
{
    enum { INDEX_BITS = 32 - TAG_BITS, DEEPEST = (1 << (64 - 2 * INDEX_BITS)) - 1 };
    U64Array order = {0};
    for (size_t i = 0; i < d->entries.count; i++) {
        if (d->entries.items[i].kind != ENTRY_CONSTANT)
            continue;
        const IrValue *constant = spelled_out(d, d->entries.items[i].object);
        d->entries.items[i].object = constant;
        uint32_t parts =
            constant->kind < VALUE_AGGREGATE || holds_its_elements(d, constant) ? 0 : ir_const_part_count(constant);
        for (uint32_t part = 0; part < parts; part++)
            draft_constant(d, ir_const_part(constant, part));
        uint64_t type = gap_index(draft_entry(d, ENTRY_TYPE, constant->type));
        ARRAY_PUSH(d->arena, &order,
                   ((uint64_t)MIN((int)constant->depth, DEEPEST) << INDEX_BITS | type) << INDEX_BITS | i);
    }
    sort_u64(order.items, order.count);
    return order;
}

uint32_t draft_constant_block(Draft *d, uint32_t first)
{
    U64Array order = ordered_constants(d);
    size_t entered = draft_enter(d, BLOCK_CONSTANTS);
    const IrType *type = NULL;
    ARRAY_EACH (key, &order) {
        DraftEntry *entry = &d->entries.items[*key & MAX_PAYLOAD];
        const IrValue *constant = entry->object;
        entry->number = first++;
        if (constant->type != type) {
            draft_type(d, type = constant->type);
            draft_record(d, BC_CONST_SETTYPE);
        }
        draft_record(d, draft_content(d, constant));
    }
    draft_leave(d, entered);
    return first;
}
