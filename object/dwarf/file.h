/* The DWARF of a linked ELF file. One thread at a time. Names stay valid until it is closed. Errors do not name the
 * file. Only libdw's local half is used: nothing here can reach debuginfod or any other server. */
#pragma once

#include "object/elf_file.h"

#include <elfutils/libdw.h>

/* A zeroed one is closed. */
typedef struct {
    ElfFile *elf;
    Dwarf *handle;
} DwarfFile;

bool dwarf_file_is_in(const ElfFile *elf);

/* Borrows `elf`, which must come from elf_file_open_path. */
bool dwarf_file_open(DwarfFile *file, ElfFile *elf, Error *err);
void dwarf_file_close(DwarfFile *file);

/* For the readers in this folder. */

/* libdw's last error. */
bool dwarf_file_fail(Error *err);

/* The two differ only after -gsplit-dwarf, where `entries` is in a .dwo file if that is found. */
typedef struct {
    Dwarf_Die head, entries;
} DwarfUnit;

typedef bool DwarfUnitVisitor(void *context, DwarfUnit *unit, Error *err);
bool dwarf_file_each_unit(DwarfFile *file, DwarfUnitVisitor *visit, void *context, Error *err);

/* These also look at the entries that `entry` is an instance or the definition of. Empty or 0 if there is none. */
Bytes dwarf_entry_text(Dwarf_Die *entry, unsigned attribute);
uint64_t dwarf_entry_number(Dwarf_Die *entry, unsigned attribute);
/* The linkage name, or else the plain one. */
Bytes dwarf_entry_symbol(Dwarf_Die *entry);
