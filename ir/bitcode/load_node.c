/* One metadata node, from its record to its fields. */
#include "ir/bitcode/loader.h"

#include "ir/bitcode/node_layout.h"
#include "ir/dwarf.h"

typedef struct {
    const BitcodeLoader *loader;
    const BitcodeScope *scope;
    const NodeLayout *layout;
    BitReader *r;
} NodeReader;

/* In place of a field that text leaves out. */
static const MdField hidden = {.key = KEY_LIMIT};

static MdField reference(const NodeReader *n, uint64_t operand)
{
    return operand ? bitcode_metadata(n->loader, n->scope, n->r, operand - 1) : md_node_field(NULL);
}

static MdField string(const NodeReader *n, uint64_t operand)
{
    MdField field = operand ? reference(n, operand) : md_string_field(BYTES(""));
    if (field.kind != MD_STRING)
        bit_fail(n->r, "a field of a %s is not a string", md_node_kind_name(n->layout->kind));
    return field;
}

static MdField wide_number(const NodeReader *n, uint64_t width, bool is_unsigned, uint64_t first, uint64_t count)
{
    IrModule *module = n->loader->module;
    if (width == 0 || width > MAX_NUMBER_BITS) {
        bit_fail(n->r, "a number's width is invalid");
        return hidden;
    }
    IrValue *value = bitcode_wide_integer(module, n->r, ir_type_int(module, (uint32_t)width), first, count);
    if (!is_unsigned)
        return md_wide_field(value);
    if (width <= 64)
        return md_number_field(ir_int_value(value));
    /* Words are stored without their sign, so one more bit makes any of them positive. */
    return md_wide_field(ir_const_number(module, ir_type_int(module, (uint32_t)width + 1),
                                         ((const IrNumber *)value)->words, ir_word_count((uint32_t)width)));
}

static MdField ratio_part(const NodeReader *n, const FieldLayout *field)
{
    const uint64_t *operands = n->r->operands;
    uint64_t at = field->operand + (field->key == KEY_DENOMINATOR ? 1 + (operands[field->operand] >> 32) : 0);
    if (!bit_need(n->r, at + 1))
        return hidden;
    for (uint64_t i = at + 1 + (operands[at] >> 32); field->key == KEY_DENOMINATOR && i < n->r->count; i++)
        if (operands[i])
            bit_fail(n->r, "a fixed-point type with a file, line or scope is not supported");
    if (operands[FIXED_POINT_KIND] != KIND_RATIONAL)
        return hidden;
    return wide_number(n, (uint32_t)operands[at], true, at + 1, operands[at] >> 32);
}

static MdField size_field(const NodeReader *n, uint64_t operand)
{
    if (!(n->r->operands[0] & n->layout->size_bit))
        return md_number_field(operand);
    MdField field = reference(n, operand);
    if (!md_is_int_constant(field))
        return field;
    return md_as_number(field) ? md_number_field(md_as_number(field)) : hidden;
}

static MdField bound(const NodeReader *n, uint64_t operand)
{
    MdField field = reference(n, operand);
    return md_is_int_constant(field) ? md_signed_field(ir_int_signed(field.value)) : field;
}

static MdField generic_bound(const NodeReader *n, uint64_t operand)
{
    const BitcodeScope *owner = n->scope;
    const MetadataSlot *slot = bitcode_slot(n->loader, &owner, operand - 1);
    if (slot && slot->kind == SLOT_EXPRESSION) {
        BitReader r;
        bit_revisit(&r, n->r->stream, &owner->metadata, n->r->arena);
        if (bit_record_at(&r, owner->base + owner->expression_places.items[slot->index]) && r.count == 3 &&
            r.operands[1] == DW_OP_CONSTS)
            return md_signed_field((int64_t)r.operands[2]);
    }
    return reference(n, operand);
}

static MdField accessor(const NodeReader *n, const FieldLayout *field)
{
    uint64_t operand = n->r->operands[field->operand ^ n->loader->module->dialect.swaps_property_accessors];
    MdField name = string(n, operand);
    return name.size ? name : hidden;
}

static void read_references(const NodeReader *n, uint32_t first, MdField *fields)
{
    for (uint32_t i = first; i < n->r->count; i++)
        fields[i - first] = reference(n, n->r->operands[i]);
}

static MdField rest_as_tuple(const NodeReader *n, uint32_t first)
{
    if (n->r->count <= first)
        return hidden;
    MdField *fields = ARENA_ARRAY(n->r->arena, MdField, n->r->count - first);
    read_references(n, first, fields);
    return md_node_field(md_tuple(n->loader->module, fields, n->r->count - first));
}

