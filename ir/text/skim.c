/* Reading a body to IR_DEPTH_SKIM. It is the same parser, but before each instruction that it parses, this file passes
 * over the lines that the flow of control does not depend on. Their text is later copied as it is.
 *
 * A line is passed over only if it is laid out as LLVM prints it, and cannot hold a second instruction that matters.
 * Any failure while skimming, be it a mistake or just unusual text, makes the loader read the body again in full; so
 * what is accepted, what is written and what is reported never differ between the depths, but for mistakes inside the
 * lines that were passed over. Those reach the output unchanged. */
#include "ir/load.h"
#include "ir/text/parser.h"

void skim_give_up(Parser *p)
{
    _longjmp(p->lex.on_failure, 1);
}

/* Whether a word belongs to no line that can be passed over. Each terminator, pad, call and select has one of these. */
static bool is_telling_word(const Lexer *lex, const char *at)
{
    const Word *word = text_word(lex->source, at).entry;
    int keyword = word->meaning[WORD_KEYWORD] - 1;
    return word->meaning[WORD_OPCODE] || word->meaning[WORD_TYPE] - 1 == TYPE_LABEL || keyword == KW_UNWIND ||
           keyword == KW_BLOCKADDRESS;
}

/* The first `wanted` outside strings on the line from `at` on. NULL if there is none, or more than operands precede it.
 */
static inline const char *find_past_operands(Lexer *lex, const char *at, char wanted)
{
    for (;;) {
        at = lex->source->searches->next_among_operands(at, wanted);
        if (*at == wanted)
            return at;
        if (*at == '"') {
            const char *string = at;
            at = lex_skip_string(lex, at);
            if (memchr(string, '\n', (size_t)(at - string)))
                return NULL;
        } else if (*at >= 'a' && *at <= 'z' && !is_telling_word(lex, at)) {
            at += 2;
        } else {
            return NULL;
        }
    }
}

/* Where the first token of the next line is, if only operands stand from `at` to the end of this one, and the next is
 * indented as LLVM indents it. Else NULL. Comments may stand between, as rustc puts one above each call. */
static const char *next_line(Parser *p, const char *at)
{
    const char *end = find_past_operands(&p->lex, at, '\n');
    if (!end || end[-1] == ' ')
        return NULL;
    while (end[0] == '\n' && end[1] == ';') {
        p->function->has_skipped_comments = true;
        end = lex_skip_comment(&p->lex, end + 1);
    }
    if (!TEXT_STARTS_WITH(end, "\n  "))
        return NULL;
    if (end[3] == '%' || end[3] >= 'a')
        return end + 3;
    return end[3] == ' ' && end[4] == ' ' && end[5] == '#' ? end + 5 : NULL;
}

static bool shapes_flow(const AttrSet *attrs)
{
    return attr_has(attrs, ATTR_COLD) || attr_has(attrs, ATTR_NORETURN);
}

/* See IR_DEPTH_SKIM for what makes a call plain. */
static bool is_plain_callee(const IrFunction *callee)
{
    if (!callee || shapes_flow(callee->attrs.function))
        return false;
    if (callee->intrinsic == INTRINSIC_NONE)
        return !bytes_ends_with(callee->global.name, BYTES("cmp"));
    return !ir_intrinsic_is(callee->intrinsic, IS_COLD | NEVER_RETURNS | COPIES_MEMORY | SETS_MEMORY) &&
           callee->intrinsic != INTRINSIC_CORO_SUSPEND && callee->intrinsic != INTRINSIC_EXPERIMENTAL_DEOPTIMIZE;
}

/* After `call`: next_line, if the call is plain. Only a callee is followed by "(". */
static const char *line_after_plain_call(Parser *p, const char *at)
{
    Lexer *lex = &p->lex;
    const char *name = find_past_operands(lex, at, '@');
    if (!name)
        return NULL;
    lex_seek(lex, name);
    if (!is_plain_callee(ir_as_function(&parse_global_name(p)->value)) || lex->kind != '(')
        return NULL;
    const char *next = next_line(p, lex->end);
    if (!next)
        return NULL;
    lex_skip_group(lex, &(bool){true});
    bool is_plain = !shapes_flow(parse_attrs(p, ATTRS_OF_FUNCTION)) && !p->must_reprint;
    p->must_reprint = false;
    return is_plain && (lex->start == next || (lex->kind == ',' && lex->start < next)) ? next : NULL;
}

bool skim_arguments(Parser *p, IrInst *call, const IrType *stated, const IrValue *callee)
{
    Lexer *lex = &p->lex;
    const char *start = lex->start;
    if (!is_plain_callee(ir_as_function(callee)) || lex->kind != '(')
        return false;
    const IrType *type = ir_as_global(callee)->value_type;
    const char *end = find_past_operands(lex, start + 1, '\n');
    if (!end || type->element != stated || type->is_vararg)
        return false;
    lex_skip_group(lex, &(bool){true});
    if (lex->previous_end > end)
        skim_give_up(p);
    call->subject = type;
    call->call->skipped_arguments = (IrSpan){parse_position(p, start), (uint32_t)(lex->previous_end - start)};
    return true;
}

