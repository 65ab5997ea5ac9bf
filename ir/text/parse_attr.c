#include "ir/text/named_bits.h"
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
static Bytes parse_unknown_argument(Parser *p)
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

static uint32_t parse_named_bits(Parser *p, const NamedBits *words, const char *what)
{
    const NamedBits *word = p->lex.kind == TOKEN_WORD ? named_bits_find(words, p->lex.text) : NULL;
    if (!word)
        lex_fail_expected(&p->lex, what);
    lex_next(&p->lex);
    return word->value;
}

/* Takes "name:" or "name :". */
static bool accept_label(Lexer *lex, Bytes name)
{
    if ((lex->kind != TOKEN_LABEL && lex->kind != TOKEN_WORD) || !bytes_equal(lex->text, name))
        return false;
    if (lex_accept(lex, TOKEN_WORD))
        lex_expect(lex, ':');
    else
        lex_next(lex);
    return true;
}

/* "read, argmem: readwrite": a default, then its exceptions. */
static uint64_t parse_memory(Parser *p)
{
    uint64_t memory = 0;
    do {
        bool on_targets = accept_label(&p->lex, BYTES("target_mem"));
        const NamedBits *location = memory_location_words;
        while (!on_targets && location->name.size && !accept_label(&p->lex, location->name))
            location++;
        IrAccess access = parse_named_bits(p, access_words, "a memory location or a kind of access");
        if (on_targets)
            memory = memory_with_access(memory_with_access(memory, MEMORY_TARGET_0, access), MEMORY_TARGET_1, access);
        else
            memory =
                location->name.size ? memory_with_access(memory, location->value, access) : memory_everywhere(access);
    } while (lex_accept(&p->lex, ','));
    return memory;
}

/* "address, ret: address, provenance": what follows "ret:" is for the result alone. */
static uint64_t parse_captures(Parser *p)
{
    uint64_t elsewhere = 0, result = 0;
    bool for_result = false;
    do {
        for_result |= accept_label(&p->lex, BYTES("ret"));
        *(for_result ? &result : &elsewhere) |= parse_named_bits(p, capture_words, "a part of a pointer");
    } while (lex_accept(&p->lex, ','));
    return elsewhere << CAPTURE_BITS | (for_result ? result : elsewhere);
}

/* "ieee|dynamic" for results and operands, or one word for both. */
static uint64_t parse_denormal_mode(Parser *p)
{
    const char *what = "a treatment of subnormal numbers";
    uint64_t results = parse_named_bits(p, denormal_words, what);
    return results | (lex_accept(&p->lex, '|') ? parse_named_bits(p, denormal_words, what) : results) << DENORMALS_BITS;
}

/* "preservesign, float: ieee", or either half. */
static uint64_t parse_denormals(Parser *p)
{
    uint64_t usual = 0;
    if (!accept_label(&p->lex, BYTES("float"))) {
        usual = parse_denormal_mode(p);
        if (!lex_accept(&p->lex, ','))
            return usual | usual << DENORMAL_MODE_BITS;
        if (!accept_label(&p->lex, BYTES("float")))
            lex_fail_expected(&p->lex, "'float:'");
    }
    return usual | parse_denormal_mode(p) << DENORMAL_MODE_BITS;
}

static uint64_t parse_allocation_kind(Parser *p)
{
    const char *start = p->lex.start;
    uint64_t bits = 0;
    for (Bytes rest = lex_expect_string(&p->lex); rest.size;) {
        Bytes name = bytes_split(&rest, ',');
        const NamedBits *word = named_bits_find(allocation_kind_words, name);
        if (!word)
            PARSE_FAIL(p, start, "'%.*s' is no kind of allocation", BYTES_ARG(name));
        bits |= word->value;
    }
    return bits;
}

static uint64_t parse_float_classes(Parser *p)
{
    if (p->lex.kind == TOKEN_INT)
        return lex_expect_unsigned(&p->lex, ALL_FLOAT_CLASSES);
    uint64_t bits = 0;
    do
        bits |= parse_named_bits(p, float_class_words, "a class of floating-point numbers");
    while (p->lex.kind != ')');
    return bits;
}

static uint64_t parse_pair(Parser *p, AttrKind kind)
{
    uint64_t first = lex_expect_unsigned(&p->lex, UINT32_MAX), omitted = kind == ATTR_ALLOCSIZE ? UINT32_MAX : first;
    return first << ATTR_PAIR_SHIFT | (lex_accept(&p->lex, ',') ? lex_expect_unsigned(&p->lex, UINT32_MAX) : omitted);
}

static uint64_t parse_bits(Parser *p, AttrKind kind)
{
    switch (kind) {
    case ATTR_ALLOCKIND:
        return parse_allocation_kind(p);
    case ATTR_CAPTURES:
        return parse_captures(p);
    case ATTR_DENORMAL_FPENV:
        return parse_denormals(p);
    case ATTR_MEMORY:
        return parse_memory(p);
    case ATTR_NOFPCLASS:
        return parse_float_classes(p);
    case ATTR_UWTABLE:
        return parse_named_bits(p, unwind_table_words, "'sync' or 'async'");
    default:
        return parse_pair(p, kind);
    }
}

static void parse_range(Parser *p, const IrType *type)
{
    ARRAY_PUSH(p->scratch, &p->values, parse_integer(p, type));
    lex_expect(&p->lex, ',');
    ARRAY_PUSH(p->scratch, &p->values, parse_integer(p, type));
}

/* "i32 0, 5" or "(0, 4), (8, 12)". */
static const IrValue *parse_bounds(Parser *p, AttrKind kind)
{
    size_t first = p->values.count;
    if (kind == ATTR_RANGE) {
        parse_range(p, parse_type(p));
    } else {
        do {
            lex_expect(&p->lex, '(');
            parse_range(p, ir_type_int(p->module, 64));
            lex_expect(&p->lex, ')');
        } while (lex_accept(&p->lex, ','));
    }
    uint32_t count = (uint32_t)(p->values.count - first);
    p->values.count = first;
    return attr_bounds(p->module, p->values.items + first, count);
}

static void parse_argument(Parser *p, Attr *attr)
{
    Lexer *lex = &p->lex;
    AttrArgument argument = attr_argument(attr->kind);
    if (attr->kind == ATTR_DEAD_ON_RETURN && lex->kind != '(') {
        attr->number = ATTR_WHOLE_OBJECT;
    } else if (argument == ATTR_TAKES_NUMBER) {
        attr->number = parse_number_argument(p, attr->kind);
    } else if (argument == ATTR_TAKES_TEXT) {
        attr->text = lex->kind == '(' ? parse_unknown_argument(p) : attr->text;
    } else if (attr->kind == ATTR_UWTABLE && lex->kind != '(') {
        attr->number = UNWIND_ASYNC;
    } else if (argument != ATTR_TAKES_NONE) {
        lex_expect(lex, '(');
        if (argument == ATTR_TAKES_TYPE)
            attr->type = parse_type(p);
        else if (argument == ATTR_TAKES_BITS)
            attr->number = parse_bits(p, attr->kind);
        else
            attr->bounds = parse_bounds(p, attr->kind);
        lex_expect(lex, ')');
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
