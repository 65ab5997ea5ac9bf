/* The symbols of an ELF file. Results live in the file's arena. */
#pragma once

#include "object/elf_file.h"
#include "support/map.h"

typedef struct {
    Bytes name;
    Bytes version; /* of a dynamic symbol: the one that it is defined in, or that it needs */
    uint64_t value, size;
    uint32_t section;                  /* a valid index, or 0 if the symbol is undefined, absolute or common */
    uint8_t binding, type, visibility; /* STB_*, STT_*, STV_* */
    bool is_undefined, is_common;
    bool is_hidden_version; /* name@version, which a reference without a version does not find */
} ElfSymbol;

typedef ARRAY(ElfSymbol) ElfSymbolArray;

/* Symbols are decoded one at a time: a link wants few of a shared library's thousands. */
typedef struct {
    size_t first_global, count; /* the local symbols come first */

    ElfFile *file;
    const ElfSection *section;
    Elf_Data *entries, *large_indexes, *versions;
    IntMap version_names; /* a Bytes, by version index */
} ElfSymbolTable;

/* `type` is SHT_SYMTAB or SHT_DYNSYM. A file without such a table has no symbols. */
bool elf_symbols_open(ElfSymbolTable *table, ElfFile *file, uint32_t type, Error *err);
bool elf_symbols_get(const ElfSymbolTable *table, size_t index, ElfSymbol *symbol, Error *err);

/* The whole of SHT_SYMTAB, by index. */
bool elf_symbols_read(ElfFile *file, ElfSymbolArray *out, Error *err);
