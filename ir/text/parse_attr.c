#include "ir/text/parser.h"

#define LARGEST_ALIGNMENT (UINT64_C(1) << 32)

static uint64_t parse_power_of_two(Parser *p)
{
    const char *start = p->lex.start;
    uint64_t bytes = lex_expect_unsigned(&p->lex, LARGEST_ALIGNMENT);
    if (bytes == 0 || (bytes & (bytes - 1)))
        PARSE_FAIL(p, start, "an alignment must be a power of two");
    return bytes;
}

uint8_t parse_alignment(Parser *p)
{
    return ir_alignment_of(parse_power_of_two(p));
}

uint32_t parse_convention(Parser *p)
{
    enum { WEBKIT_CONVENTION = 12, LARGEST_CONVENTION = 1023 };
    Lexer *lex = &p->lex;
    if (lex->kind != TOKEN_WORD)
        return 0;
    Bytes digits = lex->text;
    if (lex_at_keyword(lex, KW_CC) ||
        (bytes_consume(&digits, BYTES("cc")) && digits.data[0] >= '0' && digits.data[0] <= '9')) {
        lex_seek(lex, lex->start + 2);
        return (uint32_t)lex_expect_unsigned(lex, LARGEST_CONVENTION);
    }
    /* Only read: releases from 18 on know it by its number alone. */
    if (lex_accept_keyword(lex, KW_WEBKIT_JSCC))
        return WEBKIT_CONVENTION;
    if (!lex_accept_keyword(lex, KW_RISCV_VLS_CC))
        return (uint32_t)lex_accept_word(lex, WORD_CONVENTION, 0);
    uint64_t width = 128;
    if (lex_accept(lex, '(')) {
        const char *start = lex->start;
        width = parse_power_of_two(p);
        if (width < SMALLEST_VLS_WIDTH || width > SMALLEST_VLS_WIDTH << (LAST_VLS_CONVENTION - FIRST_VLS_CONVENTION))
            PARSE_FAIL(p, start, "there is no such vector width");
        lex_expect(lex, ')');
    }
    return FIRST_VLS_CONVENTION + (uint32_t)__builtin_ctzll(width / SMALLEST_VLS_WIDTH);
}

/* "(8)", "=8" or "8". */
static uint64_t parse_number_argument(Parser *p, AttrKind kind)
{
    Lexer *lex = &p->lex;
    bool bracketed = !lex_accept(lex, '=') && lex_accept(lex, '(');
    uint64_t number =
        kind == ATTR_ALIGN || kind == ATTR_ALIGNSTACK ? parse_power_of_two(p) : lex_expect_unsigned(lex, UINT64_MAX);
    if (bracketed)
        lex_expect(lex, ')');
    return number;
}

static bool may_be_in_argument(int kind)
{
    return kind == TOKEN_WORD || kind == TOKEN_INT || kind == TOKEN_INT_TYPE || kind == TOKEN_LABEL ||
           kind == TOKEN_STRING || kind == ',' || kind == ':' || kind == '|' || kind == '(' || kind == ')';
}

/* The tokens between the parentheses, with one space for whatever stood between two of them. */
static Bytes parse_text_argument(Parser *p)
{
    Lexer *lex = &p->lex;
    ARRAY(char) text = {0};
    lex_next(lex);
    for (size_t depth = 0; depth || lex->kind != ')'; lex_next(lex)) {
        if (!may_be_in_argument(lex->kind))
            lex_fail_punctuation(lex, ')');
        depth += (size_t)(lex->kind == '(') - (lex->kind == ')');
        size_t size = (size_t)(lex->end - lex->start);
        ARRAY_RESERVE(p->scratch, &text, text.count + size + 1);
        if (text.count && lex->start != lex->previous_end)
            text.items[text.count++] = ' ';
        memcpy(text.items + text.count, lex->start, size);
        text.count += size;
    }
    lex_next(lex);
    return bytes_make(text.items, text.count);
}

static void parse_argument(Parser *p, Attr *attr)
{
    Lexer *lex = &p->lex;
    AttrArgument argument = attr_argument(attr->kind);
    if (argument == ATTR_TAKES_NUMBER) {
        attr->number = parse_number_argument(p, attr->kind);
    } else if (argument == ATTR_TAKES_TYPE) {
        lex_expect(lex, '(');
        attr->type = parse_type(p);
        lex_expect(lex, ')');
    } else if (argument == ATTR_TAKES_TEXT && lex->kind == '(') {
        attr->text = parse_text_argument(p);
    } else if (argument == ATTR_TAKES_TEXT && attr->kind != ATTR_UWTABLE && attr->kind != ATTR_UNKNOWN) {
        lex_fail_punctuation(lex, '(');
    }
}

/* False if no attribute starts here. */
static bool parse_attr(Parser *p, AttrPlace place)
{
    Lexer *lex = &p->lex;
    int kind = lex_meaning(lex, WORD_ATTR);
    Attr attr = {0};
    if (lex->kind == TOKEN_STRING) {
        attr = (Attr){.kind = ATTR_STRING, .key = lex_expect_string(lex)};
        if (lex_accept(lex, '='))
            attr.text = lex_expect_string(lex);
    } else if (kind >= 0 ? kind != ATTR_ALIGN || place != ATTRS_OF_FUNCTION
                         : place == ATTRS_IN_GROUP && lex->kind == TOKEN_WORD) {
        attr = kind >= 0 ? (Attr){.kind = (AttrKind)kind} : (Attr){.kind = ATTR_UNKNOWN, .key = lex->text};
        lex_next(lex);
        parse_argument(p, &attr);
    } else {
        return false;
    }
    ARRAY_PUSH(p->scratch, &p->attrs, attr);
    return true;
}

static const AttrSet *parse_group_reference(Parser *p)
{
    const MapValue *group = int_map_find(&p->text->attr_groups, p->lex.number);
    /* LLVM takes a missing group for an empty one. The writer may give its number to a new group. */
    p->must_reprint |= !group;
    lex_next(&p->lex);
    return group ? group->pointer : NULL;
}

const AttrSet *parse_attr_run(Parser *p, AttrPlace place)
{
    const AttrSet *groups = NULL;
    size_t first = p->attrs.count;
    for (;;) {
        if (place == ATTRS_OF_FUNCTION && p->lex.kind == TOKEN_ATTR_GROUP)
            groups = attr_union(p->module, groups, parse_group_reference(p));
        else if (!parse_attr(p, place))
            break;
    }
    size_t count = p->attrs.count - first;
    if (count == 0)
        return groups;
    p->attrs.count = first;
    return attr_union(p->module, attr_set(p->module, p->attrs.items + first, count), groups);
}

void parse_take_parameter_attrs(Parser *p, size_t first, AttrList *list)
{
    while (p->attr_sets.count > first && !ARRAY_LAST(&p->attr_sets))
        p->attr_sets.count--;
    size_t count = p->attr_sets.count - first, size = count * sizeof(AttrSet *);
    if (count == 0)
        return;
    void *room = p->function ? arena_alloc(&p->function->arena, size) : ir_module_alloc(p->module, size);
    list->parameters = memcpy(room, p->attr_sets.items + first, size);
    list->parameter_count = (uint32_t)count;
    p->attr_sets.count = first;
}
