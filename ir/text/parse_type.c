#include "ir/describe.h"
#include "ir/text/parser.h"

const char *parse_type_text(Parser *p, const IrType *type)
{
    Buffer text = {0};
    ir_type_text(type, &text);
    const char *kept = arena_bytes(p->scratch, bytes_first(buffer_view(&text), 200)).data;
    buffer_free(&text);
    return kept;
}

uint32_t parse_address_space(Parser *p, uint32_t otherwise)
{
    Lexer *lex = &p->lex;
    if (!lex_accept_keyword(lex, KW_ADDRSPACE))
        return otherwise;
    lex_expect(lex, '(');
    uint32_t space;
    if (lex->kind == TOKEN_STRING && lex->text.size == 1 && strchr("AGP", lex->text.data[0]))
        space = ir_module_address_space(p->module, lex_expect_string(lex).data[0]);
    else
        space = (uint32_t)lex_expect_unsigned(lex, IR_MAX_ADDRESS_SPACE);
    lex_expect(lex, ')');
    return space;
}

const IrType *parse_value_type(Parser *p)
{
    const char *start = p->lex.start;
    const IrType *type = parse_type(p);
    if (type->kind == TYPE_VOID || type->kind == TYPE_LABEL || type->kind == TYPE_FUNCTION)
        PARSE_FAIL(p, start, "the type '%s' cannot be used here", parse_type_text(p, type));
    return type;
}

/* Interns `shape` with the types above `first` as its members. */
static const IrType *with_members(Parser *p, IrType shape, size_t first)
{
    shape.member_count = (uint32_t)(p->types.count - first);
    shape.members = shape.member_count ? p->types.items + first : NULL;
    p->types.count = first;
    return ir_type_intern(p->module, &shape);
}

static void parse_fields(Parser *p)
{
    lex_expect(&p->lex, '{');
    PARSE_EACH_ITEM (p, '}')
        ARRAY_PUSH(p->scratch, &p->types, parse_value_type(p));
}

bool parse_struct_fields(Parser *p)
{
    bool packed = lex_accept(&p->lex, '<');
    parse_fields(p);
    if (packed)
        lex_expect(&p->lex, '>');
    return packed;
}

static const IrType *parse_sequence(Parser *p, bool is_vector)
{
    Lexer *lex = &p->lex;
    const char *start = lex->start;
    bool scalable = is_vector && lex_accept_keyword(lex, KW_VSCALE);
    if (scalable)
        lex_expect_keyword(lex, KW_X);
    uint64_t length = lex_expect_unsigned(lex, is_vector ? UINT32_MAX : UINT64_MAX);
    lex_expect_keyword(lex, KW_X);
    const IrType *element = parse_value_type(p);
    lex_expect(lex, is_vector ? '>' : ']');
    if (!is_vector)
        return ir_type_array(p->module, element, length);
    if (length == 0 || !(ir_type_scalar_bits(element) || element->kind == TYPE_POINTER || element->kind == TYPE_TARGET))
        PARSE_FAIL(p, start, "a vector needs at least one element, of a scalar type");
    return ir_type_vector(p->module, element, length, scalable);
}

static const IrType *parse_target_type(Parser *p)
{
    Lexer *lex = &p->lex;
    lex_expect(lex, '(');
    IrType shape = {.kind = TYPE_TARGET, .name = lex_expect_string(lex)};
    size_t first = p->types.count;
    U32Array integers = {0};
    while (lex_accept(lex, ',')) {
        if (lex->kind == TOKEN_INT || integers.count)
            ARRAY_PUSH(p->scratch, &integers, (uint32_t)lex_expect_unsigned(lex, UINT32_MAX));
        else
            ARRAY_PUSH(p->scratch, &p->types, parse_type(p));
    }
    lex_expect(lex, ')');
    shape.integers = integers.items;
    shape.integer_count = (uint32_t)integers.count;
    return with_members(p, shape, first);
}

static const IrType *parse_named_type(Parser *p)
{
    Lexer *lex = &p->lex;
    const IrType *type;
    if (lex->kind == TOKEN_LOCAL_NUMBER) {
        const MapValue *found = int_map_find(&p->text->numbered_types, lex->number);
        type = found ? found->pointer : NULL;
    } else if (!(type = ir_struct_find(p->module, lex->text))) {
        type = bytes_map_get(&p->text->type_aliases, lex->text);
    }
    if (!type)
        PARSE_FAIL(p, lex->start, "the type '%.*s' is not defined", BYTES_ARG(bytes_between(lex->start, lex->end)));
    lex_next(lex);
    return type;
}

