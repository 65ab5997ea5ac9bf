/* How bitcode states attributes. A group's record is its number, its position, and for each attribute a form followed
 * by the attribute's code and argument, or by its text. */
#pragma once

#include "ir/attr.h"
#include "support/release.h"

typedef enum {
    ATTR_FORM_PLAIN,
    ATTR_FORM_NUMBER,
    ATTR_FORM_KEY = 3, /* each text ends in a 0 */
    ATTR_FORM_KEY_AND_TEXT,
    ATTR_FORM_TYPE = 6,
    ATTR_FORM_RANGE,      /* width, low, high */
    ATTR_FORM_RANGE_LIST, /* count, width, then low and high for each */
} AttrForm;

#define ATTR_POSITION_FUNCTION UINT32_MAX
enum { ATTR_POSITION_RESULT, ATTR_POSITION_FIRST_PARAMETER };

/* ATTR_NONE for a code that no release has, and 0 for an attribute that this one lacks. */
AttrKind bitcode_attr_kind(uint64_t code);
uint32_t bitcode_attr_code(AttrKind kind, const Release *release);

/* Between the record's number for `memory` and the model's. False if the other side cannot express it. */
bool bitcode_unpack_memory(uint64_t *number, const Release *release);
bool bitcode_pack_memory(uint64_t *number, const Release *release);
