/* The words that text uses for the numbers in debug info. */
#pragma once

#include "ir/metadata.h"
#include "support/release.h"

typedef enum {
    WORDS_TAG,
    WORDS_LANGUAGE,
    WORDS_ENCODING,
    WORDS_CONVENTION,
    WORDS_LANGUAGE_NAME,
    WORDS_MACRO,
    WORDS_ENUM_KIND,
    WORDS_EMISSION,
    WORDS_NAME_TABLE,
    WORDS_CHECKSUM,
    WORDS_FIXED_POINT,
    WORDS_OPERATION,
} DwarfWordSet;

/* A word, or the number itself if the release has no word for it. */
MdField dwarf_word(DwarfWordSet set, uint64_t value, const Release *release);

/* "DIFlagPublic | DIFlagVector" and "DISPFlagDefinition", in `arena`. */
MdField dwarf_flags(uint32_t flags, Arena *arena);
MdField dwarf_subprogram_flags(uint32_t flags, Arena *arena);

/* Fills `count` fields with the operations of a DIExpression and their arguments. */
void dwarf_expression(const uint64_t *elements, uint32_t count, const Release *release, Arena *arena, MdField *fields);
