/* What the parts of the text parser share. A parse_ function starts at the current token and leaves the one after its
 * construct; on a mistake it does not return. */
#pragma once

#include "ir/constant.h"
#include "ir/debug.h"
#include "ir/module.h"
#include "ir/text/lexer.h"
#include "support/buffer.h"

/* A uselistorder_bb directive, which waits for its function's body. */
typedef struct BlockOrder {
    struct BlockOrder *next;
    const char *at; /* the block's name, followed by the indexes */
} BlockOrder;

/* The loader's state. It does not change once the module is open. */
typedef struct {
    IrModule *module;
    TextSource source;
    IntMap numbered_types, numbered_globals, attr_groups, block_orders;
    IntMap jumping_functions; /* a global holds the address of one of their blocks, so they are likely to have an
                                 indirectbr */
    IntMap sparse_nodes;      /* those whose number is not their place in the module's list */
    BytesMap type_aliases;
    WordTable words;
} TextModule;

typedef struct {
    IrValue *value;
    const char *at;
} ForwardReference;

/* The result of an instruction that skimming passed over. Its type is NULL until a use states it. */
typedef struct {
    IrArgument stand_in;
    IrBlock *block;
    const char *at; /* after "%name =" */
    IrOpcode opcode;
} SkippedValue;

typedef struct {
    Lexer lex;
    const TextModule *text;
    IrModule *module;
    Arena *scratch;
    uint32_t depth;
    bool must_reprint; /* the entity's text cannot be copied: it names a block, or a missing attribute group */

    /* Stacks, so that a nested construct can collect its parts above those of the one around it. */
    ARRAY(IrValue *) values;
    ARRAY(const IrType *) types;
    ARRAY(const AttrSet *) attr_sets;
    ARRAY(MdField) fields;
    ARRAY(Attr) attrs;

    /* In a body. */
    IrFunction *function;
    ARRAY(IrValue *) numbered;
    IntMap far_numbered; /* numbers too large for the array */
    uint32_t next_number;
    ARRAY(ForwardReference) forward;
    ARRAY(IrInst *) comparisons; /* while skimming: those that were parsed, and the binary operations that were */
} Parser;

typedef void ParseStep(Parser *p, void *context);

#define PARSE_FAIL(p, at, ...) lex_fail(&(p)->lex, at, __VA_ARGS__)

static inline uint32_t parse_position(const Parser *p, const char *at)
{
    return (uint32_t)(at - p->module->input.contents.data);
}

/* From `start` to the end of the previous token; empty if `must_reprint`, which it resets. */
static inline IrSpan parse_span(Parser *p, const char *start)
{
    IrSpan span = {parse_position(p, start), p->must_reprint ? 0 : (uint32_t)(p->lex.previous_end - start)};
    p->must_reprint = false;
    return span;
}

static inline void parse_descend(Parser *p)
{
    if (++p->depth > IR_MAX_NESTING)
        PARSE_FAIL(p, p->lex.start, "the nesting is deeper than the limit of %d", IR_MAX_NESTING);
}

/* The head of a loop over a list with commas, after its opening bracket: false once `closing` has been taken. */
static inline bool parse_list_item(Parser *p, int closing, bool is_first)
{
    if (lex_accept(&p->lex, closing))
        return false;
    if (!is_first && !lex_accept(&p->lex, ','))
        lex_fail_expected(&p->lex, arena_printf(p->scratch, "',' or '%c'", closing).data);
    return true;
}

#define PARSE_EACH_ITEM(p, closing) \
    for (bool is_first_ = true; parse_list_item(p, closing, is_first_); is_first_ = false)

/* parse_type.c */
const IrType *parse_type(Parser *p);
/* A type that a value can have: neither void, a label nor a function. */
const IrType *parse_value_type(Parser *p);
/* From "{" or "<{" on. The fields are left on `types`; returns whether the struct is packed. */
bool parse_struct_fields(Parser *p);
/* An optional addrspace(N). */
uint32_t parse_address_space(Parser *p, uint32_t otherwise);
const char *parse_type_text(Parser *p, const IrType *type);

/* parse_attr.c */
typedef enum { ATTRS_OF_VALUE, ATTRS_OF_FUNCTION, ATTRS_IN_GROUP } AttrPlace;
const AttrSet *parse_attr_run(Parser *p, AttrPlace place);

