#include "ir/text/named_bits.h"

#include "ir/attr.h"

#define EXACTLY(value, name) {UINT32_MAX, value, BYTES_INIT(name)}
#define NONE(name) EXACTLY(0, name)
#define ALL(bits, name) {bits, bits, BYTES_INIT(name)}
#define FLAG(bit, name) ALL(1U << (bit), name)

const NamedBits allocation_kind_words[] = {
    FLAG(0, "alloc"),
    FLAG(1, "realloc"),
    FLAG(2, "free"),
    FLAG(3, "uninitialized"),
    FLAG(4, "zeroed"),
    FLAG(5, "aligned"),
    {0},
};

const NamedBits float_class_words[] = {
    ALL(0x3ff, "all"),
    ALL(0x3, "nan"),
    FLAG(0, "snan"),
    FLAG(1, "qnan"),
    ALL(0x204, "inf"),
    FLAG(2, "ninf"),
    FLAG(9, "pinf"),
    ALL(0x60, "zero"),
    FLAG(5, "nzero"),
    FLAG(6, "pzero"),
    ALL(0x90, "sub"),
    FLAG(4, "nsub"),
    FLAG(7, "psub"),
    ALL(0x108, "norm"),
    FLAG(3, "nnorm"),
    FLAG(8, "pnorm"),
    {0},
};

const NamedBits capture_words[] = {
    NONE("none"),
    ALL(CAPTURE_ADDRESS, "address"),
    ALL(CAPTURE_NULLNESS, "address_is_null"),
    ALL(CAPTURE_PROVENANCE, "provenance"),
    ALL(CAPTURE_READ_PROVENANCE, "read_provenance"),
    {0},
};

const NamedBits access_words[] = {
    NONE("none"), EXACTLY(ACCESS_READ, "read"), EXACTLY(ACCESS_WRITE, "write"), EXACTLY(ACCESS_ANY, "readwrite"), {0},
};

const NamedBits denormal_words[] = {
    NONE("ieee"),
    EXACTLY(DENORMALS_PRESERVE_SIGN, "preservesign"),
    EXACTLY(DENORMALS_POSITIVE_ZERO, "positivezero"),
    EXACTLY(DENORMALS_DYNAMIC, "dynamic"),
    {0},
};

const NamedBits unwind_table_words[] = {EXACTLY(UNWIND_SYNC, "sync"), EXACTLY(UNWIND_ASYNC, "async"), {0}};

const NamedBits memory_location_words[] = {
    EXACTLY(MEMORY_ARGUMENTS, "argmem"),     EXACTLY(MEMORY_INACCESSIBLE, "inaccessiblemem"),
    EXACTLY(MEMORY_ERRNO, "errnomem"),       EXACTLY(MEMORY_TARGET_0, "target_mem0"),
    EXACTLY(MEMORY_TARGET_1, "target_mem1"), {0},
};

const NamedBits node_flag_words[] = {
    NONE("DIFlagZero"),
    {3, 1, BYTES_INIT("DIFlagPrivate")},
    {3, 2, BYTES_INIT("DIFlagProtected")},
    {3, 3, BYTES_INIT("DIFlagPublic")},
    {3 << 16, 1 << 16, BYTES_INIT("DIFlagSingleInheritance")},
    {3 << 16, 2 << 16, BYTES_INIT("DIFlagMultipleInheritance")},
    {3 << 16, 3 << 16, BYTES_INIT("DIFlagVirtualInheritance")},
    ALL(0x24, "DIFlagIndirectVirtualBase"),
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

const NamedBits subprogram_flag_words[] = {
    NONE("DISPFlagZero"),
    FLAG(0, "DISPFlagVirtual"),
    FLAG(1, "DISPFlagPureVirtual"),
    FLAG(2, "DISPFlagLocalToUnit"),
    FLAG(3, "DISPFlagDefinition"),
    FLAG(4, "DISPFlagOptimized"),
    FLAG(5, "DISPFlagPure"),
    FLAG(6, "DISPFlagElemental"),
    FLAG(7, "DISPFlagRecursive"),
    FLAG(8, "DISPFlagMainSubprogram"),
    FLAG(9, "DISPFlagDeleted"),
    FLAG(11, "DISPFlagObjCDirect"),
    {0},
};

const NamedBits *named_bits_find(const NamedBits *list, Bytes name)
{
    while (list->name.size && !bytes_equal(list->name, name))
        list++;
    return list->name.size ? list : NULL;
}

void named_bits_print(const NamedBits *list, uint64_t bits, const char *separator, Buffer *out)
{
    for (; list->name.size; list++) {
        if ((bits & list->mask) != list->value)
            continue;
        buffer_bytes(out, list->name);
        if (!(bits &= ~(uint64_t)list->mask))
            return;
        buffer_text(out, separator);
    }
    buffer_decimal(out, bits);
}
