#include "ir/text/dwarf_words.h"
#include "ir/text/parser.h"

static MdNode *parse_numbered_node(Parser *p)
{
    uint64_t number = p->lex.number;
    MdNode *node = number < p->module->node_count ? &p->module->nodes[number] : NULL;
    /* Where numbers are dense, the node is not even looked at: that would cost a cache miss for each mention. */
    if (p->text->sparse_nodes.count && (!node || node->number != number)) {
        const MapValue *found = int_map_find(&p->text->sparse_nodes, number);
        node = found ? found->pointer : NULL;
    }
    if (!node)
        PARSE_FAIL(p, p->lex.start, "'!%u' is not defined", (unsigned)number);
    lex_next(&p->lex);
    return node;
}

static bool at_node(const Lexer *lex)
{
    return lex->kind == TOKEN_MD_NUMBER || lex->kind == TOKEN_MD_NAME || lex_at_keyword(lex, KW_DISTINCT) ||
           (lex->kind == '!' && lex->end[strspn(lex->end, " \t")] != '"');
}

/* A node, a string or a constant. */
static MdField parse_metadata(Parser *p)
{
    if (at_node(&p->lex))
        return md_node_field(parse_node(p));
    if (lex_accept(&p->lex, '!'))
        return md_string_field(lex_expect_string(&p->lex));
    return lex_accept_keyword(&p->lex, KW_NULL) ? (MdField){0} : md_value_field(parse_typed_constant(p));
}

static void parse_tuple_fields(Parser *p)
{
    lex_expect(&p->lex, '{');
    PARSE_EACH_ITEM (p, '}')
        ARRAY_PUSH(p->scratch, &p->fields, parse_metadata(p));
}

static MdNode *take_node(Parser *p, MdNodeKind kind, bool distinct, size_t first)
{
    uint32_t count = (uint32_t)(p->fields.count - first);
    p->fields.count = first;
    return (distinct ? md_distinct : md_uniqued)(p->module, kind, count ? p->fields.items + first : NULL, count);
}

static MdField parse_number_field(Parser *p)
{
    enum { BITS_PER_DIGIT = 4 };
    Lexer *lex = &p->lex;
    if (lex->kind != TOKEN_INT || lex->is_huge || (lex->is_negative && lex->number > (uint64_t)INT64_MAX + 1)) {
        size_t width = MIN(lex->text.size * BITS_PER_DIGIT + 1, (size_t)IR_MAX_INT_WIDTH);
        return md_wide_field(parse_integer(p, ir_type_int(p->module, (uint32_t)width)));
    }
    MdField field = lex->is_negative ? md_signed_field((int64_t)(0 - lex->number)) : md_number_field(lex->number);
    lex_next(lex);
    return field;
}

/* A number or a word of the set, or several of them joined by "|". */
static MdField parse_words(Parser *p, DwarfWordSet set)
{
    Lexer *lex = &p->lex;
    uint64_t number = 0, part;
    do {
        if (lex->kind == TOKEN_INT)
            part = lex_expect_unsigned(lex, UINT64_MAX);
        else if (lex->kind == TOKEN_WORD &&
                 (dwarf_word_value(set, lex->text, &part) ||
                  (set == WORDS_OPERATION && dwarf_word_value(WORDS_ENCODING, lex->text, &part))))
            lex_next(lex);
        else
            lex_fail_expected(lex,
                              set == WORDS_OPERATION ? "an operation or a number" : "a value that this field can have");
        number |= part;
    } while (lex_accept(lex, '|'));
    return md_number_field(number);
}

static MdField parse_field_value(Parser *p, MdKey key)
{
    Lexer *lex = &p->lex;
    if (lex->kind == TOKEN_STRING)
        return md_string_field(lex_expect_string(lex));
    if (lex->kind == '{') {
        size_t first = p->fields.count;
        parse_tuple_fields(p);
        return md_node_field(take_node(p, MD_TUPLE, false, first));
    }
    if (lex->kind != TOKEN_WORD && lex->kind != TOKEN_INT)
        return parse_metadata(p);
    bool is_true = lex_accept_keyword(lex, KW_TRUE);
    if (is_true || lex_accept_keyword(lex, KW_FALSE))
        return md_bool_field(is_true);
    if (lex_meaning(lex, WORD_TYPE) >= 0 || lex_meaning(lex, WORD_KEYWORD) >= 0)
        return parse_metadata(p);
    return dwarf_words_for(key) ? parse_words(p, dwarf_words_for(key)) : parse_number_field(p);
}