static inline const AttrSet *parse_attrs(Parser *p, AttrPlace place)
{
    const Lexer *lex = &p->lex;
    bool may_start = lex->kind == TOKEN_STRING || lex->kind == TOKEN_ATTR_GROUP || lex_meaning(lex, WORD_ATTR) >= 0;
    return may_start || place == ATTRS_IN_GROUP ? parse_attr_run(p, place) : NULL;
}

/* Moves the sets above `first` from `attr_sets` into the list's parameters. */
void parse_take_parameter_attrs(Parser *p, size_t first, AttrList *list);
uint32_t parse_convention(Parser *p);
/* After `align`. */
uint8_t parse_alignment(Parser *p);

/* parse_value.c */
IrValue *parse_value(Parser *p, const IrType *type);
IrValue *parse_typed_value(Parser *p);
IrValue *parse_typed_constant(Parser *p);
IrGlobal *parse_global_name(Parser *p);
/* With a NULL `type`, a cast or GEP gives its own. */
IrValue *parse_constant(Parser *p, const IrType *type);

/* parse_number.c */
IrValue *parse_integer(Parser *p, const IrType *type);
IrValue *parse_float(Parser *p, const IrType *type);
/* At u0x1F or s0x1F. */
bool parse_at_hex_integer(const Parser *p);

/* parse_metadata.c */
MdNode *parse_node(Parser *p);
/* A node's text after "!N =", in the scratch arena. */
const MdContent *parse_node_content(Parser *p);
void parse_md_operand(Parser *p, IrMdOperand *operand);
/* At "!kind !N". */
MdAttachment parse_attachment(Parser *p);

/* parse_global.c. The head of a global gives its type; the rest may refer to other globals, and so comes later. */
void parse_global_head(Parser *p, IrGlobal *global);
void parse_global_rest(Parser *p, IrGlobal *global);

/* parse_inst.c and parse_call.c */
/* Up to the attachments. Checks that the operands fit. */
void parse_instruction(Parser *p, IrInst *inst, const char *line);
void parse_attachments(Parser *p, IrInst *inst);
void parse_call(Parser *p, IrInst *inst);
/* The flags and predicate that follow an opcode, in an instruction or a constant expression. */
void parse_modifiers(Parser *p, IrInst *inst);
/* The arguments of a pad or an operand bundle, onto `values`. */
void parse_operand_list(Parser *p, int closing);

/* parse_local.c */
IrValue *parse_local(Parser *p, const IrType *type);
IrBlock *parse_block_name(Parser *p);
/* "label %name" */
IrValue *parse_label(Parser *p);

/* A local's name as it stands in the text: a name, a number, or neither. */
typedef struct {
    Bytes name;
    uint32_t number;
    const char *at;
} LocalName;

/* Takes a token of `named_kind` or of the numbered kind after it, if there is one. */
static inline LocalName parse_local_name(Parser *p, TokenKind named_kind)
{
    Lexer *lex = &p->lex;
    LocalName name = {.number = IR_NO_NUMBER, .at = lex->start};
    if (lex->kind == (int)named_kind)
        name.name = lex->text;
    else if (lex->kind == (int)named_kind + 1)
        name.number = (uint32_t)lex->number;
    else
        return name;
    lex_next(lex);
    return name;
}

/* NULL if the body has not mentioned it. */
IrValue *parse_find_local(Parser *p, LocalName name);
void parse_define_local(Parser *p, LocalName name, IrValue *value);
/* `value` takes the place of the one that has the name, in its uses too. */
void parse_redefine_local(Parser *p, LocalName name, IrValue *value);
IrBlock *parse_define_block(Parser *p, LocalName name);
void parse_check_forward_references(Parser *p);

/* skim.c */
/* Like a failure, but without a message: the body is read again in full. */
void skim_give_up(Parser *p) __attribute__((noreturn));
/* Passes over as many lines as it can, from the current token on, and returns their size. */
uint32_t skim_lines(Parser *p, IrBlock *block);
/* After the callee: passes over the arguments of a plain call and gives it its `subject`, or takes nothing. */
bool skim_arguments(Parser *p, IrInst *call, const IrType *stated, const IrValue *callee);
/* Goes back for the operations that IR_DEPTH_SKIM promises behind `comparisons`. */
void skim_read_compared_values(Parser *p);

/* mentions.c. For the module's IrLoader. */
bool text_glance(void *state, const IrFunction *function, IrMentionVisitor *visit, void *context);

/* parse_body.c */
/* A ParseStep whose context is the IrFunction. */
void parse_body(Parser *p, void *context);
