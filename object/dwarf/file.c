#include "object/dwarf/file.h"

#include "support/compress.h"
#include "support/input.h"
#include "support/memory.h"

#include <dwarf.h>
#include <inttypes.h>
#include <zstd.h>

enum { COMPRESSED_WITH_ZSTD = 2, LARGEST_ZSTD_RATIO = 32768, LARGEST_ZLIB_RATIO = 1032 };

bool dwarf_file_is_in(const ElfFile *elf)
{
    const ElfSection *entries = elf_file_section_named(elf, BYTES(".debug_info"));
    return entries ? entries->header.sh_type != SHT_NOBITS : elf_file_section_named(elf, BYTES(".zdebug_info")) != NULL;
}

bool dwarf_file_fail(Error *err)
{
    return error_set(err, "damaged debug info: %s", dwarf_errmsg(-1));
}

/* Debian 12's libelf knows no zstd, and its zlib would take longer than all the rest of a merge. */
static bool unpack(ElfFile *elf, const ElfSection *section, const GElf_Chdr *compression, Error *err)
{
    bool is_zstd = compression->ch_type == COMPRESSED_WITH_ZSTD;
    uint64_t size = compression->ch_size;
    if (!is_zstd && compression->ch_type != ELFCOMPRESS_ZLIB)
        return error_set(err, "it is compressed with neither zlib nor zstd");
    Elf_Data *views[] = {elf_getdata(section->handle, NULL), elf_rawdata(section->handle, NULL)};
    if (!views[0] || !views[1])
        return elf_file_fail(err);
    Bytes packed =
        bytes_after(bytes_make(views[1]->d_buf, views[1]->d_size), gelf_fsize(elf->handle, ELF_T_CHDR, 1, EV_CURRENT));
    if (size > INPUT_SIZE_LIMIT || size / (is_zstd ? LARGEST_ZSTD_RATIO : LARGEST_ZLIB_RATIO) > packed.size)
        return error_set(err, "%zu bytes claim to unpack to %" PRIu64 "; the limit is 4 GiB", packed.size, size);
    char *contents = arena_alloc(&elf->arena, size);
    if (is_zstd ? ZSTD_decompress(contents, size, packed.data, packed.size) != size
                : !zlib_unpack_into(packed, contents, size, err))
        return error_set(err, "its compressed data are damaged");
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        views[i]->d_buf = contents;
        views[i]->d_size = size;
        views[i]->d_type = ELF_T_BYTE;
    }
    return true;
}

/* libdw unpacks every section that it knows, so those that nobody here reads are hidden from it. */
static bool prepare_compressed(ElfFile *elf, const ElfSection *section, Error *err)
{
    GElf_Shdr header = section->header;
    GElf_Chdr compression;
    if (!gelf_getchdr(section->handle, &compression))
        return elf_file_fail(err);
    if (!bytes_in_list(section->name, ".debug_info .debug_abbrev .debug_str .debug_str_offsets .debug_addr .debug_line "
                                      ".debug_line_str .debug_ranges .debug_rnglists")) {
        header.sh_type = SHT_NOBITS;
    } else if (!unpack(elf, section, &compression, err)) {
        return false;
    }
    header.sh_flags &= ~(uint64_t)SHF_COMPRESSED;
    return gelf_update_shdr(section->handle, &header) || elf_file_fail(err);
}

bool dwarf_file_open(DwarfFile *file, ElfFile *elf, Error *err)
{
    *file = (DwarfFile){elf};
    for (const ElfSection *section = elf->sections; section < elf->sections + elf->section_count; section++)
        if ((section->header.sh_flags & SHF_COMPRESSED) && bytes_starts_with(section->name, BYTES(".debug_")) &&
            !prepare_compressed(elf, section, err))
            return error_prefix(err, "section %.*s", BYTES_ARG(section->name));
    file->handle = dwarf_begin_elf(elf->handle, DWARF_C_READ, NULL);
    return file->handle || dwarf_file_fail(err);
}

void dwarf_file_close(DwarfFile *file)
{
    dwarf_end(file->handle);
    *file = (DwarfFile){0};
}

bool dwarf_file_each_unit(DwarfFile *file, DwarfUnitVisitor *visit, void *context, Error *err)
{
    Dwarf_CU *handle = NULL;
    DwarfUnit unit;
    uint8_t type;
    int status;
    while ((status = dwarf_get_units(file->handle, handle, &handle, NULL, &type, &unit.head, &unit.entries)) == 0) {
        if (type != DW_UT_compile && type != DW_UT_skeleton)
            continue;
        if (!unit.entries.addr) {
            if (type == DW_UT_skeleton && dwarf_haschildren(&unit.head) <= 0)
                return error_set(err, "part of the debug info is in a .dwo file that is missing: %.*s",
                                 BYTES_ARG(dwarf_entry_text(&unit.head, dwarf_hasattr(&unit.head, DW_AT_dwo_name)
                                                                            ? DW_AT_dwo_name
                                                                            : DW_AT_GNU_dwo_name)));
            unit.entries = unit.head;
        }
        if (!visit(context, &unit, err))
            return false;
    }
    return status > 0 || dwarf_file_fail(err);
}

Bytes dwarf_entry_text(Dwarf_Die *entry, unsigned attribute)
{
    Dwarf_Attribute found;
    const char *text = dwarf_formstring(dwarf_attr_integrate(entry, attribute, &found));
    return bytes_of(text ? text : "");
}

uint64_t dwarf_entry_number(Dwarf_Die *entry, unsigned attribute)
{
    Dwarf_Attribute found;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr_integrate(entry, attribute, &found), &number) == 0 ? number : 0;
}

Bytes dwarf_entry_symbol(Dwarf_Die *entry)
{
    static const unsigned names[] = {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name};
    Bytes symbol = {0};
    for (size_t i = 0; i < COUNT_OF(names) && symbol.size == 0; i++)
        symbol = dwarf_entry_text(entry, names[i]);
    return symbol;
}
