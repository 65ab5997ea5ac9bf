/* The symbols of an ELF file. Results live in the file's arena. */
#pragma once

#include "object/elf_file.h"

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

typedef enum { ELF_ALL_SYMBOLS, ELF_GLOBAL_SYMBOLS } ElfSymbolChoice;

/* The symbols of `table_type`, SHT_SYMTAB or SHT_DYNSYM, in order. None if there is no such table. */
bool elf_symbols_read(ElfFile *file, uint32_t table_type, ElfSymbolChoice choice, ElfSymbolArray *out, Error *err);
