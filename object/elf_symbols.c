#include "object/elf_symbols.h"

#include "support/map.h"

enum { VERSION_HIDDEN = 0x8000 };

typedef struct {
    ElfFile *file;
    const ElfSection *table;
    Elf_Data *symbols, *large_indexes, *versions;
    IntMap version_names; /* by version index */
} TableReader;

static bool optional_entries(const ElfFile *file, uint32_t type, Elf_Data **out, Error *err)
{
    const ElfSection *section = elf_file_section_of_type(file, type);
    return !section || (*out = elf_file_entries(section, err));
}

static bool name_version(TableReader *reader, const ElfSection *section, uint16_t index, size_t offset)
{
    char *name = elf_strptr(reader->file->handle, section->header.sh_link, offset);
    int_map_put(&reader->file->arena, &reader->version_names, index & ~VERSION_HIDDEN, NULL)->pointer = name;
    return name != NULL;
}

/* Both kinds of version form lists that are linked by forward offsets, and end at an offset of 0. */
static bool read_defined_versions(TableReader *reader)
{
    const ElfSection *section = elf_file_section_of_type(reader->file, SHT_GNU_verdef);
    if (!section)
        return true;
    Elf_Data *data = elf_getdata(section->handle, NULL);
    GElf_Verdef version;
    GElf_Verdaux name;
    for (size_t at = 0; at <= INT32_MAX && gelf_getverdef(data, (int)at, &version); at += version.vd_next) {
        if (!gelf_getverdaux(data, (int)(at + version.vd_aux), &name) ||
            !name_version(reader, section, version.vd_ndx, name.vda_name))
            return false;
        if (!version.vd_next)
            return true;
    }
    return false;
}

static bool read_versions_of_library(TableReader *reader, const ElfSection *section, Elf_Data *data, size_t at)
{
    GElf_Vernaux version;
    for (; at <= INT32_MAX && gelf_getvernaux(data, (int)at, &version); at += version.vna_next) {
        if (!name_version(reader, section, version.vna_other, version.vna_name))
            return false;
        if (!version.vna_next)
            return true;
    }
    return false;
}

static bool read_needed_versions(TableReader *reader)
{
    const ElfSection *section = elf_file_section_of_type(reader->file, SHT_GNU_verneed);
    if (!section)
        return true;
    Elf_Data *data = elf_getdata(section->handle, NULL);
    GElf_Verneed library;
    for (size_t at = 0; at <= INT32_MAX && gelf_getverneed(data, (int)at, &library); at += library.vn_next) {
        if (library.vn_cnt && !read_versions_of_library(reader, section, data, at + library.vn_aux))
            return false;
        if (!library.vn_next)
            return true;
    }
    return false;
}

static bool read_version(const TableReader *reader, size_t index, ElfSymbol *symbol, Error *err)
{
    GElf_Versym version;
    if (!gelf_getversym(reader->versions, (int)index, &version))
        return elf_file_fail(err);
    symbol->is_hidden_version = version & VERSION_HIDDEN;
    version &= ~VERSION_HIDDEN;
    if (version <= VER_NDX_GLOBAL)
        return true;
    const MapValue *name = int_map_find(&reader->version_names, version);
    if (!name)
        return error_set(err, "damaged ELF file: symbol %zu has the unknown version %u", index, version);
    symbol->version = bytes_of(name->pointer);
    return true;
}

static bool read_symbol(const TableReader *reader, size_t index, ElfSymbol *symbol, Error *err)
{
    GElf_Sym entry;
    Elf32_Word large_index = 0;
    if (!gelf_getsymshndx(reader->symbols, reader->large_indexes, (int)index, &entry, &large_index))
        return elf_file_fail(err);
    const char *name = elf_strptr(reader->file->handle, reader->table->header.sh_link, entry.st_name);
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
    if (symbol->section >= reader->file->section_count)
        return error_set(err, "damaged ELF file: symbol %zu is in section %u, which does not exist", index,
                         symbol->section);
    return !reader->versions || read_version(reader, index, symbol, err);
}

bool elf_symbols_read(ElfFile *file, uint32_t table_type, ElfSymbolChoice choice, ElfSymbolArray *out, Error *err)
{
    *out = (ElfSymbolArray){0};
    TableReader reader = {file, elf_file_section_of_type(file, table_type)};
    if (!reader.table)
        return true;
    if (!(reader.symbols = elf_file_entries(reader.table, err)))
        return false;
    if (!(table_type == SHT_SYMTAB ? optional_entries(file, SHT_SYMTAB_SHNDX, &reader.large_indexes, err)
                                   : optional_entries(file, SHT_GNU_versym, &reader.versions, err)))
        return false;
    if (reader.versions && !(read_defined_versions(&reader) && read_needed_versions(&reader)))
        return error_set(err, "damaged ELF file: its symbol versions cannot be read");

    size_t count = reader.symbols->d_size / gelf_fsize(file->handle, ELF_T_SYM, 1, EV_CURRENT);
    size_t first = choice == ELF_GLOBAL_SYMBOLS ? reader.table->header.sh_info : 0;
    if (first > count)
        return error_set(err, "damaged ELF file: the first global symbol is past the end of the table");
    ARRAY_RESERVE(&file->arena, out, count - first);
    for (size_t i = first; i < count; i++)
        if (!read_symbol(&reader, i, &out->items[out->count++], err))
            return false;
    return true;
}
