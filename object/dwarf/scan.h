/* Passes over all entries of a unit once, and tells only their tags and depths; libdw reads those that matter.
 * Clang writes no sibling links, so libdw's own walk decodes an entry again for each of its ancestors. */
#pragma once

#include "object/dwarf/file.h"

enum { TAG_ANNOTATION = 0x6000 }; /* DW_TAG_LLVM_annotation */

typedef struct EntryShape EntryShape;

typedef struct {
    /* The current entry. The unit's own has depth 0. */
    unsigned tag, depth;
    bool has_children, has_code;
    Dwarf_Off offset;

    Bytes entries;
    size_t next;
    bool failed;
    Dwarf_Die unit;
    Dwarf *dwarf;
    Dwarf_Off first_offset;
    Dwarf_Half version;
    uint8_t address_size, offset_size;
    bool big_endian;
    ARRAY(const EntryShape *) shapes; /* by abbreviation code */
    Arena *arena;
} EntryScan;

EntryScan entry_scan_start(Dwarf_Die *unit, Arena *arena);
/* Moves to the next entry that has children or code, or is an annotation. False at the end, and on damage. */
bool entry_scan_next(EntryScan *scan);
/* After the end: false if there was damage. */
bool entry_scan_finish(const EntryScan *scan, Error *err);

/* The entry at an offset that the scan has passed. */
Dwarf_Die entry_scan_at(const EntryScan *scan, Dwarf_Off offset);
