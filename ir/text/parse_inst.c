/* One instruction, from its opcode to its last attachment. Operands are collected on `values`. */
#include "ir/load.h"
#include "ir/text/parser.h"
#include "ir/verify.h"

static uint32_t allowed_flags(IrOpcode opcode)
{
    static const uint32_t allowed[OP_COUNT] = {
        [OP_ADD] = IR_NUW | IR_NSW,
        [OP_SUB] = IR_NUW | IR_NSW,
        [OP_MUL] = IR_NUW | IR_NSW,
        [OP_SHL] = IR_NUW | IR_NSW,
        [OP_TRUNC] = IR_NUW | IR_NSW,
        [OP_UDIV] = IR_EXACT,
        [OP_SDIV] = IR_EXACT,
        [OP_LSHR] = IR_EXACT,
        [OP_ASHR] = IR_EXACT,
        [OP_OR] = IR_DISJOINT,
        [OP_ZEXT] = IR_NNEG,
        [OP_UITOFP] = IR_NNEG | IR_FAST,
        [OP_SITOFP] = IR_FAST,
        [OP_ICMP] = IR_SAMESIGN,
        [OP_GEP] = IR_INBOUNDS | IR_NUSW | IR_NUW,
        [OP_FADD] = IR_FAST,
        [OP_FSUB] = IR_FAST,
        [OP_FMUL] = IR_FAST,
        [OP_FDIV] = IR_FAST,
        [OP_FREM] = IR_FAST,
        [OP_FNEG] = IR_FAST,
        [OP_FCMP] = IR_FAST,
        [OP_FPTRUNC] = IR_FAST,
        [OP_FPEXT] = IR_FAST,
        [OP_SELECT] = IR_FAST,
        [OP_PHI] = IR_FAST,
        [OP_CALL] = IR_FAST,
        [OP_LOAD] = IR_VOLATILE,
        [OP_STORE] = IR_VOLATILE,
        [OP_ATOMICRMW] = IR_VOLATILE | IR_ELEMENTWISE,
        [OP_CMPXCHG] = IR_VOLATILE | IR_WEAK,
        [OP_ALLOCA] = IR_INALLOCA | IR_SWIFTERROR,
    };
    return allowed[opcode];
}

static uint32_t current_flag(const Lexer *lex)
{
    int bit = lex_meaning(lex, WORD_FLAG);
    return bit >= 0 ? 1U << bit : lex_at_keyword(lex, KW_FAST) ? IR_FAST : 0;
}

void parse_modifiers(Parser *p, IrInst *inst)
{
    Lexer *lex = &p->lex;
    IrOpcode opcode = ir_opcode(inst);
    for (uint32_t flag; (flag = current_flag(lex) & allowed_flags(opcode)); lex_next(lex))
        inst->flags |= flag == IR_INBOUNDS ? IR_INBOUNDS | IR_NUSW : flag;
    if (opcode == OP_ICMP || opcode == OP_FCMP)
        inst->predicate = (uint8_t)lex_expect_word(lex, opcode == OP_ICMP ? WORD_ICMP : WORD_FCMP, "a predicate");
    else if (opcode == OP_ATOMICRMW)
        inst->predicate = (uint8_t)lex_expect_word(lex, WORD_RMW, "an atomic operation");
}

static inline IrValue *push(Parser *p, IrValue *value)
{
    ARRAY_PUSH(p->scratch, &p->values, value);
    return value;
}

static void parse_operands(Parser *p, int count)
{
    push(p, parse_typed_value(p));
    while (--count) {
        lex_expect(&p->lex, ',');
        push(p, parse_typed_value(p));
    }
}

/* Takes a comma, unless an attachment follows it. Either way the comma is gone, which the attachments allow for. */
static inline bool more_follows(Parser *p)
{
    return lex_accept(&p->lex, ',') && p->lex.kind != TOKEN_MD_NAME;
}

static void parse_trailing_alignment(Parser *p, IrInst *inst)
{
    if (!more_follows(p))
        return;
    lex_expect_keyword(&p->lex, KW_ALIGN);
    inst->alignment = parse_alignment(p);
}

static void parse_ordering(Parser *p, IrInst *inst)
{
    Lexer *lex = &p->lex;
    if (lex_accept_keyword(lex, KW_SYNCSCOPE)) {
        lex_expect(lex, '(');
        inst->sync_scope = lex_expect_string(lex);
        lex_expect(lex, ')');
    }
    inst->ordering = (uint8_t)lex_expect_word(lex, WORD_ORDERING, "a memory ordering");
    if (ir_opcode(inst) == OP_CMPXCHG)
        inst->failure_ordering = (uint8_t)lex_expect_word(lex, WORD_ORDERING, "a memory ordering");
}

