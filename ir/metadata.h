/* Metadata: one generic node, loaded the first time its content is asked for. Any thread may read or make nodes.
 *
 * Nodes made here are interned among themselves, but not with those of the input: a new node may repeat an old one,
 * and LLVM merges the two when it reads the output. Graphs have cycles and depth: walk them without recursion. */
#pragma once

#include "ir/fwd.h"
#include "support/arena.h"

typedef enum {
    MD_TUPLE,
#define MD_NODE_KIND(constant, spelling) DI_##constant,
#include "ir/metadata.def"
} MdNodeKind;

typedef enum {
    KEY_NONE, /* in a tuple or DIExpression */
#define MD_KEY_KIND(constant, spelling) KEY_##constant,
#include "ir/metadata.def"
    KEY_LIMIT
} MdKey;

typedef enum {
#define MD_ATTACHMENT_KIND(constant, spelling) ATTACH_##constant,
#include "ir/metadata.def"
    ATTACH_OTHER
} MdAttachmentKind;

typedef enum {
    MD_NULL,
    MD_NODE,
    MD_STRING,
    MD_VALUE,    /* a constant */
    MD_UNSIGNED, /* also tags, flags and the operations of a DIExpression: see ir/dwarf.h */
    MD_SIGNED,   /* only for a negative number */
    MD_BOOL,
    MD_WIDE, /* a number past 64 bits, as a signed constant in `value` */
} MdFieldKind;

typedef struct {
    uint8_t kind;
    uint8_t key;
    uint32_t size; /* of `text` */
    union {
        uint64_t number;
        MdNode *node; /* under KEY_OPERANDS, a tuple that is printed in place */
        IrValue *value;
        const char *text;
    };
} MdField;

typedef struct {
    uint8_t kind;
    bool distinct;
    uint32_t count;
    MdField fields[]; /* those of a DI node that have their default value may be absent */
} MdContent;

struct MdNode {
    uintptr_t content; /* an MdContent; until it is loaded, the IrModule with the lowest bit set */
    uint32_t number;   /* its number in the input; else IR_NO_NUMBER, and the writer's to use */
    IrSpan source;     /* all of "!N = ..."; while `size` is 0, `at` is the loader's to use */
};

typedef struct MdAttachment {
    struct MdAttachment *next;
    MdAttachmentKind kind;
    Bytes name; /* for ATTACH_OTHER */
    MdNode *node;
} MdAttachment;

/* For md_content only. A node that cannot be loaded reads as an empty tuple, and the module records the error. */
const MdContent *md_load(const MdNode *node);

/* The content without keeping it: if the node is not loaded, it is read into `scratch`. */
const MdContent *md_peek(IrModule *module, const MdNode *node, Arena *scratch);

static inline const MdContent *md_content(const MdNode *node)
{
    uintptr_t content = __atomic_load_n(&node->content, __ATOMIC_ACQUIRE);
    return content & 1 ? md_load(node) : (const MdContent *)content;
}

/* All readers accept a NULL node, and give a null field, NULL, 0 or no text for what is absent or of another kind. */
static inline bool md_is(const MdNode *node, MdNodeKind kind)
{
    return node && md_content(node)->kind == kind;
}

static inline uint32_t md_count(const MdNode *node)
{
    return node ? md_content(node)->count : 0;
}

MdField md_at(const MdNode *node, uint32_t index);
MdField md_get(const MdNode *node, MdKey key);

static inline MdNode *md_as_node(MdField field)
{
    return field.kind == MD_NODE ? field.node : NULL;
}

static inline Bytes md_as_text(MdField field)
{
    return field.kind == MD_STRING ? bytes_make(field.text, field.size) : bytes_make(NULL, 0);
}

/* Of a number, a truth value or an integer constant (zero-extended). */
uint64_t md_as_number(MdField field);
bool md_is_int_constant(MdField field);

static inline MdField md_field(MdFieldKind kind, uint64_t payload, size_t size)
{
    MdField field = {(uint8_t)kind, KEY_NONE, (uint32_t)size, {payload}};
    return field;
}

static inline MdField md_node_field(const MdNode *node)
{
    return md_field(node ? MD_NODE : MD_NULL, (uintptr_t)node, 0);
}

static inline MdField md_string_field(Bytes text)
{
    return md_field(MD_STRING, (uintptr_t)text.data, text.size);
}

static inline MdField md_bool_field(bool value)
{
    return md_field(MD_BOOL, value, 0);
}

static inline MdField md_value_field(const IrValue *constant)
{
    return md_field(MD_VALUE, (uintptr_t)constant, 0);
}

static inline MdField md_number_field(uint64_t number)
{
    return md_field(MD_UNSIGNED, number, 0);
}

static inline MdField md_signed_field(int64_t number)
{
    return md_field(number < 0 ? MD_SIGNED : MD_UNSIGNED, (uint64_t)number, 0);
}

/* The number that an integer constant is, read as signed, in the first kind of field that holds it. */
MdField md_wide_field(const IrValue *integer);

/* The constant `iWIDTH value`. */
MdField md_int_field(IrModule *module, uint32_t width, uint64_t value);

static inline MdField md_keyed(MdKey key, MdField field)
{
    field.key = (uint8_t)key;
    return field;
}

bool md_fields_equal(MdField a, MdField b);

/* The makers copy the fields, and any text that is not part of the module's input. */
MdNode *md_uniqued(IrModule *module, MdNodeKind kind, const MdField *fields, uint32_t count);
MdNode *md_distinct(IrModule *module, MdNodeKind kind, const MdField *fields, uint32_t count);

static inline MdNode *md_tuple(IrModule *module, const MdField *fields, uint32_t count)
{
    return md_uniqued(module, MD_TUPLE, fields, count);
}

/* An empty node that others may refer to before md_define fills it: the way to build a cycle. */
MdNode *md_reserve(IrModule *module);

/* Replaces the content of a node that md_uniqued did not make. No other thread may be reading it. If it
 * is one of the input's, no body may have been retired. */
void md_define(IrModule *module, MdNode *node, MdNodeKind kind, bool distinct, const MdField *fields, uint32_t count);

const char *md_node_kind_name(MdNodeKind kind);
const char *md_key_name(MdKey key);
MdAttachmentKind md_attachment_kind(Bytes name);
Bytes md_attachment_name(const MdAttachment *attachment);

/* The first of that kind, or NULL. */
MdNode *md_attached(const MdAttachment *list, MdAttachmentKind kind);

/* Adds one more, even if its kind is there already, keeping the list in printing order. `name` is borrowed. */
void md_attachment_add(Arena *arena, MdAttachment **list, MdAttachmentKind kind, Bytes name, MdNode *node);
void md_attachment_remove(MdAttachment **list, MdAttachmentKind kind);