/* "b8". NULL if there is none. */
static const IrType *accept_byte_type(Parser *p)
{
    Bytes digits = p->lex.text;
    uint64_t width;
    if (p->lex.kind != TOKEN_WORD || !bytes_consume(&digits, BYTES("b")) || !bytes_parse_u64(digits, 10, &width))
        return NULL;
    if (width == 0 || width > IR_MAX_INT_WIDTH)
        PARSE_FAIL(p, p->lex.start, "a byte type must have from 1 to %d bits", IR_MAX_INT_WIDTH);
    lex_next(&p->lex);
    return ir_type_intern(p->module, &(IrType){.kind = TYPE_INT, .is_byte = true, .width = (uint32_t)width});
}

static const IrType *parse_rarer_type(Parser *p)
{
    Lexer *lex = &p->lex;
    size_t first = p->types.count;
    const IrType *byte = accept_byte_type(p);
    if (byte)
        return byte;
    if (lex_accept(lex, '['))
        return parse_sequence(p, false);
    if (lex_accept_keyword(lex, KW_TARGET))
        return parse_target_type(p);
    bool packed = lex_accept(lex, '<');
    if (packed && lex->kind != '{')
        return parse_sequence(p, true);
    if (lex->kind != '{')
        lex_fail_expected(lex, "a type");
    parse_fields(p);
    if (packed)
        lex_expect(lex, '>');
    return with_members(p, (IrType){.kind = TYPE_STRUCT, .is_packed = packed}, first);
}

static inline const IrType *parse_base_type(Parser *p)
{
    Lexer *lex = &p->lex;
    if (lex_accept_keyword(lex, KW_PTR)) {
        uint32_t space = lex->kind == TOKEN_WORD ? parse_address_space(p, 0) : 0;
        return space ? ir_type_intern(p->module, &(IrType){.kind = TYPE_POINTER, .address_space = space})
                     : p->module->opaque_pointer;
    }
    if (lex->kind == TOKEN_INT_TYPE) {
        if (lex->number == 0 || lex->number > IR_MAX_INT_WIDTH)
            PARSE_FAIL(p, lex->start, "an integer's width must be from 1 to %d", IR_MAX_INT_WIDTH);
        const IrType *type = ir_type_int(p->module, (uint32_t)lex->number);
        lex_next(lex);
        return type;
    }
    int simple = lex_accept_word(lex, WORD_TYPE, -1);
    if (simple >= 0)
        return &p->module->simple_types[simple];
    if (lex->kind == TOKEN_LOCAL || lex->kind == TOKEN_LOCAL_NUMBER)
        return parse_named_type(p);
    parse_descend(p);
    const IrType *type = parse_rarer_type(p);
    p->depth--;
    return type;
}

static const IrType *parse_function_type(Parser *p, const IrType *result)
{
    size_t first = p->types.count;
    bool vararg = false;
    parse_descend(p);
    PARSE_EACH_ITEM (p, ')') {
        if (vararg)
            lex_fail_punctuation(&p->lex, ')');
        if (!(vararg = lex_accept(&p->lex, TOKEN_DOTS)))
            ARRAY_PUSH(p->scratch, &p->types, parse_value_type(p));
    }
    p->depth--;
    return with_members(p, (IrType){.kind = TYPE_FUNCTION, .element = result, .is_vararg = vararg}, first);
}

static const IrType *parse_type_suffix(Parser *p, const IrType *type)
{
    Lexer *lex = &p->lex;
    const char *start = lex->start;
    if (lex_accept(lex, '(')) {
        if (type->kind == TYPE_FUNCTION || type->kind == TYPE_LABEL)
            PARSE_FAIL(p, start, "a function cannot return '%s'", parse_type_text(p, type));
        type = parse_function_type(p, type);
    } else {
        uint32_t space = parse_address_space(p, 0);
        lex_expect(lex, '*');
        if (type->kind == TYPE_VOID || type->kind == TYPE_LABEL)
            PARSE_FAIL(p, start, "there is no pointer to '%s'", parse_type_text(p, type));
        type = ir_type_pointer(p->module, type, space);
    }
    if (type->depth > IR_MAX_NESTING)
        PARSE_FAIL(p, start, "the type nests deeper than the limit of %d", IR_MAX_NESTING);
    return type;
}

const IrType *parse_type(Parser *p)
{
    const IrType *type = parse_base_type(p);
    while (p->lex.kind == '*' || p->lex.kind == '(' || lex_at_keyword(&p->lex, KW_ADDRSPACE))
        type = parse_type_suffix(p, type);
    return type;
}
