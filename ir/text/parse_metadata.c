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

/* A number, a word, or several of them joined by "|". */
static MdField parse_scalar_field(Parser *p)
{
    Lexer *lex = &p->lex;
    const char *start = lex->start;
    bool negative = lex->is_negative && lex->number != 0;
    bool plain = lex->kind == TOKEN_INT && !lex->is_huge && (!negative || lex->number <= (uint64_t)INT64_MAX + 1);
    MdField number = md_field(negative ? MD_SIGNED : MD_UNSIGNED, negative ? 0 - lex->number : lex->number, 0);
    for (lex_next(lex); lex_accept(lex, '|'); plain = false)
        if (!lex_accept(lex, TOKEN_WORD) && !lex_accept(lex, TOKEN_INT))
            lex_fail_expected(lex, "a flag");
    return plain ? number : md_word_field(bytes_between(start, lex->previous_end));
}

static MdField parse_field_value(Parser *p)
{
    Lexer *lex = &p->lex;
    if (lex->kind == TOKEN_STRING)
        return md_string_field(lex_expect_string(lex));
    if (lex->kind == '{') {
        size_t first = p->fields.count;
        parse_tuple_fields(p);
        return md_node_field(take_node(p, MD_TUPLE, false, first));
    }
    bool is_word =
        lex->kind == TOKEN_WORD && lex_meaning(lex, WORD_TYPE) < 0 &&
        (lex_meaning(lex, WORD_KEYWORD) < 0 || lex_at_keyword(lex, KW_TRUE) || lex_at_keyword(lex, KW_FALSE));
    return is_word || lex->kind == TOKEN_INT ? parse_scalar_field(p) : parse_metadata(p);
}

static MdField parse_keyed_field(Parser *p)
{
    Lexer *lex = &p->lex;
    int key = lex->kind == TOKEN_LABEL ? lex->word->meaning[WORD_MD_KEY] - 1 : -1;
    if (key < 0)
        lex_fail_expected(lex, "the name of a field");
    lex_next(lex);
    return md_keyed((MdKey)key, parse_field_value(p));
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
        PARSE_EACH_ITEM (p, ')') {
            if (kind == DI_EXPRESSION && lex->kind != TOKEN_WORD && lex->kind != TOKEN_INT)
                lex_fail_expected(lex, "an operation or a number");
            ARRAY_PUSH(p->scratch, &p->fields, kind == DI_EXPRESSION ? parse_scalar_field(p) : parse_keyed_field(p));
        }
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