static MdField read_field(const NodeReader *n, const FieldLayout *field, uint64_t value)
{
    BitReader *r = n->r;
    switch ((FieldForm)field->form) {
    case FIELD_REFERENCE:
        return reference(n, value);
    case FIELD_STRING:
        return string(n, value);
    case FIELD_NODE:
        return md_node_field(bitcode_node(n->loader, n->scope, r, value));
    case FIELD_NUMBER:
        return md_number_field(value);
    case FIELD_SIGNED:
        return md_signed_field((int32_t)value);
    case FIELD_PLUS_ONE:
        return md_number_field(value - 1);
    case FIELD_BOOL:
    case FIELD_PACKED_BOOL:
        return md_bool_field(value);
    case FIELD_SIZE:
        return size_field(n, value);
    case FIELD_BOUND:
        return bound(n, value);
    case FIELD_GENERIC_BOUND:
        return generic_bound(n, value);
    case FIELD_LANGUAGE:
        return md_keyed(value & LANGUAGE_IS_NAME ? KEY_SOURCE_LANGUAGE_NAME : KEY_LANGUAGE,
                        md_number_field(value & ~LANGUAGE_IS_NAME));
    case FIELD_VIRTUAL_INDEX:
        return value || (r->operands[SUBPROGRAM_FLAGS] & SP_VIRTUALITY) ? md_number_field(value) : hidden;
    case FIELD_ENUMERATOR:
        return wide_number(n, r->operands[ENUMERATOR_WIDTH], r->operands[0] & ENUMERATOR_IS_UNSIGNED, field->operand,
                           MAX(r->count, field->operand) - field->operand);
    case FIELD_RATIO:
        return ratio_part(n, field);
    case FIELD_ACCESSOR:
        return accessor(n, field);
    case FIELD_REST:
        return rest_as_tuple(n, field->operand);
    }
    return hidden;
}

static uint32_t read_fields(const NodeReader *n, MdField *fields)
{
    uint32_t count = 0;
    for (const FieldLayout *field = n->layout->fields, *end = field + n->layout->field_count; field < end; field++) {
        uint64_t whole = n->r->operands[field->operand];
        uint64_t value = field->bits ? whole >> field->shift & ((UINT64_C(1) << field->bits) - 1) : whole;
        value = field->form == FIELD_BOOL ? value != 0 : value;
        if (!field->always &&
            ((field->form == FIELD_PACKED_BOOL ? whole : value) == field->usual || field->operand >= n->r->count))
            continue;
        MdField read = read_field(n, field, value);
        bool is_like_null = field->form == FIELD_STRING && !read.size && !field->always && !field->usual;
        if (read.key != hidden.key && !is_like_null)
            fields[count++] = read.key ? read : md_keyed(field->key, read);
    }
    return count;
}

static MdContent *read_node(const NodeReader *n)
{
    BitReader *r = n->r;
    const NodeLayout *layout = n->layout;
    MdContent *content =
        arena_alloc(r->arena, sizeof(MdContent) + MAX(r->count, layout->field_count) * sizeof(MdField));
    *content =
        (MdContent){(uint8_t)layout->kind, layout->header_bits ? r->operands[0] & 1 : r->code == BC_MD_DISTINCT_NODE};
    if (!node_record_is_known(layout, r))
        return NULL;
    if (layout->kind == MD_TUPLE) {
        content->count = r->count;
        read_references(n, 0, content->fields);
    } else if (layout->kind == DI_EXPRESSION) {
        content->count = r->count - 1;
        for (uint32_t i = 0; i < content->count; i++)
            content->fields[i] = md_number_field(r->operands[i + 1]);
    } else if (layout->fields) {
        content->count = read_fields(n, content->fields);
    }
    return content;
}

const MdContent *bitcode_load_node(void *state, const MdNode *node, Arena *scratch, Error *err)
{
    const BitcodeLoader *loader = state;
    const BitcodeScope *scope = &loader->scopes[loader->scope_of_node[node - loader->module->nodes]];
    uint64_t at = scope->base + node->source.at;
    bool in_place = bitcode_node_is_in_place(scope, node);
    BitReader r;
    bit_revisit(&r, &loader->outline.stream, in_place ? &scope->body : &scope->metadata, scratch);
    const MdContent *content = NULL;
    if (bit_record_at(&r, at))
        content =
            read_node(&(NodeReader){loader, scope, in_place ? &node_layout_of_debug_loc : node_layout(r.code), &r});
    return bitcode_finish(loader, &r, err) ? content : NULL;
}
