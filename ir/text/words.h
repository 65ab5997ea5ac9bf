/* The vocabulary of textual IR, which the parser looks up and the printer spells. A word may be in several classes. */
#pragma once

#include "support/cursor.h"

typedef enum {
#define KEYWORD(constant, spelling) KW_##constant,
#include "ir/text/keywords.def"
} Keyword;

/* Within a class, a word's value is that of the model's enum; for flags it is the number of the bit. */
typedef enum {
    WORD_KEYWORD,
    WORD_OPCODE,
    WORD_TYPE,
    WORD_ATTR,
    WORD_FLAG,
    WORD_FCMP,
    WORD_ICMP,
    WORD_RMW,
    WORD_ORDERING,
    WORD_LINKAGE,
    WORD_VISIBILITY,
    WORD_DLL_STORAGE,
    WORD_TLS,
    WORD_UNNAMED_ADDR,
    WORD_COMDAT_KIND,
    WORD_CONVENTION,
    WORD_SANITIZER,
    WORD_ASM_FLAG,
    WORD_RECORD,
    WORD_MD_NODE,
    WORD_MD_KEY,
    WORD_ATTACHMENT,
    WORD_CLASS_COUNT
} WordClass;

/* riscv_vls_cc(32) to riscv_vls_cc(65536). */
enum { FIRST_VLS_CONVENTION = 112, LAST_VLS_CONVENTION = 123, SMALLEST_VLS_WIDTH = 32 };

/* NULL if the value has no spelling. */
const char *word_spelling(WordClass word_class, uint32_t value);

typedef struct {
    uint64_t head[2]; /* the first 16 bytes, zero-padded */
    const char *text;
    uint8_t size;
    uint8_t meaning[WORD_CLASS_COUNT]; /* the value + 1, or 0 if the word is not in that class */
} Word;

enum { WORD_SLOT_BITS = 12, MOST_WORDS = 700 };

typedef struct {
    uint16_t slots[1 << WORD_SLOT_BITS]; /* a byte offset into `words`, whose first is the word that means nothing */
    Word words[MOST_WORDS];
    uint16_t count;
} WordTable;

/* `table` must be zeroed. */
void word_table_fill(WordTable *table);

static inline const Word *word_in_slot(const WordTable *table, size_t slot)
{
    return (const Word *)((const char *)table->words + table->slots[slot]);
}

/* The slot that holds the word, or the free one where it belongs. At least 16 bytes can be read at `text`. */
static inline size_t word_slot(const WordTable *table, const char *text, size_t size, uint64_t head[2])
{
    static const char window[32] = "\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff";
    const char *mask = window + 16 - MIN(size, (size_t)16);
    head[0] = load_le64(text) & load_le64(mask);
    head[1] = load_le64(text + 8) & load_le64(mask + 8);
    size_t slot = (head[0] + size) * 0x9e3779b97f4a7c15 >> (64 - WORD_SLOT_BITS);
    for (;; slot = (slot + 1) % COUNT_OF(table->slots)) {
        const Word *word = word_in_slot(table, slot);
        size_t same = 16;
        if (__builtin_expect(word->head[0] == head[0] && word->head[1] == head[1] && word->size == size, 1)) {
            while (same < size && word->text[same] == text[same])
                same++;
            if (same >= size)
                return slot;
        }
        if (word->size == 0)
            return slot;
    }
}

/* Never NULL. */
static inline const Word *word_find(const WordTable *table, const char *text, size_t size)
{
    uint64_t head[2];
    return word_in_slot(table, word_slot(table, text, size, head));
}
