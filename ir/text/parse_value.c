/* Operands and constants. */
#include "ir/text/parser.h"
#include "ir/verify.h"

IrGlobal *parse_global_name(Parser *p)
{
    Lexer *lex = &p->lex;
    IrGlobal *global;
    if (lex->kind == TOKEN_GLOBAL_NUMBER) {
        const MapValue *found = int_map_find(&p->text->numbered_globals, lex->number);
        global = found ? found->pointer : NULL;
    } else if (lex->kind == TOKEN_GLOBAL) {
        global = ir_module_find_as_read(p->module, lex->text);
    } else {
        lex_fail_expected(lex, "the name of a global");
    }
    if (!global)
        PARSE_FAIL(p, lex->start, "'%.*s' is not defined", BYTES_ARG(bytes_between(lex->start, lex->end)));
    lex_next(lex);
    return global;
}

/* Leaves the elements on `values` and returns their number. */
static uint32_t parse_elements(Parser *p, int closing)
{
    size_t first = p->values.count;
    PARSE_EACH_ITEM (p, closing)
        ARRAY_PUSH(p->scratch, &p->values, parse_typed_constant(p));
    return (uint32_t)(p->values.count - first);
}

static IrValue **take_values(Parser *p, uint32_t count)
{
    p->values.count -= count;
    return count ? p->values.items + p->values.count : NULL;
}

static IrValue *parse_aggregate(Parser *p, const IrType *type)
{
    Lexer *lex = &p->lex;
    const char *start = lex->start;
    bool angled = lex_accept(lex, '<');
    IrTypeKind kind = lex_accept(lex, '{') ? TYPE_STRUCT : !angled && lex_accept(lex, '[') ? TYPE_ARRAY : TYPE_VECTOR;
    uint32_t count = parse_elements(p, kind == TYPE_STRUCT ? '}' : kind == TYPE_ARRAY ? ']' : '>');
    if (angled && kind == TYPE_STRUCT)
        lex_expect(lex, '>');
    IrValue **elements = take_values(p, count);
    bool fits =
        type->kind == kind && !type->is_scalable &&
        (kind == TYPE_STRUCT ? count == type->member_count && angled == type->is_packed : count == type->length);
    for (uint32_t i = 0; fits && i < count; i++)
        fits = ir_types_compatible(elements[i]->type, ir_type_member(type, i));
    if (!fits)
        PARSE_FAIL(p, start, "the elements do not match the type '%s'", parse_type_text(p, type));
    /* LLVM reads "[]" as undefined. */
    return kind == TYPE_ARRAY && count == 0 ? ir_const_poison(p->module, type)
                                            : ir_const_aggregate(p->module, type, elements, count);
}

static void parse_expression_operands(Parser *p, IrInst *shape)
{
    Lexer *lex = &p->lex;
    U32Array indices = {0};
    size_t first = p->values.count;
    if (ir_opcode(shape) == OP_GEP) {
        shape->subject = parse_value_type(p);
        lex_expect(lex, ',');
    }
    do {
        if (ir_opcode(shape) == OP_GEP && lex_accept_keyword(lex, KW_INRANGE)) {
            shape->flags |= IR_INRANGE_INDEX;
            shape->range.low = (int64_t)(p->values.count - first);
        }
        if (lex->kind == TOKEN_INT && (ir_opcode(shape) == OP_EXTRACTVALUE || ir_opcode(shape) == OP_INSERTVALUE))
            ARRAY_PUSH(p->scratch, &indices, (uint32_t)lex_expect_unsigned(lex, UINT32_MAX));
        else
            ARRAY_PUSH(p->scratch, &p->values, parse_typed_constant(p));
    } while (!ir_opcode_is_cast(ir_opcode(shape)) && lex_accept(lex, ','));
    if (indices.count) {
        shape->indices.items = indices.items;
        shape->indices.count = (uint32_t)indices.count;
    }
    shape->operand_count = (uint32_t)(p->values.count - first);
}

static const IrType *parse_expression_type(Parser *p, IrInst *shape, size_t first)
{
    if (ir_opcode_is_cast(ir_opcode(shape))) {
        lex_expect_keyword(&p->lex, KW_TO);
        const IrType *type = parse_value_type(p);
        return ir_cast_is_valid(ir_opcode(shape), p->values.items[first]->type, type) ? type : NULL;
    }
    shape->operands = ARENA_ARRAY(p->scratch, IrUse, shape->operand_count);
    for (uint32_t i = 0; i < shape->operand_count; i++)
        shape->operands[i].value = p->values.items[first + i];
    return ir_infer_type(p->module, shape);
}

static IrValue *parse_expression(Parser *p)
{
    Lexer *lex = &p->lex;
    const char *start = lex->start;
    IrInst shape = {.value.opcode = (uint8_t)lex_expect_word(lex, WORD_OPCODE, "a value")};
    parse_modifiers(p, &shape);
    if (ir_opcode(&shape) == OP_GEP && lex_accept_keyword(lex, KW_INRANGE)) {
        shape.flags |= IR_INRANGE;
        lex_expect(lex, '(');
        shape.range.low = lex_expect_signed(lex);
        lex_expect(lex, ',');
        shape.range.high = lex_expect_signed(lex);
        lex_expect(lex, ')');
    }
    lex_expect(lex, '(');
    size_t first = p->values.count;
    parse_expression_operands(p, &shape);
    shape.value.type = parse_expression_type(p, &shape, first);
    lex_expect(lex, ')');
    if (!shape.value.type || ir_opcode(&shape) == OP_CMPXCHG || ir_opcode(&shape) == OP_ATOMICRMW)
        PARSE_FAIL(p, start, "this is not a valid constant expression");
    IrValue **operands = take_values(p, shape.operand_count);
    if (ir_opcode(&shape) == OP_BITCAST)
        return ir_const_cast(p->module, OP_BITCAST, operands[0], shape.value.type);
    return ir_const_expr(p->module, &shape, operands, shape.operand_count);
}

