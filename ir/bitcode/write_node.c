/* One metadata node, from its fields to its record: load_node.c in reverse. */
#include "ir/bitcode/draft.h"

#include "ir/bitcode/node_layout.h"
#include "ir/dwarf.h"

/* NULL unless the node was read from bitcode. Keeps that scope's nodes in the output. */
static const BitcodeScope *mention_scope_of(Draft *d, const MdNode *node)
{
    const BitcodeLoader *input = draft_kept_input(d);
    size_t index = ((uintptr_t)node - (uintptr_t)d->module->nodes) / sizeof *node;
    if (!input || index >= input->node_total)
        return NULL;
    const BitcodeScope *scope = &input->scopes[input->scope_of_node[index]];
    if (scope != d->last_scope && scope != input->scopes)
        draft_entry(d, ENTRY_SCOPE, d->last_scope = scope);
    return scope;
}

Gap draft_node(Draft *d, const MdNode *node)
{
    const BitcodeScope *scope = mention_scope_of(d, node);
    if (scope && !bitcode_node_is_in_place(scope, node))
        return gap_for(GAP_KEPT_NODE, (size_t)(node - d->module->nodes));
    return draft_entry(d, ENTRY_NODE, node);
}

Gap draft_metadata(Draft *d, MdField field)
{
    switch ((MdFieldKind)field.kind) {
    case MD_NULL:
        return 0;
    case MD_NODE:
        return draft_node(d, field.node);
    case MD_STRING:
        return draft_text_entry(d, ENTRY_STRING, md_as_text(field));
    case MD_VALUE:
    case MD_WIDE:
        return d->module->has_removed_globals && ir_names_removed_global(field.value)
                   ? 0
                   : draft_entry(d, ENTRY_WRAPPED, field.value);
    default:
        return draft_metadata(d, md_int_field(d->module, 64, field.number));
    }
}

void draft_attachments(Draft *d, const MdAttachment *list)
{
    for (; list; list = list->next) {
        Gap kind = list->kind == ATTACH_OTHER ? 0 : d->attachment_kinds[list->kind];
        if (!kind)
            kind = draft_text_entry(d, ENTRY_ATTACHMENT_KIND, md_attachment_name(list));
        if (list->kind != ATTACH_OTHER)
            d->attachment_kinds[list->kind] = kind;
        draft_word(d, kind);
        draft_word(d, draft_node(d, list->node));
    }
}

typedef struct {
    Draft *d;
    const NodeLayout *layout;
    DraftOperand operands[NODE_MOST_OPERANDS];
    uint32_t count;
    MdField tail[2]; /* what follows the operands: a number, two of them, or a tuple */
} NodeWriter;

static bool is_number(MdField field)
{
    return field.kind == MD_UNSIGNED || field.kind == MD_SIGNED || field.kind == MD_BOOL;
}

static void refuse_field(const NodeWriter *n, MdKey key, const char *lead)
{
    Bytes what =
        arena_printf(n->d->arena, "%s '%s' in a %s", lead, md_key_name(key), md_node_kind_name(n->layout->kind));
    draft_require(n->d, false, what.data);
}

static DraftOperand reference(const NodeWriter *n, MdField field)
{
    return gap_operand(draft_metadata(n->d, field), FORM_PLUS_ONE);
}

static MdField constant_expression(const NodeWriter *n, uint64_t number)
{
    MdField elements[] = {md_number_field(DW_OP_CONSTS), md_number_field(number)};
    return md_node_field(md_uniqued(n->d->module, DI_EXPRESSION, elements, COUNT_OF(elements)));
}

