/* Where the fields of each kind of metadata node lie in its record, and which of them text shows. */
#pragma once

#include "ir/metadata.h"

typedef enum {
    FIELD_REFERENCE, /* a metadata number + 1, or 0 */
    FIELD_STRING,    /* the same, where 0 is "" */
    FIELD_NODE,      /* a metadata number */
    FIELD_NUMBER,
    FIELD_SIGNED, /* 32 bits */
    FIELD_PLUS_ONE,
    FIELD_BOOL,
    FIELD_PACKED_BOOL,   /* shown if any bit of its operand is set */
    FIELD_SIZE,          /* a number, or with `size_bit` a FIELD_BOUND that is unsigned */
    FIELD_BOUND,         /* a reference, where an integer constant shows as a number */
    FIELD_GENERIC_BOUND, /* a reference, where a constant expression shows as a number */
    FIELD_LANGUAGE,      /* the top bit makes it a language name */
    FIELD_VIRTUAL_INDEX, /* 0 is shown in a virtual function */
    FIELD_ENUMERATOR,    /* the words of an integer */
    FIELD_RATIO,         /* two integers, each after its word count and width */
    FIELD_ACCESSOR,      /* the name of a property's setter or getter */
    FIELD_REST,          /* references to the record's end */
} FieldForm;

typedef struct {
    uint8_t key, operand, form;
    bool always;         /* else it is left out if its operand is absent or `usual` */
    uint8_t shift, bits; /* if it is only a part of its operand */
    uint64_t usual;
} FieldLayout;

#define ANY_COUNT UINT32_MAX

/* The first operand is a header: bit 0 for `distinct`, and others for the record's version and for fields. */
typedef struct {
    MdNodeKind kind;
    uint32_t operand_limit;
    uint8_t header_bits; /* those that may be set; 0 if there is no header */
    uint8_t size_bit;
    uint8_t field_count;
    const FieldLayout *fields; /* in the order of text */
} NodeLayout;

/* NULL if a metadata record with this code is not a node. */
const NodeLayout *node_layout(uint32_t code);

extern const NodeLayout node_layout_of_debug_loc;
