/* The words that text uses for the numbers in debug info. */
#pragma once

#include "ir/metadata.h"
#include "support/buffer.h"
#include "support/release.h"

typedef enum {
    WORDS_NONE,
    WORDS_TAG,
    WORDS_LANGUAGE,
    WORDS_ENCODING,
    WORDS_CONVENTION,
    WORDS_LANGUAGE_NAME,
    WORDS_DIALECT,
    WORDS_MACRO,
    WORDS_ENUM_KIND,
    WORDS_EMISSION,
    WORDS_NAME_TABLE,
    WORDS_CHECKSUM,
    WORDS_FIXED_POINT,
    WORDS_VIRTUALITY,
    WORDS_OPERATION,
    WORDS_FLAGS, /* these two join several words with "|" */
    WORDS_SUBPROGRAM_FLAGS,
} DwarfWordSet;

/* The words for a number under this key. */
static inline DwarfWordSet dwarf_words_for(MdKey key)
{
    static const uint8_t sets[KEY_LIMIT] = {
        [KEY_TAG] = WORDS_TAG,
        [KEY_LANGUAGE] = WORDS_LANGUAGE,
        [KEY_RUNTIME_LANG] = WORDS_LANGUAGE,
        [KEY_ENCODING] = WORDS_ENCODING,
        [KEY_CC] = WORDS_CONVENTION,
        [KEY_SOURCE_LANGUAGE_NAME] = WORDS_LANGUAGE_NAME,
        [KEY_DIALECT] = WORDS_DIALECT,
        [KEY_TYPE] = WORDS_MACRO,
        [KEY_ENUM_KIND] = WORDS_ENUM_KIND,
        [KEY_EMISSION_KIND] = WORDS_EMISSION,
        [KEY_NAME_TABLE_KIND] = WORDS_NAME_TABLE,
        [KEY_CHECKSUMKIND] = WORDS_CHECKSUM,
        [KEY_KIND] = WORDS_FIXED_POINT,
        [KEY_VIRTUALITY] = WORDS_VIRTUALITY,
        [KEY_FLAGS] = WORDS_FLAGS,
        [KEY_SP_FLAGS] = WORDS_SUBPROGRAM_FLAGS,
    };
    return (DwarfWordSet)sets[key];
}

/* False if no release has this word in the set. */
bool dwarf_word_value(DwarfWordSet set, Bytes word, uint64_t *value);

/* The number itself if the release has no word for it. */
void dwarf_word_print(DwarfWordSet set, uint64_t value, const Release *release, Buffer *out);

/* The operations of a DIExpression and their arguments. */
void dwarf_expression_print(const MdContent *expression, const Release *release, Buffer *out);
