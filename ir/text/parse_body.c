/* A function's blocks, with their debug records and use-list orders. */
#include "ir/load.h"
#include "ir/text/parser.h"
#include "ir/verify.h"

static MdNode *parse_next_node(Parser *p)
{
    lex_expect(&p->lex, ',');
    return parse_node(p);
}

static IrRecord *parse_record(Parser *p)
{
    Lexer *lex = &p->lex;
    const char *start = lex->start;
    int kind = lex->word->meaning[WORD_RECORD] - 1;
    if (kind < 0)
        lex_fail_expected(lex, "a debug record");
    IrRecord *record = ARENA_NEW(&p->function->arena, IrRecord);
    record->kind = (IrRecordKind)kind;
    lex_next(lex);
    lex_expect(lex, '(');
    if (kind == RECORD_LABEL) {
        record->variable = parse_node(p);
    } else {
        parse_md_operand(p, &record->value);
        record->variable = parse_next_node(p);
        record->expression = parse_next_node(p);
    }
    if (kind == RECORD_ASSIGN) {
        IrAssignment *assignment = record->assignment = ARENA_NEW(&p->function->arena, IrAssignment);
        assignment->id = parse_next_node(p);
        lex_expect(lex, ',');
        parse_md_operand(p, &assignment->address);
        assignment->address_expression = parse_next_node(p);
    }
    record->location = parse_next_node(p);
    lex_expect(lex, ')');
    record->source = parse_span(p, start);
    return record;
}

static IrInst *parse_line(Parser *p, IrBlock *block)
{
    Lexer *lex = &p->lex;
    IrInst *inst = ir_load_blank_inst(p->function);
    if (p->function->is_skimmed)
        inst->skipped_size = skim_lines(p, block);
    for (IrRecord **link = &inst->records; lex->kind == TOKEN_RECORD; link = &(*link)->next)
        *link = parse_record(p);
    LocalName name = parse_local_name(p, TOKEN_LOCAL);
    bool is_named = lex->start != name.at;
    if (is_named)
        lex_expect(lex, '=');
    parse_instruction(p, inst, name.at);
    inst->operation_size = (uint32_t)(lex->previous_end - name.at) - (lex->previous_end[-1] == ',');
    parse_attachments(p, inst);
    inst->name = name.name;
    if (inst->value.type->kind != TYPE_VOID)
        parse_define_local(p, name, &inst->value);
    else if (is_named)
        PARSE_FAIL(p, name.at, "an instruction without a result cannot have a name");
    inst->source = parse_span(p, name.at);
    ir_load_append(block, inst);
    if (p->function->is_skimmed) {
        if (ir_opcode(inst) == OP_ICMP || ir_opcode(inst) == OP_FCMP || ir_opcode_is_binary(ir_opcode(inst)))
            ARRAY_PUSH(p->scratch, &p->comparisons, inst);
        else if (ir_opcode(inst) == OP_INDIRECTBR || ir_opcode(inst) == OP_CALLBR)
            skim_give_up(p);
    }
    return inst;
}

/* The line of the label just taken, if it is as LLVM prints it. Other comments are not copied: they may be out of date.
 */
static IrSpan heading_span(Parser *p, const char *start)
{
    enum { COMMENT_COLUMN = 50 };
    const char *label_end = p->lex.previous_end, *at = MAX(start + COMMENT_COLUMN, label_end + 1);
    Bytes comment = p->lex.comment;
    if (label_end <= start || comment.data != at || !TEXT_STARTS_WITH(at, "; preds = %") ||
        text_skip_spaces(label_end) != at)
        return (IrSpan){0};
    return (IrSpan){parse_position(p, start), (uint32_t)(at + comment.size - start)};
}

/* From the comma after the value on. */
static void parse_use_order(Parser *p, IrValue *value)
{
    const char *start = p->lex.start;
    U32Array order = {0};
    lex_expect(&p->lex, ',');
    lex_expect(&p->lex, '{');
    PARSE_EACH_ITEM (p, '}')
        ARRAY_PUSH(p->scratch, &order, (uint32_t)lex_expect_unsigned(&p->lex, UINT32_MAX));
    if (ir_is_local(value) && !ir_load_order_uses(value, order.items, (uint32_t)order.count))
        PARSE_FAIL(p, start, "the indexes are not a permutation of the value's uses");
}

static void check_block_addresses(Parser *p, const char *start)
{
    const IrBlockAddress *address = __atomic_load_n(&p->function->block_addresses, __ATOMIC_ACQUIRE);
    for (; address; address = address->next) {
        const IrValue *block = parse_find_local(p, (LocalName){address->name, address->origin});
        if (!block || block->kind != VALUE_BLOCK)
            PARSE_FAIL(p, start, "a blockaddress names a block that this function does not have");
    }
}

/* After the last block. */
static void finish_skimming(Parser *p)
{
    IrFunction *function = p->function;
    if (parse_position(p, p->lex.end) != function->stored.at + function->stored.size)
        skim_give_up(p);
    function->value_limit = function->argument_count + p->next_number + (uint32_t)function->names.count + 1;
}

void parse_body(Parser *p, void *context)
{
    Lexer *lex = &p->lex;
    IrFunction *function = p->function = context;
    const char *start = lex->start;
    function->names_indexed = true;
    ARRAY_RESERVE(p->scratch, &p->values, 16);
    for (uint32_t i = 0; i < function->argument_count; i++) {
        IrArgument *argument = &function->arguments[i];
        parse_define_local(p, (LocalName){argument->name, argument->origin, start}, &argument->value);
    }
    lex_expect(lex, '{');
    do {
        LocalName label = parse_local_name(p, TOKEN_LABEL);
        IrBlock *block = parse_define_block(p, label);
        block->source = heading_span(p, label.at);
        while (!ir_is_terminator(parse_line(p, block)))
            continue;
    } while (lex->kind != '}' && !lex_at_keyword(lex, KW_USELISTORDER));
    if (function->is_skimmed)
        finish_skimming(p);
    while (lex_accept_keyword(lex, KW_USELISTORDER))
        parse_use_order(p, lex_meaning(lex, WORD_TYPE) == TYPE_LABEL ? parse_label(p) : parse_typed_value(p));
    if (lex->kind != '}')
        lex_fail_punctuation(lex, '}');
    skim_read_compared_values(p);
    for (const BlockOrder *order = pointer_map_get(&p->text->block_orders, function); order; order = order->next) {
        lex_seek(lex, order->at);
        parse_use_order(p, &parse_block_name(p)->value);
    }
    parse_check_forward_references(p);
    check_block_addresses(p, start);
    const char *why;
    const IrInst *faulty = ir_body_fault(function, &why);
    if (faulty)
        PARSE_FAIL(p, p->module->input.contents.data + faulty->source.at, "%s", why);
}
