/* An ELF file of either class and byte order: a relocatable object, a program or a shared library.
 * One thread at a time. Names and contents stay valid until the file is closed. Errors do not name the file. */
#pragma once

#include "support/array.h"
#include "support/error.h"

#include <gelf.h>

typedef struct {
    Bytes name;
    GElf_Shdr header;
    Elf_Scn *handle;
} ElfSection;

/* A zeroed one is closed. */
typedef struct {
    Elf *handle;
    GElf_Ehdr header;
    ElfSection *sections; /* by section index, so the first is the null section */
    size_t section_count;
    Arena arena; /* for whatever is read from the file */
} ElfFile;

bool elf_file_is_elf(Bytes contents);
/* "Mach-O", "PE", "COFF" or "WebAssembly", so that such a file can be refused by name. NULL for anything else. */
const char *object_foreign_format(Bytes contents);

/* Borrows `contents`, which may be read-only and unaligned. */
bool elf_file_open(ElfFile *file, Bytes contents, Error *err);
/* Maps the file copy-on-write. Only such a file's handle may go to libdw, which unpacks sections in place. */
bool elf_file_open_path(ElfFile *file, const char *path, Error *err);
void elf_file_close(ElfFile *file);

/* The first such section, or NULL. */
const ElfSection *elf_file_section_named(const ElfFile *file, Bytes name);
const ElfSection *elf_file_section_of_type(const ElfFile *file, uint32_t type);

/* The bytes as they are in the file, unpacked if SHF_COMPRESSED. Empty for SHT_NOBITS. */
bool elf_file_contents(ElfFile *file, const ElfSection *section, Bytes *out, Error *err);

/* Empty if there is none. */
Bytes elf_file_build_id(const ElfFile *file);

/* Of a shared library. Empty if there is none. */
Bytes elf_file_soname(const ElfFile *file);

/* For the readers in this folder: a section's entries in the host's byte order, or NULL; libelf's last error. */
Elf_Data *elf_file_entries(const ElfSection *section, Error *err);
bool elf_file_fail(Error *err);