static void parse_memory_access(Parser *p, IrInst *inst)
{
    IrOpcode opcode = ir_opcode(inst);
    bool atomic = (opcode != OP_LOAD && opcode != OP_STORE) || lex_accept_keyword(&p->lex, KW_ATOMIC);
    if (current_flag(&p->lex) == IR_VOLATILE && lex_accept(&p->lex, TOKEN_WORD))
        inst->flags |= IR_VOLATILE;
    if (opcode == OP_LOAD) {
        inst->value.type = parse_value_type(p);
        lex_expect(&p->lex, ',');
    }
    parse_operands(p, opcode == OP_LOAD ? 1 : opcode == OP_CMPXCHG ? 3 : 2);
    if (atomic)
        parse_ordering(p, inst);
    parse_trailing_alignment(p, inst);
}

static void parse_alloca(Parser *p, IrInst *inst)
{
    Lexer *lex = &p->lex;
    uint32_t space = 0;
    inst->subject = parse_value_type(p);
    while (more_follows(p)) {
        if (lex_accept_keyword(lex, KW_ALIGN))
            inst->alignment = parse_alignment(p);
        else if (lex_at_keyword(lex, KW_ADDRSPACE))
            space = parse_address_space(p, 0);
        else
            push(p, parse_typed_value(p));
    }
    if (p->values.count == 0)
        push(p, ir_const_int(p->module, ir_type_int(p->module, 32), 1));
    inst->value.type = ir_type_pointer(p->module, inst->subject, space);
}

static void parse_phi(Parser *p, IrInst *inst)
{
    Lexer *lex = &p->lex;
    inst->value.type = parse_value_type(p);
    for (bool more = lex->kind == '['; more; more = more_follows(p)) {
        lex_expect(lex, '[');
        push(p, parse_value(p, inst->value.type));
        lex_expect(lex, ',');
        push(p, &parse_block_name(p)->value);
        lex_expect(lex, ']');
    }
    p->values.count /= 2;
    inst->incoming = ARENA_ARRAY(&p->function->arena, IrBlock *, p->values.count);
    for (size_t i = 0; i < p->values.count; i++) {
        inst->incoming[i] = (IrBlock *)p->values.items[2 * i + 1];
        p->values.items[i] = p->values.items[2 * i];
    }
}

static void parse_indices(Parser *p, IrInst *inst)
{
    U32Array indices = {0};
    while (more_follows(p))
        ARRAY_PUSH(&p->function->arena, &indices, (uint32_t)lex_expect_unsigned(&p->lex, UINT32_MAX));
    inst->indices.items = indices.items;
    inst->indices.count = (uint32_t)indices.count;
}

static void parse_next_label(Parser *p)
{
    lex_expect(&p->lex, ',');
    push(p, parse_label(p));
}

static void parse_label_list(Parser *p)
{
    lex_expect(&p->lex, '[');
    PARSE_EACH_ITEM (p, ']')
        push(p, parse_label(p));
}

static void parse_branch(Parser *p, IrOpcode opcode)
{
    Lexer *lex = &p->lex;
    if (opcode == OP_BR && lex_meaning(lex, WORD_TYPE) == TYPE_LABEL) {
        push(p, parse_label(p));
        return;
    }
    parse_operands(p, 1);
    if (opcode == OP_INDIRECTBR) {
        lex_expect(lex, ',');
        parse_label_list(p);
        return;
    }
    parse_next_label(p);
    if (opcode == OP_BR) {
        parse_next_label(p);
        return;
    }
    for (lex_expect(lex, '['); !lex_accept(lex, ']'); parse_next_label(p))
        parse_operands(p, 1);
}

static void parse_return(Parser *p)
{
    const char *start = p->lex.start;
    const IrType *type = parse_type(p);
    if (type->kind == TYPE_LABEL || type->kind == TYPE_FUNCTION)
        PARSE_FAIL(p, start, "the type '%s' cannot be returned", parse_type_text(p, type));
    if (type->kind != TYPE_VOID)
        push(p, parse_value(p, type));
}

/* The target becomes the second operand. */
static void parse_unwind_target(Parser *p, IrInst *inst)
{
    lex_expect_keyword(&p->lex, KW_UNWIND);
    if (lex_accept_keyword(&p->lex, KW_TO)) {
        lex_expect_keyword(&p->lex, KW_CALLER);
        return;
    }
    IrValue *target = push(p, parse_label(p));
    memmove(p->values.items + 2, p->values.items + 1, (p->values.count - 2) * sizeof(IrValue *));
    p->values.items[1] = target;
    inst->flags |= IR_HAS_UNWIND_TARGET;
}

static void parse_funclet(Parser *p, IrInst *inst)
{
    Lexer *lex = &p->lex;
    IrOpcode opcode = ir_opcode(inst);
    const IrType *token = ir_type_simple(p->module, TYPE_TOKEN);
    lex_expect_keyword(lex, ir_is_eh_pad(inst) ? KW_WITHIN : KW_FROM);
    push(p, parse_value(p, token));
    if (ir_is_eh_pad(inst))
        inst->value.type = token;
    if (opcode == OP_CATCHSWITCH)
        parse_label_list(p);
    if (opcode == OP_CATCHSWITCH || opcode == OP_CLEANUPRET) {
        parse_unwind_target(p, inst);
    } else if (opcode == OP_CATCHRET) {
        lex_expect_keyword(lex, KW_TO);
        push(p, parse_label(p));
    } else {
        lex_expect(lex, '[');
        parse_operand_list(p, ']');
    }
}

