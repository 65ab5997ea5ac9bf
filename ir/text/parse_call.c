/* call, invoke and callbr. */
#include "ir/text/parser.h"

static IrValue *parse_metadata_argument(Parser *p)
{
    IrMdValue *wrapper = ir_md_value_create(p->function);
    parse_md_operand(p, &wrapper->operand);
    return &wrapper->value;
}

static IrValue *parse_argument(Parser *p, const IrType *type)
{
    return type->kind == TYPE_METADATA ? parse_metadata_argument(p) : parse_value(p, type);
}

void parse_operand_list(Parser *p, int closing)
{
    PARSE_EACH_ITEM (p, closing)
        ARRAY_PUSH(p->scratch, &p->values, parse_argument(p, parse_value_type(p)));
}

static void parse_arguments(Parser *p, IrCall *call)
{
    lex_expect(&p->lex, '(');
    PARSE_EACH_ITEM (p, ')') {
        /* A musttail call passes its caller's variable arguments on. */
        if (lex_accept(&p->lex, TOKEN_DOTS))
            continue;
        const IrType *type = parse_value_type(p);
        ARRAY_PUSH(p->scratch, &p->types, type);
        ARRAY_PUSH(p->scratch, &p->attr_sets, parse_attrs(p, ATTRS_OF_VALUE));
        ARRAY_PUSH(p->scratch, &p->values, parse_argument(p, type));
    }
    call->argument_count = (uint32_t)p->values.count;
    parse_take_parameter_attrs(p, 0, &call->attrs);
}

static void parse_bundles(Parser *p, IrCall *call)
{
    ARRAY(IrBundle) bundles = {0};
    PARSE_EACH_ITEM (p, ']') {
        IrBundle bundle = {lex_expect_string(&p->lex), (uint32_t)p->values.count};
        lex_expect(&p->lex, '(');
        parse_operand_list(p, ')');
        bundle.count = (uint32_t)p->values.count - bundle.first;
        ARRAY_PUSH(&p->function->arena, &bundles, bundle);
    }
    call->bundles = bundles.items;
    call->bundle_count = (uint32_t)bundles.count;
}

static void parse_targets(Parser *p, IrOpcode opcode)
{
    lex_expect_keyword(&p->lex, KW_TO);
    ARRAY_PUSH(p->scratch, &p->values, parse_label(p));
    if (opcode == OP_INVOKE) {
        lex_expect_keyword(&p->lex, KW_UNWIND);
        ARRAY_PUSH(p->scratch, &p->values, parse_label(p));
        return;
    }
    lex_expect(&p->lex, '[');
    PARSE_EACH_ITEM (p, ']')
        ARRAY_PUSH(p->scratch, &p->values, parse_label(p));
}

static IrValue *parse_inline_asm(Parser *p, const IrType *type)
{
    Lexer *lex = &p->lex;
    uint32_t flags = 0;
    for (int bit; (bit = lex_accept_word(lex, WORD_ASM_FLAG, -1)) >= 0;)
        flags |= 1U << bit;
    Bytes text = lex_expect_string(lex);
    lex_expect(lex, ',');
    return ir_inline_asm(p->module, type, text, lex_expect_string(lex), flags);
}

/* The callee stands before the arguments that give its type, so any pointer will do for now. */
static IrValue *parse_callee(Parser *p, uint32_t address_space)
{
    const IrType *pointer = ir_type_pointer(p->module, NULL, address_space);
    return lex_accept_keyword(&p->lex, KW_ASM) ? parse_inline_asm(p, pointer) : parse_value(p, pointer);
}

/* The text states only the result, unless the function takes variable arguments. */
static const IrType *call_type(Parser *p, const IrType *stated, const IrValue *callee)
{
    uint32_t count = (uint32_t)p->types.count;
    p->types.count = 0;
    if (stated->kind == TYPE_FUNCTION)
        return stated;
    /* Nearly always it is the callee's, which is cheaper to compare than to look up. */
    const IrType *own = callee->kind == VALUE_FUNCTION ? ir_as_global(callee)->value_type : NULL;
    bool same = own && own->element == stated && own->member_count == count && !own->is_vararg;
    for (uint32_t i = 0; same && i < count; i++)
        same = own->members[i] == p->types.items[i];
    return same ? own : ir_type_function(p->module, stated, p->types.items, count, false);
}

void parse_call(Parser *p, IrInst *inst)
{
    Lexer *lex = &p->lex;
    IrCall *call = inst->call = ARENA_NEW(&p->function->arena, IrCall);
    call->convention = parse_convention(p);
    call->attrs.result = parse_attrs(p, ATTRS_OF_VALUE);
    uint32_t space = parse_address_space(p, ir_opcode(inst) == OP_CALLBR ? 0 : p->module->program_address_space);
    const char *type_start = lex->start;
    const IrType *stated = parse_type(p);
    if (stated->kind == TYPE_LABEL)
        PARSE_FAIL(p, type_start, "a function cannot return 'label'");
    IrValue *callee = parse_callee(p, space);
    if (ir_opcode(inst) != OP_INVOKE || !p->function->is_skimmed || !skim_arguments(p, inst, stated, callee)) {
        parse_arguments(p, call);
        inst->subject = call_type(p, stated, callee);
    }
    inst->value.type = inst->subject->element;
    call->attrs.function = parse_attrs(p, ATTRS_OF_FUNCTION);
    if (lex_accept(lex, '['))
        parse_bundles(p, call);
    if (ir_opcode(inst) != OP_CALL)
        parse_targets(p, ir_opcode(inst));
    ARRAY_PUSH(p->scratch, &p->values, callee);
}
