/* The bitstream container, as its reader and its writer both see it: nested blocks of records, which are lists of
 * numbers that an abbreviation may pack tightly. */
#pragma once

#include "support/bytes.h"

#define BITCODE_MAGIC "BC\xC0\xDE"
#define BITCODE_WRAPPER_MAGIC "\xDE\xC0\x17\x0B"

/* What starts each entry of a block. Defined abbreviations are numbered from BIT_FIRST_ABBREVIATION. */
enum { BIT_END_BLOCK, BIT_ENTER_BLOCK, BIT_DEFINE_ABBREVIATION, BIT_UNABBREVIATED, BIT_FIRST_ABBREVIATION };

/* The widths of the container's own fields. */
enum {
    BIT_TOP_LEVEL_WIDTH = 2,
    BIT_BLOCK_ID_VBR = 8,
    BIT_BLOCK_WIDTH_VBR = 4,
    BIT_OPERAND_VBR = 6, /* also of a record's code, and of the lengths of records, arrays and blobs */
    BIT_FIELD_COUNT_VBR = 5,
    BIT_LITERAL_VBR = 8,
    BIT_ENCODING_WIDTH = 3,
    BIT_FIELD_WIDTH_VBR = 5,
};

#define BIT_CHAR6_ALPHABET "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"

typedef enum { BIT_LITERAL, BIT_FIXED, BIT_VBR, BIT_ARRAY, BIT_CHAR6, BIT_BLOB } BitEncoding;

typedef struct {
    BitEncoding encoding;
    uint64_t value; /* a literal's, or a width of up to 32 bits */
} BitField;

/* The first field is the record's code. A blob comes last; an array is followed by its element's field alone. */
typedef struct {
    const BitField *fields;
    uint32_t count;
} BitAbbreviation;

/* Signed operands keep their sign in the lowest bit. */
static inline uint64_t bit_decode_signed(uint64_t operand)
{
    if (operand == 1)
        return UINT64_C(1) << 63;
    return operand & 1 ? -(operand >> 1) : operand >> 1;
}

static inline uint64_t bit_encode_signed(int64_t value)
{
    return value < 0 ? -(uint64_t)value << 1 | 1 : (uint64_t)value << 1;
}