static void parse_landingpad(Parser *p, IrInst *inst)
{
    inst->value.type = parse_value_type(p);
    if (lex_accept_keyword(&p->lex, KW_CLEANUP))
        inst->flags |= IR_CLEANUP;
    while (lex_accept_keyword(&p->lex, KW_CATCH) || lex_accept_keyword(&p->lex, KW_FILTER))
        push(p, parse_typed_constant(p));
}

/* For the opcodes whose result type follows from their operands. */
static void parse_computation(Parser *p, IrInst *inst)
{
    switch (ir_opcode(inst)) {
    case OP_GEP:
        inst->subject = parse_value_type(p);
        lex_expect(&p->lex, ',');
        do
            parse_operands(p, 1);
        while (more_follows(p));
        return;
    case OP_FNEG:
    case OP_FREEZE:
        return parse_operands(p, 1);
    case OP_EXTRACTELEMENT:
        return parse_operands(p, 2);
    case OP_SELECT:
    case OP_INSERTELEMENT:
    case OP_SHUFFLEVECTOR:
        return parse_operands(p, 3);
    case OP_EXTRACTVALUE:
    case OP_INSERTVALUE:
        parse_operands(p, ir_opcode(inst) == OP_EXTRACTVALUE ? 1 : 2);
        return parse_indices(p, inst);
    case OP_CMPXCHG:
    case OP_ATOMICRMW:
        return parse_memory_access(p, inst);
    default: {
        const IrType *type = parse_value_type(p);
        push(p, parse_value(p, type));
        lex_expect(&p->lex, ',');
        push(p, parse_value(p, type));
    }
    }
}

static void parse_conversion(Parser *p, IrInst *inst)
{
    parse_operands(p, 1);
    if (ir_opcode(inst) == OP_VA_ARG)
        lex_expect(&p->lex, ',');
    else
        lex_expect_keyword(&p->lex, KW_TO);
    inst->value.type = parse_value_type(p);
}

/* Leaves the type NULL if it is to be inferred. */
static void parse_by_opcode(Parser *p, IrInst *inst)
{
    IrOpcode opcode = ir_opcode(inst);
    inst->value.type = &p->module->simple_types[TYPE_VOID];
    switch (opcode) {
    case OP_LOAD:
    case OP_STORE:
        return parse_memory_access(p, inst);
    case OP_CALL:
    case OP_INVOKE:
    case OP_CALLBR:
        return parse_call(p, inst);
    case OP_BR:
    case OP_SWITCH:
    case OP_INDIRECTBR:
        return parse_branch(p, opcode);
    case OP_PHI:
        return parse_phi(p, inst);
    case OP_ALLOCA:
        return parse_alloca(p, inst);
    case OP_RET:
        return parse_return(p);
    case OP_RESUME:
        return parse_operands(p, 1);
    case OP_UNREACHABLE:
        return;
    case OP_FENCE:
        return parse_ordering(p, inst);
    case OP_LANDINGPAD:
        return parse_landingpad(p, inst);
    case OP_CLEANUPRET:
    case OP_CATCHRET:
    case OP_CATCHSWITCH:
    case OP_CATCHPAD:
    case OP_CLEANUPPAD:
        return parse_funclet(p, inst);
    case OP_TRUNC ... OP_ADDRSPACECAST:
    case OP_VA_ARG:
        return parse_conversion(p, inst);
    default:
        inst->value.type = NULL;
        return parse_computation(p, inst);
    }
}

void parse_attachments(Parser *p, IrInst *inst)
{
    for (bool more = p->lex.previous_end[-1] == ',' || lex_accept(&p->lex, ','); more;
         more = lex_accept(&p->lex, ',')) {
        MdAttachment attachment = parse_attachment(p);
        if (attachment.kind == ATTACH_DBG) {
            inst->location = attachment.node;
            continue;
        }
        if (attachment.kind != ATTACH_OTHER)
            md_attachment_remove(&inst->attachments, attachment.kind);
        md_attachment_add(&p->function->arena, &inst->attachments, attachment.kind, attachment.name, attachment.node);
    }
}

void parse_instruction(Parser *p, IrInst *inst, const char *line)
{
    Lexer *lex = &p->lex;
    inst->flags = current_flag(lex) & (IR_TAIL | IR_MUSTTAIL | IR_NOTAIL);
    if (inst->flags) {
        lex_next(lex);
        if (lex_meaning(lex, WORD_OPCODE) != OP_CALL)
            lex_fail_expected(lex, "'call'");
    }
    inst->value.opcode = (uint8_t)lex_expect_word(lex, WORD_OPCODE, "an instruction");
    parse_modifiers(p, inst);
    parse_by_opcode(p, inst);
    ir_load_operands(p->function, inst, p->values.items, (uint32_t)p->values.count);
    p->values.count = 0;
    if (!inst->value.type)
        inst->value.type = ir_infer_type(p->module, inst);
    const char *fault = ir_operand_type_fault(p->function, inst);
    if (fault)
        PARSE_FAIL(p, line, "%s", fault);
}