/* False if the operand cannot hold a field of that kind. */
static bool set_operand(NodeWriter *n, const FieldLayout *layout, MdField field)
{
    const Release *release = &n->d->module->dialect;
    DraftOperand *operand =
        &n->operands[layout->operand ^ (layout->form == FIELD_ACCESSOR && release->swaps_property_accessors)];
    switch ((FieldForm)layout->form) {
    case FIELD_GENERIC_BOUND:
        *operand = reference(n, is_number(field) ? constant_expression(n, field.number) : field);
        return true;
    case FIELD_REFERENCE:
    case FIELD_BOUND:
        *operand = reference(n, field);
        return true;
    case FIELD_STRING:
    case FIELD_ACCESSOR:
        /* An empty string is null, unless an absent one is told from it. */
        *operand = reference(n, field.size || layout->usual ? field : md_node_field(NULL));
        n->count = MAX(n->count, layout->operand + 1U);
        return field.kind == MD_STRING;
    case FIELD_NODE:
        *operand = gap_operand(draft_metadata(n->d, field), FORM_ABSOLUTE);
        return field.kind == MD_NODE;
    case FIELD_SIZE:
        *operand = release->sizes_are_metadata ? reference(n, field) : (DraftOperand){field.number};
        return release->sizes_are_metadata || is_number(field);
    case FIELD_ENUMERATOR:
    case FIELD_RATIO:
    case FIELD_REST:
        n->tail[layout->key == KEY_DENOMINATOR] = field;
        return layout->form == FIELD_REST ? field.kind == MD_NODE : is_number(field) || field.kind == MD_WIDE;
    default:
        if (layout->bits)
            operand->number |= field.number << layout->shift;
        else
            operand->number = field.number + (layout->form == FIELD_PLUS_ONE);
        if (field.key == KEY_SOURCE_LANGUAGE_NAME)
            operand->number |= LANGUAGE_IS_NAME;
        return is_number(field) && (!layout->bits || field.number >> layout->bits == 0) &&
               (field.key != KEY_SOURCE_LANGUAGE_NAME || release->has_language_names);
    }
}

/* Fields mostly come in the layout's order, so the search goes on from `*next`. */
static const FieldLayout *find_field(const NodeLayout *layout, MdKey key, uint32_t *next)
{
    key = key == KEY_SOURCE_LANGUAGE_NAME ? KEY_LANGUAGE : key;
    for (uint32_t tried = 0; tried < layout->field_count; tried++) {
        *next = *next < layout->field_count ? *next : 0;
        if (layout->fields[(*next)++].key == key)
            return &layout->fields[*next - 1];
    }
    return NULL;
}

/* Text may state a subprogram's flags one by one. False for any other field. */
static bool set_separate_flag(MdField field, uint64_t *flags)
{
    uint64_t bits = field.key == KEY_IS_LOCAL        ? SP_LOCAL_TO_UNIT
                    : field.key == KEY_IS_DEFINITION ? SP_DEFINITION
                    : field.key == KEY_IS_OPTIMIZED  ? SP_OPTIMIZED
                    : field.key == KEY_VIRTUALITY    ? SP_VIRTUALITY
                                                     : 0;
    *flags = (*flags & ~bits) | (field.key == KEY_VIRTUALITY ? field.number & bits : field.number ? bits : 0);
    return bits != 0;
}

static void set_fields(NodeWriter *n, const MdContent *content)
{
    const NodeLayout *layout = n->layout;
    const Release *release = &n->d->module->dialect;
    for (const FieldLayout *field = layout->fields; field < layout->fields + layout->field_count; field++)
        if (field->usual && field->form != FIELD_STRING)
            n->operands[field->operand].number = field->usual;
    uint64_t separate_flags = SP_DEFINITION;
    bool has_flags = layout->kind != DI_SUBPROGRAM;
    for (uint32_t i = 0, next = 0; i < content->count; i++) {
        MdField field = content->fields[i];
        const FieldLayout *found = find_field(layout, field.key, &next);
        has_flags |= field.key == KEY_SP_FLAGS;
        if (found ? found->since > release->number
                  : layout->kind != DI_SUBPROGRAM || !set_separate_flag(field, &separate_flags))
            refuse_field(n, field.key, "the field");
        else if (found && !set_operand(n, found, field))
            refuse_field(n, field.key, "this value of");
    }
    if (!has_flags)
        n->operands[SUBPROGRAM_FLAGS].number = separate_flags;
}

