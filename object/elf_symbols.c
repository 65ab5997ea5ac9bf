#include "object/elf_symbols.h"

enum { VERSION_HIDDEN = 0x8000 };

static bool optional_entries(const ElfFile *file, uint32_t type, Elf_Data **out, Error *err)
{
    const ElfSection *section = elf_file_section_of_type(file, type);
    return !section || (*out = elf_file_entries(section, err));
}

static bool name_version(ElfSymbolTable *table, const ElfSection *section, uint16_t index, size_t offset)
{
    const char *text = elf_strptr(table->file->handle, section->header.sh_link, offset);
    if (!text)
        return false;
    Bytes name = bytes_of(text);
    Arena *arena = &table->file->arena;
    int_map_put(arena, &table->version_names, index & ~VERSION_HIDDEN, NULL)->pointer =
        ARENA_COPY(arena, Bytes, &name, 1);
    return true;
}

/* Both kinds of version form lists that are linked by forward offsets, and end at an offset of 0. */
static bool read_defined_versions(ElfSymbolTable *table)
{
    const ElfSection *section = elf_file_section_of_type(table->file, SHT_GNU_verdef);
    if (!section)
        return true;
    Elf_Data *data = elf_getdata(section->handle, NULL);
    GElf_Verdef version;
    GElf_Verdaux name;
    for (size_t at = 0; at <= INT32_MAX && gelf_getverdef(data, (int)at, &version); at += version.vd_next) {
        if (!gelf_getverdaux(data, (int)(at + version.vd_aux), &name) ||
            !name_version(table, section, version.vd_ndx, name.vda_name))
            return false;
        if (!version.vd_next)
            return true;
    }
    return false;
}

static bool read_versions_of_library(ElfSymbolTable *table, const ElfSection *section, Elf_Data *data, size_t at)
{
    GElf_Vernaux version;
    for (; at <= INT32_MAX && gelf_getvernaux(data, (int)at, &version); at += version.vna_next) {
        if (!name_version(table, section, version.vna_other, version.vna_name))
            return false;
        if (!version.vna_next)
            return true;
    }
    return false;
}

static bool read_needed_versions(ElfSymbolTable *table)
{
    const ElfSection *section = elf_file_section_of_type(table->file, SHT_GNU_verneed);
    if (!section)
        return true;
    Elf_Data *data = elf_getdata(section->handle, NULL);
    GElf_Verneed library;
    for (size_t at = 0; at <= INT32_MAX && gelf_getverneed(data, (int)at, &library); at += library.vn_next) {
        if (library.vn_cnt && !read_versions_of_library(table, section, data, at + library.vn_aux))
            return false;
        if (!library.vn_next)
            return true;
    }
    return false;
}

static bool read_version(const ElfSymbolTable *table, size_t index, ElfSymbol *symbol, Error *err)
{
    GElf_Versym version;
    if (!gelf_getversym(table->versions, (int)index, &version))
        return elf_file_fail(err);
    symbol->is_hidden_version = version & VERSION_HIDDEN;
    version &= ~VERSION_HIDDEN;
    if (version <= VER_NDX_GLOBAL)
        return true;
    const MapValue *name = int_map_find(&table->version_names, version);
    if (!name)
        return error_set(err, "damaged ELF file: symbol %zu has the unknown version %u", index, version);
    symbol->version = *(const Bytes *)name->pointer;
    return true;
}

bool elf_symbols_get(const ElfSymbolTable *table, size_t index, ElfSymbol *symbol, Error *err)
{
    GElf_Sym entry;
    Elf32_Word large_index = 0;
    if (!gelf_getsymshndx(table->entries, table->large_indexes, (int)index, &entry, &large_index))
        return elf_file_fail(err);
    const char *name = elf_strptr(table->file->handle, table->section->header.sh_link, entry.st_name);
    if (!name)
        return elf_file_fail(err);
    *symbol = (ElfSymbol){
        .name = bytes_of(name),
        .value = entry.st_value,
        .size = entry.st_size,
        .section = entry.st_shndx == SHN_XINDEX     ? large_index
                   : entry.st_shndx < SHN_LORESERVE ? entry.st_shndx
                                                    : 0,
        .binding = GELF_ST_BIND(entry.st_info),
        .type = GELF_ST_TYPE(entry.st_info),
        .visibility = GELF_ST_VISIBILITY(entry.st_other),
        .is_undefined = entry.st_shndx == SHN_UNDEF,
        .is_common = entry.st_shndx == SHN_COMMON,
    };
    if (symbol->section >= table->file->section_count)
        return error_set(err, "damaged ELF file: symbol %zu is in section %u, which does not exist", index,
                         symbol->section);
    return !table->versions || read_version(table, index, symbol, err);
}

bool elf_symbols_open(ElfSymbolTable *table, ElfFile *file, uint32_t type, Error *err)
{
    *table = (ElfSymbolTable){.file = file, .section = elf_file_section_of_type(file, type)};
    if (!table->section)
        return true;
    if (!(table->entries = elf_file_entries(table->section, err)))
        return false;
    if (!(type == SHT_SYMTAB ? optional_entries(file, SHT_SYMTAB_SHNDX, &table->large_indexes, err)
                             : optional_entries(file, SHT_GNU_versym, &table->versions, err)))
        return false;
    if (table->versions && !(read_defined_versions(table) && read_needed_versions(table)))
        return error_set(err, "damaged ELF file: its symbol versions cannot be read");
    table->count = table->entries->d_size / gelf_fsize(file->handle, ELF_T_SYM, 1, EV_CURRENT);
    table->first_global = table->section->header.sh_info;
    return table->first_global <= table->count ||
           error_set(err, "damaged ELF file: the first global symbol is past the end of the table");
}

bool elf_symbols_read(ElfFile *file, ElfSymbolArray *out, Error *err)
{
    ElfSymbolTable table;
    *out = (ElfSymbolArray){0};
    bool ok = elf_symbols_open(&table, file, SHT_SYMTAB, err);
    ARRAY_RESERVE(&file->arena, out, table.count);
    for (; ok && out->count < table.count; out->count++)
        ok = elf_symbols_get(&table, out->count, &out->items[out->count], err);
    return ok;
}