static IrValue *parse_block_address(Parser *p, const IrType *type)
{
    Lexer *lex = &p->lex;
    lex_expect(lex, '(');
    const char *start = lex->start;
    IrFunction *function = ir_as_function(&parse_global_name(p)->value);
    if (!function || function->stored.size == 0)
        PARSE_FAIL(p, start, "a block address needs a function with a body");
    lex_expect(lex, ',');
    if (lex->kind != TOKEN_LOCAL && lex->kind != TOKEN_LOCAL_NUMBER)
        lex_fail_expected(lex, "the name of a block");
    LocalName block = parse_local_name(p, TOKEN_LOCAL);
    lex_expect(lex, ')');
    p->must_reprint = true;
    return ir_const_block_address(p->module, type, function, block.name, block.number);
}

/* The constants that wrap others. NULL if they are of the wrong kind. */
static IrValue *parse_wrapper(Parser *p, Keyword keyword, const IrType *type)
{
    if (keyword == KW_DSO_LOCAL_EQUIVALENT || keyword == KW_NO_CFI) {
        IrValue *global = &parse_global_name(p)->value;
        return ir_const_compound(p->module, keyword == KW_NO_CFI ? VALUE_NO_CFI : VALUE_DSO_LOCAL_EQUIVALENT,
                                 global->type, &global, 1);
    }
    lex_expect(&p->lex, '(');
    uint32_t count = parse_elements(p, ')');
    IrValue **elements = take_values(p, count);
    if (keyword == KW_PTRAUTH)
        return count >= 2 ? ir_const_compound(p->module, VALUE_PTRAUTH, elements[0]->type, elements, count) : NULL;
    bool fits = count == 1 && type->kind == TYPE_VECTOR && ir_types_compatible(elements[0]->type, type->element);
    return fits ? ir_const_splat(p->module, type, elements[0]) : NULL;
}

/* After the keyword. NULL if it cannot have this type. */
static IrValue *parse_keyword_constant(Parser *p, Keyword keyword, const IrType *type)
{
    switch (keyword) {
    case KW_TRUE:
    case KW_FALSE:
        return ir_const_bool(p->module, keyword == KW_TRUE);
    case KW_NULL:
    case KW_NONE:
        return type->kind == (keyword == KW_NULL ? TYPE_POINTER : TYPE_TOKEN) ? ir_const_zero(p->module, type) : NULL;
    case KW_ZEROINITIALIZER:
        return ir_const_zero(p->module, type);
    case KW_UNDEF:
        return ir_const_undef(p->module, type);
    case KW_POISON:
        return ir_const_poison(p->module, type);
    case KW_C:
        return ir_const_string_for(p->module, type, lex_expect_string(&p->lex));
    case KW_BLOCKADDRESS:
        return type->kind == TYPE_POINTER ? parse_block_address(p, type) : NULL;
    case KW_DSO_LOCAL_EQUIVALENT:
    case KW_NO_CFI:
    case KW_PTRAUTH:
    case KW_SPLAT:
        return parse_wrapper(p, keyword, type);
    default:
        return NULL;
    }
}

static IrValue *parse_composite(Parser *p, const IrType *type)
{
    Lexer *lex = &p->lex;
    if (lex->kind == '{' || lex->kind == '[' || lex->kind == '<')
        return parse_aggregate(p, type);
    int keyword = lex_accept_word(lex, WORD_KEYWORD, -1);
    if (keyword >= 0)
        return parse_keyword_constant(p, (Keyword)keyword, type);
    if (lex->kind == TOKEN_WORD && bytes_starts_with(lex->text, BYTES("f0x")))
        return parse_float(p, type);
    return parse_at_hex_integer(p) ? parse_integer(p, type) : parse_expression(p);
}

IrValue *parse_constant(Parser *p, const IrType *type)
{
    Lexer *lex = &p->lex;
    const char *start = lex->start;
    IrValue *value;
    if (type && lex->kind == TOKEN_INT)
        return parse_integer(p, type);
    if (lex->kind == TOKEN_GLOBAL || lex->kind == TOKEN_GLOBAL_NUMBER) {
        value = &parse_global_name(p)->value;
    } else if (type && lex->kind == TOKEN_FLOAT) {
        value = parse_float(p, type);
    } else {
        parse_descend(p);
        value = type ? parse_composite(p, type) : parse_expression(p);
        p->depth--;
    }
    if (type &&
        (!value || type->kind == TYPE_METADATA || (value->type != type && !ir_types_compatible(value->type, type))))
        PARSE_FAIL(p, start, "this is not a value of the type '%s'", parse_type_text(p, type));
    return value;
}

IrValue *parse_value(Parser *p, const IrType *type)
{
    return p->lex.kind == TOKEN_LOCAL_NUMBER || p->lex.kind == TOKEN_LOCAL ? parse_local(p, type)
                                                                           : parse_constant(p, type);
}

IrValue *parse_typed_value(Parser *p)
{
    return parse_value(p, parse_value_type(p));
}

IrValue *parse_typed_constant(Parser *p)
{
    return parse_constant(p, parse_value_type(p));
}
