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
    ElfSymbolTable symbols;
    if (!elf_symbols_open(&symbols, elf, SHT_SYMTAB, err))
        return false;
    file->kind = FILE_OBJECT;
    file->asks_for_libraries = elf_file_section_of_type(elf, SHT_LLVM_DEPENDENT_LIBRARIES) != NULL;
    ARRAY_RESERVE(arena, &file->symbols, symbols.count - symbols.first_global);
    for (size_t i = symbols.first_global; i < symbols.count; i++) {
        ElfSymbol symbol;
        if (!elf_symbols_get(&symbols, i, &symbol, err))
            return false;
        file->symbols.items[file->symbols.count++] = (LinkSymbol){
            .name = arena_bytes(arena, symbol.name),
            .value = NO_VALUE,
            .common_size = (uint32_t)MIN(symbol.size, UINT32_MAX),
            .visibility = visibility_from_elf(symbol.visibility),
            .is_undefined = symbol.is_undefined,
            .is_weak = symbol.binding != STB_GLOBAL,
            .is_common = symbol.is_common,
            .is_absolute = !symbol.section && !symbol.is_undefined && !symbol.is_common,
            .in_comdat = elf->sections[symbol.section].header.sh_flags & SHF_GROUP,
        };
    }
    return true;
}

/* Takes over `elf`. */
static bool read_library(LinkerFile *file, const ElfFile *elf, Arena *arena, Error *err)
{
    file->kind = FILE_SHARED;
    SharedLibrary *library = file->library = ARENA_NEW(arena, SharedLibrary);
    library->elf = *elf;
    library->soname = elf_file_soname(&library->elf);
    if (!elf_symbols_open(&library->symbols, &library->elf, SHT_DYNSYM, err))
        return false;
    library->name_hashes = ARENA_ARRAY(arena, uint64_t, library->symbols.count);
    for (size_t i = library->symbols.first_global; i < library->symbols.count; i++) {
        ElfSymbol symbol;
        if (!elf_symbols_get(&library->symbols, i, &symbol, err))
            return false;
        library->name_hashes[i] = hash_bytes(symbol.name);
    }
    return true;
}

bool native_symbols_read(LinkerFile *file, Arena *arena, Error *err)
{
    ElfFile opened, *elf = &opened;
    if (!elf_file_open(elf, file->contents, err))
        return false;
    if (elf->header.e_type == ET_DYN)
        return read_library(file, elf, arena, err);
    bool ok = elf->header.e_type == ET_REL ? read_object(file, elf, arena, err)
                                           : error_set(err, "this is neither an object nor a shared library");
    elf_file_close(elf);
    return ok;
}
