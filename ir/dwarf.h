/* The numbers in debug info that code looks at. Their names in text are in ir/text/dwarf_words.def. */
#pragma once

enum {
    DW_TAG_CLASS_TYPE = 0x2,
    DW_TAG_ENUMERATION_TYPE = 0x4,
    DW_TAG_STRING_TYPE = 0x12,
    DW_TAG_STRUCTURE_TYPE = 0x13,
    DW_TAG_UNION_TYPE = 0x17,
    DW_TAG_BASE_TYPE = 0x24,
    DW_TAG_TEMPLATE_VALUE_PARAMETER = 0x30,
    DW_TAG_UNSPECIFIED_TYPE = 0x3b,
};

enum { DW_MACINFO_START_FILE = 3 };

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

/* Under KEY_FLAGS and KEY_SP_FLAGS. */
enum { DI_FLAG_FORWARD_DECLARATION = 1 << 2 };
enum { SP_VIRTUALITY = 3, SP_LOCAL_TO_UNIT = 1 << 2, SP_DEFINITION = 1 << 3, SP_OPTIMIZED = 1 << 4 };
