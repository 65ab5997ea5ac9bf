#include "ir/text/dwarf_words.h"

#include "ir/dwarf.h"
#include "ir/text/named_bits.h"

typedef struct {
    uint32_t key; /* the set, then 16 bits of value */
    uint8_t first_release, last_release;
    Bytes text;
} DwarfWord;

static const DwarfWord words[] = {
#define FORMER_WORD(set, value, spelling, first, last) {WORDS_##set << 16 | (value), first, last, BYTES_INIT(spelling)},
#define WORD(set, value, spelling, first) FORMER_WORD(set, value, spelling, first, UINT8_MAX)
#include "ir/text/dwarf_words.def"
};

/* From DW_OP_LIT0 on, each of these is followed by a number below FAMILY_SIZE. */
static const Bytes operation_families[] = {BYTES_INIT("DW_OP_lit"), BYTES_INIT("DW_OP_reg"), BYTES_INIT("DW_OP_breg")};
enum { FAMILY_SIZE = 32 };

static const DwarfWord *first_word_from(uint32_t key)
{
    const DwarfWord *word = words;
    for (size_t count = COUNT_OF(words); count > 1; count -= count / 2)
        word += word[count / 2 - 1].key < key ? count / 2 : 0;
    return word;
}

static const NamedBits *flag_words(DwarfWordSet set)
{
    return set == WORDS_FLAGS ? node_flag_words : set == WORDS_SUBPROGRAM_FLAGS ? subprogram_flag_words : NULL;
}

static bool family_member(Bytes word, uint64_t *value)
{
    for (size_t i = 0; i < COUNT_OF(operation_families); i++) {
        if (bytes_consume(&word, operation_families[i]) && bytes_parse_u64(word, 10, value) && *value < FAMILY_SIZE) {
            *value += DW_OP_LIT0 + i * FAMILY_SIZE;
            return true;
        }
    }
    return false;
}

bool dwarf_word_value(DwarfWordSet set, Bytes word, uint64_t *value)
{
    if (flag_words(set)) {
        const NamedBits *flag = named_bits_find(flag_words(set), word);
        *value = flag ? flag->value : 0;
        return flag != NULL;
    }
    for (const DwarfWord *known = first_word_from((uint32_t)set << 16);
         known < words + COUNT_OF(words) && known->key >> 16 == set; known++) {
        if (bytes_equal(known->text, word)) {
            *value = known->key & UINT16_MAX;
            return true;
        }
    }
    return set == WORDS_OPERATION && family_member(word, value);
}

void dwarf_word_print(DwarfWordSet set, uint64_t value, const Release *release, Buffer *out)
{
    if (flag_words(set) && value)
        return named_bits_print(flag_words(set), value, " | ", out);
    if (set == WORDS_OPERATION && value >= DW_OP_LIT0 && value < DW_OP_REGX) {
        buffer_bytes(out, operation_families[(value - DW_OP_LIT0) / FAMILY_SIZE]);
        return buffer_decimal(out, (value - DW_OP_LIT0) % FAMILY_SIZE);
    }
    uint32_t key = value > UINT16_MAX ? 0 : (uint32_t)set << 16 | (uint32_t)value;
    for (const DwarfWord *word = first_word_from(key); word < words + COUNT_OF(words) && word->key == key; word++)
        if (release->number >= word->first_release && release->number <= word->last_release)
            return buffer_bytes(out, word->text);
    buffer_decimal(out, value);
}

static uint32_t argument_count(uint64_t operation)
{
    switch (operation) {
    case DW_OP_BREGX:
    case DW_OP_FRAGMENT:
    case DW_OP_CONVERT:
    case DW_OP_EXTRACT_SIGNED:
    case DW_OP_EXTRACT_UNSIGNED:
        return 2;
    case DW_OP_CONSTU:
    case DW_OP_CONSTS:
    case DW_OP_PLUS_UCONST:
    case DW_OP_DEREF_SIZE:
    case DW_OP_TAG_OFFSET:
    case DW_OP_ENTRY_VALUE:
    case DW_OP_ARG:
        return 1;
    default:
        return operation >= DW_OP_BREG0 && operation <= DW_OP_REGX;
    }
}

void dwarf_expression_print(const MdContent *expression, const Release *release, Buffer *out)
{
    uint64_t operation = 0;
    for (uint32_t i = 0, next_operation = 0; i < expression->count; i++) {
        uint64_t element = expression->fields[i].number;
        DwarfWordSet set = operation == DW_OP_CONVERT && i + 1 == next_operation ? WORDS_ENCODING : WORDS_NONE;
        if (i == next_operation) {
            set = WORDS_OPERATION;
            operation = element;
            next_operation += 1 + argument_count(operation);
        }
        buffer_text(out, i ? ", " : "");
        dwarf_word_print(set, element, release, out);
    }
}
