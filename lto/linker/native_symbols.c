#include "lto/linker/native_symbols.h"

enum { SHT_LLVM_DEPENDENT_LIBRARIES = 0x6fff4c04 };

uint8_t visibility_from_elf(uint8_t visibility)
{
    if (visibility == STV_DEFAULT)
        return VISIBILITY_DEFAULT;
    return visibility == STV_PROTECTED ? VISIBILITY_PROTECTED : VISIBILITY_HIDDEN;
}

uint8_t visibility_to_elf(uint8_t visibility)
{
    if (visibility == VISIBILITY_DEFAULT)
        return STV_DEFAULT;
    return visibility == VISIBILITY_PROTECTED ? STV_PROTECTED : STV_HIDDEN;
}

static bool read_object(LinkerFile *file, ElfFile *elf, Arena *arena, Error *err)
{
    ElfSymbolArray symbols;
    if (!elf_symbols_read(elf, SHT_SYMTAB, ELF_GLOBAL_SYMBOLS, &symbols, err))
        return false;
    file->kind = FILE_OBJECT;
    file->asks_for_libraries = elf_file_section_of_type(elf, SHT_LLVM_DEPENDENT_LIBRARIES) != NULL;
    ARRAY_RESERVE(arena, &file->symbols, symbols.count);
    ARRAY_EACH (symbol, &symbols) {
        file->symbols.items[file->symbols.count++] = (LinkSymbol){
            .name = arena_bytes(arena, symbol->name),
            .value = NO_VALUE,
            .common_size = (uint32_t)MIN(symbol->size, UINT32_MAX),
            .visibility = visibility_from_elf(symbol->visibility),
            .is_undefined = symbol->is_undefined,
            .is_weak = symbol->binding != STB_GLOBAL,
            .is_common = symbol->is_common,
            .is_absolute = !symbol->section && !symbol->is_undefined && !symbol->is_common,
            .in_comdat = elf->sections[symbol->section].header.sh_flags & SHF_GROUP,
        };
    }
    return true;
}

bool native_symbols_read(LinkerFile *file, Arena *arena, Error *err)
{
    ElfFile *elf = &file->library;
    if (!elf_file_open(elf, file->contents, err))
        return false;
    if (elf->header.e_type == ET_DYN) {
        file->kind = FILE_SHARED;
        file->soname = elf_file_soname(elf);
        return elf_symbols_read(elf, SHT_DYNSYM, ELF_GLOBAL_SYMBOLS, &file->dynamic_symbols, err);
    }
    bool ok = elf->header.e_type == ET_REL ? read_object(file, elf, arena, err)
                                           : error_set(err, "this is neither an object nor a shared library");
    elf_file_close(elf);
    return ok;
}
