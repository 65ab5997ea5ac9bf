/* What an ELF object or shared library brings to a link. */
#pragma once

#include "lto/linker/files.h"

/* Sets the file's kind and symbols from its contents. The error does not name the file. */
bool native_symbols_read(LinkerFile *file, Arena *arena, Error *err);

/* Between IrVisibility and ELF's STV_*. */
uint8_t visibility_from_elf(uint8_t visibility);
uint8_t visibility_to_elf(uint8_t visibility);
