/* The one kind of ELF file that we write: an object without code. */
#pragma once

#include "object/elf_symbols.h"
#include "support/buffer.h"

/* Appends an object that links with `model` and holds only weak references, with the names and visibilities of
 * `references`. Such a reference links nothing in, but restricts the symbol wherever it is defined. */
bool elf_write_references(ElfFile *model, const ElfSymbolArray *references, Buffer *out, Error *err);
