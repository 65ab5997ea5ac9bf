/* The records of variables, functions, aliases and ifuncs, for reading and for writing. Each starts with the offset and
 * size of its name in the string table; a partition is such a pair too. Operands that a record lacks count as 0. */
#pragma once

#include "ir/global.h"

/* Operands that all four have. */
enum {
    GLOBAL_NAME,
    GLOBAL_TYPE = 2,       /* of the value, not of the pointer */
    GLOBAL_DEFINITION = 4, /* the initializer + 1; whether a function is a declaration; the aliasee or resolver */
    GLOBAL_LINKAGE,
};

/* Operands that only one has. A function's constants and its collector count from 1. */
enum {
    VARIABLE_FLAGS = 3,
    VARIABLE_ALIGNMENT = 6,
    VARIABLE_EXTERNALLY_INITIALIZED = 11,
    VARIABLE_ATTRIBUTES = 14,
    VARIABLE_SANITIZER = 18,
    VARIABLE_CODE_MODEL,
};
enum { VARIABLE_IS_CONSTANT = 1, VARIABLE_HAS_TYPE = 2, VARIABLE_ADDRESS_SPACE_SHIFT = 2 }; /* in VARIABLE_FLAGS */
enum {
    FUNCTION_CONVENTION = 3,
    FUNCTION_ATTRIBUTES = 6,
    FUNCTION_ALIGNMENT,
    FUNCTION_COLLECTOR = 10,
    FUNCTION_PROLOGUE = 12,
    FUNCTION_PREFIX = 15,
    FUNCTION_PERSONALITY,
    FUNCTION_ADDRESS_SPACE = 18,
    FUNCTION_PREFERRED_ALIGNMENT = 21,
};
enum { ALIAS_ADDRESS_SPACE = 3 };

/* Where the other properties are; 0 if that kind has none. Sections and comdats count from 1. */
typedef struct {
    uint8_t kind, code;
    uint8_t least_count, count; /* of operands */
    uint8_t visibility, dll_storage, thread_local_mode, unnamed_addr, dso_local, section, comdat, partition;
} GlobalLayout;

enum { GLOBAL_MOST_OPERANDS = 22, LINKAGE_COUNT = LINKAGE_COMMON + 1, CODE_MODEL_COUNT = 6 };

const GlobalLayout *global_layout(IrValueKind kind);

extern const uint8_t bitcode_linkage_codes[LINKAGE_COUNT];
extern const char *const bitcode_code_models[CODE_MODEL_COUNT]; /* by their codes */
