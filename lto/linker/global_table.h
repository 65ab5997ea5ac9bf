/* The linker's table of global symbols, and lld's rules for entering files into it. */
#pragma once

#include "lto/link/names.h"
#include "lto/linker/files.h"

typedef enum {
    SYMBOL_ABSENT, /* nothing that was entered mentions it */
    SYMBOL_UNDEFINED,
    SYMBOL_LAZY, /* a member that is not linked yet defines it */
    SYMBOL_SHARED,
    SYMBOL_COMMON,
    SYMBOL_DEFINED,
} SymbolState;

typedef struct {
    const LinkSymbol *definition; /* in `entry`; NULL unless it is lazy, common or defined by a file */
    uint32_t entry;               /* its place in the link's entries */
    uint32_t common_size;
    uint32_t stands_for; /* for "name@@version": the number of "name"; else its own */
    uint8_t state;
    uint8_t visibility;          /* the most restrictive that any object or module gives it */
    bool is_weak : 1;            /* the definition, or else all references */
    bool is_referenced : 1;      /* by an object or module */
    bool is_needed_natively : 1; /* by a native object or a flag */
    bool is_exported : 1;        /* a shared library has it too, or a dynamic list names it */
    bool is_local : 1;           /* by a version script or --exclude-libs */
    bool is_excluded : 1;        /* by --exclude-libs alone */
    bool can_be_omitted : 1;     /* every module that uses it has its own copy */
    bool is_redefined : 1;       /* by --wrap or --defsym */
    bool is_absolute : 1;
    bool has_version : 1; /* in a name, after "@" */
} GlobalSymbol;

typedef struct {
    uint32_t entry, next_symbol;
} PendingFile;

typedef struct {
    LinkerFiles *files;
    NameTable *names;
    Arena *arena;                /* that of the files */
    ARRAY(GlobalSymbol) symbols; /* by name; on the heap */
    ARRAY(PendingFile) pending;  /* on the heap */
    bool has_versions;
    bool allows_duplicates;
    BytesMap sonames;
    Error *err;
    bool failed;
} GlobalTable;

/* Numbers the symbols of all objects and modules. What only shared libraries mention has no bearing on the link, and
 * is passed over unless global_table_add has named it before. */
void global_table_start(GlobalTable *table);
void global_table_free(GlobalTable *table);

/* Pointers are valid until the next name is added. */
GlobalSymbol *global_table_add(GlobalTable *table, Bytes name);
/* NULL if the symbol is absent. */
GlobalSymbol *global_table_find(const GlobalTable *table, Bytes name);

static inline GlobalSymbol *global_table_at(const GlobalTable *table, uint32_t name_id)
{
    return &table->symbols.items[table->symbols.items[name_id].stands_for];
}

static inline bool symbol_is_defined(const GlobalSymbol *symbol)
{
    return symbol->state == SYMBOL_DEFINED || symbol->state == SYMBOL_COMMON;
}

/* These three link whichever members are needed. A fault sets `failed` and `err`. */
void global_table_enter(GlobalTable *table, uint32_t number);
void global_table_refer(GlobalTable *table, GlobalSymbol *symbol, bool is_weak);
void global_table_extract(GlobalTable *table, const GlobalSymbol *symbol);