static MdField parse_keyed_field(Parser *p)
{
    Lexer *lex = &p->lex;
    int key = lex->kind == TOKEN_LABEL ? lex->word->meaning[WORD_MD_KEY] - 1 : -1;
    if (key < 0)
        lex_fail_expected(lex, "the name of a field");
    lex_next(lex);
    return md_keyed((MdKey)key, parse_field_value(p, (MdKey)key));
}

/* From "!{" or "!DIKind(" on. The fields are left on the stack. */
static MdNodeKind parse_fields(Parser *p)
{
    Lexer *lex = &p->lex;
    int kind = lex->kind == '!' ? MD_TUPLE : lex->kind == TOKEN_MD_NAME ? lex->word->meaning[WORD_MD_NODE] - 1 : -1;
    if (kind < 0)
        lex_fail_expected(lex, "a metadata node");
    parse_descend(p);
    lex_next(lex);
    if (kind == MD_TUPLE) {
        parse_tuple_fields(p);
    } else {
        lex_expect(lex, '(');
        PARSE_EACH_ITEM (p, ')')
            ARRAY_PUSH(p->scratch, &p->fields,
                       kind == DI_EXPRESSION ? parse_words(p, WORDS_OPERATION) : parse_keyed_field(p));
    }
    p->depth--;
    return (MdNodeKind)kind;
}

MdNode *parse_node(Parser *p)
{
    if (p->lex.kind == TOKEN_MD_NUMBER)
        return parse_numbered_node(p);
    size_t first = p->fields.count;
    bool distinct = lex_accept_keyword(&p->lex, KW_DISTINCT);
    /* A copy of the text would be a second distinct node. */
    p->must_reprint |= distinct;
    return take_node(p, parse_fields(p), distinct, first);
}

const MdContent *parse_node_content(Parser *p)
{
    bool distinct = lex_accept_keyword(&p->lex, KW_DISTINCT);
    ARRAY_RESERVE(p->scratch, &p->fields, 16);
    MdNodeKind kind = parse_fields(p);
    MdContent *content = arena_alloc(p->scratch, sizeof(MdContent) + p->fields.count * sizeof(MdField));
    content->kind = (uint8_t)kind;
    content->distinct = distinct;
    content->count = (uint32_t)p->fields.count;
    memcpy(content->fields, p->fields.items, p->fields.count * sizeof(MdField));
    return content;
}

void parse_md_operand(Parser *p, IrMdOperand *operand)
{
    Lexer *lex = &p->lex;
    size_t first = p->values.count;
    bool is_list = lex->kind == TOKEN_MD_NAME && bytes_equal(lex->text, BYTES("DIArgList"));
    if (is_list) {
        lex_next(lex);
        lex_expect(lex, '(');
        PARSE_EACH_ITEM (p, ')')
            ARRAY_PUSH(p->scratch, &p->values, parse_typed_value(p));
    } else if (at_node(lex) || lex->kind == '!') {
        *operand = (IrMdOperand){.field = parse_metadata(p)};
        return;
    } else {
        ARRAY_PUSH(p->scratch, &p->values, parse_typed_value(p));
    }
    ir_md_operand_init(p->function, operand, p->values.items + first, (uint32_t)(p->values.count - first), is_list);
    p->values.count = first;
}

MdAttachment parse_attachment(Parser *p)
{
    Lexer *lex = &p->lex;
    if (lex->kind != TOKEN_MD_NAME)
        lex_fail_expected(lex, "metadata such as !dbg");
    int kind = lex->word->meaning[WORD_ATTACHMENT] - 1;
    MdAttachment attachment = {.kind = kind < 0 ? ATTACH_OTHER : (MdAttachmentKind)kind};
    if (kind < 0)
        attachment.name = ir_module_keep(p->module, lex->text);
    lex_next(lex);
    attachment.node = parse_node(p);
    return attachment;
}