/* An integer that is wide enough for the field. */
static const IrValue *as_integer(const NodeWriter *n, MdField field, bool is_unsigned)
{
    IrModule *module = n->d->module;
    if (field.kind == MD_WIDE) {
        draft_require(n->d, field.value->type->width <= MAX_NUMBER_BITS, "so long a number");
        return field.value;
    }
    if (field.kind == MD_SIGNED) /* as narrow as LLVM makes it: a ratio's parts are printed without their sign */
        return ir_const_int(module, ir_type_int(module, 64 - (uint32_t)__builtin_clrsbll((long long)field.number)),
                            field.number);
    bool needs_sign_bit = field.number >> 63 && !is_unsigned;
    return ir_const_int(module, ir_type_int(module, 64 + needs_sign_bit), field.number);
}

static void draft_fields(NodeWriter *n)
{
    Draft *d = n->d;
    MdNodeKind kind = n->layout->kind;
    const IrValue *enumerator =
        kind == DI_ENUMERATOR ? as_integer(n, n->tail[0], n->operands[0].number & ENUMERATOR_IS_UNSIGNED) : NULL;
    if (enumerator)
        n->operands[ENUMERATOR_WIDTH].number = enumerator->type->width;
    draft_operands(d, n->operands, n->count);
    if (enumerator)
        draft_words_of(d, enumerator);
    for (size_t i = 0; kind == DI_FIXED_POINT_TYPE && i < COUNT_OF(n->tail); i++) {
        const IrValue *part = as_integer(n, n->tail[i], true);
        draft_number(d, (uint64_t)ir_word_count(part->type->width) << 32 | part->type->width);
        draft_words_of(d, part);
    }
    for (uint32_t i = 0; i < md_count(md_as_node(n->tail[0])); i++)
        draft_gap(d, draft_metadata(d, md_at(n->tail[0].node, i)), FORM_PLUS_ONE);
}

static void draft_by_layout(Draft *d, const NodeLayout *layout, const MdContent *content)
{
    const Release *release = &d->module->dialect;
    NodeWriter n;
    n.d = d;
    n.layout = layout;
    n.count = node_operand_count(layout, release);
    n.tail[0] = n.tail[1] = md_node_field(NULL);
    memset(n.operands, 0, MIN(layout->operand_limit, (uint32_t)NODE_MOST_OPERANDS) * sizeof *n.operands);
    if (layout->header_bits)
        n.operands[0].number =
            (uint64_t)content->distinct | layout->version | (release->sizes_are_metadata ? layout->size_bit : 0U);
    if (layout->kind != DI_EXPRESSION && layout->fields)
        set_fields(&n, content);
    draft_fields(&n);
}

void draft_node_record(Draft *d, const MdContent *content)
{
    uint32_t code = node_code(content);
    const NodeLayout *layout = node_layout(code);
    draft_require(d, layout->since <= d->module->dialect.number, md_node_kind_name(layout->kind));
    if (content->kind != MD_TUPLE)
        draft_by_layout(d, layout, content);
    for (uint32_t i = 0; content->kind == MD_TUPLE && i < content->count; i++)
        draft_gap(d, draft_metadata(d, content->fields[i]), FORM_PLUS_ONE);
    for (uint32_t i = 0; content->kind == DI_EXPRESSION && i < content->count; i++)
        draft_number(d, content->fields[i].number);
    draft_record(d, code);
}

void draft_location(Draft *d, const MdNode *location)
{
    if (mention_scope_of(d, location))
        return draft_word(d, (uint32_t)(location - d->module->nodes) << TAG_BITS | TAG_LOCATION);
    Arena *scratch = &d->scratch;
    const MdContent *content = md_peek(d->module, location, scratch);
    draft_require(d, content->kind == DI_LOCATION, "an instruction whose !dbg is no DILocation");
    if (content->kind == DI_LOCATION)
        draft_by_layout(d, &node_layout_of_debug_loc, content);
    draft_record(d, BC_BODY_DEBUG_LOC);
    arena_reset(scratch);
}
