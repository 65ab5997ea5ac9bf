/* What the parts of the text printer share.
 *
 * Threads print at the same time, but new metadata and attribute groups must be numbered in the order of the output. So
 * a printer leaves a piece wherever a number is not known yet, and the writer fills it in. Text that is copied from the
 * input is a piece too, and is not touched until it is written. */
#pragma once

#include "ir/constant.h"
#include "ir/debug.h"
#include "ir/describe.h"
#include "ir/module.h"
#include "ir/text/words.h"

typedef enum { PIECE_SOURCE, PIECE_NODE, PIECE_ATTR_GROUP, PIECE_BLOCK_ADDRESS, PIECE_BODY } PieceKind;

typedef struct {
    uint32_t at; /* how much of the printed text comes before it */
    PieceKind kind;
    union {
        IrSpan span;
        const void *object;
    };
} Piece;

/* A block whose label is not the one that the input gave it. */
typedef struct {
    uint32_t origin;
    uint32_t label_at, label_size; /* behind the body's text */
} Relabelling;

typedef struct RenderedBody {
    Bytes text;
    const Piece *pieces;
    const Relabelling *relabellings; /* sorted by origin */
    size_t piece_count, relabelling_count;
} RenderedBody;

typedef struct {
    Buffer text;
    ARRAY(Piece) pieces; /* on the heap */
    size_t copied_up_to; /* the size of `text` plus one when the last piece was made, if that is a span; else 0 */
    IrModule *module;    /* NULL when printing for a message, which has no pieces */
    const IrNumbering *numbering;
    bool may_copy;
    bool globals_changed; /* text that names a global may be out of date */
} Printer;

#define PRINT(pr, literal) BUFFER_LITERAL(&(pr)->text, literal)

static inline void print_char(Printer *pr, char c)
{
    buffer_char(&pr->text, c);
}

static inline void print_number(Printer *pr, uint64_t number)
{
    buffer_decimal(&pr->text, number);
}

static inline void print_word(Printer *pr, WordClass word_class, uint32_t value)
{
    const char *word = word_spelling(word_class, value);
    buffer_text(&pr->text, word ? word : "?");
}

/* Before each item of a list but the first. */
static inline void print_comma(Printer *pr, size_t index)
{
    if (index)
        PRINT(pr, ", ");
}

/* printer.c */
Printer printer_for(IrModule *module);
void printer_free(Printer *pr);
void print_piece(Printer *pr, PieceKind kind, const void *object);
/* For print_source. */
bool print_source_apart(Printer *pr, Bytes lead, IrSpan span);

/* Prints `lead`. Then copies the span and returns true, if it is still right. */
INLINED bool print_source(Printer *pr, Bytes lead, IrSpan span)
{
    if (pr->copied_up_to != pr->text.size + 1 || span.size == 0)
        return print_source_apart(pr, lead, span);
    /* A gap of one byte can only be white space, and not reading it spares a cache miss for each node. */
    IrSpan *last = &ARRAY_LAST(&pr->pieces).span;
    const char *text = pr->module->input.contents.data + span.at;
    if (last->at + last->size + lead.size != span.at || (pr->globals_changed && memchr(text, '@', span.size)) ||
        (lead.size > 1 && memcmp(text - lead.size, lead.data, lead.size) != 0))
        return print_source_apart(pr, lead, span);
    last->size = span.at + span.size - last->at;
    return true;
}

void print_quoted(Printer *pr, Bytes text);
/* Quoted if need be. */
void print_name(Printer *pr, Bytes name);
/* `before`, then the word for each set bit, each followed by `after`. */
void print_flag_words(Printer *pr, WordClass word_class, uint32_t flags, const char *before, const char *after);

/* print_type.c */
void print_type(Printer *pr, const IrType *type);
void print_struct_body(Printer *pr, const IrType *type);
/* With a space before it; nothing if `space` is `implied`. */
void print_address_space(Printer *pr, uint32_t space, uint32_t implied);

/* print_attr.c. Each item comes with a space before it. */
void print_attrs(Printer *pr, const AttrSet *set, bool in_group);
void print_attr_group_reference(Printer *pr, const AttrSet *set);
void print_convention(Printer *pr, uint32_t convention);

/* print_number.c */
void print_integer(Printer *pr, const IrNumber *number);
void print_float(Printer *pr, const IrNumber *number);

/* print_value.c */
void print_value(Printer *pr, const IrValue *value);
void print_typed_value(Printer *pr, const IrValue *value);
/* A block's name or number, without the "%". */
void print_label(Printer *pr, const IrBlock *block);
/* The opcode with its flags and predicate. */
void print_opcode(Printer *pr, const IrInst *inst);
void print_indices(Printer *pr, const IrInst *inst);

/* print_metadata.c */
void print_node_reference(Printer *pr, const MdNode *node);
void print_node_content(Printer *pr, const MdContent *content);
void print_md_operand(Printer *pr, const IrMdOperand *operand);
void print_md_name(Printer *pr, Bytes name);
void print_attachments(Printer *pr, const MdAttachment *list, const char *separator);

/* print_body.c. A RenderedBody, in one heap block. */
void *print_body(IrFunction *function);

/* print_inst.c. An instruction without its attachments. */
void print_operation(Printer *pr, const IrInst *inst);

/* print_global.c. Of a function, the header. */
void print_global(Printer *pr, const IrGlobal *global);
