/* Where the fields of each kind of metadata node lie in its record, for reading and for writing.
 *
 * A row is {key, operand, form}: the field's name in the model, its position in the record, and how the operand encodes
 * it. Operand 0 is the header. LLVM only ever appends operands, and one that a record lacks counts as 0. */
#pragma once

#include "ir/bitcode/bit_reader.h"
#include "ir/metadata.h"
#include "support/release.h"

typedef enum {
    FIELD_REFERENCE,     /* a metadata number + 1, or 0 */
    FIELD_STRING,        /* the same, where 0 is "" */
    FIELD_ACCESSOR,      /* the same, for the name of a property's setter or getter */
    FIELD_BOUND,         /* a reference, where an integer constant shows as a number */
    FIELD_GENERIC_BOUND, /* a reference, where a constant expression shows as a number */
    FIELD_SIZE,          /* a number, or with `size_bit` a FIELD_BOUND that is unsigned */
    FIELD_NODE,          /* a metadata number */
    FIELD_NUMBER,
    FIELD_SIGNED, /* 32 bits */
    FIELD_PLUS_ONE,
    FIELD_BOOL,
    FIELD_PACKED_BOOL,   /* shown if any bit of its operand is set */
    FIELD_LANGUAGE,      /* with LANGUAGE_IS_NAME, it is KEY_SOURCE_LANGUAGE_NAME */
    FIELD_VIRTUAL_INDEX, /* 0 is shown in a virtual function */
    /* These run to the record's end. */
    FIELD_ENUMERATOR, /* the words of an integer */
    FIELD_RATIO,      /* two integers, each after its word count and width */
    FIELD_REST,       /* references */
} FieldForm;

typedef struct {
    uint8_t key, operand, form;
    bool always;         /* else it is left out if its operand is absent or `usual` */
    uint8_t shift, bits; /* if it is only a part of its operand */
    uint8_t since;       /* the first release that has it, if that is not the oldest */
    uint64_t usual;      /* also what is written for a field that is left out */
} FieldLayout;

/* Whether the operand is a metadata number + 1. */
static inline bool field_is_reference(const FieldLayout *field, bool sizes_are_metadata)
{
    return field->form < FIELD_SIZE + sizes_are_metadata;
}

#define ANY_COUNT UINT32_MAX
#define LANGUAGE_IS_NAME (UINT64_C(1) << 63)

enum { NODE_MOST_OPERANDS = BIT_ZEROED_OPERANDS };

/* Operands that say how to read another. */
enum { ENUMERATOR_WIDTH = 1, FIXED_POINT_KIND = 7, SUBPROGRAM_FLAGS = 9 };
enum { ENUMERATOR_IS_UNSIGNED = 2 /* in the header */, KIND_RATIONAL = 2 };

/* The first operand is a header: bit 0 for `distinct`, and others for the record's version and for fields. */
typedef struct {
    MdNodeKind kind;
    uint32_t operand_limit;
    uint8_t header_bits; /* those that may be set; 0 if there is no header */
    uint8_t size_bit;    /* the one that is set if sizes are metadata */
    uint8_t field_count;
    const FieldLayout *fields; /* in the order of text */
    uint8_t version;           /* the bits of the header that every supported release sets */
    uint8_t since;
} NodeLayout;

/* NULL if a metadata record with this code is not a node. */
const NodeLayout *node_layout(uint32_t code);

uint32_t node_code(const MdContent *content);

/* How many operands the release writes, before those that run to the end and an optional last string. */
uint32_t node_operand_count(const NodeLayout *layout, const Release *release);

/* Fails the reader if its record has operands or header bits that the layout does not describe. */
bool node_record_is_known(const NodeLayout *layout, BitReader *r);

extern const NodeLayout node_layout_of_debug_loc;
