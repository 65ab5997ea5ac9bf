/* Records whose operands may be gaps for numbers that are not known yet.
 *
 * The number of a type, a global or a node depends on the whole module, but a body is freed as soon as the last pass
 * is done with it. So everything is written twice: into a draft, which lists the *entries* that its gaps stand for, and
 * as bits once the entries have numbers. Each body has a draft, and the module has one that collects their entries. */
#pragma once

#include "ir/bitcode/loader.h"
#include "ir/bitcode/write.h"
#include "ir/layout.h"

/* The state of a module's IrWriter. Threads share it. */
typedef struct {
    const BitcodeLoader *input; /* NULL unless the module was read from bitcode */
    IrLayout layout;
    InternTable *attr_lists;
    BitcodeExtras extras;
} BitcodeWriter;

typedef enum {
    ENTRY_INST, /* these two a body numbers itself */
    ENTRY_CONSTANT,
    ENTRY_GLOBAL,
    ENTRY_TYPE,
    ENTRY_ATTR_LIST,
    ENTRY_ATTR_GROUP,
    ENTRY_BLOCK,   /* that an IrBlockAddress names */
    ENTRY_NODE,    /* that is not kept: see kept_nodes.h */
    ENTRY_WRAPPED, /* a constant as metadata */
    ENTRY_SCOPE,   /* a BitcodeScope with kept nodes that are mentioned; it gets no number */
    /* The objects of the rest are text. */
    ENTRY_STRING,
    ENTRY_ATTACHMENT_KIND,
    ENTRY_BUNDLE_TAG,
    ENTRY_SYNC_SCOPE,
    ENTRY_KIND_COUNT
} EntryKind;

typedef struct {
    const void *object;
    uint32_t size; /* of text */
    uint32_t kind;
    uint32_t number; /* in a body's draft: a place among its own values, or else the module's entry */
} DraftEntry;

/* A word of a draft is a payload above a tag. Operands come first, and a TAG_RECORD ends them. */
enum {
    TAG_NUMBER,
    TAG_WIDE,   /* the next two words are a number */
    TAG_TEXT,   /* the next word counts characters, which fill the words after it */
    TAG_RECORD, /* the payload is the code */
    TAG_VALUE,  /* the same, for an instruction that takes the next value number */
    TAG_ENTER,  /* the payload is the block */
    TAG_LEAVE,
    TAG_LOCATION, /* a whole BC_BODY_DEBUG_LOC for the input's node at this index */
    TAG_GAP = 16, /* plus a GapSource and a GapForm */
    TAG_BITS = 5,
    MAX_PAYLOAD = UINT32_MAX >> TAG_BITS,
};

typedef enum { GAP_ENTRY, GAP_KEPT_NODE, GAP_LOCAL_VALUE, GAP_LOCAL_METADATA } GapSource;
typedef enum { FORM_ABSOLUTE, FORM_PLUS_ONE, FORM_RELATIVE, FORM_SIGNED_RELATIVE, GAP_FORMS } GapForm;

/* A word with TAG_GAP and FORM_ABSOLUTE; 0 stands for nothing. */
typedef uint32_t Gap;

static inline Gap gap_for(GapSource source, size_t index)
{
    return (uint32_t)index << TAG_BITS | (TAG_GAP + source * GAP_FORMS);
}

static inline GapSource gap_source(Gap gap)
{
    return (GapSource)(gap % TAG_GAP / GAP_FORMS);
}

static inline uint32_t gap_index(Gap gap)
{
    return gap >> TAG_BITS;
}

/* An operand of a record that is filled by position. */
typedef struct {
    uint64_t number;
    Gap gap; /* with its form; if 0, the operand is `number` */
} DraftOperand;

typedef struct {
    uint32_t start, end;
} DraftSpan;

typedef struct {
    const BitcodeWriter *writer;
    IrModule *module;
    Arena *arena;
    Arena scratch; /* for one node at a time */
    U32Array words;
    ARRAY(DraftEntry) entries;
    IntMap by_object;
    BytesMap by_text[ENTRY_KIND_COUNT - ENTRY_STRING];
    Gap attachment_kinds[ATTACH_OTHER];
    IntMap assembly_types; /* the function type that each IrAsm is called with */
    const BitcodeScope *last_scope;
    const char *fault; /* the first one sticks */
} Draft;

void draft_fail(Draft *d, const char *format, ...) PRINTF_LIKE(2) __attribute__((cold));

