/* Which symbols the code of a relocatable object refers to. Results live in the file's arena. */
#pragma once

#include "object/elf_file.h"

typedef struct {
    uint32_t section; /* that has the code; a valid index */
    uint32_t symbol;  /* its number in the symbol table; not checked */
} ElfReference;

typedef ARRAY(ElfReference) ElfReferences;

/* One for each relocation of an executable section, in order. */
bool elf_references_read(ElfFile *file, ElfReferences *out, Error *err);