/* What follows the opcode of the call at `at`, or NULL. */
static inline const char *after_call(const char *at)
{
    return TEXT_STARTS_WITH(at, "call ")        ? at + strlen("call")
           : TEXT_STARTS_WITH(at, "tail call ") ? at + strlen("tail call")
                                                : NULL;
}

/* Those that compute a value, perhaps from memory, and on which no flow depends directly. */
static bool only_computes(int opcode)
{
    return (opcode >= OP_ADD && opcode <= OP_FREEZE) ||
           (opcode >= OP_ALLOCA && opcode <= OP_INSERTVALUE && opcode != OP_STORE);
}

/* At "%". Returns the next line if this one was passed over. */
static const char *pass_over_definition(Parser *p, IrBlock *block, const char *at)
{
    Lexer *lex = &p->lex;
    uint64_t number;
    unsigned digits = text_read_few_digits(at + 1, &number);
    const char *name_end = digits ? at + 1 + digits : text_skip_name(lex->source, at + 1),
               *operation = name_end + strlen(" = ");
    if (name_end == at + 1 || !TEXT_STARTS_WITH(name_end, " = "))
        return NULL;
    TextWord word = text_word(lex->source, operation);
    const char *operands = word.end, *next = NULL;
    int opcode = word.entry->meaning[WORD_OPCODE] - 1;
    if (only_computes(opcode))
        next = next_line(p, operands);
    else if ((operands = after_call(operation)))
        next = line_after_plain_call(p, operands);
    if (!next)
        return NULL;
    LocalName name = digits ? (LocalName){{0}, (uint32_t)number, at}
                            : (LocalName){bytes_between(at + 1, name_end), IR_NO_NUMBER, at};
    SkippedValue *skipped = ARENA_ARRAY(&p->function->arena, SkippedValue, 1);
    *skipped = (SkippedValue){
        {{.kind = VALUE_ARGUMENT}, p->function, name.name, name.number}, block, operation, MAX(opcode, OP_NONE)};
    parse_define_local(p, name, &skipped->stand_in.value);
    return next;
}

static const char *pass_over_line(Parser *p, IrBlock *block, const char *at)
{
    if (*at == '%')
        return pass_over_definition(p, block, at);
    if (*at == '#') {
        const char *next = next_line(p, text_word(p->lex.source, at + 1).end); /* past the "label" of #dbg_label */
        if (!next)
            skim_give_up(p);
        return next;
    }
    if (TEXT_STARTS_WITH(at, "store "))
        return next_line(p, at + strlen("store"));
    const char *arguments = after_call(at);
    return arguments ? line_after_plain_call(p, arguments) : NULL;
}

uint32_t skim_lines(Parser *p, IrBlock *block)
{
    const char *start = p->lex.start, *at = start;
    for (const char *next; (next = pass_over_line(p, block, at));)
        at = next;
    if (p->lex.start != at)
        lex_seek(&p->lex, at);
    return (uint32_t)(at - start);
}

/* OP_NONE unless the value is the result of an instruction that was passed over. */
static IrOpcode skipped_opcode(const Parser *p, const IrValue *value)
{
    bool is_skipped =
        value->kind == VALUE_ARGUMENT && value->id >= p->function->argument_count && value->id != IR_NO_NUMBER;
    return is_skipped ? ((const SkippedValue *)value)->opcode : OP_NONE;
}

/* The instruction knows its block, but is not listed there: its text stays part of what was passed over. */
static IrInst *read_skipped(Parser *p, IrValue *value)
{
    const SkippedValue *skipped = (const SkippedValue *)value;
    IrInst *inst = ir_load_blank_inst(p->function);
    lex_seek(&p->lex, skipped->at);
    parse_instruction(p, inst, skipped->at);
    if (!ir_types_compatible(inst->value.type, value->type))
        skim_give_up(p);
    inst->value.id = value->id;
    inst->block = skipped->block;
    inst->name = skipped->stand_in.name;
    parse_redefine_local(p, (LocalName){inst->name, skipped->stand_in.origin}, &inst->value);
    return inst;
}

void skim_read_compared_values(Parser *p)
{
    while (p->comparisons.count) {
        for (const IrInst *inst = ARRAY_POP(&p->comparisons);;) {
            if (skipped_opcode(p, ir_operand(inst, 1)) == OP_BITCAST)
                read_skipped(p, ir_operand(inst, 1));
            const IrValue *right = ir_operand(inst, 1);
            if (!(ir_is_constant(right) || right->opcode == OP_BITCAST) ||
                !ir_opcode_is_binary(skipped_opcode(p, ir_operand(inst, 0))))
                break;
            inst = read_skipped(p, ir_operand(inst, 0));
        }
    }
}