/* Fails unless the module's release can express `what`. */
static inline void draft_require(Draft *d, bool expressible, const char *what)
{
    if (!expressible)
        draft_fail(d, "the bitcode of LLVM %u cannot hold %s", d->module->dialect.number, what);
}

/* Found, or added. */
Gap draft_entry(Draft *d, EntryKind kind, const void *object);
Gap draft_text_entry(Draft *d, EntryKind kind, Bytes text);

static inline DraftEntry *draft_entry_at(const Draft *d, Gap gap)
{
    return &d->entries.items[gap_index(gap)];
}

/* The indices of the entries of one kind, in order. */
U32Array draft_entries_of(const Draft *d, EntryKind kind);

static inline void draft_word(Draft *d, uint32_t word)
{
    ARRAY_PUSH(d->arena, &d->words, word);
}

static inline void draft_number(Draft *d, uint64_t number)
{
    if (number <= MAX_PAYLOAD)
        return draft_word(d, (uint32_t)number << TAG_BITS);
    draft_word(d, TAG_WIDE);
    draft_word(d, (uint32_t)number);
    draft_word(d, (uint32_t)(number >> 32));
}

/* No gap gives 0. */
static inline void draft_gap(Draft *d, Gap gap, GapForm form)
{
    draft_word(d, gap ? gap + form : 0);
}

static inline DraftOperand gap_operand(Gap gap, GapForm form)
{
    return (DraftOperand){0, gap ? gap + form : 0};
}

static inline void draft_type(Draft *d, const IrType *type)
{
    draft_word(d, draft_entry(d, ENTRY_TYPE, type));
}

/* An operand for each character. */
void draft_text(Draft *d, Bytes text);
void draft_operands(Draft *d, const DraftOperand *operands, size_t count);

static inline void draft_record(Draft *d, uint32_t code)
{
    draft_word(d, code << TAG_BITS | TAG_RECORD);
}

static inline void draft_text_record(Draft *d, uint32_t code, Bytes text)
{
    draft_text(d, text);
    draft_record(d, code);
}

/* Returns what draft_leave needs to drop a block that stays empty. */
static inline size_t draft_enter(Draft *d, BitcodeBlockId id)
{
    draft_word(d, (uint32_t)id << TAG_BITS | TAG_ENTER);
    return d->words.count;
}

static inline void draft_leave(Draft *d, size_t entered)
{
    if (d->words.count == entered)
        d->words.count--;
    else
        draft_word(d, TAG_LEAVE);
}

/* From `start` to the end of what is drafted so far. */
static inline DraftSpan draft_since(const Draft *d, size_t start)
{
    return (DraftSpan){(uint32_t)start, (uint32_t)d->words.count};
}

/* The number of words from this one to the next tag. */
static inline size_t draft_word_size(const uint32_t *word)
{
    uint32_t tag = *word % (1 << TAG_BITS);
    return tag == TAG_WIDE ? 3 : tag == TAG_TEXT ? 2 + ((size_t)word[1] + 3) / 4 : 1;
}

/* write_types.c. Numbers the draft's types and returns how many there are. */
uint32_t draft_type_block(Draft *d);

/* write_attrs.c */
Gap draft_attr_list(Draft *d, const AttrList *list); /* no gap for an empty one */
void draft_attr_blocks(Draft *d);

/* write_constants.c */
Gap draft_constant(Draft *d, const IrValue *constant); /* no gap for NULL */
Gap draft_assembly(Draft *d, const IrValue *assembly, const IrType *function_type);
/* The code of a cast, unary or binary operation; and the bits for the flags of any instruction. */
void draft_operation(Draft *d, IrOpcode opcode);
uint64_t draft_flags(Draft *d, const IrInst *inst);
/* The operands for an integer of any width, and for two bounds. */
void draft_words_of(Draft *d, const IrValue *integer);
void draft_range(Draft *d, const IrValue *low, const IrValue *high);
/* Numbers the draft's constants and their parts from `first` on, and returns the next number. */
uint32_t draft_constant_block(Draft *d, uint32_t first);

/* write_node.c */
Gap draft_node(Draft *d, const MdNode *node);
Gap draft_metadata(Draft *d, MdField field); /* no gap for null */
void draft_node_record(Draft *d, const MdContent *content);
void draft_location(Draft *d, const MdNode *location);
void draft_attachments(Draft *d, const MdAttachment *list); /* the operands alone */

/* The input whose records stand for its nodes: see kept_nodes.h. NULL if the nodes must be written anew. */
static inline const BitcodeLoader *draft_kept_input(const Draft *d)
{
    return d->module->has_changed_nodes ? NULL : d->writer->input;
}
