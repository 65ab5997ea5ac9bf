#include "object/elf_references.h"

static bool read_entry(const ElfSection *section, Elf_Data *entries, int index, uint64_t *info)
{
    GElf_Rela with_addend = {0};
    GElf_Rel plain = {0};
    bool has_addend = section->header.sh_type == SHT_RELA;
    bool exists =
        has_addend ? gelf_getrela(entries, index, &with_addend) != NULL : gelf_getrel(entries, index, &plain) != NULL;
    *info = has_addend ? with_addend.r_info : plain.r_info;
    return exists;
}

bool elf_references_read(ElfFile *file, ElfReferences *out, Error *err)
{
    for (const ElfSection *section = file->sections; section < file->sections + file->section_count; section++) {
        uint32_t patched = section->header.sh_info;
        if ((section->header.sh_type != SHT_RELA && section->header.sh_type != SHT_REL) ||
            patched >= file->section_count || !(file->sections[patched].header.sh_flags & SHF_EXECINSTR))
            continue;
        Elf_Data *entries = elf_file_entries(section, err);
        if (!entries)
            return false;
        uint64_t info;
        for (int i = 0; read_entry(section, entries, i, &info); i++)
            ARRAY_PUSH(&file->arena, out, (ElfReference){patched, (uint32_t)GELF_R_SYM(info)});
    }
    return true;
}
