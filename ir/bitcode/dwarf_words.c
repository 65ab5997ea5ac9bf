#include "ir/bitcode/dwarf_words.h"

#include <stdio.h>

typedef struct {
    uint32_t key; /* the set, then 16 bits of value */
    uint8_t first_release, last_release;
    Bytes text;
} Word;

static const Word words[] = {
#define FORMER_WORD(set, value, spelling, first, last) {WORDS_##set << 16 | (value), first, last, BYTES_INIT(spelling)},
#define WORD(set, value, spelling, first) FORMER_WORD(set, value, spelling, first, UINT8_MAX)
#include "ir/bitcode/dwarf_words.def"
};

MdField dwarf_word(DwarfWordSet set, uint64_t value, const Release *release)
{
    if (value > UINT16_MAX)
        return md_number_field(value);
    uint32_t key = (uint32_t)set << 16 | (uint32_t)value;
    const Word *word = words;
    for (size_t count = COUNT_OF(words); count > 1; count -= count / 2)
        word += word[count / 2 - 1].key < key ? count / 2 : 0;
    for (; word < words + COUNT_OF(words) && word->key == key; word++)
        if (release->number >= word->first_release && release->number <= word->last_release)
            return md_word_field(word->text);
    return md_number_field(value);
}

/* The flag is set if the bits under `mask` are `value`. */
typedef struct {
    uint32_t mask, value;
    Bytes name;
} Flag;

#define FLAG(bit, name) {1U << (bit), 1U << (bit), BYTES_INIT(name)}

static const Flag node_flags[] = {
    {3, 1, BYTES_INIT("DIFlagPrivate")},
    {3, 2, BYTES_INIT("DIFlagProtected")},
    {3, 3, BYTES_INIT("DIFlagPublic")},
    {3 << 16, 1 << 16, BYTES_INIT("DIFlagSingleInheritance")},
    {3 << 16, 2 << 16, BYTES_INIT("DIFlagMultipleInheritance")},
    {3 << 16, 3 << 16, BYTES_INIT("DIFlagVirtualInheritance")},
    {0x24, 0x24, BYTES_INIT("DIFlagIndirectVirtualBase")},
    FLAG(2, "DIFlagFwdDecl"),
    FLAG(3, "DIFlagAppleBlock"),
    FLAG(4, "DIFlagReservedBit4"),
    FLAG(5, "DIFlagVirtual"),
    FLAG(6, "DIFlagArtificial"),
    FLAG(7, "DIFlagExplicit"),
    FLAG(8, "DIFlagPrototyped"),
    FLAG(9, "DIFlagObjcClassComplete"),
    FLAG(10, "DIFlagObjectPointer"),
    FLAG(11, "DIFlagVector"),
    FLAG(12, "DIFlagStaticMember"),
    FLAG(13, "DIFlagLValueReference"),
    FLAG(14, "DIFlagRValueReference"),
    FLAG(15, "DIFlagExportSymbols"),
    FLAG(18, "DIFlagIntroducedVirtual"),
    FLAG(19, "DIFlagBitField"),
    FLAG(20, "DIFlagNoReturn"),
    FLAG(22, "DIFlagTypePassByValue"),
    FLAG(23, "DIFlagTypePassByReference"),
    FLAG(24, "DIFlagEnumClass"),
    FLAG(25, "DIFlagThunk"),
    FLAG(26, "DIFlagNonTrivial"),
    FLAG(27, "DIFlagBigEndian"),
    FLAG(28, "DIFlagLittleEndian"),
    FLAG(29, "DIFlagAllCallsDescribed"),
    FLAG(30, "DIFlagNameIsSimplified"),
    {0},
};

static const Flag subprogram_flags[] = {
    FLAG(0, "DISPFlagVirtual"),    FLAG(1, "DISPFlagPureVirtual"), FLAG(2, "DISPFlagLocalToUnit"),
    FLAG(3, "DISPFlagDefinition"), FLAG(4, "DISPFlagOptimized"),   FLAG(5, "DISPFlagPure"),
    FLAG(6, "DISPFlagElemental"),  FLAG(7, "DISPFlagRecursive"),   FLAG(8, "DISPFlagMainSubprogram"),
    FLAG(9, "DISPFlagDeleted"),    FLAG(11, "DISPFlagObjCDirect"), {0},
};

static MdField join_flags(const Flag *flag, uint32_t bits, Arena *arena)
{
    enum { ROOM_PER_BIT = 32, SEPARATOR_SIZE = 3 };
    size_t room = (size_t)__builtin_popcount(bits) * ROOM_PER_BIT;
    char *text = arena_alloc(arena, room), *end = text;
    for (; flag->mask && bits; flag++) {
        if ((bits & flag->mask) == flag->value) {
            end = mempcpy(mempcpy(end, flag->name.data, flag->name.size), " | ", SEPARATOR_SIZE);
            bits &= ~flag->mask;
        }
    }
    if (end == text)
        return md_number_field(bits);
    end += bits ? snprintf(end, room - (size_t)(end - text), "%u", bits) : -SEPARATOR_SIZE;
    return md_word_field(bytes_between(text, end));
}

MdField dwarf_flags(uint32_t flags, Arena *arena)
{
    return join_flags(node_flags, flags, arena);
}

MdField dwarf_subprogram_flags(uint32_t flags, Arena *arena)
{
    return join_flags(subprogram_flags, flags, arena);
}

enum {
    DW_OP_CONSTU = 0x10,
    DW_OP_CONSTS,
    DW_OP_PLUS_UCONST = 0x23,
    DW_OP_LIT0 = 0x30,
    DW_OP_BREG0 = 0x70,
    DW_OP_REGX = 0x90,
    DW_OP_BREGX = 0x92,
    DW_OP_DEREF_SIZE = 0x94,
    DW_OP_FRAGMENT = 0x1000,
    DW_OP_CONVERT,
    DW_OP_TAG_OFFSET,
    DW_OP_ENTRY_VALUE,
    DW_OP_ARG = 0x1005,
    DW_OP_EXTRACT_SIGNED,
    DW_OP_EXTRACT_UNSIGNED,
};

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

static MdField operation_word(uint64_t operation, const Release *release, Arena *arena)
{
    static const char *const families[] = {"lit", "reg", "breg"};
    if (operation < DW_OP_LIT0 || operation >= DW_OP_REGX)
        return dwarf_word(WORDS_OPERATION, operation, release);
    unsigned index = (unsigned)operation - DW_OP_LIT0;
    return md_word_field(arena_printf(arena, "DW_OP_%s%u", families[index / 32], index % 32));
}

void dwarf_expression(const uint64_t *elements, uint32_t count, const Release *release, Arena *arena, MdField *fields)
{
    for (uint32_t i = 0; i < count; i++)
        fields[i] = md_number_field(elements[i]);
    for (uint32_t i = 0; i < count; i += 1 + argument_count(elements[i])) {
        fields[i] = operation_word(elements[i], release, arena);
        if (elements[i] == DW_OP_CONVERT && i + 2 < count)
            fields[i + 2] = dwarf_word(WORDS_ENCODING, elements[i + 2], release);
    }
}
